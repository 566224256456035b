"""For each sentence of an answer, the sentence of each sample that speaks of the same thing."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Statement

_COMMON = 40
"""A word in more sentences than this points to none of them. Leaving it out keeps the search linear."""


@dataclass(frozen=True)
class Match:
    claim: Statement
    nearest: Statement
    """Empty where the sample shares no word with the claim."""
    closeness: float
    own: frozenset[str]
    """The claim's words that the question did not supply."""
    absent: frozenset[str]
    """Those of them that are nowhere in the sample."""

    @property
    def overlap(self) -> float:
        return (2 * self.closeness + 1 - len(self.absent) / max(1, len(self.own))) / 3

    @property
    def repeats(self) -> bool:
        near, claim = self.nearest, self.claim
        return near.text == claim.text or (bool(near.terms) and near.terms == claim.terms)

    @property
    def clashes(self) -> bool:
        """Whether the two differ in a number or a negation, which words in common must not hide."""
        return self.claim.other_numbers(self.nearest) or self.claim.negated != self.nearest.negated


def align(claims: list[Statement], samples: list[Reading], question: Question) -> list[list[Match]]:
    """A row for each claim, with its match in each sample."""
    return [list(row) for row in zip(*(_matches(claims, sample, question) for sample in samples), strict=True)]


def _matches(claims: list[Statement], sample: Reading, question: Question) -> list[Match]:
    if not claims:
        return []
    theirs = sample.claims
    verbatim = {sentence.text for sentence in theirs}
    places: dict[str, list[int]] = defaultdict(list)
    for at, sentence in enumerate(theirs):
        for word in sentence.words:
            places[word].append(at)
    found = []
    for claim in claims:
        own = claim.words - question.terms or claim.words
        if claim.text in verbatim:
            found.append(Match(claim, claim, 1, own, frozenset()))
            continue
        hits = Counter(at for word in sorted(claim.words) if len(places[word]) <= _COMMON for at in places[word])
        # Of two that are equally close, the later one is what the sample settled on.
        ranked = ((_closeness(claim, theirs[at]), at) for at, _ in hits.most_common(_COMMON))
        closeness, at = max(ranked, default=(0, -1))
        found.append(Match(claim, theirs[at] if hits else Statement(""), closeness, own, own - sample.words))
    return found


def _closeness(claim: Statement, other: Statement) -> float:
    """The share of words in common. It matters less that the other sentence says more."""
    return len(claim.words & other.words) / (0.75 * len(claim.words) + 0.25 * len(other.words))
