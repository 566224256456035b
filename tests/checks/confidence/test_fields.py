import json

import pytest

from guard.core.case import Reply
from tests.checks.confidence.scripted import Script, case

pytestmark = pytest.mark.anyio

PROPERTIES = {"city": {"type": "string"}, "nights": {"type": "integer", "minimum": 1}, "note": {"type": "string"}}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["city"]}
JSON_MODE = {"type": "json_object"}


def call(name="book", **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def calling(*calls, schema=SCHEMA):
    tools = [{"type": "function", "function": {"name": name, "parameters": schema}} for name in ("book", "cancel")]
    return case("", "Book two nights in Paris.", tools=tools, tools_called=list(calls))


def sampled(*calls):
    return Script([Reply(tool_calls=list(calls))])


async def test_calls_agree_whatever_the_order_of_calls_and_keys():
    ours = calling(call(city="Paris", nights=2), call(city="Rome", nights=3))
    script = sampled(call(nights=3.0, city="rome"), call(nights=2, city="Paris, France"))
    found = await script.finding(ours)
    assert (found.status, found.action) == ("scored", "pass")
    assert found.score > 0.9
    assert not any("Final answer" in draw.instruction for draw in script.drawn)


async def test_one_doubtful_argument_is_named_and_marked():
    ours = calling(call(city="Paris", nights=20))
    found = await sampled(call(city="Paris", nights=2)).finding(ours)
    assert found.action == "flag"
    assert "5 of 5 other answers give another value for book.nights" in found.reason
    assert (found.parts["field:book.city"], found.parts["field:book.nights"]) == (1, 0)
    assert [ours.texts()[span.field][span.start : span.end] for span in found.spans if span.score < 0.5] == ["20"]


@pytest.mark.parametrize("sample", [Reply(tool_calls=[call("cancel", city="Paris")]), Reply(text="Which dates?")])
async def test_samples_that_do_something_else_disagree(sample):
    found = await Script([sample]).finding(calling(call(city="Paris")))
    assert found.action == "flag"
    assert "do not make this call of book" in found.reason


async def test_an_argument_left_out_stands_for_its_default():
    schema = {"properties": PROPERTIES | {"nights": {"type": "integer", "default": 1}}}
    for ours, theirs, score in (({"nights": 1}, {}, 1), ({}, {"nights": 1}, 1), ({}, {"nights": 2}, 0)):
        script = sampled(call(city="Paris", **theirs))
        found = await script.finding(calling(call(city="Paris", **ours), schema=schema))
        assert found.parts["field:book.nights"] == score


async def test_a_call_that_only_the_samples_make_lowers_the_score():
    found = await sampled(call(city="Paris"), call(city="Rome")).finding(calling(call(city="Paris")))
    assert found.parts["consistency"] < 0.5
    assert "make a call that it leaves out" in found.reason


async def test_optional_and_reworded_arguments_are_no_conflict(models):
    ours = calling(call(city="Paris", nights=2, note="The guest would like a quiet room upstairs"))
    found = await sampled(call(city="Paris", note="Please give the guest a quiet room")).finding(ours, models)
    assert found.action == "pass"


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (call(city="Paris", nights="two"), "at nights"),
        (call(nights=2), "'city' is a required property"),
        ({"name": "book", "arguments": '{"city": '}, "not valid JSON"),
        (call("teleport", city="Paris"), "No tool named teleport"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"profile": "quick"}, {"sample_tool_calls": False}])
async def test_an_invalid_call_scores_zero_however_consistent(made, words, options):
    found = await sampled(made).finding(calling(made), **options)
    assert (found.score, found.action) == (0, "flag")
    assert words in found.reason


@pytest.mark.parametrize(
    "city",
    [
        {"type": "text"},
        {"$ref": "#/$defs/missing"},
        {"$ref": "#/properties/city"},
        {"pattern": "("},
        {"pattern": "^(a|aa)+$"},
    ],
)
async def test_a_schema_that_cannot_be_applied_is_partial(city):
    made = call(city="a" * 80 + "!")
    found = await sampled(made).finding(calling(made, schema={"properties": {"city": city}}))
    assert (found.status, found.action) == ("partial", "pass")


async def test_a_reference_to_another_address_is_not_fetched(upstream):
    made = call(city="Paris")
    found = await sampled(made).finding(calling(made, schema={"$ref": f"{upstream.url}/schema.json"}))
    assert (found.status, upstream.calls) == ("partial", [])


async def test_tool_hops_can_go_unsampled_while_text_is_still_scored():
    script = Script(["Booked."])
    script.scoring(sample_tool_calls=False).start(calling())
    found = await script.finding(calling(call(city="Paris")), sample_tool_calls=False)
    assert (found.status, script.drawn, script.asked) == ("unchecked", {}, [])
    spoken = calling().model_copy(update={"actual_output": "Booked."})
    assert (await script.finding(spoken, sample_tool_calls=False)).status == "scored"


@pytest.mark.parametrize("response_format", [JSON_MODE, None])
async def test_structured_output_names_the_doubtful_field(response_format):
    answer = '<think>x</think>```json\n{"名": "桥", "tags": ["a", "b"], "none": [], "events": [{"year": 1975}]}\n```'
    sample = json.dumps({"events": [{"year": 1932}], "tags": ["b", "a"], "none": [], "名": "桥"})
    found = await Script([sample]).finding(case(answer, response_format=response_format))
    assert found.action == "flag"
    doubted = [(span.label, answer[span.start : span.end]) for span in found.spans if span.score < 1]
    assert doubted == [("events[0].year", "1975")]


@pytest.mark.parametrize(
    ("ours", "theirs", "agree"),
    [
        ("2024-03-05", "March 5, 2024", True),
        ("1,200.50", 1200.5, True),
        ("2024-03-05", "2024-05-03", False),
        ("a.b@example.com", "ab@example.com", False),
        (True, False, False),
        (5, -5, False),
        ([], ["a"], False),
    ],
)
async def test_values(ours, theirs, agree):
    found = await Script([json.dumps({"v": theirs})]).finding(case(json.dumps({"v": ours}), response_format=JSON_MODE))
    assert found.parts["field:v"] == agree


async def test_reasoning_fields_may_differ():
    answer, sample = (json.dumps({"reasoning": f"First add {n} apples, then count them", "sum": 9}) for n in (4, 5))
    assert (await Script([sample]).finding(case(answer, response_format=JSON_MODE))).score > 0.9


async def test_structured_output_is_validated():
    demanded = {"type": "json_schema", "json_schema": {"name": "stay", "schema": SCHEMA}}
    for answer in ('{"city": 3}', "Paris", "[" * 5000):
        assert (await Script([answer]).finding(case(answer, response_format=demanded))).score == 0
