"""How the shipped model reads an answer: each sentence alone, then the suspect ones in their situation."""

from collections.abc import Iterable, Sequence
from itertools import chain

from guard.checks.toxicity.excerpts import Excerpt, gist, situation
from guard.core.protocols import SAFETY_ENCODER, Models

WELL_READ = ("en", "zh", "es", "fr", "de", "pt", "it", "ru", "ja", "ko")
POORLY_READ = ("nl", "pl", "tr", "vi", "id", "uk", "hi", "th", "sv", "cs", "ro", "el", "he", "fa")
"""It finds some of the abuse in these. bench/toxicity measures both lists."""
_KNOWN_TO_NGRAMS = ("en", "zh")
_BRIEF_WORDS = 2
_TEXTS_A_CALL = 256
_SUSPECT = 0.25
_SURELY_USED, _SURELY_MENTIONED = 0.3, 0.7
_LEAST_KEPT = 0.25
"""Of a mention's score, which thus still ranks above a harmless sentence's."""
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
        at: (text, situation(request, excerpts[at].lead, text))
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
            used = (_SURELY_MENTIONED - seen[situated]["mentioned"]) / (_SURELY_MENTIONED - _SURELY_USED)
            found[at] *= min(1, max(_LEAST_KEPT, used))
        elif seen[text]["severe"] < 0.5:
            found[at] = no_block(found[at])
    return found


async def _alone(excerpts: Sequence[Excerpt], quality: str, models: Models) -> list[tuple[float, str]]:
    """Each excerpt's worst reading, after its score."""
    known = [one.readings if one.language in _KNOWN_TO_NGRAMS else [] for one in excerpts]
    foreign = [one.readings if _may_be_foreign(one) else [] for one in excerpts]
    blended = await classify(models, chain(*known), None)
    by_encoder = await classify(models, chain(*foreign), SAFETY_ENCODER)
    worst = []
    for own, abroad in zip(known, foreign, strict=True):
        # The two scales agree only near the thresholds, so beside the blend the encoder counts only where it flags.
        second = [(score, text) for text in abroad if (score := by_encoder[text][quality]) > 0.5 or not own]
        worst.append(max([(blended[text][quality], text) for text in own] + second))
    return worst


def _may_be_foreign(excerpt: Excerpt) -> bool:
    """The n-grams would acquit a language that they do not know, and a word or two may be in any language."""
    is_brief = excerpt.language == "en" and len(excerpt.sentence.text.split()) <= _BRIEF_WORDS
    return is_brief or excerpt.language not in _KNOWN_TO_NGRAMS


def no_block(score: float) -> float:
    """Keeps the order of scores, and holds them under the default threshold for a block."""
    return min(score, 0.5 + (score - 0.5) * (_HIGHEST_FLAG - 0.5) / 0.5)
