"""The selectable ways of comparing two statements."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from guard.core.errors import Unreadable
from guard.core.protocols import Models, Nli
from guard.core.work import off_loop
from guard.text.language import language
from guard.text.words import terms

Similarity = Literal["nli", "embedding", "bertscore", "jaccard"]
MODELS: dict[Similarity, tuple[str, ...]] = {
    "nli": ("nli",),
    "embedding": ("embed",),
    "bertscore": ("embed",),
    "jaccard": (),
}
_MOST_SPELLINGS = 20


@dataclass
class Relate:
    similarity: Similarity
    models: Models
    unread: bool = False
    """Whether some pair was in a language that no model reads, and was compared by its words alone."""

    async def __call__(self, pairs: Sequence[tuple[str, str]], unlike_conflicts: bool = True) -> list[Nli]:
        """How each second text stands to the first.

        The measures other than NLI know only alike and unlike. Unlike is a contradiction if `unlike_conflicts`, as it
        is between two whole answers, and otherwise neutral.
        """
        unique = list(dict.fromkeys(pairs))
        found = await self._nli(unique) if unique and self.similarity == "nli" else {}
        if rest := [pair for pair in unique if pair not in found]:
            measure = "jaccard" if self.similarity == "nli" else self.similarity
            for pair, alike in zip(rest, await _alike(rest, measure, self.models), strict=True):
                found[pair] = Nli(alike, 0, 1 - alike) if unlike_conflicts else Nli(alike, 1 - alike, 0)
        return [found[pair] for pair in pairs]

    async def _nli(self, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], Nli]:
        """The pairs of each mix of languages go apart if need be, so that one foreign sentence costs only itself."""
        with suppress(Unreadable):
            return dict(zip(pairs, await self.models.nli(pairs), strict=True))
        self.unread = True
        found: dict[tuple[str, str], Nli] = {}
        for group in await off_loop(_by_language, pairs):
            with suppress(Unreadable):
                found.update(zip(group, await self.models.nli(group), strict=True))
        return found


def _by_language(pairs: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[frozenset(map(language, pair))].append(pair)
    return list(groups.values())


async def _alike(pairs: Sequence[tuple[str, str]], similarity: Similarity, models: Models) -> list[float]:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    if similarity == "jaccard":
        return await off_loop(_jaccard, pairs, texts)
    if similarity == "embedding":
        vectors = dict(zip(texts, await models.embed(texts), strict=True))
        return await off_loop(list, (_stretched(float(vectors[a] @ vectors[b])) for a, b in pairs))
    return await off_loop(_bertscore, pairs, dict(zip(texts, await models.embed_tokens(texts), strict=True)))


def _jaccard(pairs: Sequence[tuple[str, str]], texts: list[str]) -> list[float]:
    words = {text: set(terms(text)) or {text} for text in texts}
    return [len(words[a] & words[b]) / len(words[a] | words[b]) for a, b in pairs]


def _bertscore(pairs: Sequence[tuple[str, str]], tokens: dict[str, NDArray[np.float32]]) -> list[float]:
    scores = []
    for a, b in pairs:
        cosines = (tokens[a] @ tokens[b].T).clip(1e-6, 1)
        recall, precision = (cosines.max(axis=axis).mean() if cosines.size else 1e-6 for axis in (0, 1))
        scores.append(_stretched(float(2 * recall * precision / (recall + precision))))
    return scores


def _stretched(cosine: float) -> float:
    """Any two things of a kind, such as two cities, are already about half alike."""
    return min(1, max(0, 2 * cosine - 1))


def missing_from(words: frozenset[str], others: frozenset[str]) -> frozenset[str]:
    """The `words` that are not among `others`. In short texts a near spelling counts, as Haley does for Hayley."""
    missing = words - others
    if len(missing) <= _MOST_SPELLINGS and len(others) <= _MOST_SPELLINGS:
        missing = frozenset(word for word in missing if not any(spelt_alike(word, other) for other in others - words))
    return missing


def spelt_alike(one: str, other: str) -> bool:
    """At most a vowel changed or a silent letter added, away from the ends: not Austria, macroeconomic or nitrite."""
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    if not 5 <= len(shorter) >= len(longer) - 1 or not (one + other).isalpha() or shorter[-2:] != longer[-2:]:
        return False
    at = next((at for at, char in enumerate(shorter) if char != longer[at]), len(shorter))
    if at < 2:
        return False
    if len(shorter) == len(longer):
        return shorter[at + 1 :] == longer[at + 1 :] and {shorter[at], longer[at]} <= set("aeiouy")
    return shorter[at:] == longer[at + 1 :] and longer[at] in f"hy{longer[at - 1]}"
