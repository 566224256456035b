"""From an answer and its context to the measurements that each claim is scored on."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Literal

import numpy as np

from guard.checks.hallucination.claims import Claim, find_claims
from guard.checks.hallucination.evidence import Evidence, Reader
from guard.checks.hallucination.index import LANGUAGE_SAMPLE, Index, Passage
from guard.checks.hallucination.words import han_share, words
from guard.core.errors import Failed
from guard.core.protocols import Models, Nli
from guard.text.language import language

_MOST_EMBEDDED = 4000
_MOST_CLAIMS = 2000
_COMPARABLE = ("en", "zh")
_POOR_MATCH = 0.4
_NEARLY_AS_CLOSE = 0.15

Head = Literal["words", "both", "meaning"]
"""What a claim is scored on: its words alone, NLI as well, or NLI and figures where words cannot be compared."""


@dataclass
class Examined:
    claim: Claim
    evidence: Evidence
    comparable: bool = True
    """Whether it is in the context's language, and that is English or Chinese."""
    nli: dict[str, Nli] = field(default_factory=dict)

    @property
    def head(self) -> Head:
        return "words" if not self.nli else "both" if self.comparable else "meaning"

    @property
    def contradicted(self) -> bool:
        """Whether the context says otherwise. NLI also says so of passages on another subject, which do not count."""
        features = self.evidence.features
        related = not self.comparable or features["shared"] >= 0.25 or features["rival_figure"]
        denied = related and any(result.contradiction > 0.5 for result in self.nli.values())
        denied = denied and not features["flag_null"]
        return bool(denied or features["flag_conflict"] or features["hours_conflict"])

    @property
    def features(self) -> dict[str, float]:
        features = {**self.evidence.features, "lead_in": float(self.claim.lead_in)}
        for kind in ("whole", "swap"):
            results = [result for name, result in self.nli.items() if name.startswith(kind)]
            features[f"{kind}_read"] = float(bool(results))
            features[f"{kind}_doubt"] = max((_odds(1 - result.entailment) for result in results), default=0.0)
            features[f"{kind}_contradiction"] = max((_odds(result.contradiction) for result in results), default=0.0)
            features[f"{kind}_denial"] = max((result.contradiction for result in results), default=0.0)
        return features


@dataclass(frozen=True)
class Reading:
    claims: list[Examined]
    complete: bool
    """False if a context in another language was too long to search to its end."""


def _odds(probability: float) -> float:
    """Log-odds, scaled to run from 0 to 1."""
    bounded = min(max(probability, 0.001), 0.999)
    return 0.5 + math.log(bounded / (1 - bounded)) / (2 * math.log(999))


async def read(answer: str, question: str, asked: str, documents: Sequence[str], models: Models) -> Reading:
    """Find the claims and their passages: by words, or by embeddings where the languages differ."""
    reader, claims, foreign = await asyncio.to_thread(_by_words, answer, question, asked, documents)
    if not foreign:
        return Reading(claims, complete=True)
    abroad = sorted(frozenset().union(*set(foreign.values())))
    places = sorted({*abroad[:_MOST_EMBEDDED], *(place for at in foreign for place in claims[at].evidence.places)})
    closeness = np.ones((len(foreign), 1), np.float32)
    if len(places) > 1:
        texts = await asyncio.to_thread(lambda: [reader.index.quote([place]) for place in places])
        vectors = await models.embed([*(claims[at].claim.text for at in foreign), *texts])
        closeness = await asyncio.to_thread(np.inner, vectors[: len(foreign)], vectors[len(foreign) :])

    def by_meaning() -> None:
        for at, row in zip(foreign, closeness, strict=True):
            best = [places[i] for i in np.argsort(-row)[:3] if row[i] > row.max() - _NEARLY_AS_CLOSE]
            if best[0] in foreign[at]:
                claim = claims[at].claim
                claims[at] = Examined(claim, reader.read(claim.text, places=best), comparable=False)

    await asyncio.to_thread(by_meaning)
    return Reading(claims, complete=len(abroad) <= _MOST_EMBEDDED)


def _by_words(
    answer: str, question: str, asked: str, documents: Sequence[str]
) -> tuple[Reader, list[Examined], dict[int, frozenset[int]]]:
    """Also, for each claim that may rest on passages in another language, where those passages are."""
    found = find_claims(answer, question)
    if len(found) > _MOST_CLAIMS:
        raise Failed(f"The answer makes more than {_MOST_CLAIMS:,} claims.")
    reader = Reader(documents, asked)
    spoken = language(answer[:LANGUAGE_SAMPLE])
    elsewhere = cache(partial(_not_in, reader.index))

    claims: list[Examined] = []
    foreign = {}
    for claim in found:
        claim = claim._replace(text=reader.without_denials(claim.text))
        if not (said := words(claim.text)):
            continue
        if (own := language(claim.text)) in _COMPARABLE:  # which is also what a few words of any language pass for
            own = spoken if spoken not in _COMPARABLE else "zh" if han_share(said) > 0.3 else "en"
        evidence = reader.read(claim.text, claims[-1].claim.text if claims else "")
        if own not in _COMPARABLE:
            evidence = reader.read(claim.text, places=evidence.places)
        others = elsewhere(own)
        if others and (evidence.places[0] in others or evidence.features["outside_premise"] > _POOR_MATCH):
            foreign[len(claims)] = others
        claims.append(Examined(claim, evidence, own in _COMPARABLE))
    return reader, claims, foreign


def _not_in(index: Index, spoken: str) -> frozenset[int]:
    """The passages in another language. One of figures alone is in every language."""

    def differs(passage: Passage) -> bool:
        if not any(word.isalpha() for word in passage.words):
            return False
        if spoken == "zh":
            return han_share(passage.words) < 0.5
        if spoken == "en":
            return han_share(passage.words) > 0.3 or passage.language not in _COMPARABLE
        return passage.language != spoken

    return frozenset(place for place, passage in enumerate(index.passages) if differs(passage))


async def infer(claims: Sequence[Examined], models: Models) -> None:
    """Add NLI's view of each claim that it can tell anything about."""
    pairs = list(dict.fromkeys(pair for claim in claims for pair in claim.evidence.pairs.values()))
    results = dict(zip(pairs, await models.nli(pairs), strict=True)) if pairs else {}
    for claim in claims:
        claim.nli = {name: results[pair] for name, pair in claim.evidence.pairs.items()}
