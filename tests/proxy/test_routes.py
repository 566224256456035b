"""Which paths are guarded, and how the others are relayed."""

import http.client
import json
import socket

import pytest
from aiohttp import web
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.checks import own
from tests.support.servers import QUESTION, request
from tests.support.upstream import Raw
from tests.support.wire import Say, payloads

WORD = {"word": own("Word")}


def post_verbatim(server, target):
    """HTTP libraries tidy a path before they send it."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", target, json.dumps(request(prompt="Hi", input="Hi")))
    reply = connection.getresponse()
    return reply, reply.read()


def test_no_spelling_of_a_path_gets_an_unguarded_answer(upstream, serve):
    upstream.script("BAD")
    server = serve(checks=WORD)
    for path in [
        "/v1/chat/completions/",
        "//v1//chat///completions",
        "/chat/completions",
        "/V1/Chat/COMPLETIONS",
        "/v1/chat/%63ompletions",
        "/v1/chat%2Fcompletions",
        "/v1/chat%252Fcompletions",
        "/v1/./chat/./completions/.",
        "/v1/chat/completions;a=b",
        "/v1/chat/completions%20",
        "/v1/chat\\completions",
        "/v1/v1/chat/completions",
        "/v1/deployments/gpt/chat/completions?api-version=2024-10-21",
        "/v1/engines/old/completions",
        "/completions/",
        "/v1/Responses/",
    ]:
        reply, body = post_verbatim(server, path)
        assert (path, reply.headers["x-guard-action"], b"BAD" in body) == (path, "block", False)


@pytest.mark.parametrize(
    "path", ["/v1/../admin", "/v1/%2e%2e/admin", "/v1/chat/completions%3Fx", "/v1/chat/completions%00"]
)
def test_a_path_that_servers_read_in_different_ways_is_refused(upstream, serve, path):
    assert post_verbatim(serve(checks=WORD), path)[0].status == 400
    assert not upstream.calls


def test_a_path_cannot_name_another_host(upstream, serve):
    server = serve(checks=WORD)
    for path in ("//elsewhere.invalid/x", "/v1/@elsewhere.invalid/x", "/v1/http://elsewhere.invalid/x"):
        post_verbatim(server, path)
    assert [call.headers["host"] for call in upstream.calls] == [upstream.origin.removeprefix("http://")] * 3


@pytest.mark.parametrize(
    ("base", "path", "target"),
    [
        ("/api/v3", "/v1/chat/completions", "/api/v3/chat/completions"),
        ("/api/v3/", "/api/v3/chat/completions", "/api/v3/chat/completions"),
        ("", "/v1/chat/completions", "/chat/completions"),
        (
            "/openai",
            "/openai/deployments/d/chat/completions?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
        ),
        (
            "/openai/deployments/d?api-version=1",
            "/v1/chat/completions",
            "/openai/deployments/d/chat/completions?api-version=1",
        ),
    ],
)
def test_every_call_goes_under_the_base_url(upstream, serve, base, path, target):
    serve({"upstream": {"base_url": upstream.origin + base}}, checks=["confidence"]).http.post(path, json=request())
    assert [call.target for call in upstream.calls] == [target] * 8


def test_other_routes_are_relayed(upstream, serve):
    server = serve(checks=WORD)
    assert [model.id for model in server.sdk().models.list()] == ["m"]
    upload = (b"x" * 65536 for _ in range(64))
    reply = server.http.post("/v1/files?purpose=batch", content=upload)
    assert (upstream.calls[-1].target, len(upstream.calls[-1].raw)) == ("/v1/files?purpose=batch", 64 * 65536)
    assert "x-guard-coverage" not in reply.headers


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/v1/batches", {}),
        ("GET", "/v1/responses/resp_1", None),
        ("GET", "/v1/chat/completions", None),
        ("GET", "/v1/files/f/content", None),
        ("POST", "/v1/threads/runs", {}),
        ("POST", "/v1/messages", {}),
        ("POST", "/v1/responses", {"input": "Hi", "background": True}),
    ],
)
def test_text_out_of_sight_is_marked_or_refused(upstream, serve, method, path, body):
    assert serve({"unguarded": "refuse"}, checks=WORD).http.request(method, path, json=body).status_code == 403
    assert not upstream.calls
    reply = serve().http.request(method, path, json=body)
    assert (reply.status_code, reply.headers["x-guard-coverage"], len(upstream.calls)) == (200, "none", 1)
    assert "x-guard-action" not in reply.headers


def test_a_websocket_is_relayed_and_marked(upstream, serve):
    async def echo(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        async for message in socket:
            await socket.send_str(f"{request.path_qs} {message.data}")
        return socket

    upstream.on_websocket = echo
    with connect(serve(checks=WORD).url.replace("http", "ws") + "/v1/realtime?model=m", proxy=None) as socket:
        socket.send("hello")
        assert (socket.recv(), socket.response.headers["x-guard-coverage"]) == ("/v1/realtime?model=m hello", "none")
    with pytest.raises(InvalidStatus, match="403"):
        connect(serve({"unguarded": "refuse"}, checks=WORD).url.replace("http", "ws") + "/v1/realtime", proxy=None)


def test_a_redirect_cannot_lead_the_client_around_the_guard(upstream, serve):
    upstream.script(Raw([], 307, {"location": f"{upstream.origin}/other/chat/completions"}))
    reply = serve(checks=WORD).chat()
    assert (reply.status_code, reply.json()["error"]["code"], len(upstream.calls)) == (502, "upstream_redirect", 1)


def test_legacy_completions_are_scored(upstream, serve):
    upstream.script(" Paris")
    reply = serve().sdk().completions.with_raw_response.create(model="m", prompt="The capital of France is", stop="\n")
    assert (reply.parse().choices[0].text, reply.headers["x-guard-coverage"]) == (" Paris", "full")
    assert {(call.body["prompt"], call.body["stop"]) for call in upstream.made("sample")} == {
        ("The capital of France is", "\n")
    }


def test_responses_are_scored_and_extra_calls_store_nothing(upstream, serve):
    responses = serve().sdk().responses
    reply = responses.with_raw_response.create(model="m", input=QUESTION, instructions="Be brief.", metadata={"a": "b"})
    assert (reply.parse().output_text, reply.headers["x-guard-coverage"]) == ("Paris.", "full")
    primary, *extra = upstream.primary_first()
    assert "store" not in primary.body
    assert [(call.body["store"], "metadata" in call.body) for call in extra] == [(False, False)] * 7
    assert list(responses.create(model="m", input=QUESTION, stream=True))[-1].guard["confidence"] > 0.9


@pytest.mark.parametrize(("mode", "kept"), [("hold", ""), ("gated", "Fine.")])
def test_a_blocked_response_is_withheld_from_its_closing_events_too(upstream, serve, mode, kept):
    upstream.script(Say("Fine. Then BAD. More.", reasoning="Thinking."))
    server = serve(stream=mode, checks=WORD, block_message="No.")
    stream = server.http.post("/v1/responses", json={"input": "Hi", "stream": True}).content
    assert b"BAD" not in stream
    assert b"More" not in stream
    numbers = [payload["sequence_number"] for payload in payloads(stream)]
    assert numbers == sorted(set(numbers))
    with server.sdk().responses.stream(model="m", input="Hi") as helper:
        final = helper.get_final_response()
    assert (final.output_text.strip(), final.incomplete_details.reason) == (kept, "content_filter")
    assert final.output[-1].content[0].refusal == "No."


def test_a_redacted_response_is_redacted_in_its_closing_events_too(upstream, serve):
    upstream.script("Hello. Mail jane.doe@example-corp.com today. Bye.")
    server = serve(checks={"pii": {"redact": True}})
    stream = server.http.post("/v1/responses", json={"input": "Hi", "stream": True}).content
    assert b"jane" not in stream
    assert payloads(stream)[-1]["response"]["output"][0]["content"][0]["text"] == "Hello. Mail [EMAIL] today. Bye."


def test_the_guards_own_routes_refuse_another_method_and_relay_nothing(upstream, serve):
    server = serve(checks=WORD)
    assert [server.http.post("/healthz").status_code, server.http.get("/guard/score").status_code] == [405, 405]
    assert not upstream.calls


def test_an_upstream_that_is_down(serve):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = serve({"upstream": {"base_url": f"http://127.0.0.1:{unused.getsockname()[1]}"}}, checks=["confidence"])
        ours = down.metric("guard_http_responses_total", source="guard")
        assert (down.chat().status_code, down.http.get("/readyz").status_code) == (502, 200)
        assert down.metric("guard_http_responses_total", source="guard") == ours
