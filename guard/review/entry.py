"""A verdict on its way from a request to the tables."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import get_args

from guard.checks import pii
from guard.checks.pii.hit import Entity
from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.finding import Span
from guard.core.verdict import Verdict
from guard.review import identity
from guard.review.content import Cleaner, Json, input_spans, turn_of, without_attachments, without_text
from guard.review.outcomes import blocking, input_was_blocked
from guard.review.search import searchable
from guard.review.settings import Content, StoreSettings

log = logging.getLogger(__name__)

MOST_CHARACTERS = 1_000_000
NOBODY = Attribution()
_PREVIEW = 240
_NO_TEXT = Case(input="")


@dataclass(frozen=True)
class Kept:
    verdict: Verdict
    cases: Sequence[Case]
    """Empty if no text is to be stored."""
    original: Outcome | None
    attribution: Attribution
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
    def of(
        cls,
        verdict: Verdict,
        cases: Sequence[Case],
        settings: StoreSettings,
        attribution: Attribution = NOBODY,
        original: Outcome | None = None,
    ) -> "Entry":
        """Decides whether the answer is kept. One of over `MOST_CHARACTERS` is kept without its text."""
        probability = settings.keep_passed if verdict.action == "pass" and original is None else 1.0
        draw = random.random()
        if not settings.enabled or draw >= probability:
            return cls(verdict.id, verdict.scores())
        model = original.judged.model if original else cases[0].model if cases else None
        marked = {turn_of(span.field) for span in _input_spans(verdict, original)}
        light = [] if settings.content == "none" else [without_attachments(case, marked) for case in cases]
        if original:
            original = Outcome(original.verdict, without_attachments(original.judged, marked) if light else _NO_TEXT)
        characters = _characters([vars(case) for case in light] + [original.judged.texts() if original else ""])
        if characters > MOST_CHARACTERS:
            light, characters, original = [], 0, original and Outcome(original.verdict, _NO_TEXT)
        kept = Kept(verdict, light, original, attribution, model, probability, draw)
        return cls(verdict.id, verdict.scores(), kept, characters)

    def row(self, content: Content) -> Json:
        """All that the tables hold of a kept answer. Masking makes this the slow step."""
        assert self.kept
        verdict, original = self.kept.verdict, self.kept.original and self.kept.original.verdict
        inputs = _input_spans(verdict, self.kept.original)
        cleaner = Cleaner() if content == "full" else Cleaner(pii.find, get_args(Entity), inputs)
        try:
            texts = _texts(self.kept, cleaner) if self.kept.cases else _scores_only(self.kept)
            if cleaner.tell_values_apart():
                texts = _texts(self.kept, cleaner)
        except Exception as error:
            log.warning("verdict %s is stored without its text: %s", self.id, type(error).__name__)
            texts = _scores_only(self.kept)
        return {
            **texts,
            **identity.columns(self.kept.attribution, content, cleaner.text),
            "id": self.id,
            "created_at": self.created_at,
            "action": verdict.action,
            "cause": verdict.cause,
            "mode": verdict.mode,
            "policy": verdict.policy,
            "model": self.kept.model and cleaner.text(self.kept.model[:200]),
            "reasons": ", ".join(verdict.reasons),
            "blocking": ", ".join(blocking(verdict)),
            "confidence": verdict.confidence,
            "modified": verdict.modified,
            "original_action": original and original.action,
            "original_reasons": original and ", ".join(original.reasons),
            "answered": not input_was_blocked(verdict),
            "findings": without_text(original or verdict)["findings"],
            "keep_probability": self.kept.probability,
            "draw": self.kept.draw,
            "from_queue": False,
        }


def worst_choice(verdict: Verdict) -> int:
    """The choice that the top level of a verdict describes, and that a label is about."""
    choices = verdict.choices or [verdict]
    return min(range(len(choices)), key=lambda index: choices[index].rank())


def _input_spans(verdict: Verdict, original: Outcome | None) -> list[Span]:
    return input_spans([verdict, original.verdict] if original else [verdict])


def _scores_only(kept: Kept) -> Json:
    return {
        "verdict": without_text(kept.verdict),
        "cases": [],
        "original": kept.original and {"verdict": without_text(kept.original.verdict)},
        "question": None,
        "answer": None,
        "text": "",
    }


def _texts(kept: Kept, cleaner: Cleaner) -> Json:
    verdict = kept.verdict
    answers = [cleaner.answer(*pair) for pair in zip(verdict.choices or [verdict], kept.cases, strict=True)]
    view, worst = answers[worst_choice(verdict)]
    if verdict.choices:
        # The top level may have findings that no choice has, such as those of input checks.
        top, _ = cleaner.answer(verdict, kept.cases[worst_choice(verdict)])
        view = top | {"choices": [choice for choice, _ in answers]}
    cases, original = [case for _, case in answers], None
    if kept.original:
        original = dict(
            zip(("verdict", "case"), cleaner.answer(kept.original.verdict, kept.original.judged), strict=True)
        )
    shown = Case.model_validate(worst)
    calls = ", ".join(f"{call.name}(…)" for call in shown.tools_called or ())
    return {
        "verdict": view,
        "cases": cases,
        "original": original,
        "question": shown.question[:_PREVIEW],
        "answer": (shown.answer.strip() or shown.refusal or calls)[:_PREVIEW],
        "text": searchable([*cases, original["case"]] if original else cases),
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
