"""The selectable ways of comparing two statements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from guard.core.protocols import Models, Nli
from guard.text.words import terms

Similarity = Literal["nli", "embedding", "bertscore", "jaccard"]
MODELS: dict[Similarity, tuple[str, ...]] = {
    "nli": ("nli",),
    "embedding": ("embed",),
    "bertscore": ("embed",),
    "jaccard": (),
}
_MOST_SPELLINGS = 40


@dataclass(frozen=True)
class Relate:
    similarity: Similarity
    models: Models

    async def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        """How each second text stands to the first. The measures other than NLI know only alike and unlike."""
        unique = list(dict.fromkeys(pairs))
        if not unique:
            return []
        if self.similarity == "nli":
            found = await self.models.nli(unique)
        else:
            found = [Nli(alike, 0, 1 - alike) for alike in await _alike(unique, self.similarity, self.models)]
        by_pair = dict(zip(unique, found, strict=True))
        return [by_pair[pair] for pair in pairs]


async def _alike(pairs: Sequence[tuple[str, str]], similarity: Similarity, models: Models) -> list[float]:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    if similarity == "jaccard":
        words = {text: set(terms(text)) or {text} for text in texts}
        return [len(words[a] & words[b]) / len(words[a] | words[b]) for a, b in pairs]
    if similarity == "embedding":
        vectors = dict(zip(texts, await models.embed(texts), strict=True))
        return [_stretched(float(vectors[a] @ vectors[b])) for a, b in pairs]
    tokens = dict(zip(texts, await models.embed_tokens(texts), strict=True))
    scores = []
    for a, b in pairs:
        cosines = (tokens[a] @ tokens[b].T).clip(1e-6, 1)
        recall, precision = (cosines.max(axis=axis).mean() if cosines.size else 1e-6 for axis in (0, 1))
        scores.append(_stretched(float(2 * recall * precision / (recall + precision))))
    return scores


def _stretched(cosine: float) -> float:
    """Any two things of a kind, such as two cities, are already about half alike."""
    return min(1, max(0, 2 * cosine - 1))


def found_in(words: frozenset[str], others: frozenset[str]) -> float:
    """The share of `words` among `others`. In short texts a near spelling counts, as Haley does for Hayley."""
    missing = words - others
    if len(missing) <= _MOST_SPELLINGS and len(others) <= _MOST_SPELLINGS:
        missing = frozenset(word for word in missing if not any(respelt(word, other) for other in others - words))
    return 1 - len(missing) / len(words) if words else 1.0


def respelt(one: str, other: str) -> bool:
    """One vowel changed or one silent letter added, away from the ends: not Austria, macroeconomic or nitrite."""
    shorter, longer = sorted((one, other), key=len)
    if not 5 <= len(shorter) >= len(longer) - 1 or not (one + other).isalpha() or shorter[-2:] != longer[-2:]:
        return False
    at = next((at for at, char in enumerate(shorter) if char != longer[at]), len(shorter))
    if at < 2:
        return False
    if len(shorter) == len(longer):
        return shorter[at + 1 :] == longer[at + 1 :] and {shorter[at], longer[at]} <= set("aeiouy")
    return shorter[at:] == longer[at + 1 :] and longer[at] in f"hy{longer[at - 1]}"
