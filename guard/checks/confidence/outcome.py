"""What a comparison of an answer with its samples found."""

from dataclasses import dataclass, field

from guard.core.finding import Span

AGREES = 0.5
"""A sample with less agreement than this counts as disagreeing, where a reason counts them."""


@dataclass(frozen=True)
class Consistency:
    score: float
    agreement: list[float]
    """One value a sample, in their order."""
    reason: str
    spans: list[Span] = field(default_factory=list)
    parts: dict[str, float] = field(default_factory=dict)
    complete: bool = True
    """False where some text was in a language that no model reads."""


def tally(agreement: list[float], differently: str = "say something else") -> str:
    against = sum(value < AGREES for value in agreement)
    if not against:
        return f"All {len(agreement)} other answers agree."
    if 2 * against < len(agreement):
        return f"{len(agreement) - against} of {len(agreement)} other answers agree."
    return f"{against} of {len(agreement)} other answers {differently}."
