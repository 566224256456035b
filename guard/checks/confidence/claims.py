"""How far the samples back each sentence of an answer, or dispute it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from guard.checks.confidence.alignment import Match
from guard.checks.confidence.reading import Statement
from guard.checks.confidence.similarity import Relate
from guard.core.protocols import Nli

_REPEATED = Nli(1, 0, 0)
_UNRELATED = Nli(0, 0.5, 0.5)
"""A sample with nothing near a claim neither backs it nor contradicts it outright."""
_TWIN = 0.75


@dataclass(frozen=True)
class Judged:
    matches: list[Match]
    read: list[Nli]

    @property
    def claim(self) -> Statement:
        return self.matches[0].claim

    def backing(self, general: float) -> list[float]:
        """From each sample: entailment, or failing that, words in common.

        `general` is the share of the answer that has no name or figure. Two true accounts of a thing give the same
        names and figures, while two explanations make different points, so there a sample's silence means less.
        """
        lenience = max(0, general - 0.4) / 0.6
        benefit = 0.6 * lenience
        found = []
        for match, nli in zip(self.matches, self.read, strict=True):
            unopposed = 1 - 0.6 * nli.contradiction * (1 - lenience * (1 - match.closeness))
            found.append(nli.entailment + (1 - nli.entailment) * (benefit + (1 - benefit) * match.overlap) * unopposed)
        return found

    @cached_property
    def truth(self) -> float:
        """Stricter than `backing`, since a sentence on the right subject is false if one name or number is."""
        first, claim = self.matches[0], self.claim
        keys = first.own & (claim.names | claim.numbers) or first.own
        rarest = min((fmean(key not in match.absent for match in self.matches) for key in keys), default=1)
        leaning = fmean(nli.entailment / max(1e-9, nli.entailment + nli.contradiction) for nli in self.read)
        repeated = max(rarest, fmean(nli.entailment for nli in self.read))
        return fmean((leaning, repeated, 1 - fmean(nli.contradiction for nli in self.read)))

    @cached_property
    def against(self) -> int:
        """The samples that contradict it with one voice, or that each say just the same but for one fact."""
        contrary = [m for m, nli in zip(self.matches, self.read, strict=True) if nli.contradiction > 0.5]
        rivals = Counter(word for match in contrary for word in _instead(match))
        return max(sum(match.closeness >= _TWIN and match.clashes for match in contrary), *rivals.values(), 0)

    @property
    def disputed(self) -> float:
        """0 until half of the samples are against it, and 1 once four in five are."""
        return min(1, max(0, (self.against / len(self.matches) - 0.5) / 0.3))


def _instead(match: Match) -> frozenset[str]:
    """What the sample says in the claim's place."""
    claim, near = match.claim, match.nearest
    if match.closeness >= 0.6:
        return frozenset({"not"}) if claim.negated != near.negated else near.words - claim.words or frozenset({""})
    if match.closeness < 0.35:
        return frozenset()
    rivals = ((claim.numbers, near.numbers), (claim.names, near.names))
    return frozenset().union(*(theirs - claim.words for ours, theirs in rivals if ours & match.absent))


async def judge(rows: list[list[Match]], relate: Relate, closer_than: float) -> list[Judged]:
    """A model reads only matches that are `closer_than` this and not word for word.

    It reads each claim's closest matches first. Where those all entail it, the other close ones are taken to as well.
    """
    known: dict[tuple[str, str], Nli] = {}

    def found(match: Match) -> Nli:
        if match.repeats:
            return _REPEATED
        nli = known.get((match.nearest.text, match.claim.text), _UNRELATED)
        if match.closeness >= 0.6 and nli.entailment < 0.5 and match.claim.other_numbers(match.nearest):
            return Nli(nli.entailment, 0, 1 - nli.entailment)
        return nli

    async def read(matches: list[Match]) -> None:
        wanted = (m for m in matches if m.nearest.text and m.closeness > closer_than and not m.repeats)
        pairs = [pair for match in wanted if (pair := (match.nearest.text, match.claim.text)) not in known]
        known.update(zip(pairs, await relate(pairs), strict=True))

    ranked = [sorted(row, key=lambda match: (-match.closeness, match.nearest.text)) for row in rows]
    first = max(2, 2 * len(rows[0]) // 5) if rows else 0
    await read([match for row in ranked for match in row[:first]])
    for row in ranked:
        weakest = min(map(found, row[:first]))
        for match in row[first:] if weakest.entailment > 0.9 else ():
            if match.closeness >= 0.6 and not match.clashes and not match.absent & match.claim.names:
                known.setdefault((match.nearest.text, match.claim.text), weakest)
    await read([match for row in ranked for match in row[first:]])
    return [Judged(row, list(map(found, row))) for row in rows]
