"""Where the guard marks its work for a tracer. Until one is installed, that costs nothing."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Literal

from guard.core.attribution import Attribution
from guard.core.verdict import Verdict

Attributes = dict[str, str | int | float | None]
Kind = Literal["server", "internal", "client"]


def exports(signal: Literal["TRACES", "LOGS"]) -> bool:
    """Whether OpenTelemetry's variables ask for this signal over OTLP."""
    if named := os.environ.get(f"OTEL_{signal}_EXPORTER"):
        return "otlp" in named
    return any(os.environ.get(f"OTEL_EXPORTER_OTLP_{own}ENDPOINT") for own in ("", f"{signal}_"))


class Tracer:
    """This one records nothing."""

    def span(
        self, name: str, kind: Kind, headers: Mapping[bytes, bytes] | None = None
    ) -> AbstractContextManager[Attributes]:
        """It gives a dict for the span's attributes. `headers` may name the caller's span."""
        return nullcontext({})

    def trace_id(self) -> str | None:
        return None

    def report(self, verdict: Verdict, attribution: Attribution) -> None:
        """Note the verdict on the request's span, and its findings as events."""

    def flush(self) -> None:
        """It blocks until what was recorded has been sent."""


tracer = Tracer()
