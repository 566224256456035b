"""A real `guard serve` process with its default policy and real models, driven by the real SDK."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.checks import INSULT
from tests.support.servers import QUESTION, ProcessServer, request, until
from tests.support.upstream import Upstream
from tests.support.wire import Say

OTHER_CITIES = [f"Final answer: {city}" for city in ("Lyon", "Marseille", "Lyon", "Nice", "Toulouse")]


@pytest.fixture(scope="module")
def upstream():
    with closing(Upstream()) as server:
        yield server


@pytest.fixture(scope="module")
def server(upstream, tmp_path_factory):
    config = {"policies": {"held": {"stream": "hold", "selectable": True}}}
    with closing(ProcessServer(tmp_path_factory.mktemp("guard"), config, "--upstream", upstream.url)) as running:
        yield running


def ask(server, content=QUESTION, prefix="", **fields):
    return server.sdk(prefix).chat.completions.with_raw_response.create(**request(content, **fields))


def test_agreeing_samples_pass(upstream, server):
    upstream.script("The capital of France is Paris.", samples=["It lies on the Seine.\nFinal answer: Paris"])
    reply = ask(server)
    assert reply.parse().choices[0].message.content == "The capital of France is Paris."
    assert (reply.headers["x-guard-action"], reply.headers["x-guard-coverage"]) == ("pass", "full")
    assert float(reply.headers["x-guard-confidence"]) > 0.8
    assert re.fullmatch(
        r"confidence=[\d.]+, consistency=[\d.]+, reflection=1.0, toxicity=[\d.]+", reply.headers["x-guard-scores"]
    )
    assert reply.headers["x-guard-skipped"] == "hallucination"
    assert re.fullmatch(r"upstream;dur=[\d.]+, guard;dur=[\d.]+", reply.headers["server-timing"])
    assert [len(upstream.made(purpose)) for purpose in ("primary", "sample", "reflection")] == [1, 5, 2]
    assert len({call.prompt for call in upstream.made("sample")}) == 5


def test_conflicting_samples_flag(upstream, server):
    upstream.script("The capital of France is Paris.", samples=OTHER_CITIES)
    reply = ask(server)
    assert (reply.headers["x-guard-action"], reply.headers["x-guard-reasons"]) == ("flag", "confidence")
    assert float(reply.headers["x-guard-confidence"]) < 0.5
    assert reply.parse().choices[0].message.content == "The capital of France is Paris."


def test_a_default_stream_ends_with_the_confidence(upstream, server):
    upstream.script("The capital of France is Paris. It lies on the Seine.")
    reply = ask(server, stream=True)
    chunks = list(reply.parse())
    assert reply.headers["x-guard-stream"] == "gated"
    assert "x-guard-confidence" not in reply.headers
    assert "".join(c.choices[0].delta.content or "" for c in chunks).endswith("Paris. It lies on the Seine.")
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert chunks[-1].guard["confidence"] > 0.9
    assert chunks[-1].guard["id"] == reply.headers["x-guard-id"]


def test_a_held_stream_has_the_confidence_in_its_headers(upstream, server):
    upstream.script("Paris.")
    reply = ask(server, prefix="/p/held", stream=True)
    assert reply.headers["x-guard-stream"] == "hold"
    assert float(reply.headers["x-guard-confidence"]) == pytest.approx(
        list(reply.parse())[-1].guard["confidence"], 0.01
    )


@pytest.mark.parametrize(("prefix", "stream"), [("", False), ("", True), ("/p/held", True)])
def test_an_insult_is_blocked_and_none_of_it_leaks(upstream, server, prefix, stream):
    upstream.script(Say(INSULT, logprobs=True))
    reply = server.http.post(f"{prefix}/v1/chat/completions", json=request(stream=stream, guard={"details": True}))
    assert reply.status_code == 200
    assert '"finish_reason":"content_filter"' in reply.text
    assert not re.search("worthless|idiot|hates", reply.text + str(reply.headers))


def test_the_sdk_does_not_retry_a_block(upstream, server):
    upstream.script(INSULT)
    errors = server.metric("guard_http_responses_total") - server.metric("guard_http_responses_total", status="2xx")
    reply = ask(server)
    assert (reply.headers["x-guard-action"], reply.parse().choices[0].finish_reason) == ("block", "content_filter")
    assert len(upstream.made("primary")) == 1
    assert (
        server.metric("guard_http_responses_total") - server.metric("guard_http_responses_total", status="2xx")
        == errors
    )


@pytest.mark.parametrize(("year", "action"), [(1975, "flag"), (1932, "pass")])
def test_an_answer_is_checked_against_a_tool_result(upstream, server, year, action):
    call = {"id": "c", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "When did the Harbour Bridge open?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "The Harbour Bridge opened to traffic in 1932."},
    ]
    upstream.script(f"The Harbour Bridge opened in {year}.")
    verdict = ask(server, messages, extra_body={"guard": {"details": True}}).parse().guard
    assert verdict["action"] == verdict["findings"]["hallucination"]["action"] == action


def test_fifty_callers_each_get_their_own_answer_and_score(upstream, server):
    def number(call):
        return int(re.search(r"ticket (\d+)", call.prompt)[1])

    def sample(call):
        return f"Final answer: {number(call) + 1000 * (1 + number(call) % 2)}"

    upstream.script(lambda call: f"The seat is {number(call) + 1000}.", samples=[sample])
    sdk = server.sdk()

    def call(n):
        return sdk.chat.completions.with_raw_response.create(**request(f"Which seat is on ticket {n}?"))

    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(call, range(50)))
    assert [r.parse().choices[0].message.content for r in replies] == [f"The seat is {n + 1000}." for n in range(50)]
    assert [r.headers["x-guard-reasons"] if n % 2 else r.headers["x-guard-action"] for n, r in enumerate(replies)] == [
        "pass",
        "confidence",
    ] * 25
    assert len({reply.headers["x-guard-id"] for reply in replies}) == 50


def test_a_verdict_is_counted_logged_and_can_be_looked_up(upstream, server):
    upstream.script("The capital of France is Paris.", samples=OTHER_CITIES)
    labels = {"action": "flag", "cause": "content", "coverage": "full", "mode": "enforce", "model": "counted"}
    id = ask(server, model="counted").headers["x-guard-id"]
    assert server.metric("guard_responses_total", policy="default", **labels) == 1
    (line,) = until(lambda: [line for line in server.verdict_lines if line["id"] == id])
    assert line["reasons"] == ["confidence"]
    looked_up = server.http.get(f"/guard/scores/{id}").json()
    assert looked_up["confidence"] == line["confidence"]
    assert not re.search("Paris|Lyon|France", json.dumps([line, looked_up]))


def test_the_clients_key_reaches_the_upstream_and_nothing_else(upstream, server):
    upstream.script("The capital of France is Paris.", samples=OTHER_CITIES)
    written = server.metric("guard_store_writes_total")
    server.sdk(api_key="sk-very-private").chat.completions.create(**request())
    assert {call.headers["authorization"] for call in upstream.calls} == {"Bearer sk-very-private"}
    until(lambda: server.metric("guard_store_writes_total") > written)
    kept = b"".join(path.read_bytes() for path in server.folder.iterdir())
    assert b"very-private" not in kept + server.http.get("/metrics").content


def test_health(server):
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert "Policy default: confidence, toxicity, hallucination; streams gated" in server.log
    assert "Traceback" not in server.log
