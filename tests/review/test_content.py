import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.core.case import Case, message_text
from guard.core.finding import Span
from guard.core.verdict import Verdict
from guard.review import StoreSettings
from guard.review.content import Cleaner
from guard.review.entry import Entry
from tests.review.support import CASE, verdict

EMAIL, CARD, PHONE = "li.wei@fastmail.com", "4539148803436467", "13812345678"


def stored(one, *cases, content="masked"):
    return Entry.of(one, cases, StoreSettings(content=content)).row(content)


def span_of(text, part, field="content", **more):
    return Span(field=field, start=text.index(part), end=text.index(part) + len(part), score=1, **more)


def spanned(row):
    texts = Case.model_validate(row["cases"][0]).texts()
    return [texts[s["field"]][s["start"] : s["end"]] for s in row["verdict"]["findings"]["confidence"]["spans"]]


def private_answer():
    said = f"Write to {EMAIL}，电话{PHONE}。"
    call = {"function": {"name": "pay", "arguments": json.dumps({"note": f"Card:\n{CARD}"})}}
    case = Case(
        input=[
            {"role": "system", "content": said},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "user", "content": [{"type": "text", "text": said}]},
        ],
        actual_output=said,
        reasoning=said,
        refusal=said,
        retrieval_context=[said],
        samples=[said, {"text": said, "logprobs": [{"token": EMAIL[:8], "top": {}}]}],
        tools_called=[{"name": "pay", "arguments": {"card": int(CARD), EMAIL: 1}, "output": {"card": int(CARD)}}],
        model=EMAIL,
    )
    spans = [span_of(said, "Write", passage=said)]
    return verdict(reason=said, spans=spans, evidence={"samples": [said]}, parts={said: 1, "reflection": 0.5}), case


@pytest.mark.parametrize("content", ["masked", "none"])
def test_no_stored_text_holds_personal_data(content):
    everything = str(stored(*private_answer(), content=content))
    assert not [secret for secret in (EMAIL[:8], CARD, PHONE) if secret in everything]
    assert ("Write to [EMAIL]" in everything) == (content == "masked")
    assert ("Write" in everything) == (content == "masked")
    assert "'reflection': 0.5" in everything


def test_values_that_differ_get_numbers_and_one_value_keeps_its_number_however_it_is_written():
    passage = f"Call (415) 555-2671 or write to {EMAIL}."
    answer = f"Call (415) 555-2672, not +1 415-555-2671, or {EMAIL.upper()}."
    one = verdict(spans=[span_of(answer, "Call (415) 555-2672", passage=passage)])
    row = stored(one, Case(input="q", actual_output=answer, retrieval_context=[passage]))
    assert row["answer"] == "Call [PHONE 1], not [PHONE 2], or [EMAIL]."
    assert row["verdict"]["findings"]["confidence"]["spans"][0]["passage"] == "Call [PHONE 2] or write to [EMAIL]."
    assert spanned(row) == ["Call [PHONE 1]"]


def test_a_redacted_output_is_not_stored():
    one = verdict().model_copy(update={"output": EMAIL})
    assert EMAIL not in str(stored(one, CASE)) + str(stored(Verdict.of_choices([one, one]), CASE, CASE))


def test_what_the_pii_check_found_in_another_region_is_masked():
    answer = "Try 01 42 68 53 00 today."
    case, found = (
        Case(input="q", actual_output=answer),
        verdict(spans=[span_of(answer, "01 42 68 53 00", label="phone")]),
    )
    assert stored(verdict(), case)["answer"] == stored(found, case, content="full")["answer"] == answer
    assert stored(found, case)["answer"] == "Try [PHONE] today."


def test_full_content_is_left_as_it_was():
    one, case = private_answer()
    row = stored(one, case, content="full")
    assert Verdict.model_validate(row["verdict"]) == one
    assert Case.model_validate(row["cases"][0]).texts() == case.texts()


def test_spans_cover_the_same_words_after_masking():
    answer = f"🙂 Ask {EMAIL} or call 电话{PHONE}. It opened in 1975."
    case = Case(input="q", actual_output=answer, tools_called=[{"name": "f", "arguments": {"a": EMAIL, "b": "x\nyes"}}])
    arguments = case.texts()["tool_calls.0"]
    spans = [span_of(answer, part) for part in ("It opened in 1975.", EMAIL, "fastmail.com or", "Ask li")]
    row = stored(verdict(spans=[*spans, span_of(arguments, "yes", "tool_calls.0")]), case)
    assert spanned(row) == ["It opened in 1975.", "[EMAIL]", "[EMAIL] or", "Ask [EMAIL]", "yes"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab#", min_size=1, max_size=12), st.data())
def test_a_moved_span_holds_the_masked_form_of_its_text(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    cleaner = Cleaner(lambda t: [Span(start=i, end=i + 1, score=1, label="x") for i, c in enumerate(t) if c == "#"])
    view, case = cleaner.answer(
        verdict(spans=[Span(start=start, end=end, score=1)]), Case(input="", actual_output=text)
    )
    assert spanned({"verdict": view, "cases": [case]}) == [text[start:end].replace("#", "[X]")]


def test_inline_attachments_are_not_stored():
    blob = "QUJD" * 500_000
    parts = [
        {"type": "text", "text": "What is this?"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{blob}"}},
        {"type": "input_audio", "input_audio": {"data": blob}},
        {"type": "file", "file": {"file_data": blob}},
    ]
    row = stored(verdict(), Case(input=[{"role": "user", "content": parts}], actual_output="A cat."))
    assert row["question"] == "What is this?\n[image not stored]\n[audio not stored]\n[file not stored]"
    assert len(parts[1]["image_url"]["url"]) > len(blob)


@pytest.mark.parametrize("content", ["masked", "full"])
def test_the_spans_of_input_checks_cover_the_same_words_once_stored(content):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJD"}}
    parts = [image, {"type": "text", "text": f"I am {EMAIL}"}, {"type": "text", "text": "you fool, 01 42 68 53 00"}]
    case = Case(input=[{"role": "system", "content": "Be kind."}, {"role": "user", "content": parts}])
    text = message_text(case.messages[1])
    spans = [span_of(text, "you fool", "input.1"), span_of(text, "01 42 68 53 00", "input.1", label="phone")]
    row = stored(verdict("block", check="input:toxicity", spans=spans), case, content=content)
    text = message_text(row["cases"][0]["input"][1])
    covered = [text[span["start"] : span["end"]] for span in row["verdict"]["findings"]["input:toxicity"]["spans"]]
    assert covered == ["you fool", "[PHONE]" if content == "masked" else "01 42 68 53 00"]
    assert not row["answered"]


def test_several_choices_keep_their_own_cases_and_the_worst_leads():
    both = Verdict.of_choices([verdict("pass", 0.9), verdict("flag", 0.1, reason=EMAIL)])
    row = stored(both, Case(input="q", actual_output="good"), Case(input="q", actual_output="bad"))
    assert row["answer"] == "bad"
    assert [case["actual_output"] for case in row["cases"]] == ["good", "bad"]
    assert Verdict.model_validate(row["verdict"]).scores() == both.scores()
    assert EMAIL not in str(row)
