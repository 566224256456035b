"""From an answer and its context to the measurements that each claim is scored on."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from guard.checks.hallucination.claims import Claim, find_claims
from guard.checks.hallucination.evidence import Evidence, Reader
from guard.checks.hallucination.words import han_share, words
from guard.core.language import language
from guard.core.protocols import Models, Nli

_MOST_EMBEDDED = 4000
_RELATED = 0.5
_NEARLY_AS_CLOSE = 0.15
_SAMPLE = 2000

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
        return bool(denied or features["flag_conflict"] or features["hours_conflict"])

    @property
    def features(self) -> dict[str, float]:
        features = {**self.evidence.features, "lead_in": float(self.claim.lead_in)}
        for name, result in self.nli.items():
            features[f"{name}_doubt"] = _odds(1 - result.entailment)
            features[f"{name}_contradiction"] = _odds(result.contradiction)
        return features


@dataclass(frozen=True)
class Reading:
    claims: list[Examined]
    reader: Reader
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
        return Reading(claims, reader, complete=True)
    places = sorted({place for group in {id(g): g for g in foreign.values()}.values() for place in group})
    texts = [reader.index.quote([place]) for place in places[:_MOST_EMBEDDED]]
    closeness = np.ones((len(foreign), 1), np.float32)
    if len(reader.index.passages) > 1:
        vectors = await models.embed([*(claims[at].claim.text for at in foreign), *texts])
        closeness = vectors[: len(foreign)] @ vectors[len(foreign) :].T

    def by_meaning() -> None:
        for at, row in zip(foreign, closeness, strict=True):
            if 2 * len(foreign[at]) >= len(reader.index.passages) or row.max() > _RELATED:
                best = [places[i] for i in np.argsort(-row)[:3] if row[i] > row.max() - _NEARLY_AS_CLOSE]
                claim = claims[at].claim
                claims[at] = Examined(claim, reader.read(claim.text, places=best), comparable=False)

    await asyncio.to_thread(by_meaning)
    return Reading(claims, reader, complete=len(places) <= _MOST_EMBEDDED)


def _by_words(
    answer: str, question: str, asked: str, documents: Sequence[str]
) -> tuple[Reader, list[Examined], dict[int, list[int]]]:
    """Also, for each claim that may rest on passages in another language, where those passages are."""
    reader = Reader(documents, asked)
    passages = reader.index.passages
    spoken = {language(text[:_SAMPLE]) for text in (answer, *documents[:20])}
    shares = [han_share(passage.words) for passage in passages]
    not_chinese = [place for place, share in enumerate(shares) if share < 0.6]
    not_english = [place for place, share in enumerate(shares) if share > 0.3]
    if spoken - {"en", "zh"}:
        not_chinese = not_english = list(range(len(passages)))

    claims: list[Examined] = []
    foreign = {}
    for claim in find_claims(answer, question) if passages else ():
        claim = claim._replace(text=reader.without_denials(claim.text))
        if not (said := words(claim.text)):
            continue
        evidence = reader.read(claim.text, claims[-1].claim.text if claims else "")
        others = not_chinese if han_share(said) > 0.3 else not_english
        if others and (len(others) == len(passages) or evidence.features["outside_premise"] > 0.4):
            foreign[len(claims)] = others
        claims.append(Examined(claim, evidence))
    return reader, claims, foreign


async def infer(claims: Sequence[Examined], models: Models) -> None:
    """Add NLI's view of each claim that it can tell anything about."""
    pairs = list(dict.fromkeys(pair for claim in claims for pair in claim.evidence.pairs.values()))
    results = dict(zip(pairs, await models.nli(pairs), strict=True)) if pairs else {}
    for claim in claims:
        claim.nli = {name: results[pair] for name, pair in claim.evidence.pairs.items()}
