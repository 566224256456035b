"""Prometheus metrics and the verdict log. No label holds user text or grows without bound."""

import logging
import os
import time

import orjson
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from guard.core.attribution import Attribution
from guard.core.verdict import Verdict

_SECONDS = (0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 40)
_TENTHS = tuple(step / 10 for step in range(1, 11))
_MOST_MODELS = 50

RESPONSES = Counter(
    "guard_responses", "Verdicts.", ["action", "cause", "client", "coverage", "mode", "model", "policy"]
)
FINDINGS = Counter(
    "guard_findings",
    "Findings; action is `none` without one.",
    ["action", "check", "client", "model", "policy", "status"],
)
SCORES = Histogram("guard_score", "Scores by check.", ["check", "policy"], buckets=_TENTHS)
CONFIDENCE = Histogram("guard_confidence", "Confidence of answers.", ["model", "policy"], buckets=_TENTHS)
HTTP_RESPONSES = Counter(
    "guard_http_responses",
    "Replies by route kind, status class (2xx) and whose doing the status is: guard or upstream.",
    ["route", "source", "status"],
)
ADDED_LATENCY = Histogram(
    "guard_added_latency_seconds", "From the end of the answer to its verdict.", ["policy"], buckets=_SECONDS
)
UPSTREAM_CALLS = Counter(
    "guard_upstream_calls",
    "Calls by purpose (primary, sample, reflection, judge, retry) and result (ok, error, shed, cancelled).",
    ["purpose", "result"],
)
UPSTREAM_TOKENS = Counter(
    "guard_upstream_tokens", "Tokens by purpose and kind (prompt, completion).", ["purpose", "kind"]
)
IN_FLIGHT = Gauge("guard_requests_in_flight", "Requests being answered.", multiprocess_mode="livesum")
BACKGROUND = Gauge("guard_background_scorings", "Replies being scored after they left.", multiprocess_mode="livesum")
SHED = Counter(
    "guard_shed", "Work dropped under load, by kind (request, scoring, background, abandoned, webhook).", ["kind"]
)
CONFIG_RELOADS = Counter("guard_config_reloads", "Reloads by result (ok, error).", ["result"])
INFERENCE_QUEUE = Gauge("guard_inference_queue", "Tokens waiting for a local model.", multiprocess_mode="livesum")
INFERENCE_CAPACITY = Gauge("guard_inference_queue_capacity", "The queue's bound.", multiprocess_mode="livesum")
INFERENCE_SHED = Counter("guard_inference_shed", "Calls refused because the queue was full.")
INFERENCE_SECONDS = Counter("guard_inference_seconds", "Time spent in local models, by task.", ["task"])
STORE_WRITES = Counter("guard_store_writes", "Verdicts stored.")
STORE_DROPS = Counter("guard_store_drops", "Verdicts that could not be stored, by cause (full, error).", ["cause"])

verdict_log = logging.getLogger("guard.verdicts")
_model_labels: set[str] = set()


def _model_label(model: str | None) -> str:
    """Clients choose the model's name, so only the first few that look like one get a label."""
    if not model or len(model) > 100 or not model.isascii() or not model.isprintable() or " " in model:
        return "other"
    if len(_model_labels) < _MOST_MODELS:
        _model_labels.add(model)
    return model if model in _model_labels else "other"


def record(verdict: Verdict, model: str | None, attribution: Attribution) -> None:
    """Count a verdict and log it as one line of JSON, with no text of the conversation."""
    label, policy, client = _model_label(model), verdict.policy, attribution.client or ""
    RESPONSES.labels(verdict.action, verdict.cause, client, verdict.coverage, verdict.mode, label, policy).inc()
    if verdict.confidence is not None:
        CONFIDENCE.labels(label, policy).observe(verdict.confidence)
    for name, finding in verdict.findings.items():
        FINDINGS.labels(finding.action or "none", name, client, label, policy, finding.status).inc()
        if finding.score is not None:
            SCORES.labels(name, policy).observe(finding.score)
    if verdict_log.isEnabledFor(logging.INFO):
        line = {"event": "verdict", "time": round(time.time(), 3), "model": label, **verdict.scores()}
        line |= attribution.known()
        failures = {name: f.reason for name, f in verdict.findings.items() if f.status == "failed" and f.score is None}
        verdict_log.info(orjson.dumps(line | {"failures": failures} if failures else line).decode())


def count_tokens(purpose: str, prompt: int, completion: int) -> None:
    UPSTREAM_TOKENS.labels(purpose, "prompt").inc(prompt)
    UPSTREAM_TOKENS.labels(purpose, "completion").inc(completion)


def exposition() -> bytes:
    """The metrics of this process, or of all workers where they share a folder."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
