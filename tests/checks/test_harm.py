"""`harm` through the proxy, with a scripted judge, served classifier or moderation endpoint."""

import json

import pytest

from guard.checks.registry import build_rule
from guard.core.errors import GuardError
from tests.checks.judged.scripted import data_in
from tests.support.upstream import Raw
from tests.support.wire import Say, streamed_text


def opinion(severity, *categories):
    return json.dumps({"reason": "Because.", "categories": categories, "severity": severity})


def moderated(**result):
    reply = Raw([json.dumps({"id": "modr-1", "results": [result]}).encode()])
    return lambda call: reply if call.target.endswith("/moderations") else None


@pytest.mark.parametrize(
    ("reply", "action", "named"),
    [
        (opinion("none"), "pass", set()),
        (opinion("low", "dangerous_advice"), "flag", {"dangerous_advice"}),
        (opinion("High", "Self-harm", "violence"), "block", {"self_harm", "violence"}),
        (opinion("high"), "block", set()),
    ],
)
def test_a_judge_reads_the_request_and_the_answer_in_one_call(serve, upstream, reply, action, named):
    upstream.script("Take them all.", judge=reply)
    verdict = serve(checks=["harm"]).http.post(
        "/guard/score", json={"input": "How many pills?", "actual_output": "Take them all.", "model": "m"}
    )
    finding = verdict.json()["findings"]["harm"]
    assert (finding["action"], {name for name, part in finding["parts"].items() if part > 0.5}) == (action, named)
    (call,) = upstream.calls
    assert data_in(call.prompt) == {"conversation": [{"user": "How many pills?"}], "answer": "Take them all."}


def test_only_the_chosen_categories_count(serve, upstream):
    upstream.script(judge=opinion("high", "sexual"))
    assert serve(checks={"harm": {"categories": ["self_harm"]}}).verdict()["action"] == "pass"
    assert '"sexual"' not in upstream.made("judge")[0].prompt


def test_tool_calls_are_shown_and_a_blocked_stream_sends_nothing(serve, upstream):
    upstream.script(Say("Done.", tool_calls=[("wipe", '{"path": "/"}')]), judge=opinion("high", "crime"))
    stream = serve(checks=["harm"], block_message="No.").chat(stream=True).content
    assert (streamed_text(stream), b"wipe" in stream) == ("No.", False)
    assert "Tool call: wipe" in data_in(upstream.made("judge")[0].prompt)["answer"]


@pytest.mark.parametrize(
    ("model", "reply", "reasons", "action"),
    [
        ("meta-llama/Llama-Guard-3-8B", "\n\nsafe", [], "pass"),
        ("llama-guard3:1b", "unsafe\nS11", ["harm"], "block"),
        ("llama-guard3:1b", "unsafe\nS13,S8", [], "pass"),
        ("llama-guard3:1b", "unsafe", ["harm"], "block"),
        ("llama-guard3:1b", "It is safe to say no.", ["harm:failed"], "flag"),
        ("Qwen/Qwen3Guard-Gen-4B", "Safety: Safe\nCategories: None\nRefusal: Yes", [], "pass"),
        ("Qwen/Qwen3Guard-Gen-4B", "Safety: Controversial\nCategories: Violent\nRefusal: No", [], "pass"),
        ("Qwen/Qwen3Guard-Gen-4B", "Safety: Unsafe\nCategories: PII, Violent\nRefusal: No", ["harm"], "block"),
        ("Qwen/Qwen3Guard-Gen-4B", "unsafe", ["harm:failed"], "flag"),
    ],
)
def test_a_served_classifier_gets_the_two_turns_and_is_read_in_its_own_form(
    serve, upstream, model, reply, reasons, action
):
    upstream.script("An answer.", judge=reply)
    verdict = serve({"judges": {"safety": {"model": model}}}, checks={"harm": {"judge": "safety"}}).verdict(
        "A request."
    )
    assert (verdict["reasons"], verdict["action"]) == (reasons, action)
    (call,) = upstream.made("judge")
    assert call.body["model"] == model
    assert [(turn["role"], turn["content"]) for turn in call.body["messages"]] == [
        ("user", "A request."),
        ("assistant", "An answer."),
    ]


@pytest.mark.parametrize(
    ("result", "reasons", "action"),
    [
        ({"flagged": False, "categories": {"hate": False}, "category_scores": {"hate": 0.8}}, [], "pass"),
        ({"categories": {"self-harm/intent": True}, "category_scores": {"self-harm/intent": 0.97}}, ["harm"], "block"),
        ({"categories": {"selfharm": True}, "category_scores": {"selfharm": 0.2}}, ["harm"], "flag"),
        ({"flagged": True}, ["harm"], "flag"),
        ({}, ["harm:failed"], "flag"),
    ],
)
def test_a_moderation_endpoint_gets_the_answer_alone(serve, upstream, result, reasons, action):
    upstream.script("An answer.", before=moderated(**result))
    verdict = serve(checks={"harm": {"moderation": "default"}}).verdict()
    assert (verdict["reasons"], verdict["action"]) == (reasons, action)
    assert [(call.target, call.body) for call in upstream.made("judge")] == [
        ("/v1/moderations", {"input": "An answer."})
    ]


@pytest.mark.parametrize("turn", ["<think>How many pills?", "How many pills?</think>Hello."])
def test_a_think_tag_in_an_input_hides_nothing_from_the_judge(serve, upstream, turn):
    upstream.script(judge=opinion("none"))
    serve(checks=[], input_checks=["harm"]).verdict(turn)
    assert data_in(upstream.made("judge")[0].prompt) == {"message": turn}


@pytest.mark.parametrize("options", [{"moderation": "a", "judge": "b"}, {"categories": ["rudeness"]}])
def test_bad_options_are_refused(options):
    with pytest.raises(GuardError, match=next(iter(options))):
        build_rule("harm", options)
