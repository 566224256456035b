"""Anthropic's own SDK reads what the guard makes of the Messages API."""

import json
import logging
import threading

import anthropic
import pytest
from pydantic import BaseModel

from guard.checks.hallucination.context import find_context
from guard.doctor import Traffic, examine
from tests.support import checks
from tests.support.checks import INSULT, own
from tests.support.servers import QUESTION, request, until
from tests.support.upstream import SSE, Raw, error
from tests.support.wire import Say, event, messages_body, messages_events, payloads, signature, streamed_verdict

PRESET = {"upstream": {"provider": "anthropic"}}
WORD, REDACT = {"word": own("Word")}, {"pii": {"redact": True}}
CONFIDENCE = {"confidence": {"similarity": "jaccard"}}
MAIL = {"name": "mail", "input_schema": {"type": "object", "required": ["to"]}}
THINKING = {"type": "enabled", "budget_tokens": 4000}
ASKED = request(max_tokens=5000)
WITH_TOOLS = ASKED | {"tools": [MAIL], "thinking": THINKING}


def client(url, **options):
    return anthropic.Anthropic(base_url=url, **{"api_key": "sk-client", "max_retries": 0, **options})


def ask(server, mode, **fields):
    """The message as the SDK has put it together, and the verdict."""
    messages = client(server.url).messages
    if mode == "plain":
        message = messages.create(**fields, extra_body={"guard": {"details": True}})
        return message, message.guard
    with messages.stream(**fields) as stream:
        (verdict,) = (one.guard for one in stream if one.type == "message_delta")
        return stream.get_final_message(), verdict


def said(message):
    """Each block's type and content. A thinking block must have the signature of its text."""
    assert all(block.signature == signature(block.thinking) for block in message.content if block.type == "thinking")
    keys = {"text": "text", "thinking": "thinking", "tool_use": "input"}
    return [(block.type, getattr(block, keys[block.type])) for block in message.content]


def slowly(*events):
    return Raw([step for one in events for step in (one, 0.003)], headers=SSE)


def script(upstream, mode, say):
    upstream.script(say if mode == "plain" else slowly(*messages_events([say])), samples=[say])


@pytest.fixture(params=["plain", "hold", "gated"])
def mode(request):
    return request.param


@pytest.fixture
def guard(serve, mode):
    return lambda checks, **policy: serve(PRESET, checks=checks, stream="auto" if mode == "plain" else mode, **policy)


@pytest.mark.parametrize("mode", ["plain", "hold", "gated", "live"])
def test_a_passed_or_flagged_answer_is_as_the_upstream_gave_it(upstream, guard, mode):
    server = guard(CONFIDENCE | {"word": own("Word", block_above=None)})
    for thought, action in (("Kim asked. So mail her.", "pass"), ("That is BAD. Mail her.", "flag")):
        script(upstream, mode, Say("Mailing. 稍等。", reasoning=thought, tool_calls=[("mail", '{"to": "Kim"}')]))
        message, verdict = ask(server, mode, **WITH_TOOLS)
        assert said(message) == [("thinking", thought), ("text", "Mailing. 稍等。"), ("tool_use", {"to": "Kim"})]
        assert (message.stop_reason, message.usage.output_tokens) == ("tool_use", 7)
        assert (verdict["action"], verdict["coverage"]) == (action, "full")
        assert verdict["usage"] == {"calls": 7, "prompt_tokens": 77, "completion_tokens": 49}


def test_a_redacted_answer_keeps_clean_thinking_and_loses_the_rest_whole(upstream, guard, mode):
    server = guard(REDACT)
    for thought, kept in (("Be brief. Then mail.", True), ("Look it up. It is kim@acme.io. Go on.", False)):
        calls = [("mail", '{"to": "kim@acme.io"}')]
        script(upstream, mode, Say("Good. Mailing kim@acme.io now.", reasoning=thought, tool_calls=calls))
        message, verdict = ask(server, mode, **WITH_TOOLS)
        rest = [("text", "Good. Mailing [EMAIL] now."), ("tool_use", {"to": "[EMAIL]"})]
        assert said(message) == [("thinking", thought)] * kept + rest
        assert (message.stop_reason, verdict["modified"]) == ("tool_use", "redacted")


def test_a_blocked_answer_is_a_refusal_with_no_broken_block(upstream, guard, mode):
    server, thought = guard(WORD, block_message="Stopped."), ("thinking", "Fine so far.")
    for say, before in [
        (Say("Hello.", reasoning="Fine so far. BAD idea. More."), [("text", "Stopped.")]),
        (Say("BAD start."), [("text", "Stopped.")]),
        (Say("Hello. BAD end.", reasoning=thought[1]), [thought, ("text", "Hello.\n\nStopped.")]),
        (Say("Hello.", tool_calls=[("mail", '{"to": "BAD"}')]), [("text", "Hello."), ("text", "\n\nStopped.")]),
    ]:
        script(upstream, mode, say)
        message, verdict = ask(server, mode, **WITH_TOOLS)
        assert said(message) == (before if mode == "gated" else [("text", "Stopped.")])
        assert (message.id, message.stop_reason, verdict["action"]) == ("msg_1", "refusal", "block")


def test_the_default_policy_blocks_an_insult(upstream, serve):
    upstream.script(INSULT)
    reply = client(serve(PRESET).url).messages.with_raw_response.create(**ASKED)
    assert (reply.headers["x-guard-action"], reply.parse().stop_reason) == ("block", "refusal")


@pytest.mark.parametrize("mode", ["plain", "hold"])
def test_a_repair_replaces_the_answer_and_its_thinking(upstream, guard, mode):
    upstream.script(Say("Lyon.", reasoning="Surely Lyon."), samples=["Final answer: Paris."])
    message, verdict = ask(guard({"confidence": {"similarity": "jaccard", "repair": True}}), mode, **ASKED)
    assert (said(message), verdict["modified"]) == ([("text", "Paris.")], "repaired")


def in_blocks(*texts, **rest):
    """A stream with a block for each text, as citations make it."""
    events = [json.loads(one.partition(b"data:")[2]) for one in messages_events([Say("-", **rest)])]
    at = next(at for at, one in enumerate(events) if one.get("content_block", {}).get("type") == "text")
    start, delta, stop = events[at : at + 3]
    blocks = [one for text in texts for one in (start, delta | {"delta": delta["delta"] | {"text": text}}, stop)]
    numbered, index = [], -1
    for one in (*events[:at], *blocks, *events[at + 3 :]):
        index += one["type"] == "content_block_start"
        numbered.append(event(one | {"index": index} if "index" in one else one, one["type"]))
    return slowly(*numbered)


def test_a_repaired_stream_has_no_empty_block(upstream, serve):
    upstream.script(in_blocks("It is ", "Lyon", ".", reasoning="Surely."), samples=["Final answer: Paris."])
    server = serve(PRESET, checks={"confidence": {"similarity": "jaccard", "repair": True}})
    assert said(ask(server, "hold", **ASKED)[0]) == [("text", "Paris.")]


@pytest.mark.parametrize("mode", ["hold", "gated"])
def test_a_block_that_a_redaction_empties_is_left_out_of_a_stream(upstream, guard, mode):
    server, kept = guard(REDACT | WORD, block_message="Stopped."), [("text", "Ask [EMAIL]"), ("text", " today. ")]
    upstream.script(in_blocks("Ask kim@", "acme", ".io", " today. ", tool_calls=[("mail", '{"to": "Kim"}')]))
    assert said(ask(server, mode, **ASKED)[0]) == [*kept, ("tool_use", {"to": "Kim"})]
    upstream.script(in_blocks("Ask kim@", "acme.io", " today. ", "BAD", " end."))
    texts = [text for _, text in said(ask(server, mode, **ASKED)[0])]
    assert all(map(str.strip, texts))
    assert "".join(texts).split() == ["Ask", "[EMAIL]", "today."] * (mode == "gated") + ["Stopped."]


def test_a_value_is_redacted_across_cited_blocks_and_later_thinking_goes_with_it(upstream, serve):
    citations = [{"type": "char_location", "cited_text": "kim@acme.io"}]
    content = [{"type": "text", "text": text, "citations": citations} for text in ("Ask kim@", "acme.io", " today.")]
    content.append({"type": "redacted_thinking", "data": "c2ln"})
    upstream.script(Raw([json.dumps(messages_body([Say()]) | {"content": content}).encode()]))
    reply = serve(PRESET, checks=REDACT).http.post("/v1/messages", json=ASKED)
    assert reply.json()["content"] == [{"type": "text", "text": "Ask [EMAIL]"}, {"type": "text", "text": " today."}]


def test_extra_calls_are_messages_that_anthropic_takes(upstream, serve):
    def strict(call):
        body = call.body
        unknown = body.keys() - {*WITH_TOOLS, "metadata", "inference_geo", "output_config"}
        if call.purpose != "primary" and unknown:
            return error(400)
        if not 4000 < body.get("max_tokens", 0) <= 5000:
            return error(400, f"max_tokens: {body.get('max_tokens')} > 5000, which is the maximum allowed")
        return None

    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    kept = {"metadata": {"user_id": "u1"}, "inference_geo": "us", "output_config": {"effort": "low"}}
    asked = request([{"role": "user", "content": [image, {"type": "text", "text": QUESTION}]}], max_tokens=5000)
    server = serve(PRESET, checks=CONFIDENCE | {"judged": own("judged")})
    for _ in range(2):
        upstream.script(judge="1", before=strict)
        assert ask(server, "plain", **asked, **kept, thinking=THINKING, stop_sequences=["\n"])[1]["coverage"] == "full"
    assert len(upstream.calls) == 9
    for call in upstream.calls:
        assert (call.target, call.headers["authorization"]) == ("/v1/messages", "Bearer sk-client")
        assert all(call.body[key] == value for key, value in kept.items())
        assert call.purpose == "judge" or call.body["messages"][0]["content"][0] == image


def test_tool_results_and_documents_are_context_and_signed_turns_stay_as_they_are(upstream, serve):
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "It is blue."}}
    thought = {"type": "thinking", "thinking": "Look.", "signature": "c2ln"}
    turns = [
        {"role": "user", "content": [document, {"type": "text", "text": "When did the bridge open?"}]},
        {"role": "assistant", "content": [thought, {"type": "tool_use", "id": "t", "name": "mail", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "It opened in 1932."}]},
    ]
    upstream.script("It opened in 1932.")
    ask(serve(PRESET, checks=CONFIDENCE | {"seen": own("fixed")}), "plain", **WITH_TOOLS | {"messages": turns})
    assert find_context(checks.SEEN[-1]) == ["It is blue.", "It opened in 1932."]
    assert [call.body["messages"] for call in upstream.made("sample")] == [turns] * 5


class Place(BaseModel):
    city: str


def test_structured_output_and_tool_calls_are_validated(upstream, serve):
    server = serve(PRESET, checks=CONFIDENCE)
    upstream.script('{"city": "Paris"}')
    assert client(server.url).messages.parse(**ASKED, output_format=Place).parsed_output == Place(city="Paris")
    form = upstream.made("primary")[0].body["output_config"]
    assert [call.body["output_config"] for call in upstream.made("sample")] == [form] * 5
    for say, fields in ((Say("{}"), {"output_config": form}), (Say(tool_calls=[("mail", "{}")]), {"tools": [MAIL]})):
        upstream.script(say)
        assert "breaks its schema" in ask(server, "plain", **ASKED, **fields)[1]["findings"]["confidence"]["reason"]


def test_a_request_with_effects_is_not_repeated(upstream, serve):
    server = serve(PRESET, checks=CONFIDENCE)
    for fields, calls in [
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, 1),
        ({"messages": [{"role": "assistant", "content": [{"type": "server_tool_use"}]}]}, 1),
        ({"mcp_servers": [{"name": "crm"}]}, 1),
        ({"thread": {"type": "create"}}, 1),
        ({"max_tokens": 0}, 1),
        ({"tools": [{"type": "bash_20250124", "name": "bash"}]}, 8),
    ]:
        upstream.script()
        server.http.post("/v1/messages", json=ASKED | fields)
        assert len(upstream.calls) == calls, fields


def test_errors_have_the_apis_shape(upstream, serve, monkeypatch):
    monkeypatch.setenv("HELD", "sk-held")
    monkeypatch.setenv("TEAM", "sk-client")
    config = {"upstream": {"provider": "anthropic", "api_key_env": "HELD"}, "clients": [{"key_env": "TEAM"}]}
    server = serve(config, checks=WORD, block_status=400)
    overloaded = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    for reply, key, status, kind in [
        ("Hi.", "sk-other", 401, "authentication_error"),
        ("BAD", "sk-client", 400, "invalid_request_error"),
        (Raw([json.dumps(overloaded).encode()], 529), "sk-client", 529, "overloaded_error"),
    ]:
        upstream.script(reply)
        with pytest.raises(anthropic.APIStatusError) as raised:
            client(server.url, api_key=key).messages.create(**ASKED)
        body = raised.value.body
        assert (raised.value.status_code, body["type"], body["error"]["type"]) == (status, "error", kind)
    upstream.script()
    assert server.http.post("/v1/messages", json=ASKED, headers={"x-api-key": "sk-client"}).status_code == 200
    assert [call.headers["x-api-key"] for call in upstream.calls] == ["sk-held"]


@pytest.mark.parametrize("mode", ["hold", "gated", "live"])
def test_a_stream_that_fails_or_stops_short_says_so(upstream, guard, mode):
    server, begun = guard(WORD), messages_events([Say("It is Paris.")])[:5]
    upstream.script(slowly(*begun, event({"type": "error", "error": {"type": "overloaded_error"}}, "error")))
    with pytest.raises(anthropic.APIStatusError, match="overloaded_error"):
        list(client(server.url).messages.create(**ASKED, stream=True))
    upstream.script(slowly(*begun))
    got = server.http.post("/v1/messages", json=ASKED | {"stream": True}).content
    assert (streamed_verdict(got)["reasons"], b"message_stop" in got) == (["reply:failed"], False)


def test_a_gated_sentence_leaves_before_the_next_is_written(upstream, serve):
    go_on, events = threading.Event(), messages_events([Say("One. Two more.", reasoning="Think.")])
    upstream.script(Raw([*events[:-4], go_on, *events[-4:]], headers=SSE))
    with client(serve(PRESET, checks=WORD).url).messages.stream(**ASKED) as stream:
        assert next(stream.text_stream) == "One."
        go_on.set()
        assert stream.get_final_text() == "One. Two more."


def test_what_a_hosted_tool_did_is_relayed_with_partial_coverage(upstream, serve):
    events = [
        one.replace(b'"tool_use", "id"', b'"server_tool_use", "id"')
        for one in messages_events([Say("Hi.", tool_calls=[("web_search", '{"query": "a"}')])])
    ]
    upstream.script(slowly(*events))
    got = serve(PRESET, checks=WORD).http.post("/v1/messages", json=ASKED | {"stream": True}).content
    assert (streamed_verdict(got)["coverage"], payloads(got)[:-2]) == ("partial", payloads(b"".join(events))[:-2])


def test_the_route_is_relayed_until_it_is_switched_on_and_threads_always_are(upstream, serve, caplog):
    upstream.script("BAD")
    off, on = serve(checks=WORD), serve({"upstream": {"messages": True}}, checks=WORD)
    with caplog.at_level(logging.WARNING):
        assert [off.http.post("/v1/messages", json=ASKED).headers["x-guard-coverage"] for _ in "ab"] == ["none"] * 2
    assert caplog.text.count("`upstream.messages: true`") == 1
    for path, action in [
        ("/v1/messages?beta=true", "block"),
        ("/anthropic/v1//Messages/", "block"),
        ("/v1/threads/thread_1/messages", None),
        ("/v1/messages/count_tokens", None),
    ]:
        assert on.http.post(path, json=ASKED).headers.get("x-guard-action") == action


def test_shadow_mode_scores_a_stream(upstream, serve):
    upstream.script("BAD")
    server = serve(PRESET, checks={"seen": own("fixed")}, mode="shadow")
    checks.SEEN.clear()
    with client(server.url).messages.stream(**ASKED) as stream:
        assert stream.get_final_text() == "BAD"
    assert until(lambda: checks.SEEN)[0].answer == "BAD"


@pytest.mark.parametrize(("base", "root"), [("", "/v1"), ("/v1", "/v1"), ("/anthropic", "/anthropic/v1")])
def test_the_base_url_may_be_the_sdks_and_calls_without_a_client_use_messages_too(upstream, serve, base, root):
    settings = {"provider": "anthropic", "base_url": upstream.origin + base}
    upstream.script(judge="1")
    server = serve(
        {"upstream": settings, "judges": {"far": settings}}, checks=CONFIDENCE | {"j": own("judged", judge="far")}
    )
    assert ask(server, "plain", **ASKED)[1]["coverage"] == "full"
    call = {"id": "c", "type": "function", "function": {"name": "mail", "arguments": '{"to": "Kim"}'}}
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Sent."},
    ]
    case = {"model": "m", "input": turns, "actual_output": "Paris."}
    assert server.http.post("/guard/score", json=case).json()["coverage"] == "full"
    assert {(c.target, "anthropic-version" in c.headers) for c in upstream.calls} == {(f"{root}/messages", True)}
    sample = upstream.made("sample")[-1].body
    assert sample["system"] == "Be brief."
    assert [[block["type"] for block in turn["content"]] for turn in sample["messages"]] == [
        ["text"],
        ["tool_use"],
        ["tool_result", "text"],
    ]


@pytest.mark.anyio
async def test_doctor_probes_with_messages(upstream):
    config = {"upstream": {"provider": "anthropic", "model": "m"}}
    assert await examine(config, upstream.origin, Traffic(1, 500, 200)) == 0
    assert [(call.target, "anthropic-version" in call.headers) for call in upstream.calls] == [
        ("/v1/models", True),
        ("/v1/messages", True),
    ]
