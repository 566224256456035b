"""The headers that cross the proxy, and our own, which hold only numbers, fixed words and configured names."""

from collections.abc import Iterable

from guard.core.policy import Policy
from guard.core.verdict import Verdict

_OURS = ("Action", "Confidence", "Scores", "Reasons", "Skipped", "Coverage", "Modified", "Id", "Stream", "Mode")
_READ_BY_SDKS = ("Retry-After", "Request-Id", "X-Request-Id", "X-Should-Retry")
EXPOSED = [*(f"X-Guard-{name}" for name in _OURS), "Server-Timing", *_READ_BY_SDKS]
UNCOVERED = (b"x-guard-coverage", b"none")
JSON = (b"content-type", b"application/json")

_CONFIDENCE_PARTS = ("consistency", "reflection", "probability")
_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization te trailer transfer-encoding upgrade".split()
)
_NOT_RELAYED = _HOP_BY_HOP | {b"host", b"expect", b"date", b"server", b"alt-svc"}


def relayed(headers: Iterable[tuple[bytes, bytes]], *dropped: bytes) -> list[tuple[bytes, bytes]]:
    """The headers that cross the proxy, in either direction. Ours never do, so neither side can forge them."""
    lowered = ((name.lower(), value) for name, value in headers)
    return [h for h in lowered if h[0] not in _NOT_RELAYED and h[0] not in dropped and not h[0].startswith(b"x-guard-")]


def verdict_headers(verdict: Verdict, policy: Policy) -> list[tuple[bytes, bytes]]:
    scores = {name: finding.score for name, finding in verdict.findings.items()}
    if (confidence := policy.confidence_check) in verdict.findings:
        parts = verdict.findings[confidence].parts
        scores = {confidence: None} | {part: parts.get(part) for part in _CONFIDENCE_PARTS} | scores
    values = {
        "action": verdict.action,
        "confidence": "" if verdict.confidence is None else f"{verdict.confidence:.3f}",
        "scores": ", ".join(f"{name}={round(score, 3)}" for name, score in scores.items() if score is not None),
        "reasons": ", ".join(verdict.reasons),
        "skipped": ", ".join(name for name, finding in verdict.findings.items() if finding.status == "skipped"),
        "coverage": verdict.coverage,
        "modified": verdict.modified,
        "id": verdict.id,
    }
    return [(f"x-guard-{name}".encode(), value.encode()) for name, value in values.items() if value]


def server_timing(upstream_s: float, guard_s: float) -> tuple[bytes, bytes]:
    return b"server-timing", f"upstream;dur={upstream_s * 1000:.1f}, guard;dur={guard_s * 1000:.1f}".encode()
