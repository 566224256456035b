"""What the upstream says of a key's rate limit, so that extra calls give way before users get a 429."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from guard.llm.budget import EXPECTED_COMPLETION

_REMAINING = re.compile(r"(?:x|anthropic)-ratelimit-(?=.{0,40}remaining).{0,40}(?:req|token)")
_DURATION = re.compile(r"(?<!\d)(\d+(?:\.\d+)?)(ms|h|m|s|$)")
_UNIT_S = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}
_DEFAULT_WAIT_S = 5.0
_LONGEST_WAIT_S = 60.0
_MOSTLY_REFUSED = 0.3


def _seconds(text: str, default: float = _DEFAULT_WAIT_S) -> float:
    """Reads `6m0s`, `20ms`, `2` and the time until `2026-01-01T12:00:00Z`."""
    total = 0.0
    if ":" in text:
        with suppress(ValueError):
            total = max(1, datetime.fromisoformat(text).timestamp() - time.time())
    else:
        total = sum(float(number) * _UNIT_S[unit] for number, unit in _DURATION.findall(text[:40]))
    return min(total or default, _LONGEST_WAIT_S)


def _cost(header: str, tokens: int) -> int:
    """What a call takes from the limit that the header reports on."""
    return EXPECTED_COMPLETION if "output" in header else tokens if "token" in header else 1


class Quota:
    """One key's quota for one model. `reserve` is the share of the limit that is kept for users."""

    def __init__(self, reserve: float) -> None:
        self._reserve = reserve
        self._spare: dict[str, tuple[float, float]] = {}
        self._refused_share = 0.0
        self._retry_at = 0.0

    def observe(self, status: int, headers: Mapping[str, str]) -> None:
        now = time.monotonic()
        for name, left in headers.items():
            if _REMAINING.match(name) and left.isdecimal():  # Azure sends -1 for unknown
                limit = headers.get(name.replace("remaining", "limit"), "")
                kept = self._reserve * float(limit) if limit.isdecimal() else 0
                window = _LONGEST_WAIT_S if name.endswith("-minute") else _DEFAULT_WAIT_S
                reset = _seconds(headers.get(name.replace("remaining", "reset"), ""), window)
                self._spare[name] = float(left) - kept, now + reset
        self._refused_share += 0.1 * ((status == 429) - self._refused_share)
        if status == 429:
            self._retry_at = now + _seconds(headers.get("retry-after", ""))

    @property
    def tight(self) -> bool:
        """A call was refused a moment ago, so samples should not race the user's own call."""
        return time.monotonic() < self._retry_at

    def take(self, tokens: int) -> bool:
        """Whether an extra call may go. One stray 429 stops nothing; a run of them stops all until `Retry-After`."""
        if self.tight and self._refused_share > _MOSTLY_REFUSED:
            return False
        now = time.monotonic()
        after = {name: (spare - _cost(name, tokens), end) for name, (spare, end) in self._spare.items() if now < end}
        if any(spare < 0 for spare, _ in after.values()):
            return False
        self._spare = after
        return True
