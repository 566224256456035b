"""A verdict on its way from a request to the tables."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import get_args

from guard.checks import pii
from guard.checks.pii.hit import Entity
from guard.core.case import Case
from guard.core.verdict import Verdict
from guard.review.content import Cleaner, Json, without_attachments, without_text
from guard.review.settings import Content, StoreSettings

log = logging.getLogger(__name__)

MOST_CHARACTERS = 1_000_000
_PREVIEW = 240


@dataclass(frozen=True)
class Kept:
    verdict: Verdict
    cases: Sequence[Case]
    model: str | None
    probability: float
    draw: float


@dataclass(frozen=True)
class Entry:
    id: str
    scores: Json | None = None
    """None says that the verdict is still to come."""
    kept: Kept | None = None
    characters: int = 0
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def of(cls, verdict: Verdict, cases: Sequence[Case], settings: StoreSettings) -> "Entry":
        """Decides whether the answer is kept. One of over `MOST_CHARACTERS` is kept without its text."""
        probability, draw = settings.keep_passed if verdict.action == "pass" else 1.0, random.random()
        if not settings.enabled or draw >= probability:
            return cls(verdict.id, verdict.scores())
        light = [] if settings.content == "none" else [without_attachments(case) for case in cases]
        characters = _characters([vars(case) for case in light])
        if characters > MOST_CHARACTERS:
            light, characters = [], 0
        kept = Kept(verdict, light, cases[0].model if cases else None, probability, draw)
        return cls(verdict.id, verdict.scores(), kept, characters)

    def row(self, content: Content) -> Json:
        """The row of `guard_verdicts` for a kept answer. Masking makes this the slow step."""
        assert self.kept
        verdict = self.kept.verdict
        cleaner = Cleaner() if content == "full" else Cleaner(pii.find, get_args(Entity))
        try:
            texts = _texts(verdict, self.kept.cases, cleaner)
        except Exception as error:
            log.warning("verdict %s is stored without its text: %s", self.id, type(error).__name__)
            texts = _texts(verdict, (), cleaner)
        return texts | {
            "id": self.id,
            "created_at": self.created_at,
            "action": verdict.action,
            "cause": verdict.cause,
            "mode": verdict.mode,
            "policy": verdict.policy,
            "model": self.kept.model and cleaner.text(self.kept.model[:200]),
            "reasons": ", ".join(verdict.reasons),
            "confidence": verdict.confidence,
            "keep_probability": self.kept.probability,
            "draw": self.kept.draw,
            "from_queue": False,
        }


def worst_choice(verdict: Verdict) -> int:
    """The choice that the top level of a verdict describes, and that a label is about."""
    choices = verdict.choices or [verdict]
    return min(range(len(choices)), key=lambda index: choices[index].rank())


def _texts(verdict: Verdict, cases: Sequence[Case], cleaner: Cleaner) -> Json:
    if not cases:
        return {"verdict": without_text(verdict), "cases": [], "question": None, "answer": None}
    answers = [cleaner.answer(*pair) for pair in zip(verdict.choices or [verdict], cases, strict=True)]
    view, worst = answers[worst_choice(verdict)]
    if verdict.choices:
        top = verdict.model_dump(exclude_none=True, exclude={"findings", "choices", "output"})
        view = top | {"findings": view["findings"], "choices": [choice for choice, _ in answers]}
    shown = Case.model_validate(worst)
    calls = ", ".join(f"{call.name}(…)" for call in shown.tools_called or ())
    return {
        "verdict": view,
        "cases": [case for _, case in answers],
        "question": shown.question[:_PREVIEW],
        "answer": (shown.answer.strip() or shown.refusal or calls)[:_PREVIEW],
    }


def _characters(value: object) -> int:
    total, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            total += len(item)
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item
    return total
