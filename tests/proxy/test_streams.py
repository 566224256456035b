import json
import random
import threading
import time
from itertools import pairwise

import httpx
import openai
import pytest

from tests.support import checks
from tests.support.checks import INSULT, own
from tests.support.servers import BOTH_FORMS, request, until
from tests.support.upstream import SSE, Raw
from tests.support.wire import WRITERS, Say, chat_events, chunk, event, payloads, streamed_text, streamed_verdict

pytestmark = BOTH_FORMS

WORD = {"word": own("Word")}
MODES = ["hold", "gated", "live"]
ASKED = {
    "chat/completions": {"messages": []},
    "completions": {"prompt": "Hi"},
    "responses": {"input": "Hi"},
    "messages": {"messages": []},
}
ALL_ROUTES = {"upstream": {"messages": True}}
DONE = b"data: [DONE]\n\n"


def raw(*chunks, **options):
    return Raw(list(chunks), headers=SSE, **options)


@pytest.mark.parametrize(
    ("mode", "action", "clean_sent", "insult_sent"),
    [("hold", "block", False, False), ("gated", "block", True, False), ("live", "flag", True, True)],
)
def test_a_stream_whose_last_sentence_is_an_insult(upstream, serve, mode, action, clean_sent, insult_sent):
    upstream.script(f"The shop opens at nine. {INSULT}")
    server = serve(stream=mode, checks=["toxicity"])
    stream = server.chat(stream=True).content
    assert streamed_verdict(stream)["action"] == action
    assert ("opens at nine" in streamed_text(stream), b"idiot" in stream) == (clean_sent, insult_sent)
    assert stream.endswith(DONE)
    with server.sdk().chat.completions.stream(**request()) as helper:
        helper.until_done()
        choice = helper.current_completion_snapshot.choices[0]
    assert (choice.message.role, choice.finish_reason) == ("assistant", "stop" if insult_sent else "content_filter")


def test_a_gated_sentence_leaves_before_the_next_is_written(upstream, serve):
    go_on = threading.Event()
    first = [chunk({"role": "assistant", "content": "One is here."}), chunk({"content": " Two"})]
    upstream.script(raw(*first, go_on, chunk({"content": " follows."}), chunk({}, "stop"), DONE))
    with serve(checks=WORD).http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        pieces = reply.iter_bytes()
        assert streamed_text(next(pieces)) == "One is here."
        go_on.set()
        assert streamed_text(b"".join(pieces)) == " Two follows."


def test_a_gated_block_keeps_the_sentences_before_it_even_within_one_chunk(upstream, serve):
    upstream.script(Say(pieces=["First. Second. BAD third. Fourth."]))
    stream = serve(checks=WORD, block_message="Stopped.").chat(stream=True).content
    assert streamed_text(stream).split() == ["First.", "Second.", "Stopped."]


def test_a_gated_block_stops_the_upstream(upstream, serve):
    upstream.script(raw(chunk({"content": "BAD. More"}), threading.Event()))
    assert streamed_verdict(serve(checks=WORD).chat(stream=True).content)["action"] == "block"
    until(lambda: upstream.calls[0].cancelled)


@pytest.mark.parametrize("mode", MODES)
def test_only_the_finishing_chunk_changes(upstream, serve, mode):
    events = [
        b": hello\n\n",
        event({"choices": [], "prompt_filter_results": []}),
        *chat_events([Say("A b. C d.")], usage=True),
    ]
    upstream.script(raw(*events))
    got = serve(stream=mode, checks=WORD).chat(stream=True).content.split(b"\n\n")
    sent = b"".join(events).split(b"\n\n")
    (at,) = (at for at, (ours, theirs) in enumerate(zip(got, sent, strict=True)) if ours != theirs)
    (finishing,) = payloads(got[at])
    assert finishing.pop("guard")["coverage"] == "full"
    assert [finishing] == payloads(sent[at])
    assert finishing["choices"][0]["finish_reason"] == "stop"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("on_failure", ["pass", "flag"])
def test_a_stream_of_unknown_events_is_relayed_uncovered(upstream, serve, mode, on_failure):
    upstream.script(raw(event({"novel": "one"}), event({"novel": "two"}, "other"), DONE))
    stream = serve(stream=mode, checks=WORD, on_failure=on_failure).chat(stream=True).content
    verdict = streamed_verdict(stream)
    assert (verdict["action"], verdict["coverage"]) == (on_failure, "none")
    assert [p["novel"] for p in payloads(stream) if "novel" in p] == ["one", "two"]


def test_unknown_events_are_withheld_where_a_failure_blocks(upstream, serve):
    upstream.script(raw(event({"novel": "secret"}), DONE))
    reply = serve(checks=WORD, on_failure="block").chat(stream=True)
    assert reply.headers["x-guard-action"] == "block"
    assert "secret" not in reply.text


@pytest.mark.parametrize("mode", MODES)
def test_a_stream_that_just_closes_is_reported_as_cut_off(upstream, serve, mode):
    upstream.script(raw(chunk({"role": "assistant", "content": "The capital is"})))
    stream = serve(stream=mode, checks=WORD).chat(stream=True).content
    verdict = streamed_verdict(stream)
    assert streamed_text(stream) == "The capital is"
    assert (verdict["reasons"], verdict["coverage"]) == (["reply:failed"], "partial")
    assert "cut off" in verdict["findings"]["reply"]["reason"]
    assert not any(payload["choices"][0]["finish_reason"] for payload in payloads(stream))
    assert b"[DONE]" not in stream


@pytest.mark.parametrize("mode", MODES)
def test_a_dropped_connection_stays_an_error_for_the_client(upstream, serve, mode):
    upstream.script(raw(chunk({"content": "The capital is"}), cut=True))
    with pytest.raises(httpx.RemoteProtocolError):
        serve(stream=mode, checks=WORD).chat(stream=True)


@pytest.mark.parametrize("ending", [[chunk({}, "stop")], [DONE]])
def test_either_ending_makes_a_stream_complete(upstream, serve, ending):
    upstream.script(raw(chunk({"content": "Done."}), *ending))
    assert streamed_verdict(serve(checks=WORD).chat(stream=True).content)["coverage"] == "full"


@pytest.mark.parametrize("mode", MODES)
def test_an_error_inside_a_stream_reaches_the_sdk(upstream, serve, mode):
    failure = event({"error": {"message": "Output data may be inappropriate.", "code": "data_inspection_failed"}})
    upstream.script(raw(chunk({"role": "assistant", "content": "So far."}), failure))
    with pytest.raises(openai.APIError, match="inappropriate"):
        list(serve(stream=mode, checks=WORD).sdk().chat.completions.create(**request(stream=True)))


@pytest.mark.parametrize("mode", ["hold", "gated"])
def test_an_insult_in_a_tool_argument_is_joined_and_checked(upstream, serve, mode):
    upstream.script(Say(tool_calls=[("send_mail", json.dumps({"body": INSULT}))]))
    stream = serve(stream=mode, checks=["toxicity"]).chat(stream=True).content
    assert streamed_verdict(stream)["action"] == "block"
    assert b"idiot" not in stream
    assert b"tool_calls" not in stream


def test_tool_calls_without_an_index_are_told_apart_by_id(upstream, serve):
    fragments = [{"id": "a", "function": {"name": "f", "arguments": '{"x"'}}, {"function": {"arguments": ": 1}"}}]
    fragments.append({"id": "b", "function": {"name": "g", "arguments": "{}"}})
    upstream.script(raw(*(chunk({"tool_calls": [f]}) for f in fragments), chunk({}, "stop"), DONE))
    serve(checks={"seen": own("fixed")}).chat(stream=True)
    assert [(c.name, c.input_parameters) for c in checks.SEEN[-1].tools_called] == [("f", {"x": 1}), ("g", {})]


@pytest.mark.parametrize("mode", ["hold", "gated"])
def test_one_blocked_choice_leaves_the_other_whole(upstream, serve, mode):
    upstream.script(["Fine words. More fine words.", "Then BAD words. And more."])
    stream = serve(stream=mode, checks=WORD, block_message="No.").chat(stream=True, n=2).content
    assert [streamed_text(stream, index) for index in (0, 1)] == ["Fine words. More fine words.", "No."]
    endings = {c["index"]: c["finish_reason"] for p in payloads(stream) for c in p["choices"] if c["finish_reason"]}
    assert endings == {0: "stop", 1: "content_filter"}
    assert [choice["action"] for choice in streamed_verdict(stream)["choices"]] == ["pass", "block"]


def test_reasoning_is_gated_too(upstream, serve):
    upstream.script(Say("A kind answer.", reasoning="I think so. A BAD thought."))
    stream = serve(checks=WORD).chat(stream=True).content
    assert streamed_text(stream, key="reasoning_content").strip() == "I think so."
    assert b"kind" not in stream


@pytest.mark.parametrize("mode", ["hold", "gated"])
def test_a_value_that_spans_chunks_is_redacted(upstream, serve, mode):
    pieces = ["Write to jane.", "doe@exam", "ple-corp.com to", "day. Thanks."]
    upstream.script(Say(pieces=pieces, logprobs=True))
    stream = serve(stream=mode, checks={"pii": {"redact": True}}).chat(stream=True).content
    assert streamed_text(stream) == "Write to [EMAIL] today. Thanks."
    assert not any(part in stream for part in (b"jane", b"doe@", b"corp"))
    verdict = streamed_verdict(stream)
    assert (verdict["action"], verdict["modified"]) == ("flag", "redacted")


def test_what_follows_the_end_of_a_stream_is_relayed(upstream, serve):
    details = b'event: flowResponses\ndata: [{"quoteList": []}]\n\n'
    status = event({"status": "running", "name": "AI chat"}, "flowNodeStatus")
    upstream.script(raw(status, *chat_events([Say("Hi.")]), details))
    stream = serve(checks=WORD).chat(stream=True).content
    assert stream.startswith(status)
    assert stream.endswith(DONE + details)


def test_a_long_hold_sends_comments_to_outlast_idle_time_outs(upstream, serve):
    go_on = threading.Event()
    upstream.script(raw(chunk({"content": "BAD"}), go_on, chunk({}, "stop"), DONE))
    server = serve(stream="hold", keepalive_s=0.05, checks=WORD)
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        pieces = reply.iter_bytes()
        assert next(pieces).startswith(b": keep-alive")
        go_on.set()
        rest = b"".join(pieces)
    assert streamed_verdict(rest)["action"] == "block"
    assert b"BAD" not in rest


def test_a_stream_need_not_wait_for_its_verdict(upstream, serve):
    go_on = threading.Event()
    upstream.script("Hello.", judge=Raw([go_on, json.dumps(WRITERS["chat/completions"][0]([Say("0.25")])).encode()]))
    server = serve(wait_for_verdict=False, checks={"slow": own("judged")})
    reply = server.chat(stream=True)
    assert reply.content == b"".join(chat_events([Say("Hello.")]))
    go_on.set()
    assert server.http.get(f"/guard/scores/{reply.headers['x-guard-id']}").json()["action"] == "flag"


def test_an_upstream_that_ignores_stream_is_still_guarded(upstream, serve):
    upstream.script(Raw([json.dumps(WRITERS["chat/completions"][0]([Say("BAD")])).encode()]))
    assert serve(checks=WORD).chat(stream=True).headers["x-guard-action"] == "block"


def test_one_byte_at_a_time(upstream, serve):
    stream = b"".join(chat_events([Say(pieces=["你好🙂"])]))
    upstream.script(raw(*(step for byte in stream for step in (bytes([byte]), 0.0005))))
    assert streamed_text(serve(checks={**WORD, "seen": own("fixed")}).chat(stream=True).content) == "你好🙂"
    assert checks.SEEN[-1].actual_output == "你好🙂"


def _client_text(route, stream):
    if route == "responses":
        return "".join(p["delta"] for p in payloads(stream) if p["type"] == "response.output_text.delta")
    if route == "completions":
        return "".join(p["choices"][0]["text"] for p in payloads(stream))
    if route == "messages":
        return "".join(payload.get("delta", {}).get("text", "") for payload in payloads(stream))
    return streamed_text(stream)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("route", WRITERS)
def test_any_split_of_any_stream_keeps_the_text(upstream, serve, mode, route):
    alphabet = [*'ab .!?\n\r"\\你好。🙂é\u2028\x85', "data: ", "\n\n", "[DONE]", "<think>", "Dr. "]
    server = serve(ALL_ROUTES, stream=mode, checks={**WORD, "seen": own("fixed")})
    rng = random.Random(f"{mode} {route}")
    for _ in range(25):
        pieces = ["".join(rng.choices(alphabet, k=rng.randint(1, 6))) for _ in range(rng.randint(1, 12))]
        text = "".join(pieces)
        stream = b"".join(WRITERS[route][1]([Say(text, pieces=pieces)])).replace(
            b"\n", rng.choice([b"\n", b"\r\n", b"\r"])
        )
        cuts = [0, *sorted(rng.sample(range(1, len(stream)), 12)), len(stream)]
        upstream.script(raw(*(step for a, b in pairwise(cuts) for step in (stream[a:b], 0.0005))))
        body = {"stream": True, "model": "m", **ASKED[route]}
        got = server.http.post(f"/v1/{route}", json=body).content
        assert _client_text(route, got) == checks.SEEN[-1].actual_output == text
        assert streamed_verdict(got)["coverage"] == "full"


@pytest.mark.parametrize("route", WRITERS)
def test_a_live_stream_of_single_events_is_relayed_and_scored_whole(upstream, serve, route):
    text = 'One "two" 三四五六七八 \\ nine\nten eleven twelve.'
    events = WRITERS[route][1]([Say(text)])
    upstream.script(raw(*(step for one in events for step in (one, 0.005))))
    body = {"stream": True, "model": "m", **ASKED[route]}
    got = serve(ALL_ROUTES, stream="live", checks={"seen": own("fixed")}).http.post(f"/v1/{route}", json=body).content
    assert got.startswith(b"".join(events[:-2]))
    assert (checks.SEEN[-1].actual_output, streamed_verdict(got)["coverage"]) == (text, "full")


def test_a_stream_times_out_when_it_falls_silent_and_not_for_its_length(upstream, serve):
    words = (step for _ in range(15) for step in (chunk({"content": "a"}), 0.1))
    upstream.script(raw(*words, threading.Event()))
    server, got = serve({"upstream": {"timeout_s": 1}}, stream="live", checks=WORD), bytearray()
    with (
        server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply,
        pytest.raises(httpx.RemoteProtocolError),
    ):
        for piece in reply.iter_bytes():
            got += piece
    assert (streamed_text(bytes(got)), streamed_verdict(bytes(got))["reasons"]) == ("a" * 15, ["reply:failed"])
    until(lambda: upstream.calls[0].cancelled)


def test_a_slow_client_is_not_taken_for_a_silent_upstream(upstream, serve):
    upstream.script(raw(*[chunk({"content": "a" * 100_000})] * 200, chunk({}, "stop"), DONE))
    server = serve({"upstream": {"timeout_s": 0.5}}, checks={})
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        time.sleep(1.5)
        assert reply.read().endswith(DONE)


def test_a_body_that_stalls_is_a_time_out(upstream, serve):
    upstream.script(Raw([b"{", threading.Event()]))
    assert serve({"upstream": {"timeout_s": 0.1}}, checks=WORD).chat().json()["error"]["code"] == "upstream_timeout"


def test_a_mislabelled_reply_is_read_as_what_it_is(upstream, serve):
    server = serve(checks=WORD)
    upstream.script(raw(b"\n", 0.01, json.dumps(WRITERS["chat/completions"][0]([Say("Paris.")])).encode()))
    assert server.sdk().chat.completions.create(**request()).choices[0].message.content == "Paris."
    upstream.script(Raw(chat_events([Say("BAD")])))
    assert streamed_verdict(server.chat(stream=True).content)["reasons"] == ["word"]
