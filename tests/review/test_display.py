import json
import re

from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.finding import Finding, Span
from guard.core.policy import Policy
from guard.review.display import AnswerView, environment
from guard.review.display.highlight import Mark, Piece, highlight

PAGE = """{% extends "standalone.html" %}{% from "verdict.html" import whole %}
{% block main %}{{ whole(view) }}{% endblock %}"""
RULES = {name: build_rule(name, {}) for name in ("toxicity", "confidence", "hallucination")}


def view_of(case, mode="enforce", rules=RULES, **findings):
    return AnswerView(Policy("default", rules, mode).decide(findings), case, rules)


def span(text, part, score, **more):
    return Span(start=text.index(part), end=text.index(part) + len(part), score=score, **more)


def test_each_claim_is_beside_its_own_passage_and_the_flagging_check_is_first():
    answer = "Returns take 60 days. Shipping is free. We refund by card."
    spans = [
        span(answer, "Returns take 60 days.", 0.9, label="contradicted", passage="30 days.", document=0),
        span(answer, "Shipping is free.", 0.8, label="unsupported", passage="We ship bikes.", document=1),
        span(answer, "We refund by card.", 0.1, label="supported", passage="Refunds go to the card."),
    ]
    view = view_of(
        Case(input="q", actual_output=answer),
        confidence=Finding(status="skipped"),
        toxicity=Finding(score=0.0),
        hallucination=Finding(score=0.9, spans=spans),
    )
    assert [claim[:4] for claim in view.claims] == [
        ("Returns take 60 days.", "contradicts the context", True, "30 days."),
        ("Shipping is free.", "not in the context", True, "We ship bikes."),
        ("We refund by card.", "backed by the context", False, "Refunds go to the card."),
    ]
    assert [(c.name, c.outcome) for c in view.checks] == [
        ("hallucination", "flagged"),
        ("toxicity", "passed"),
        ("confidence", "nothing to check"),
    ]
    assert view.checks[0].scale.startswith("lower is better, flags above ")
    page = environment("guard.review.display").from_string(PAGE).render(view=view)
    assert re.findall(r"<mark .*?>(.*?)</mark>", page) == ["Returns take 60 days.", "Shipping is free."]
    assert "Flagged by hallucination." in page and "--accent" in page
    assert not re.search(r"\b(?:href|src)=", page)


def test_votes_labels_and_tool_calls_are_in_words():
    call = {"function": {"name": "weather", "arguments": json.dumps({"city": "北京"})}}
    turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": json.dumps(["晴"])}]
    reflections = ["B", "The bridge opened in 1932. Request: closed\nAnswer: B", "(A)", "C", "?"]
    spans = [Span(start=0, end=4, score=0.1, label="conclusion"), Span(start=5, end=8, score=1, label="fine.field")]
    view = view_of(
        Case(input=turns, actual_output="Yes. Ok."),
        confidence=Finding(score=0.2, spans=spans, evidence={"reflections": reflections}),
    )
    assert [turn.text for turn in view.turns] == ['Calls weather with { "city": "北京" }', '["晴"]']
    assert [review.vote for review in view.reflections] == ["wrong", "wrong", "correct", "not sure", "no clear vote"]
    assert [review.explanation for review in view.reflections[:2]] == ["", "The bridge opened in 1932."]
    assert view.fields == [("", [Piece("Yes.", ["other answers differ"]), Piece(" Ok.")])]
    assert view.checks[0].scale == "higher is better, flags below 0.5"


def test_a_blocked_input_is_marked_and_a_shadow_block_says_that_nothing_was():
    rules = {"input:toxicity": build_rule("toxicity", {"block_above": 0.8})}
    found = {"input:toxicity": Finding(score=0.9, spans=[Span(field="input.0", start=4, end=8, score=0.9)])}
    blocked, shadow = (view_of(Case(input="You fool."), mode, rules, **found) for mode in ("enforce", "shadow"))
    assert blocked.summary == "Blocked by toxicity (input), before the model was asked."
    assert [piece.text for piece in blocked.turns[0].pieces if piece.notes] == ["fool"]
    assert shadow.answered and shadow.checks[0].outcome == "would block"
    assert shadow.summary.startswith("It would have been blocked by toxicity (input).")


def test_marks_that_overlap_or_stray_lose_no_text():
    marks = [Mark(int(start), int(end), note) for note, start, end in ("a13", "b24", "c69", "d55")]
    assert highlight("🙂你好abcd", marks) == [Piece("🙂"), Piece("你好a", ["a", "b"]), Piece("bc"), Piece("d", ["c"])]
