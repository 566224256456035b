"""Whose answer a verdict is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Attribution:
    client: str | None = None
    """The name of the app, from `clients`."""
    user: str | None = None
    """The app's own name for its end user."""
    tags: Mapping[str, str] = field(default_factory=dict)
    trace_id: str | None = None
    response_id: str | None = None
    """The upstream's id for its reply."""
    source: Literal["proxy", "score"] = "proxy"
    """`score` is a case that was sent to `/guard/score`."""
    test: bool = False
    """It stays out of the review queue and of calibration."""

    def known(self) -> dict[str, Any]:
        """The keys that have a value, for a log line or a message. Proxied traffic is the unmarked case."""
        given = vars(self) | {"tags": dict(self.tags), "source": None if self.source == "proxy" else self.source}
        return {key: value for key, value in given.items() if value}
