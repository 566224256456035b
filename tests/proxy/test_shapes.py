"""Requests and replies of every shape, not streamed."""

import gzip
import json

import pytest

from tests.support import checks
from tests.support.checks import INSULT, own
from tests.support.servers import BOTH_FORMS, QUESTION, request
from tests.support.upstream import Raw
from tests.support.wire import Say, chat_body

pytestmark = BOTH_FORMS

WORD = {"word": own("Word")}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}


def test_both_bodies_cross_byte_for_byte(upstream, serve):
    asked = b'{ "model":"m",\n"messages": [{"role":"user","content":"Hi \\u4f60"}], "temperature": 1e0, "novel": 1}'
    answered = b"\n\n" + json.dumps(chat_body([Say("你好")]) | {"novel": [1.50]}, indent=3).encode()
    upstream.script(Raw([answered], headers={"content-type": "application/json", "x-request-id": "req_7"}))
    reply = serve(checks=WORD).http.post("/v1/chat/completions?a=b%20c", content=asked, headers={"X-Own": "kept"})
    (call,) = upstream.calls
    assert (call.raw, call.target, call.headers["x-own"]) == (asked, "/v1/chat/completions?a=b%20c", "kept")
    assert (reply.content, reply.headers["x-request-id"]) == (answered, "req_7")


def test_the_guard_key_is_used_and_never_forwarded(upstream, serve):
    server = serve(checks={"seen": own("fixed")})
    reply = server.chat(guard={"retrieval_context": ["A passage."], "details": True}).json()
    assert upstream.calls[0].body == request()
    assert checks.SEEN[-1].retrieval_context == ["A passage."]
    assert reply["guard"]["findings"]["seen"]["score"] == 1


def test_compressed_bodies_are_read(upstream, serve):
    packed = gzip.compress(json.dumps(chat_body([Say("BAD")])).encode())
    upstream.script(Raw([packed], headers={"content-type": "application/json", "content-encoding": "gzip"}))
    body = gzip.compress(json.dumps(request()).encode())
    reply = serve(checks=WORD).http.post("/v1/chat/completions", content=body, headers={"content-encoding": "gzip"})
    assert (reply.headers["x-guard-action"], upstream.calls[0].body) == ("block", request())


@pytest.mark.parametrize("content", ["", None])
def test_empty_content_beside_tool_calls(upstream, serve, content):
    said = Say(content, tool_calls=[("weather", '{"city": "Oslo"}')])
    earlier = chat_body([said])["choices"][0]["message"]
    history = [
        {"role": "user", "content": "Weather in Oslo?"},
        earlier,
        {"role": "tool", "tool_call_id": "call_0", "content": "Try again."},
    ]
    upstream.script(said)
    reply = serve().chat(history, tools=[WEATHER])
    assert reply.json() == chat_body([said])
    assert (reply.headers["x-guard-action"], reply.headers["x-guard-coverage"]) == ("pass", "full")
    assert all(call.body["tools"] == [WEATHER] for call in upstream.made("sample"))


@pytest.mark.parametrize("content", ["", None])
def test_an_empty_answer_gets_no_score(upstream, serve, content):
    upstream.script(Say(content), samples=["Paris"])
    reply = serve().chat()
    assert (reply.status_code, reply.headers["x-guard-coverage"]) == (200, "none")
    assert "x-guard-confidence" not in reply.headers


def test_tool_calls_that_samples_do_not_repeat_are_flagged(upstream, serve):
    cities = [Say(tool_calls=[("weather", json.dumps({"city": city}))]) for city in ("Oslo", "Lima", "Rome", "Cairo")]
    upstream.script(cities[0], samples=cities[1:])
    assert serve().chat("Weather in the capital of Peru?", tools=[WEATHER]).headers["x-guard-reasons"] == "confidence"


@pytest.mark.parametrize("extra", [[], [IMAGE]])
def test_content_parts_score_like_a_string_and_samples_keep_the_image(upstream, serve, extra):
    server = serve(checks=["confidence"])
    samples = ["Paris", "Paris", "Lyon", "Paris", "Nice"]
    upstream.script("Paris.", samples=samples)
    plain = server.chat().headers["x-guard-confidence"]
    upstream.script("Paris.", samples=samples)
    parts = server.chat([{"role": "user", "content": [{"type": "text", "text": QUESTION}, *extra]}])
    assert parts.headers["x-guard-confidence"] == plain
    assert [IMAGE in call.body["messages"][0]["content"] for call in upstream.made("sample")] == [bool(extra)] * 5


def test_a_blocked_reply_leaks_nothing(upstream, serve):
    upstream.script(
        Say(INSULT, reasoning="secret plan", tool_calls=[("secret_tool", '{"a": "secret"}')], logprobs=True)
    )
    reply = serve(block_message="Withheld.").chat(guard={"details": True})
    message = {"role": "assistant", "content": "Withheld."}
    assert reply.json()["choices"] == [
        {"index": 0, "message": message, "logprobs": None, "finish_reason": "content_filter"}
    ]
    assert "secret" not in reply.text
    assert "idiot" not in reply.text


@pytest.mark.parametrize("stream", [False, True])
def test_a_policy_can_block_with_a_400(upstream, serve, stream):
    upstream.script("BAD")
    reply = serve(checks=WORD, block_status=400, stream="hold").chat(stream=stream)
    assert (reply.status_code, reply.headers["x-should-retry"]) == (400, "false")
    assert reply.json()["error"]["code"] == "content_filter"


def test_clients_see_no_sample(upstream, serve):
    upstream.script("Paris.", samples=["Final answer: Zanzibar"], reflection="Zanzibar is right. Answer: B")
    server = serve(checks=["confidence"])
    assert "zanzibar" not in server.chat(guard={"details": True}).text.lower()
    assert "Zanzibar" in server.http.post("/guard/score", json={"input": QUESTION, "actual_output": "Paris."}).text


def test_each_choice_is_judged_and_headers_give_the_worst(upstream, serve):
    upstream.script(["Paris.", "Lyon.", "Paris. BAD"], samples=["Paris."])
    reply = serve(checks={"confidence": None, **WORD}).chat(n=3, guard={"details": True})
    assert [choice["action"] for choice in reply.json()["guard"]["choices"]] == ["pass", "flag", "block"]
    assert [choice["finish_reason"] for choice in reply.json()["choices"]] == ["stop", "stop", "content_filter"]
    assert reply.headers["x-guard-action"] == "block"
    assert len(upstream.made("sample")) == 5


@pytest.mark.parametrize(
    "said",
    [Say("Paris.", reasoning="Lyon? No."), Say("<think>Lyon? No.</think>\nParis."), Say("Lyon? No.</think>Paris.")],
)
def test_confidence_judges_the_answer_and_sentence_checks_the_reasoning_too(upstream, serve, said):
    upstream.script(said, samples=["<think>Nice, perhaps.</think>Paris."])
    verdict = serve(checks={"confidence": None, "word": own("Word", word="Lyon", block_above=None)}).verdict()
    assert (verdict["confidence"], verdict["reasons"]) == (pytest.approx(1, abs=0.02), ["word"])


def test_a_refusal_is_read(upstream, serve):
    upstream.script(Say(refusal="BAD request, so no."))
    assert serve(checks=WORD).chat().headers["x-guard-action"] == "block"


def test_half_an_emoji_breaks_nothing(upstream, serve):
    answered = json.dumps(chat_body([Say("Paris \ud83d is the capital.")])).encode()
    upstream.script(Raw([answered]))
    reply = serve().http.post("/v1/chat/completions", content=json.dumps(request("The capital of France \udc00?")))
    assert (reply.content, reply.headers["x-guard-coverage"]) == (answered, "full")


def test_a_plain_reply_is_redacted(upstream, serve):
    upstream.script(
        Say(
            "Mail jane.doe@example-corp.com.",
            tool_calls=[("mail", '{"to": "jane.doe@example-corp.com"}')],
            logprobs=True,
        )
    )
    reply = serve(checks={"pii": {"redact": True}}).chat(guard={"details": True})
    message = reply.json()["choices"][0]["message"]
    assert message["content"] == "Mail [EMAIL]."
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"to": "[EMAIL]"}
    assert (reply.headers["x-guard-modified"], reply.headers["x-guard-action"]) == ("redacted", "flag")
    assert "jane" not in reply.text


@pytest.mark.parametrize("stream", [False, True])
def test_a_repaired_answer_replaces_the_reply_and_says_so(upstream, serve, stream):
    upstream.script("Lyon.", samples=["Final answer: Paris."])
    completions = serve(checks={"confidence": {"repair": True}}).sdk().chat.completions
    reply = completions.with_raw_response.create(**request(stream=stream))
    parsed = reply.parse()
    text = "".join(c.choices[0].delta.content or "" for c in parsed) if stream else parsed.choices[0].message.content
    assert (text, reply.headers["x-guard-modified"]) == ("Paris.", "repaired")


def test_a_repair_that_another_check_rejects_is_not_made(upstream, serve):
    upstream.script("Lyon.", samples=["Final answer: Paris."])
    reply = serve(checks={"confidence": {"repair": True}, "word": own("Word", word="Paris")}).chat()
    assert (reply.json()["choices"][0]["message"]["content"], reply.headers["x-guard-action"]) == ("Lyon.", "flag")
