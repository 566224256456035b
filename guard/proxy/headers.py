"""A verdict as headers. They hold only numbers, fixed words and names from the configuration."""

from guard.core.policy import Policy
from guard.core.verdict import Verdict

_OURS = ("Action", "Confidence", "Scores", "Reasons", "Skipped", "Coverage", "Modified", "Id", "Stream", "Mode")
EXPOSED = [*(f"X-Guard-{name}" for name in _OURS), "Server-Timing", "Retry-After", "X-Request-Id", "X-Should-Retry"]
UNCOVERED = (b"x-guard-coverage", b"none")

_CONFIDENCE_PARTS = ("consistency", "reflection", "probability")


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
