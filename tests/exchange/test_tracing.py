"""One `guard serve` process, with an OTLP receiver and a webhook receiver on loopback, and all that it sends out."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from guard.core import tracing
from tests.exchange.support import FLAGS, ROUTES, ask
from tests.support.checks import own
from tests.support.servers import ProcessServer
from tests.support.upstream import Raw, Upstream

EMAIL, CARD = "li.wei@fastmail.com", "4242424242424242"
WAYS = [(route, stream) for route in ROUTES for stream in (False, True)]
CALLER = "00f067aa0ba902b7"
SHADOW_TRACE = "f" * 32


def trace_of(way):
    return f"{WAYS.index(way) + 1:032x}"


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


@pytest.fixture(scope="module")
def sent(upstream, tmp_path_factory):
    checks = {"word": FLAGS, "judged": own("judged"), "crashing": own("crashing")}
    policies = {
        "default": {"input_checks": {"pii": {"mask": True}}, "checks": checks},
        "shadow": {"checks": {"word": FLAGS}, "mode": "shadow", "selectable": True},
    }
    config = {
        "upstream": {"base_url": upstream.url, "messages": True},
        "clients": [{"name": "shop", "key_env": "SHOP_KEY"}],
        "webhooks": [{"url_env": "HOOK_URL"}],
        "policies": policies,
    }
    upstream.script("BAD words for [EMAIL_1] and [CARD_1].", judge="1")
    with closing(Upstream()) as receiver:
        receiver.script(before=lambda call: Raw([], headers={"content-type": "application/x-protobuf"}))
        env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": receiver.origin,
            "HOOK_URL": f"{receiver.origin}/hook",
            "SHOP_KEY": "key",
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        with closing(ProcessServer(tmp_path_factory.mktemp("guard"), config, env=env)) as server:
            answers = {}
            for way in WAYS:
                headers = {"X-Guard-Key": "key", "traceparent": f"00-{trace_of(way)}-{CALLER}-01"}
                answers[way] = ask(server, way, text=f"I am {EMAIL}, card {CARD}.", headers=headers)
            headers["traceparent"] = f"00-{SHADOW_TRACE}-{CALLER}-01"
            server.chat(policy="shadow", headers=headers, user="u1", guard={"tags": {"plan": "free"}})

    def exported(path, kind):
        return [kind.FromString(call.raw) for call in receiver.calls if call.target == path]

    traces = [one for batch in exported("/v1/traces", ExportTraceServiceRequest) for one in batch.resource_spans]
    logs = [one for batch in exported("/v1/logs", ExportLogsServiceRequest) for one in batch.resource_logs]
    return SimpleNamespace(
        server=server,
        answers=answers,
        calls=receiver.calls,
        services={attributes(one.resource)["service.name"] for one in traces},
        spans=[span for one in traces for scope in one.scope_spans for span in scope.spans],
        events=[record for one in logs for scope in one.scope_logs for record in scope.log_records],
    )


@pytest.mark.parametrize("way", WAYS)
def test_spans_arrive_under_the_callers_own(sent, way):
    spans = {span.name: span for span in sent.spans if span.trace_id.hex() == trace_of(way)}
    request = spans.pop(f"POST /v1/{'chat/completions' if way[0] == 'chat' else way[0]}")
    assert (request.parent_span_id.hex(), sent.services) == (CALLER, {"guard"})
    wanted = {"guard.id": sent.answers[way].verdict["id"], "guard.client": "shop", "http.response.status_code": 200}
    assert wanted.items() <= attributes(request).items()
    assert {name: span.parent_span_id for name, span in spans.items()} == {
        **dict.fromkeys(("check word", "check judged", "check crashing"), request.span_id),
        "call judge": spans["check judged"].span_id,
    }
    assert attributes(spans["check crashing"]) == {"error.type": "KeyError"}
    assert attributes(spans["call judge"])["gen_ai.usage.output_tokens"] == 7

    events = [event for event in sent.events if event.span_id == request.span_id]
    assert {event.event_name for event in events} == {"gen_ai.evaluation.result"}
    assert list(map(attributes, events)) == list(map(attributes, request.events))
    scores = {
        one["gen_ai.evaluation.name"]: one.get("gen_ai.evaluation.score.value") for one in map(attributes, events)
    }
    assert scores == {"input:pii": 0, "word": 1, "judged": 1, "crashing": None}


def test_a_verdict_that_comes_after_its_reply_is_traced_and_logged_too(sent):
    events = [event for span in sent.spans if span.trace_id.hex() == SHADOW_TRACE for event in span.events]
    assert [attributes(event)["guard.mode"] for event in events] == ["shadow"]
    whose = {"client": "shop", "user": "u1", "tags": {"plan": "free"}, "trace_id": SHADOW_TRACE}
    assert (whose | {"response_id": "chatcmpl-1"}).items() <= sent.server.verdict_lines[-1].items()


def test_no_masked_value_is_in_any_call_log_span_or_webhook(sent, upstream):
    assert {answer.text for answer in sent.answers.values()} == {f"BAD words for {EMAIL} and {CARD}."}
    assert len([call for call in sent.calls if call.target == "/hook"]) == len(WAYS) + 1
    announced = b"".join(call.raw for call in sent.calls)
    written = b"".join(path.read_bytes() for path in sent.server.folder.rglob("*") if path.is_file())
    everything = announced + written + b"".join(call.raw for call in upstream.calls)
    assert [value for value in (EMAIL, CARD) if value.encode() in everything] == []
    assert (b"[EMAIL_1]" in written, b"words" in announced) == (True, False)


@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ({"OTEL_SERVICE_NAME": "x"}, [False, False]),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "x"}, [True, False]),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "x", "OTEL_LOGS_EXPORTER": "none"}, [True, False]),
        ({"OTEL_LOGS_EXPORTER": "otlp"}, [False, True]),
    ],
)
def test_only_the_signals_that_are_asked_for_are_exported(monkeypatch, variables, wanted):
    monkeypatch.setattr("os.environ", variables)
    assert [tracing.exports("TRACES"), tracing.exports("LOGS")] == wanted
