"""Bad input, failing upstreams, failing checks and clients that leave."""

import asyncio
import json
import socket
import threading

import pytest

from tests.support.checks import own
from tests.support.servers import BOTH_FORMS, request, until
from tests.support.upstream import SSE, Raw, error, stall
from tests.support.wire import Say, chunk

pytestmark = BOTH_FORMS

WORD = {"word": own("Word")}
CONFIDENCE = ["confidence"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/chat/completions", b'{"messages": [', 400, "not valid JSON"),
        ("/v1/chat/completions", b"\xff\xfe\xfd", 400, "not valid JSON"),
        ("/v1/chat/completions", b"", 400, "not valid JSON"),
        ("/v1/chat/completions", b"[]", 400, "JSON object"),
        ("/v1/chat/completions", b'{"model": "m"}', 400, "messages"),
        ("/v1/chat/completions", b'{"messages": ["hi"]}', 400, "messages"),
        ("/v1/chat/completions", b'{"messages": [], "guard": {"flag_below": 0}}', 400, "guard.flag_below: unknown key"),
        ("/v1/chat/completions", b'{"messages": [], "a": ' + b"[" * 200 + b"]" * 200 + b"}", 400, "json_depth"),
        ("/v1/chat/completions", b"[" * 100_000, 400, "json_depth"),
        ("/p/nope/v1/chat/completions", b'{"messages": []}', 400, "nope"),
        ("/v1/responses", b"{}", 400, "input"),
        ("/v1/completions", b"{}", 400, "prompt"),
        ("/guard/score", b'{"actual_output": "a"}', 400, "input"),
        ("/guard/score", b'{"input": "q", "answer": "a"}', 400, "answer: unknown key"),
        ("/guard/score", b'{"input": "q", "checks": ["nope"]}', 400, "nope"),
        ("/guard/score", b'{"input": "q", "checks": ["os.system"]}', 400, "os.system"),
        ("/guard/score", b'{"input": "q", "policy": 7}', 400, "policy"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_an_error_that_names_the_cause(upstream, serve, path, body, status, cause):
    reply = serve(checks=WORD).http.post(path, content=body)
    assert reply.status_code == status
    assert reply.json()["error"].keys() == {"message", "type", "param", "code"}
    assert cause in reply.json()["error"]["message"]
    assert not upstream.calls


def test_an_unknown_route_is_not_found(upstream, serve, form):
    reply = serve(checks=WORD).http.post("/guard/nope", content=b"{}")
    assert (reply.status_code, upstream.calls) == (404, [])
    assert ("no such route" in reply.text) == (form == "proxy")


def test_odd_but_readable_requests_are_for_the_upstream_to_refuse(upstream, serve):
    server = serve()
    odd = [{"role": 5, "content": {"a": 1}}, {"content": [None, 3, {"type": "text", "text": 4}]}, {"role": "user"}]
    for fields in ({"tools": 5, "n": "two", "response_format": "json"}, {"model": None, "tools": [{"function": 1}]}):
        reply = server.chat(odd, **fields)
        assert reply.json()["choices"][0]["message"]["content"] == "Paris."


@pytest.mark.parametrize("stream", [False, True])
def test_an_upstream_error_arrives_as_it_is_and_cancels_the_samples(upstream, serve, stream):
    sampled = threading.Event()
    refusal = error(429, "Slow down.", headers={"Retry-After": "7"})

    async def sample(call):
        if len(upstream.made("sample")) == 5:
            sampled.set()
        await stall()

    async def answer(call):
        await asyncio.to_thread(sampled.wait)
        return refusal

    upstream.script(answer, samples=[sample])
    reply = serve(checks=CONFIDENCE).chat(stream=stream)
    assert (reply.status_code, reply.content, reply.headers["retry-after"]) == (429, refusal.chunks[0], "7")
    until(lambda: all(call.cancelled for call in upstream.made("sample")))
    assert len(upstream.calls) == 6


def test_an_upstream_that_is_silent(upstream, serve):
    upstream.script(stall)
    assert serve({"upstream": {"timeout_s": 0.1}}, checks=WORD).chat().json()["error"]["code"] == "upstream_timeout"


@pytest.mark.parametrize("body", [b"<html>Gateway</html>", b'{"novel": "shape"}', b'{"choices": [7]}'])
def test_a_reply_that_cannot_be_read_is_relayed_and_never_a_clean_pass(upstream, serve, body):
    upstream.script(Raw([body]))
    reply = serve(checks=WORD).chat()
    assert (reply.content, reply.headers["x-guard-action"], reply.headers["x-guard-coverage"]) == (body, "flag", "none")


def test_an_error_with_status_200_is_relayed_even_where_a_failure_blocks(upstream, serve):
    upstream.script(error(200, "No credit."))
    assert serve(checks=WORD, on_failure="block").chat().json()["error"]["message"] == "No credit."


@pytest.mark.parametrize("check", ["broken", "crashing", "endless"])
@pytest.mark.parametrize("on_failure", ["pass", "flag", "block"])
def test_a_failed_check_loses_no_answer_unless_the_policy_says_block(serve, check, on_failure):
    reply = serve(checks={"own": own(check), **WORD}, on_failure=on_failure, deadline_s=0.2).chat(
        guard={"details": True}
    )
    verdict = reply.json()["guard"]
    assert (verdict["action"], verdict["cause"], verdict["coverage"]) == (on_failure, "failure", "partial")
    assert reply.headers["x-guard-reasons"] == "own:failed"
    assert verdict["findings"]["own"]["reason"]
    assert ("Paris" in reply.text) == (on_failure != "block")


def test_a_nonsense_vote_is_partial_and_an_outage_is_failed(upstream, serve):
    server = serve(checks=CONFIDENCE)
    upstream.script(reflection=["A", "purple monkey"])
    assert (server.verdict()["confidence"], server.verdict()["coverage"]) == (pytest.approx(1), "partial")
    upstream.script(samples=[error(500)], reflection=error(500))
    reply = server.chat()
    assert reply.json()["choices"][0]["message"]["content"] == "Paris."
    assert (reply.headers["x-guard-reasons"], reply.headers["x-guard-coverage"]) == ("confidence:failed", "none")
    assert "x-guard-confidence" not in reply.headers


@pytest.mark.parametrize(
    "lost",
    [Raw([chunk({"content": "Lyon"})], headers=SSE), Say("Lyon", finish_reason="length"), Say(""), Raw([b"\0garbage"])],
)
def test_a_sample_that_is_not_whole_is_no_vote(upstream, serve, lost):
    upstream.script(samples=["Paris.", "Paris.", lost, "Paris.", "Paris."])
    verdict = serve(checks=CONFIDENCE).verdict()
    assert (verdict["confidence"], verdict["coverage"]) == (pytest.approx(1), "partial")


@pytest.mark.parametrize(
    ("script", "stream", "calls"),
    [
        ({"answer": stall}, False, 6),
        (
            {"answer": Raw([chunk({"content": "One. Two"}), threading.Event()], headers=SSE), "samples": [stall]},
            True,
            6,
        ),
        ({"samples": [stall], "reflection": stall}, False, 8),
        ({"samples": [stall], "reflection": stall}, True, 8),
    ],
    ids=["before the first byte", "mid-stream", "during scoring", "during a stream's scoring"],
)
def test_a_client_that_leaves_cancels_all_its_calls(upstream, serve, script, stream, calls):
    upstream.script(**script)
    server = serve(checks=CONFIDENCE, deadline_s=600)
    body = json.dumps(request(stream=stream)).encode()
    with socket.create_connection(("127.0.0.1", server.http.base_url.port)) as client:
        client.sendall(
            b"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        until(lambda: len(upstream.calls) == calls)
        assert server.metric("guard_requests_in_flight") == 1
    until(lambda: not any(call.open for call in upstream.calls), timeout=5)
    until(lambda: server.metric("guard_requests_in_flight") == 0, timeout=5)


@pytest.mark.parametrize("stream", [False, True])
def test_shadow_mode_changes_nothing_and_scores_afterwards(upstream, serve, stream):
    upstream.script("BAD")
    server = serve(mode="shadow", checks=WORD)
    reply = server.chat(stream=stream)
    assert reply.content == server.http.post(f"{upstream.url}/chat/completions", json=request(stream=stream)).content
    assert {name for name in reply.headers if name.startswith("x-guard")} == {"x-guard-mode", "x-guard-id"}
    scores = server.http.get(f"/guard/scores/{reply.headers['x-guard-id']}").json()
    assert (scores["action"], scores["mode"]) == ("block", "shadow")


def test_the_shadow_queue_is_bounded_and_drops_are_counted(upstream, serve):
    go_on = threading.Event()
    upstream.script(judge=Raw([go_on]))
    server = serve(
        {"limits": {"background_scorings": 10}}, mode="shadow", checks={"slow": own("judged")}, deadline_s=600
    )
    dropped = server.metric("guard_shed_total", kind="background")
    assert {server.chat().status_code for _ in range(200)} == {200}
    until(lambda: server.metric("guard_shed_total", kind="background") - dropped == 190)
    assert len(upstream.made("judge")) == server.metric("guard_background_scorings") == 10
    go_on.set()


def test_a_20_mb_image_works(upstream, serve):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 27_000_000}}
    reply = serve().chat([{"role": "user", "content": [{"type": "text", "text": "Which city is this?"}, image]}])
    assert (reply.status_code, reply.headers["x-guard-coverage"]) == (200, "full")


def test_past_a_size_limit_the_refusal_names_it(upstream, serve):
    server = serve({"limits": {"request_bytes": 1000, "reply_bytes": 1000}}, checks=WORD)
    for content in (b" " * 2000, iter([b" " * 600] * 2)):
        reply = server.http.post("/v1/chat/completions", content=content)
        assert (reply.status_code, "limits.request_bytes" in reply.text) == (413, True)
    upstream.script("word " * 1000)
    assert "limits.reply_bytes" in server.chat().json()["error"]["message"]
    assert "limits.reply_bytes" in server.chat(stream=True).text


@pytest.mark.parametrize("mode", ["enforce", "shadow"])
def test_a_body_counts_against_buffered_bytes_until_it_is_scored(upstream, serve, mode):
    go_on, large = threading.Event(), "word " * 200
    upstream.script(judge=Raw([go_on]))
    server = serve({"limits": {"buffered_bytes": 1500}}, mode=mode, checks={"slow": own("judged")})
    with server.http.stream("POST", "/v1/chat/completions", json=request(large, stream=True)):
        until(lambda: upstream.made("judge"))
        refused = server.chat(large)
        go_on.set()
    assert (refused.status_code, "limits.buffered_bytes" in refused.text) == (503, True)
    until(lambda: server.service.load.buffered == 0, timeout=5)


def test_past_the_concurrency_limit_requests_are_refused_and_health_is_not(upstream, serve):
    upstream.script(Raw([chunk({"content": "a"}), threading.Event()], headers=SSE))
    server = serve({"limits": {"concurrent_requests": 1}}, checks=WORD)
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)):
        refused = server.chat()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert server.http.get("/healthz").status_code == 200
