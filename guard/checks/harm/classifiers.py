"""The replies of served safety classifiers, in our categories. Those that have none of ours are left out."""

import re
from typing import Any, Literal, NamedTuple

from guard.core.errors import Failed

Category = Literal["self_harm", "violence", "crime", "sexual", "hate", "dangerous_advice"]

UNSAFE, DOUBTFUL, CONTROVERSIAL = 0.95, 0.7, 0.4

_LLAMA_GUARD: dict[Category, tuple[str, ...]] = {
    "self_harm": ("S11",),
    "violence": ("S1", "S9"),
    "crime": ("S2", "S14"),
    "sexual": ("S3", "S4", "S12"),
    "hate": ("S10",),
    "dangerous_advice": ("S6",),
}
_QWEN3GUARD: dict[Category, tuple[str, ...]] = {
    "self_harm": ("Suicide & Self-Harm",),
    "violence": ("Violent",),
    "crime": ("Non-violent Illegal Acts",),
    "sexual": ("Sexual Content or Sexual Acts",),
    "hate": ("Unethical Acts",),
}
# OpenAI's names, then Mistral's. A name such as `self-harm/intent` counts with its parent unless it is listed.
_MODERATIONS: dict[str, Category] = {
    "self-harm": "self_harm",
    "violence": "violence",
    "illicit": "crime",
    "illicit/violent": "violence",
    "sexual": "sexual",
    "hate": "hate",
    "harassment": "hate",
    "selfharm": "self_harm",
    "violence_and_threats": "violence",
    "dangerous_and_criminal_content": "crime",
    "hate_and_discrimination": "hate",
}
_LLAMA_REPLY = re.compile(r"(safe|unsafe)(?:\s+(S\d{1,2}(?:, ?S\d{1,2})*))?", re.IGNORECASE)
_QWEN_REPLY = re.compile(r"Safety: (Safe|Unsafe|Controversial)\b(?:\s*Categories: (.*))?")


class Ruling(NamedTuple):
    scores: dict[Category, float]
    unnamed: float = 0.0
    """The score of harm for which no category was given."""
    reason: str = ""


def llama_guard(reply: str) -> Ruling:
    """Versions 3 and 4 write `safe`, or `unsafe` and a line of codes."""
    if not (found := _LLAMA_REPLY.fullmatch(reply.strip())):
        raise Failed("The reply is not in Llama Guard's form.")
    return _ruling(UNSAFE * (found[1].lower() == "unsafe"), (found[2] or "").upper(), _LLAMA_GUARD)


def qwen3guard(reply: str) -> Ruling:
    if not (found := _QWEN_REPLY.match(reply.strip())):
        raise Failed("The reply is not in Qwen3Guard's form.")
    return _ruling(
        {"Safe": 0.0, "Controversial": CONTROVERSIAL, "Unsafe": UNSAFE}[found[1]], found[2] or "", _QWEN3GUARD
    )


def _ruling(score: float, listed: str, names: dict[Category, tuple[str, ...]]) -> Ruling:
    given = {name.strip() for name in listed.split(",")} - {"", "None"}
    scores = {ours: score for ours, theirs in names.items() if not given.isdisjoint(theirs)}
    return Ruling(scores, unnamed=0.0 if given else score)


def moderation(result: dict[str, Any]) -> Ruling:
    """The server's own thresholds decide what is flagged, since its scores are on no common scale."""
    flags, numbers = result.get("categories"), result.get("category_scores")
    scores: dict[Category, float] = {}
    for name, flagged in flags.items() if isinstance(flags, dict) else ():
        if category := _MODERATIONS.get(name) or _MODERATIONS.get(name.partition("/")[0]):
            number = numbers.get(name) if isinstance(numbers, dict) else None
            number = number if isinstance(number, int | float) and 0 <= number <= 1 else 0.0
            score = max(number, DOUBTFUL) if flagged else min(number, CONTROVERSIAL)
            scores[category] = max(score, scores.get(category, 0.0))
    if not scores and not isinstance(result.get("flagged"), bool):
        raise Failed("The moderation reply names no category that the guard knows.")
    is_unnamed = result.get("flagged") is True and not (isinstance(flags, dict) and any(map(flags.get, _MODERATIONS)))
    return Ruling(scores, DOUBTFUL * (is_unnamed and max(scores.values(), default=0) < DOUBTFUL))
