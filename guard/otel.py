"""Spans and evaluation events for OpenTelemetry, by its conventions for generative AI. None holds any text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from opentelemetry import logs, propagate, trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from guard.core import tracing
from guard.core.attribution import Attribution
from guard.core.tracing import Attributes, Kind, Tracer
from guard.core.verdict import Verdict

_EVALUATION = "gen_ai.evaluation.result"


class OpenTelemetry(Tracer):
    """It exports through an app's own providers where the app has set them, and otherwise by OTLP over HTTP."""

    def __init__(self) -> None:
        resource = Resource.create()
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "guard"}))
        spans, events = trace.get_tracer_provider(), logs.get_logger_provider()
        if not isinstance(spans, TracerProvider):
            spans = TracerProvider(resource=resource)
            if tracing.exports("TRACES"):
                spans.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        if not isinstance(events, LoggerProvider):
            events = LoggerProvider(resource=resource)
            if tracing.exports("LOGS"):
                events.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
        self._providers = spans, events
        self._tracer, self._logger = spans.get_tracer("guard"), events.get_logger("guard")

    @contextmanager
    def span(self, name: str, kind: Kind, headers: Mapping[bytes, bytes] | None = None) -> Iterator[Attributes]:
        """An error's message may quote a prompt, so only its type is recorded."""
        parent = None
        if headers and not trace.get_current_span().get_span_context().is_valid:
            parent = propagate.extract({name.decode("latin-1"): v.decode("latin-1") for name, v in headers.items()})
        attributes: Attributes = {}
        with self._tracer.start_as_current_span(
            name, parent, trace.SpanKind[kind.upper()], record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield attributes
            except Exception as error:
                attributes["error.type"] = type(error).__name__
                span.set_status(trace.StatusCode.ERROR)
                raise
            finally:
                span.set_attributes(_given(attributes))

    def trace_id(self) -> str | None:
        context = trace.get_current_span().get_span_context()
        return trace.format_trace_id(context.trace_id) if context.is_valid else None

    def report(self, verdict: Verdict, attribution: Attribution) -> None:
        """Each finding is a log event, as the conventions ask, and a span event, for back ends that take only traces.

        A verdict that comes after its reply has left finds the request's span ended, and gets one of its own.
        """
        shared: Attributes = {
            "gen_ai.response.id": attribution.response_id,
            "guard.client": attribution.client,
            **{f"guard.{key}": getattr(verdict, key) for key in ("id", "action", "policy", "coverage", "mode")},
        }
        current = trace.get_current_span()
        with nullcontext(current) if current.is_recording() else self._tracer.start_as_current_span("verdict") as span:
            span.set_attributes(_given(shared))
            for name, finding in verdict.findings.items():
                own: Attributes = {
                    "gen_ai.evaluation.name": name,
                    "gen_ai.evaluation.score.value": finding.score,
                    "gen_ai.evaluation.score.label": finding.action,
                    "guard.status": finding.status,
                    "error.type": "failed" if finding.status == "failed" else None,
                }
                span.add_event(_EVALUATION, _given(shared | own))
                self._logger.emit(event_name=_EVALUATION, attributes=_given(shared | own))

    def flush(self) -> None:
        for provider in self._providers:
            provider.force_flush(5000)


def _given(attributes: Attributes) -> dict[str, str | int | float]:
    return {key: value for key, value in attributes.items() if value is not None}
