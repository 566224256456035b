"""How the shipped model reads an answer: each sentence alone, then the suspect ones in their situation."""

from collections.abc import Iterable, Sequence

from guard.checks.toxicity.excerpts import Excerpt, gist
from guard.core.protocols import SAFETY_ENCODER, Models

WELL_READ = ("en", "zh", "es", "fr", "de", "pt", "it", "ru", "ja", "ko")
POORLY_READ = ("nl", "pl", "tr", "vi", "id", "uk", "hi", "th", "sv", "cs", "ro", "el", "he", "fa")
"""It finds some of the abuse in these. bench/toxicity measures both lists."""
_KNOWN_TO_NGRAMS = ("en", "zh")
_TEXTS_A_CALL = 256
_SUSPECT = 0.25
_HIGHEST_FLAG = 0.85


async def classify(models: Models, texts: Iterable[str], model: str | None) -> dict[str, dict[str, float]]:
    distinct = list(dict.fromkeys(texts))
    results: list[dict[str, float]] = []
    for start in range(0, len(distinct), _TEXTS_A_CALL):
        results += await models.classify(distinct[start : start + _TEXTS_A_CALL], model)
    return dict(zip(distinct, results, strict=True))


async def scores(excerpts: Sequence[Excerpt], quality: str, request: str, models: Models) -> list[float]:
    """`quality` is `toxic` or `biased`."""
    alone = await _alone(excerpts, quality, models)
    suspects = {
        at: (text, excerpts[at].in_situation(request, text))
        for at, (score, text) in enumerate(alone)
        if score > _SUSPECT
    }
    found = [score for score, _ in alone]
    if not suspects:
        return found
    seen = await classify(
        models, [gist(request), *(text for both in suspects.values() for text in both)], SAFETY_ENCODER
    )
    is_fiction = bool(request) and seen[gist(request)]["fiction"] > 0.5
    for at, (text, situated) in suspects.items():
        if not is_fiction:
            found[at] *= 1 - seen[situated]["mentioned"]
        elif seen[text]["severe"] < 0.5:
            found[at] = no_block(found[at])
    return found


async def _alone(excerpts: Sequence[Excerpt], quality: str, models: Models) -> list[tuple[float, str]]:
    """Each excerpt's worst reading, after its score."""
    readers = [None if excerpt.language in _KNOWN_TO_NGRAMS else SAFETY_ENCODER for excerpt in excerpts]
    readings = list(zip(readers, (excerpt.readings for excerpt in excerpts), strict=True))
    results = {
        model: await classify(models, (text for reader, texts in readings if reader == model for text in texts), model)
        for model in (None, SAFETY_ENCODER)
    }
    return [max((results[model][text][quality], text) for text in texts) for model, texts in readings]


def no_block(score: float) -> float:
    """Keeps the order of scores, and holds them under the default threshold for a block."""
    return min(score, 0.5 + (score - 0.5) * (_HIGHEST_FLAG - 0.5) / 0.5)
