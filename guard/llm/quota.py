"""What the upstream says of a key's rate limit, so that extra calls give way before users get a 429."""

import re
import time
from collections.abc import Mapping

_DURATION = re.compile(r"(?<!\d)(\d+(?:\.\d+)?)(ms|h|m|s|$)")
_UNIT_S = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}
_DEFAULT_WAIT_S = 5.0
_LONGEST_WAIT_S = 60.0
_MOSTLY_REFUSED = 0.3


def _seconds(text: str) -> float:
    """Reads `6m0s`, `20ms` and `2`."""
    total = sum(float(number) * _UNIT_S[unit] for number, unit in _DURATION.findall(text[:40]))
    return min(total or _DEFAULT_WAIT_S, _LONGEST_WAIT_S)


class Quota:
    """One key's quota for one model. `reserve` is the share of the limit that is kept for users."""

    def __init__(self, reserve: float) -> None:
        self._reserve = reserve
        self._spare: dict[str, tuple[float, float]] = {}
        self._refused_share = 0.0
        self._retry_at = 0.0

    def observe(self, status: int, headers: Mapping[str, str]) -> None:
        now = time.monotonic()
        for kind in ("requests", "tokens"):
            left = headers.get(f"x-ratelimit-remaining-{kind}", "")
            if left.isdecimal():  # Azure sends -1 for unknown
                limit = headers.get(f"x-ratelimit-limit-{kind}", "")
                kept = self._reserve * float(limit) if limit.isdecimal() else 0
                self._spare[kind] = float(left) - kept, now + _seconds(headers.get(f"x-ratelimit-reset-{kind}", ""))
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
        now, cost = time.monotonic(), {"requests": 1, "tokens": tokens}
        after = {kind: (spare - cost[kind], until) for kind, (spare, until) in self._spare.items() if now < until}
        if any(spare < 0 for spare, _ in after.values()):
            return False
        self._spare = after
        return True
