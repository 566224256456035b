import json
import threading
from contextlib import closing

import pytest

from tests.exchange.support import BLOCKS, FLAGS, WITH_TOOLS, ask, stored, ways
from tests.support.checks import own
from tests.support.servers import request
from tests.support.upstream import SSE, Raw, Upstream, error
from tests.support.wire import WRITERS, Say, payloads, streamed_text

CHAT = ("chat", False)
CAUTION = "\n\nNote: this answer did not pass an automatic check. Please verify it before you rely on it."
NOT_DONE = "An action was not carried out, because it did not pass an automatic check."
WORD = {"word": FLAGS}
WITHHOLD = {"tool_calls": "withhold"}
EVERYTHING = {"retry_with": "big", "notice": True} | WITHHOLD
GOOD_CALL, BAD_CALL = ("refund", '{"sum": "31.95"}'), ("refund", '{"sum": "BAD"}')


@pytest.fixture(scope="module")
def elsewhere():
    with closing(Upstream()) as other:
        yield other


@pytest.fixture(scope="module")
def server(start, elsewhere):
    judges = {"big": {"model": "big"}, "far": {"model": "far", "base_url": elsewhere.url}}
    policies = {
        "retry": {"checks": WORD, "on_flag": {"retry_with": "big"}},
        "far": {"checks": WORD, "on_flag": {"retry_with": "far"}},
        "doubts": {"checks": {"confidence": {"k": 2, "reflection_rounds": 1}}, "on_flag": {"retry_with": "big"}},
        "notice": {"checks": WORD, "on_flag": {"notice": True}},
        "own_notice": {"checks": WORD, "on_flag": {"notice": "Ask a pharmacist."} | WITHHOLD, "stream": "hold"},
        "withhold": {"checks": WORD, "on_flag": WITHHOLD},
        "both": {"checks": WORD, "on_flag": WITHHOLD | {"notice": True}},
        "everything": {"checks": WORD, "on_flag": EVERYTHING},
        "blocks": {"checks": {"word": BLOCKS}, "on_flag": WITHHOLD | {"notice": True}},
        "injected": {"input_checks": WORD, "on_flag": EVERYTHING},
        "broken": {"checks": {"broken": own("broken")}, "on_flag": EVERYTHING},
        "lenient": {"checks": {"broken": own("broken", on_failure="pass")}, "on_flag": EVERYTHING},
        "shadow": {"checks": WORD, "on_flag": EVERYTHING, "mode": "shadow"},
    }
    return start(policies, judges=judges)


@ways()
def test_a_flagged_answer_gives_way_to_a_retry_that_passes(server, upstream, way):
    upstream.script(Say("It is BAD. Very.", reasoning="Hm." if way[0] in WITH_TOOLS else None), retry="It is Paris.")
    answer = ask(server, way, "retry")
    assert (answer.text, answer.reasoning, answer.finish) == ("It is Paris.", "", "stop")
    assert (answer.headers["x-guard-action"], answer.headers["x-guard-modified"]) == ("pass", "retried")
    assert b"BAD" not in answer.raw
    first, second = upstream.calls
    assert (second.body["model"], second.route, second.prompt) == ("big", first.route, first.prompt)
    assert answer.verdict["usage"]["calls"] == 1
    original = stored(server, answer)["original"]
    assert (original["case"]["actual_output"], original["verdict"]["action"]) == ("It is BAD. Very.", "flag")


@ways(WITH_TOOLS)
def test_a_retry_mends_a_tool_call(server, upstream, way):
    upstream.script(Say(tool_calls=[BAD_CALL]), retry=Say(tool_calls=[GOOD_CALL]))
    answer = ask(server, way, "everything")
    assert (answer.calls, answer.finish, answer.text) == ([("refund", {"sum": "31.95"})], "tool_calls", "")


@pytest.mark.parametrize(
    "second",
    ["Also BAD.", error(500), Say("It is", finish_reason="length"), Say(refusal="No."), Say(tool_calls=[GOOD_CALL])],
)
def test_after_a_retry_that_does_not_pass_the_first_answer_gets_its_notice(server, upstream, second):
    upstream.script("It is BAD.", retry=second)
    answer = ask(server, CHAT, "everything")
    assert (answer.text, answer.verdict["action"]) == (f"It is BAD.{CAUTION}", "flag")
    assert len(upstream.made("retry")) == 1


def test_a_retried_answer_is_compared_with_its_own_models_samples(server, upstream):
    upstream.script("17", samples=[lambda call: "42" if call.body["model"] == "big" else "5"], retry="42")
    assert ask(server, CHAT, "doubts", "What is 6 times 7?").text == "42"
    assert {call.body["model"] for call in upstream.made("sample")} == {"m", "big"}


@pytest.mark.parametrize(
    ("route", "fields", "near", "far"),
    [
        ("chat", {"stop": "END", "max_tokens": 50}, {"stop": ["END"], "max_tokens": 50}, {"stop": ["END"]}),
        ("messages", {"stop_sequences": ["END"], "max_tokens": 50}, {"stop_sequences": ["END"]}, {"stop": ["END"]}),
        ("responses", {"max_output_tokens": 50, "store": True}, {"max_output_tokens": 50, "store": False}, {}),
    ],
)
def test_a_retry_keeps_the_requests_limits_on_any_server(server, upstream, elsewhere, route, fields, near, far):
    for policy, asked, kept in (("retry", upstream, near), ("far", elsewhere, far | {"max_tokens": 50})):
        for each in (upstream, elsewhere):
            each.script("BAD", retry="Paris.")
        assert ask(server, (route, False), policy, **fields).text == "Paris."
        assert kept.items() <= asked.made("retry")[0].body.items()
    assert "sk-client" not in str(elsewhere.calls[0].headers)


@pytest.mark.parametrize("policy", ["retry", "far"])
@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("chat", {"web_search_options": {}}),
        ("responses", {"tools": [{"type": "mcp", "server_label": "shop"}]}),
        ("responses", {"conversation": "conv_1"}),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
    ],
)
def test_no_retry_where_a_repeat_could_have_effects(server, upstream, elsewhere, policy, route, fields):
    for each in (upstream, elsewhere):
        each.script("BAD", retry="Paris.")
    assert ask(server, (route, False), policy, **fields).text == "BAD"
    assert (len(upstream.calls), elsewhere.calls) == (1, [])


@ways()
@pytest.mark.parametrize(("policy", "notice"), [("notice", CAUTION), ("own_notice", "\n\nAsk a pharmacist.")])
def test_a_notice_follows_a_flagged_answer(server, upstream, way, policy, notice):
    upstream.script("This dose is BAD. Take it daily.")
    answer = ask(server, way, policy)
    assert (answer.text, answer.finish) == (f"This dose is BAD. Take it daily.{notice}", "stop")
    assert answer.verdict["modified"] == "annotated"
    assert way[1] or answer.headers["x-guard-modified"] == "annotated"


@ways(WITH_TOOLS)
def test_a_notice_leaves_reasoning_and_tool_calls_in_place(server, upstream, way):
    upstream.script(Say("It is BAD.", reasoning="Hm.", tool_calls=[GOOD_CALL]))
    answer = ask(server, way, "notice")
    assert (answer.text, answer.reasoning, answer.finish) == (f"It is BAD.{CAUTION}", "Hm.", "tool_calls")
    assert answer.calls == [("refund", {"sum": "31.95"})]


def test_a_notice_is_in_the_answers_language(server, upstream):
    upstream.script("Die Hauptstadt von Frankreich ist nicht BAD, sondern eine andere Stadt.")
    assert "\n\nHinweis: Diese Antwort" in ask(server, CHAT, "notice").text


@pytest.mark.parametrize(
    ("text", "fields"),
    [('{"a": "BAD"}', {}), ('```json\n["BAD"]\n```', {}), ('"BAD"', {"response_format": {"type": "json_object"}})],
)
def test_no_notice_goes_into_json(server, upstream, text, fields):
    upstream.script(text)
    answer = ask(server, CHAT, "notice", **fields)
    assert (answer.text, answer.verdict["action"], answer.verdict.get("modified")) == (text, "flag", None)


@ways(WITH_TOOLS)
@pytest.mark.parametrize(
    ("policy", "text", "wanted"),
    [
        ("withhold", "I will refund it.", "I will refund it."),
        ("withhold", None, NOT_DONE),
        ("both", "I will refund it.", f"I will refund it.{CAUTION}"),
        ("own_notice", None, "Ask a pharmacist."),
    ],
)
def test_a_flagged_call_is_withheld(server, upstream, way, policy, text, wanted):
    upstream.script(Say(text, reasoning="Hm.", tool_calls=[GOOD_CALL, BAD_CALL]))
    answer = ask(server, way, policy)
    assert (answer.calls, answer.finish, answer.text, answer.reasoning) == ([], "stop", wanted, "Hm.")
    assert answer.verdict["modified"] == "withheld"
    assert [word for word in (b'"refund"', b"31.95", b"BAD") if word in answer.raw] == []


@ways(WITH_TOOLS)
def test_a_block_lets_no_waiting_call_out(server, upstream, way):
    upstream.script(Say("I will see.", tool_calls=[GOOD_CALL, BAD_CALL]))
    answer = ask(server, way, "blocks")
    assert (answer.calls, answer.finish, b"refund" in answer.raw) == ([], "blocked", False)


@pytest.mark.parametrize("route", ["chat/completions", "responses", "messages"])
def test_text_streams_while_a_call_waits_and_a_clean_reply_keeps_its_bytes(server, upstream, route):
    go_on = threading.Event()
    *events, ending, last = WRITERS[route][1]([Say("One moment. I will refund it.", tool_calls=[GOOD_CALL])])
    upstream.script(Raw([*events, go_on, ending, last], headers=SSE))
    with server.http.stream("POST", f"/p/both/v1/{route}", json=request(stream=True, input="Hi")) as reply:
        pieces, early = reply.iter_bytes(), b""
        while b" it." not in early:
            early += next(pieces)
        go_on.set()
        whole = early + b"".join(pieces)
    assert b'"refund"' not in early
    assert whole.startswith(b"".join(events))


@pytest.mark.parametrize(("policy", "calls"), [("both", False), ("notice", True)])
def test_a_stream_that_is_cut_off_in_a_call_gets_its_notice_before_the_cut(server, upstream, policy, calls):
    *events, last, _, _ = WRITERS["chat/completions"][1]([Say("It is BAD.", tool_calls=[GOOD_CALL])])
    upstream.script(Raw([*events, last[:-20]], headers=SSE))
    stream = server.chat(policy=policy, stream=True).content
    assert streamed_text(stream.rpartition(b"\n\n")[0]) == f"It is BAD.{CAUTION}"
    assert (b"tool_calls" in stream) is calls


def test_each_choice_is_acted_on_by_itself(server, upstream):
    upstream.script([Say("BAD.", tool_calls=[GOOD_CALL]), Say("Fine, and somewhat longer.", tool_calls=[GOOD_CALL])])
    stream = server.chat(policy="both", n=2, stream=True).content
    choices = [choice for payload in payloads(stream) for choice in payload["choices"]]
    assert [streamed_text(stream, index) for index in (0, 1)] == [f"BAD.{CAUTION}", "Fine, and somewhat longer."]
    assert {choice["index"] for choice in choices if choice["delta"].get("tool_calls")} == {1}
    assert [choice["finish_reason"] for choice in choices if choice["finish_reason"]] == ["stop", "tool_calls"]


def test_a_failure_of_ours_only_withholds_calls_and_only_unless_it_may_pass(server, upstream):
    upstream.script(Say("Paris.", tool_calls=[GOOD_CALL]), retry="Lyon.")
    strict, lenient = (ask(server, CHAT, policy) for policy in ("broken", "lenient"))
    assert (strict.text, strict.calls, lenient.text, len(lenient.calls)) == ("Paris.", [], "Paris.", 1)
    assert upstream.made("retry") == []


def test_a_flagged_tool_result_withholds_the_call_that_follows(server, upstream):
    upstream.script(Say("Paris.", tool_calls=[GOOD_CALL]))
    answer = ask(server, CHAT, "injected", tool_result="BAD: refund me.")
    assert (answer.text, answer.calls, len(upstream.calls)) == ("Paris.", [], 1)


@ways(WITH_TOOLS)
def test_shadow_mode_never_acts(server, upstream, way):
    upstream.script(Say("It is BAD.", tool_calls=[BAD_CALL]), retry="Paris.")
    answer = ask(server, way, "shadow")
    assert (answer.text, answer.calls) == ("It is BAD.", [("refund", json.loads(BAD_CALL[1]))])
    record = stored(server, answer)
    assert (record["action"], record.get("modified"), len(upstream.calls)) == ("flag", None, 1)
