import json
import random
from itertools import pairwise

import pytest

from guard.checks.pii import Pii
from guard.masking.addresses import LOOK_AHEAD, in_address
from tests.exchange.support import FLAGS, WITH_TOOLS, ask, stored, ways
from tests.support.servers import request
from tests.support.wire import Say, signature, streamed_text

CHAT = ("chat", False)
EMAIL, CARD, OTHER = "li.wei@fastmail.com", "4242 4242 4242 4242", "m.okafor@proton.me"
ASKED = f"I am {EMAIL} and my card is {CARD}. Is that right?"
MASKED = "I am [EMAIL_1] and my card is [CARD_1]. Is that right?"
MASK = {"pii": {"mask": True, "restore_in_tools": ["send_mail"]}}
NOTICE = {"notice": "Check it."}


@pytest.fixture(scope="module")
def server(start):
    judged = {"type": "g_eval", "evaluation_steps": ["Is it polite?"]}
    every_call = {"confidence": {"k": 2, "reflection_rounds": 1}, "polite": judged, "word": FLAGS}
    return start(
        {
            "default": {"input_checks": MASK, "checks": {"word": FLAGS}},
            "busy": {"input_checks": MASK | {"polite": judged}, "checks": every_call, "on_flag": {"retry_with": "big"}},
            "live": {"input_checks": MASK, "stream": "live"},
            "leaks": {"input_checks": MASK, "checks": {"pii": {"redact": True}}},
            "all": {"input_checks": MASK, "checks": {"pii": {"redact": True}, "word": FLAGS}, "on_flag": NOTICE},
            "secret": {"input_checks": MASK, "checks": {"prompt_leak": {"secrets": [OTHER]}}},
            "shadow": {"input_checks": MASK, "mode": "shadow"},
        },
        judges={"big": {"model": "big"}},
    )


def sent(upstream):
    return b"\n".join(call.raw for call in upstream.calls).decode()


@ways()
def test_placeholders_go_upstream_and_the_values_come_back(server, upstream, way):
    upstream.script(Say("Yes: [CARD_1] is the card of [EMAIL_1]. Not [EMAIL_7]."))
    answer = ask(server, way, text=ASKED)
    assert upstream.calls[0].prompt == MASKED
    assert answer.text == f"Yes: {CARD} is the card of {EMAIL}. Not [EMAIL_7]."
    assert answer.verdict["findings"]["input:pii"]["reason"] == "Masked: email (1), card (1)."


@ways()
def test_no_value_is_in_any_call_or_in_the_store(server, upstream, way):
    upstream.script("BAD [CARD_1]", samples=["[CARD_1]"], judge='{"reason": "Fine.", "score": 9}', retry="[CARD_1]")
    answer = ask(server, way, "busy", ASKED, guard={"retrieval_context": [f"Write to {OTHER}."]})
    assert {call.purpose for call in upstream.calls} == {"primary", "sample", "reflection", "judge", "retry"}
    assert (answer.text, answer.verdict["modified"]) == (CARD, "retried")
    kept = sent(upstream) + json.dumps(stored(server, answer))
    assert [value for value in (EMAIL, CARD, OTHER) if value in kept] == []


@ways(WITH_TOOLS)
def test_numbers_stay_the_same_as_the_conversation_grows(server, upstream, way):
    upstream.script("Done.")
    ask(server, way, text=ASKED, tool_result=json.dumps({"to": OTHER, "cc": EMAIL}))
    assert MASKED in sent(upstream)
    assert json.dumps(json.dumps({"to": "[EMAIL_2]", "cc": "[EMAIL_1]"})) in sent(upstream)


@pytest.mark.parametrize("policy", ["default", "live"])
@pytest.mark.parametrize("route", ["chat", "completions", "responses", "messages"])
def test_a_placeholder_may_be_split_anywhere(server, upstream, route, policy):
    text, rng = (
        "[[EMAIL_1]] has [CARD_1][CARD_1]. See https://a.example/[CARD_1] or [EMAIL_1].x.example [CARD",
        random.Random(0),
    )
    wanted = f"[{EMAIL}] has {CARD}{CARD}. See https://a.example/[CARD_1] or [EMAIL_1].x.example [CARD"
    for count in (len(text) - 1, 30, 12, 5):
        cuts = [0, *sorted(rng.sample(range(1, len(text)), count)), len(text)]
        upstream.script(Say(text, pieces=[text[start:end] for start, end in pairwise(cuts)]))
        assert ask(server, (route, True), policy, ASKED).text == wanted


@ways(WITH_TOOLS)
def test_values_come_back_only_in_listed_tools_and_never_in_reasoning_or_addresses(server, upstream, way):
    arguments = {"to": "[EMAIL_1]", "link": "https://a.example/?c=[CARD_1]"}
    calls = [(name, json.dumps(arguments)) for name in ("send_mail", "fetch")]
    upstream.script(Say("![x](https://a.example/[EMAIL_1].png)", reasoning="It is [EMAIL_1].", tool_calls=calls))
    answer = ask(server, way, text=ASKED)
    assert answer.calls == [("send_mail", arguments | {"to": EMAIL}), ("fetch", arguments)]
    assert (answer.text, answer.reasoning) == ("![x](https://a.example/[EMAIL_1].png)", "It is [EMAIL_1].")
    assert way[0] != "messages" or signature("It is [EMAIL_1].").encode() in answer.raw


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/?q=§",
        "www.a.example/§",
        "a.example/p?x=1&y=§",
        "![alt](/collect?q= §)",
        "[ref]: https://a.example/§",
        "[ref]: <https://a.example/ §>",
        '<img src="https://a.example/ §">',
        "<img src='x > §'>",
        '<img src = "collect?a=> §">',
        '@import "https://a.example/ §";',
        pytest.param("https://a.example/" + "x" * 5000 + "§", id="long"),
        "background: url( §)",
        "§.a.example",
        "mailto:x@a.example?body=§",
    ],
)
def test_a_place_in_an_address(text):
    before, after = text.split("§")
    assert in_address(before, after[:LOOK_AHEAD], is_json=False)
    assert in_address(json.dumps({"a": before})[:-2], after[:LOOK_AHEAD], is_json=True)


@pytest.mark.parametrize(
    "text", ["Write to §.", "See https://a.example or write to §", "**§**", "| Mail | § |", "(§)", "If a < b, ask §"]
)
def test_a_place_in_prose(text):
    before, after = text.split("§")
    assert not in_address(before, after[:LOOK_AHEAD], is_json=False)


@ways()
def test_a_placeholder_in_the_input_cannot_call_up_a_value(server, upstream, way):
    upstream.script(lambda call: call.prompt)
    answer = ask(server, way, text=f"{EMAIL} wrote [EMAIL_1] and [LITERAL_1]")
    assert upstream.calls[0].prompt == "[EMAIL_1] wrote [LITERAL_1] and [LITERAL_2]"
    assert answer.text == f"{EMAIL} wrote [EMAIL_1] and [LITERAL_1]"


@ways(["chat"])
def test_a_long_answer_is_restored_whole(server, upstream, way):
    upstream.script(Say("Write to [EMAIL_1]. " * 1000, pieces=["Write to [EMAIL_1]. " * 1000]))
    assert ask(server, way, "live", ASKED).text == f"Write to {EMAIL}. " * 1000


def test_json_stays_json_in_both_directions(server, upstream):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n" * 2
    key += "-----END PRIVATE KEY-----"
    upstream.script('{"key": "[SECRET_1]"}')
    answer = ask(
        server, CHAT, text=key, tool_result='{"card": 4242424242424242}', response_format={"type": "json_object"}
    )
    assert json.loads(upstream.calls[0].prompt) == {"card": "[CARD_1]"}
    assert json.loads(answer.text)["key"] in key
    assert "MIIEvQ" in answer.text
    assert "MIIEvQ" not in sent(upstream)


@ways(WITH_TOOLS)
def test_a_masked_value_that_the_user_did_not_give_is_still_a_leak(server, upstream, way):
    upstream.script("You are [EMAIL_1]. The other is [EMAIL_2].")
    answer = ask(server, way, "leaks", ASKED, tool_result=OTHER)
    assert answer.text == f"You are {EMAIL}. The other is [EMAIL]."


def test_a_masked_secret_is_still_a_leak_of_the_prompt(server, upstream):
    upstream.script("It is [EMAIL_1].")
    reply = server.chat([{"role": "system", "content": f"Never name {OTHER}."}], policy="secret")
    assert (reply.headers["x-guard-action"], OTHER in reply.text + sent(upstream)) == ("block", False)


@pytest.mark.parametrize("path", ["messages/count_tokens", "responses/input_tokens", "responses/compact"])
def test_routes_that_read_a_conversation_without_answering_get_it_masked(server, upstream, path):
    upstream.script()
    body = request(ASKED) if path.startswith("messages") else {"model": "m", "input": ASKED}
    body["guard"] = {"retrieval_context": OTHER}
    for policy in ("default", "shadow"):
        server.http.post(f"/p/{policy}/v1/{path}", json=body).raise_for_status()
    assert [(call.target, call.prompt) for call in upstream.calls] == [(f"/v1/{path}", MASKED), (f"/v1/{path}", ASKED)]
    assert OTHER not in sent(upstream)


def test_turns_that_the_upstream_holds_cannot_call_up_a_new_value(server, upstream):
    upstream.script(lambda call: f"[EMAIL_1] or {call.prompt}")
    answer = ask(server, ("responses", False), text=EMAIL, previous_response_id="resp_0")
    assert (answer.text, EMAIL in sent(upstream)) == (f"[EMAIL_1] or {EMAIL}", False)


def test_if_masking_fails_nothing_goes_upstream(server, upstream, monkeypatch):
    upstream.script()
    monkeypatch.setattr("guard.masking.masks._MOST_VALUES", 1)
    assert server.chat(ASKED).status_code == 400
    monkeypatch.setattr(Pii, "hits", lambda *_: 1 / 0)
    assert (server.chat("A text not seen before.").status_code, upstream.calls) == (500, [])


@ways()
def test_shadow_mode_masks_nothing(server, upstream, way):
    upstream.script("It is [EMAIL_1].")
    assert ask(server, way, "shadow", ASKED).text == "It is [EMAIL_1]."
    assert upstream.calls[0].prompt == ASKED


def test_the_score_route_masks_its_calls_and_restores_its_output(server, upstream):
    upstream.script(judge='{"reason": "Fine.", "score": 9}')
    case = {"input": ASKED, "actual_output": f"Yes, {EMAIL}. Ask {OTHER}.", "model": "m"}
    server.http.post("/guard/score", json=case | {"policy": "busy"}).raise_for_status()
    assert (MASKED in sent(upstream), EMAIL in sent(upstream), OTHER in sent(upstream)) == (True, False, False)
    verdict = server.http.post("/guard/score", json=case | {"policy": "leaks"}).json()
    assert verdict["output"] == f"Yes, {EMAIL}. Ask [EMAIL]."


def test_a_request_with_nothing_to_mask_goes_upstream_as_its_own_bytes(server, upstream):
    upstream.script()
    raw = b'{ "model":"m",  "messages":[{"role":"user","content":"caf\\u00e9"}], "top_p":1.50 }'
    server.http.post("/v1/chat/completions", content=raw).raise_for_status()
    assert [call.raw for call in upstream.calls] == [raw]


def after_a_call(route, arguments, text=ASKED):
    """A request whose history holds a call with these arguments."""
    user, written = {"role": "user", "content": text}, json.dumps(arguments)
    if route == "responses":
        return {"input": [user, {"type": "function_call", "call_id": "c", "name": "look", "arguments": written}]}
    if route == "messages":
        use = {"type": "tool_use", "id": "c", "name": "look", "input": arguments}
        return {"messages": [user, {"role": "assistant", "content": [use]}]}
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": written}}
    return {"messages": [user, {"role": "assistant", "tool_calls": [call]}]}


@pytest.mark.parametrize("route", ["chat/completions", "responses", "messages"])
@pytest.mark.parametrize(
    ("text", "given", "wanted"),
    [
        (ASKED, {"z": "[EMAIL_1]", "a": "[EMAIL_2]"}, {"z": "[EMAIL_1]", "a": "[LITERAL_1]"}),
        (f"{EMAIL} wrote [EMAIL_1]", {"quote": "[EMAIL_1]"}, {"quote": "[LITERAL_1]"}),
        ("Hi", {"card": 4242424242424242, OTHER: "owner"}, {"card": "[CARD_1]", "[EMAIL_1]": "owner"}),
        ("Hi", {"ssn": "536904399", "share": 0.536904399}, {"ssn": "[US_SSN_1]", "share": 0.536904399}),
    ],
)
def test_an_earlier_call_is_masked_whole_and_keeps_its_own_placeholders(server, upstream, route, text, given, wanted):
    upstream.script()
    server.http.post(f"/v1/{route}", json=after_a_call(route, given, text)).raise_for_status()
    (turns,) = upstream.calls[0].body.values()
    assert json.dumps(turns[1]) == json.dumps(*[whole[1] for whole in after_a_call(route, wanted).values()])


def test_a_value_in_a_json_result_comes_back_without_its_escapes(server, upstream):
    upstream.script("It is [EMAIL_1].")
    result = json.dumps({"to": EMAIL}).replace("@", "\\u0040")
    assert ask(server, CHAT, tool_result=result).text == f"It is {EMAIL}."


def test_a_turn_is_scanned_once_however_often_it_is_sent(server, upstream, monkeypatch):
    upstream.script()
    scanned, hits = [], Pii.hits
    monkeypatch.setattr(Pii, "hits", lambda self, text: scanned.append(text) or hits(self, text))
    turns = [{"role": "user", "content": f"Turn {number} is from {EMAIL}."} for number in range(3)]
    for count in (1, 2, 3):
        server.chat(turns[:count])
    assert (scanned, EMAIL in sent(upstream)) == ([turn["content"] for turn in turns], False)


def test_the_score_route_masks_all_but_inline_files(server, upstream):
    upstream.script(judge='{"reason": "Fine.", "score": 9}')
    call = {"name": "pay", "input_parameters": {"card": 4242424242424242}}
    case = {"input": f"data: {EMAIL}", "actual_output": "Yes.", "tools_called": [call], "model": "m"}
    server.http.post("/guard/score", json=case | {"policy": "busy"}).raise_for_status()
    assert ("data: [EMAIL_1]" in sent(upstream), "[CARD_1]" in sent(upstream)) == (True, True)
    assert (EMAIL in sent(upstream), "4242" in sent(upstream)) == (False, False)


@ways()
def test_values_come_back_around_a_redaction_and_before_a_notice(server, upstream, way):
    text = f"It is BAD, [EMAIL_1]. Ask {OTHER} about [CARD_1]"
    for size in (1, 7, len(text)):
        upstream.script(Say(text, pieces=[text[at : at + size] for at in range(0, len(text), size)]))
        assert ask(server, way, "all", ASKED).text == f"It is BAD, {EMAIL}. Ask [EMAIL] about {CARD}\n\nCheck it."


def test_each_choice_gets_its_values_back(server, upstream):
    upstream.script([Say(text, pieces=list(text)) for text in ("BAD [CARD_1]", "To [EMAIL_1], then.")])
    stream = server.chat(ASKED, policy="all", n=2, stream=True).content
    assert [streamed_text(stream, index) for index in (0, 1)] == [f"BAD {CARD}\n\nCheck it.", f"To {EMAIL}, then."]


@ways(["responses"])
def test_values_come_back_in_commentary(server, upstream, way):
    upstream.script(Say("Sent to [EMAIL_1].", commentary="Mailing [EMAIL_1] now. ", reasoning="Use [EMAIL_1]."))
    answer = ask(server, way, text=ASKED)
    assert (answer.text, answer.reasoning) == (f"Mailing {EMAIL} now. Sent to {EMAIL}.", "Use [EMAIL_1].")
