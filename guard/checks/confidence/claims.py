"""Each sentence of an answer, held against the sentences of each sample that speak of the same thing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Statement
from guard.checks.confidence.similarity import Relate
from guard.core.protocols import Nli

_COMMON = 40
"""A word in more sentences than this points to none of them. Leaving it out keeps the search linear."""


class Stance(NamedTuple):
    """How one sample stands to one claim."""

    support: float
    conflict: float
    """It makes nearly the same statement, with another fact in it."""


@dataclass(frozen=True)
class Judged:
    claim: Statement
    stances: list[Stance]

    @property
    def support(self) -> float:
        return fmean(stance.support for stance in self.stances)

    @property
    def disputed(self) -> float:
        """0 until a third of the samples conflict with it, and 1 once four in five do."""
        return min(1, max(0, (fmean(stance.conflict for stance in self.stances) - 0.3) / 0.5))


@dataclass(frozen=True)
class Match:
    """The sentence of a sample that is closest to a claim."""

    claim: Statement
    nearest: Statement | None
    closeness: float
    covered: float
    """The share of the claim's own words that are anywhere in the sample."""

    @property
    def repeats(self) -> bool:
        near, claim = self.nearest, self.claim
        return near is not None and (
            near.text == claim.text or (near.terms == claim.terms and near.negated == claim.negated)
        )

    def stance(self, nli: Nli | None) -> Stance:
        if self.repeats:
            return Stance(1, 0)
        claim, near = self.claim, self.nearest
        entailed, contradicted = (nli.entailment, nli.contradiction) if nli else (0.0, 0.0)
        if near and self.closeness > 0.6 and claim.numbers - near.numbers and near.numbers - claim.numbers:
            contradicted = max(contradicted, 1 - entailed)
        benefit = 0.2 if claim.specific else 0.5
        unopposed = (benefit + (1 - benefit) * self.covered) * (1 - contradicted * min(1, 0.4 + self.closeness))
        return Stance(max(entailed, unopposed), contradicted * min(1, max(0, (self.closeness - 0.3) / 0.3)))


def align(claims: list[Statement], samples: list[Reading], question: Question) -> list[list[Match]]:
    """For each claim, its match in each sample."""
    return [list(row) for row in zip(*(_matches(claims, sample, question) for sample in samples), strict=True)]


def _matches(claims: list[Statement], sample: Reading, question: Question) -> list[Match]:
    theirs = sample.claims
    verbatim = {sentence.text: sentence for sentence in theirs}
    places: dict[str, list[int]] = defaultdict(list)
    for at, sentence in enumerate(theirs):
        for word in sentence.words:
            places[word].append(at)
    found = []
    for claim in claims:
        if claim.text in verbatim:
            found.append(Match(claim, claim, 1, 1))
            continue
        hits = Counter(
            at for word in claim.words if len(places.get(word, ())) <= _COMMON for at in places.get(word, ())
        )
        # Of two that are equally close, the later one is what the sample settled on.
        ranked = ((len(claim.words & theirs[at].words), at) for at, _ in hits.most_common(_COMMON))
        closeness, at = max(
            ((count / (0.75 * len(claim.words) + 0.25 * len(theirs[at].words)), at) for count, at in ranked),
            default=(0, -1),
        )
        own = claim.words - question.terms or claim.words
        covered = len(own & sample.words) / max(1, len(own))
        found.append(Match(claim, theirs[at] if at >= 0 else None, closeness, covered))
    return found


async def judge(rows: list[list[Match]], relate: Relate, closer_than: float) -> list[Judged]:
    """A model reads only the matches that are `closer_than` this, and not word for word."""
    asked = {
        (match.nearest.text, match.claim.text): None
        for row in rows
        for match in row
        if match.nearest and match.closeness > closer_than and not match.repeats
    }
    read = dict(zip(asked, await relate(list(asked)), strict=True))
    return [
        Judged(row[0].claim, [m.stance(read.get((m.nearest.text, m.claim.text)) if m.nearest else None) for m in row])
        for row in rows
    ]
