"""Replies that hold their text in unusual places, or in several at once."""

import json

import pytest

from guard.text.content import well_formed
from tests.support import checks
from tests.support.checks import own
from tests.support.upstream import SSE, Raw
from tests.support.wire import (
    Say,
    chat_body,
    chat_events,
    chunk,
    completions_events,
    event,
    payloads,
    responses_body,
    responses_events,
    streamed_text,
    streamed_verdict,
)

SEEN = {"seen": own("fixed")}
REDACT = {"pii": {"redact": True}}
BLOCK = {"pii": {"block_above": 0.5}}
PIECES = ["Write", " to", " kim", "@acme", ".io", " now.", " Thanks."]
DONE = b"data: [DONE]\n\n"


def entry(**keys):
    return event({"id": "c", "choices": [{"index": 0, **keys}]})


def stream(*events):
    return Raw(list(events), headers=SSE)


def body(payload):
    return Raw([json.dumps(payload).encode()])


def saying(**message):
    return body({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})


def text_beside_delta():
    return [*(entry(text=piece, delta={"content": piece}) for piece in PIECES), entry(delta={}, finish_reason="stop")]


def running_message_beside_delta():
    events = [entry(delta={"content": p}, message={"content": "".join(PIECES[: n + 1])}) for n, p in enumerate(PIECES)]
    return [*events, entry(delta={}, message={"content": "".join(PIECES)}, finish_reason="stop")]


@pytest.mark.parametrize("mode", ["hold", "gated"])
@pytest.mark.parametrize("events", [text_beside_delta, running_message_beside_delta])
def test_text_that_a_stream_gives_twice_is_read_once_and_redacted_in_both_places(upstream, serve, mode, events):
    upstream.script(stream(*events(), DONE))
    got = serve(stream=mode, checks=REDACT | SEEN).chat(stream=True).content
    assert checks.SEEN[-1].actual_output == "".join(PIECES)
    assert (streamed_text(got), b"acme" in got) == ("Write to [EMAIL] now. Thanks.", False)


def test_a_plain_reply_is_read_from_its_message_and_not_from_an_empty_delta(upstream, serve):
    choice = {"message": {"content": "Paris."}, "delta": {"role": "assistant", "content": ""}, "finish_reason": "stop"}
    upstream.script(body({"choices": [choice]}))
    serve(checks=SEEN).chat()
    assert checks.SEEN[-1].actual_output == "Paris."


def test_arguments_that_come_as_an_object_are_redacted_as_one(upstream, serve):
    upstream.script(body(chat_body([Say(tool_calls=[("send", {"to": "kim@acme.io"})])])))
    (call,) = serve(checks=REDACT).chat().json()["choices"][0]["message"]["tool_calls"]
    assert call["function"]["arguments"] == {"to": "[EMAIL]"}


def test_a_redacted_transcript_loses_its_sound(upstream, serve):
    spoken = [chunk({"audio": {"transcript": "Write to kim@acme.io."}}), chunk({"audio": {"data": "U09VTkQ="}})]
    upstream.script(stream(*spoken, chunk({}, "stop"), DONE))
    got = serve(checks=REDACT).chat(stream=True, audio={"voice": "alloy", "format": "pcm16"}).text
    assert ("[EMAIL]" in got, "U09VTkQ=" in got) == (True, False)


def test_a_platforms_details_do_not_give_a_redacted_value_away(upstream, serve):
    said, details = Say("Write to kim@acme.io."), [{"historyPreview": [{"value": "Write to kim@acme.io."}]}]
    server = serve(checks=REDACT)
    upstream.script(body(chat_body([said]) | {"responseData": details}))
    plain = server.chat().text
    upstream.script(stream(*chat_events([said]), event(details, "flowResponses")))
    for got in (plain, server.chat(stream=True).text):
        assert ("[EMAIL]" in got, "acme" in got) == (True, False)


def test_a_thought_in_mid_sentence_does_not_split_a_value(upstream, serve):
    deltas = [{"content": "Write to kim@"}, {"reasoning_content": "\n"}, {"content": "acme.io now."}]
    upstream.script(stream(*(step for delta in deltas for step in (chunk(delta), 0.05)), chunk({}, "stop"), DONE))
    assert streamed_text(serve(checks=REDACT).chat(stream=True).content) == "Write to [EMAIL] now."


def test_a_json_stream_that_a_label_would_break_is_blocked_whole(upstream, serve):
    upstream.script('{"note": "Saved. Thanks.", "card": 4111111111111111}')
    reply = serve(checks=REDACT).chat(stream=True, response_format={"type": "json_object"})
    assert (reply.headers["x-guard-action"], "Saved" in reply.text) == ("block", False)


def test_a_gated_block_leaves_another_prompts_answer(upstream, serve):
    events = completions_events([Say("Mail kim@acme.io. Then wait."), Say("Fine.")])
    upstream.script(stream(*(step for one in events for step in (one, 0.03))))
    reply = serve(checks=BLOCK).http.post("/v1/completions", json={"prompt": ["a", "b"], "stream": True})
    choices = [choice for payload in payloads(reply.content) for choice in payload["choices"]]
    assert "".join(choice["text"] for choice in choices if choice["index"] == 1) == "Fine."


@pytest.mark.parametrize("key", ["reasoning_text", "thinking"])
def test_reasoning_under_other_names_is_checked(upstream, serve, key):
    upstream.script(saying(content="Fine.", **{key: "kim@acme.io"}))
    assert serve(checks=BLOCK).chat().headers["x-guard-action"] == "block"


@pytest.mark.parametrize(
    ("part", "action", "coverage"),
    [
        ({"type": "text", "text": ""}, "pass", "full"),
        ({"type": "image_url", "image_url": {"url": "data:,"}}, "pass", "partial"),
        ({"type": "text", "text": {"value": "Hidden."}}, "flag", "partial"),
        ({"type": "code", "code": "print(1)"}, "flag", "partial"),
    ],
)
def test_a_part_that_is_not_read_lowers_coverage(upstream, serve, part, action, coverage):
    upstream.script(stream(chunk({"content": [part]}), chunk({"content": "Fine."}, "stop"), DONE))
    verdict = streamed_verdict(serve(checks=SEEN).chat(stream=True).content)
    assert (verdict["action"], verdict["coverage"]) == (action, coverage)


@pytest.mark.parametrize(
    "call",
    [
        {"type": "shell_call", "action": {"commands": ["mail kim@acme.io"]}},
        {"type": "apply_patch_call", "operation": {"type": "create_file", "path": "a", "diff": "to kim@acme.io"}},
        {"type": "computer_call", "actions": [{"type": "type", "text": "kim@acme.io"}]},
    ],
)
def test_calls_of_built_in_tools_are_checked(upstream, serve, call):
    upstream.script(body(responses_body([Say()]) | {"output": [call]}))
    asked = {"model": "m", "input": "Go", "tools": [{"type": call["type"].removesuffix("_call")}]}
    reply = serve(checks=REDACT | {"confidence": None}).http.post("/v1/responses", json=asked)
    assert reply.json()["output"] == [json.loads(json.dumps(call).replace("kim@acme.io", "[EMAIL]"))]
    assert reply.headers["x-guard-reasons"] == "pii"


@pytest.mark.parametrize(("policy", "action"), [(REDACT, "flag"), (BLOCK, "block")])
def test_a_streamed_shell_command_waits_for_its_check(upstream, serve, policy, action):
    call = {"type": "shell_call", "id": "sh", "action": {"commands": ["mail kim@acme.io"]}}
    steps = {
        "output_item.added": {"item": call},
        "shell_call_command.delta": {"delta": "mail kim@acme.io"},
        "shell_call_command.done": {"command": "mail kim@acme.io"},
        "output_item.done": {"item": call},
        "completed": {"response": responses_body([Say()]) | {"output": [call]}},
    }
    events = [event({"type": f"response.{name}", "output_index": 0, **keys}) for name, keys in steps.items()]
    upstream.script(stream(*(step for one in events for step in (one, 0.03)), DONE))
    got = serve(checks=policy).http.post("/v1/responses", json={"input": "Go", "stream": True}).content
    assert (streamed_verdict(got)["action"], streamed_verdict(got)["coverage"]) == (action, "full")
    assert (b"acme" in got, got.endswith(DONE)) == (False, action == "flag")


def test_a_message_beside_an_empty_delta_is_read_unless_it_is_the_text_so_far(upstream, serve):
    call = {"id": "a", "function": {"name": "send", "arguments": '{"to": "kim@acme.io"}'}}
    closing = entry(delta={}, message={"content": "".join(PIECES), "tool_calls": [call]}, finish_reason="stop")
    upstream.script(stream(*(entry(delta=None, message={"content": piece}) for piece in PIECES), closing, DONE))
    got = serve(stream="hold", checks=REDACT | SEEN).chat(stream=True).text
    assert checks.SEEN[-1].actual_output == "".join(PIECES)
    assert (got.count("[EMAIL]"), "acme" in got) == (3, False)


def test_a_redaction_drops_a_thought_that_repeats_the_value_and_keeps_an_opaque_signature(upstream, serve):
    signed = [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]
    upstream.script(saying(content="To kim@acme.io.", thinking={"content": "kim@acme.io"}, reasoning_details=signed))
    message = serve(checks=REDACT).chat().json()["choices"][0]["message"]
    assert message == {"content": "To [EMAIL].", "reasoning_details": signed}


@pytest.mark.parametrize(
    ("ids", "names"),
    [
        (["a", None, "b", None], ["send", None, "send", None]),
        (["a", "a", "b", "b"], ["send"] * 4),
        (["a", "made-up", "b", "made-up-too"], ["send", None, "send", None]),
    ],
)
def test_parallel_calls_that_share_an_index_are_told_apart(upstream, serve, ids, names):
    pieces = zip(ids, names, ['{"to":', '"Kim"}', '{"to":', '"Lee"}'], strict=True)
    calls = [{"index": 0, "id": id_, "function": {"name": name, "arguments": text}} for id_, name, text in pieces]
    upstream.script(stream(*(chunk({"tool_calls": [call]}) for call in calls), chunk({}, "tool_calls"), DONE))
    serve(checks=SEEN).chat(stream=True)
    made = [(call.name, call.input_parameters) for call in checks.SEEN[-1].tools_called]
    assert made == [("send", {"to": "Kim"}), ("send", {"to": "Lee"})]


@pytest.mark.parametrize("mode", ["hold", "gated"])
def test_a_character_split_between_deltas_is_read_once(upstream, serve, mode):
    said = Say("Hi 🙂 kim@acme.io 🙂.", pieces=["Hi <high>", "<low> kim@acme.io <high>", "<low>."])
    events = b"".join(responses_events([said])).replace(b"<high>", rb"\ud83d").replace(b"<low>", rb"\ude42")
    upstream.script(stream(events))
    server = serve(stream=mode, checks=REDACT | SEEN)
    got = payloads(server.http.post("/v1/responses", json={"input": "Hi", "stream": True}).content)
    deltas = "".join(one["delta"] for one in got if one["type"] == "response.output_text.delta")
    assert checks.SEEN[-1].actual_output == said.text
    assert well_formed(deltas) == got[-1]["response"]["output"][0]["content"][0]["text"] == "Hi 🙂 [EMAIL] 🙂."


def test_a_crlf_split_between_reads_stays_whole(upstream, serve):
    first, *rest = (one.replace(b"\n", b"\r\n") for one in (chunk({"content": "Hi."}), chunk({}, "stop"), DONE))
    upstream.script(stream(first[:-1], 0.03, b"\n" + b"".join(rest)))
    assert serve(stream="live", checks=SEEN).chat(stream=True).content.startswith(first + b"data: ")
