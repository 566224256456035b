"""Token budgets for the guard's own calls."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from guard.core.errors import Unchecked
from guard.llm.settings import BudgetSettings

EXPECTED_COMPLETION = 256
_ATTACHMENT_TOKENS = 1000


def estimate_tokens(value: Any) -> int:
    """About four bytes of text a token. An inline image counts as a fixed amount, whatever its size."""
    if isinstance(value, str):
        return _ATTACHMENT_TOKENS if value.startswith("data:") else len(value.encode(errors="replace")) // 4 + 1
    if isinstance(value, dict):
        if value.get("type") == "base64":
            return _ATTACHMENT_TOKENS
        return sum(_ATTACHMENT_TOKENS if key == "input_audio" else estimate_tokens(v) for key, v in value.items())
    return sum(map(estimate_tokens, value)) if isinstance(value, list) else 0


class Allowance:
    """So many tokens in each calendar minute or UTC day; with no period, in all."""

    def __init__(self, name: str, tokens: float, period_s: float = float("inf")) -> None:
        self.name, self._tokens, self._period_s = name, tokens, period_s
        self._window = self._spent = 0.0

    def left(self) -> float:
        if (window := time.time() // self._period_s) != self._window:
            self._window, self._spent = window, 0
        return self._tokens - self._spent

    def spend(self, tokens: int) -> None:
        self._spent = max(0, self._spent + tokens)


@dataclass
class Charge:
    tokens: int


@contextmanager
def charged(allowances: Sequence[Allowance], estimate: int) -> Iterator[Charge]:
    """Take the estimate before a call, so that calls sent together share one budget, and correct it afterwards."""
    for allowance in allowances:
        if allowance.left() < estimate:
            raise Unchecked(f"Over the token budget for the {allowance.name}.")
    for allowance in allowances:
        allowance.spend(estimate)
    charge = Charge(estimate)
    try:
        yield charge
    finally:
        for allowance in allowances:
            allowance.spend(charge.tokens - estimate)


class Budget:
    """Each of `workers` processes gets an equal share of the minute and the day."""

    def __init__(self, settings: BudgetSettings, workers: int = 1, whose: str = "") -> None:
        """`whose` goes before a period's name in messages, as in "client's day"."""
        self.settings, self._whose = settings, whose
        periods = (("minute", settings.tokens_per_minute, 60), ("day", settings.tokens_per_day, 86_400))
        self._shared = [Allowance(whose + name, tokens / workers, s) for name, tokens, s in periods if tokens]

    def for_request(self) -> list[Allowance]:
        tokens = self.settings.tokens_per_request
        return [Allowance(f"{self._whose}request", tokens), *self._shared] if tokens else self._shared
