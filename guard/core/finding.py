"""What one check says about one answer."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

Status = Literal["scored", "skipped", "partial", "unchecked", "failed"]
Action = Literal["pass", "flag", "block"]
Score = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]

SEVERITY: dict[Action, int] = {"pass": 0, "flag": 1, "block": 2}
_GRAVITY: tuple[Status, ...] = ("skipped", "scored", "unchecked", "partial", "failed")


def worst(actions: Iterable[Action]) -> Action:
    return max(actions, key=SEVERITY.__getitem__, default="pass")


class Span(BaseModel):
    """A stretch of one of `Case.texts()`, in code points. Its score points the same way as the finding's."""

    model_config = ConfigDict(frozen=True)

    field: str = "content"
    start: int
    end: int
    score: FiniteFloat
    label: str | None = None
    """What the span is, such as `contradicted` or `email`. Redaction writes it in the span's place."""
    passage: str | None = None
    """The piece of context that decides it."""
    document: int | None = None
    """Which document of the context the passage is from, counted from 0."""


class Finding(BaseModel):
    """A `failed` finding may still carry the score of what was read, and thresholds apply to it."""

    model_config = ConfigDict(frozen=True)

    status: Status = "scored"
    score: Score | None = None
    action: Action | None = None
    """Set by the policy, never by a check."""
    reason: str = ""
    """Plain words that clients see, so it quotes no sample."""
    parts: dict[str, FiniteFloat] = {}
    spans: list[Span] = []
    evidence: dict[str, Any] = {}
    """JSON for admins and `/guard/score` alone, such as `samples` and `reflections` (lists of text)."""


def worse(old: Finding, new: Finding, high_is_bad: bool) -> Finding:
    """One check's findings on two pieces of text, as one: the worse score, and the graver status."""
    pick = max if high_is_bad else min
    scored = [finding for finding in (old, new) if finding.score is not None]
    gravest = max(old, new, key=lambda finding: _GRAVITY.index(finding.status))
    top = pick(scored, key=lambda finding: finding.score or 0) if scored else gravest
    parts = {key: pick(f.parts[key] for f in (old, new) if key in f.parts) for key in old.parts | new.parts}
    reason = gravest.reason if gravest.status == "failed" and top.action in (None, "pass") else top.reason
    return top.model_copy(update={"status": gravest.status, "parts": parts, "reason": reason})
