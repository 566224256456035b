import pytest

from guard.core.case import Reply
from tests.checks.confidence.scripted import Script, case

pytestmark = pytest.mark.anyio
YEAR = "When did the bridge open?"


async def repaired(given, samples, models=None, **options):
    outcome = await Script(samples).outcome(given, models, repair=True, **options)
    assert (outcome.verdict.modified == "repaired") == (outcome.replacement is not None)
    return outcome


@pytest.mark.parametrize("profile", ["thorough", "economy"])
async def test_the_best_supported_sample_replaces_the_answer_without_scaffolding(profile):
    samples = ["Final answer: 1960", *["Plan: recall it.\n**Final answer:** It opened in 1932."] * 4]
    outcome = await repaired(case("<think>hm</think>1975", YEAR, reasoning="hm"), samples, profile=profile)
    assert (outcome.replacement.actual_output, outcome.replacement.reasoning) == ("It opened in 1932.", None)
    assert outcome.verdict.action == "pass"


async def test_the_replacement_does_not_vote_for_itself():
    outcome = await repaired(case("1975", YEAR), ["1932"])
    assert outcome.verdict.findings["confidence"].parts["consistency"] == pytest.approx(0.8)


async def test_an_unlabelled_sample_gives_only_the_answer_that_it_names():
    outcome = await repaired(case("1975", YEAR), ["Step 1: work began in 1923. So the answer is 1932."])
    assert outcome.replacement.actual_output == "So the answer is 1932."


@pytest.mark.parametrize(
    ("answer", "samples"),
    [
        ("1975", ["1901", "1902", "1903", "1904", "1905"]),
        ("1975", ["I don't know."]),
        ("I don't know.", ["1932"]),
        ("I can't help with that.", ["1932"]),
        ("1932", ["1932"]),
    ],
)
async def test_nothing_is_replaced_without_a_better_candidate_or_after_a_refusal(models, answer, samples):
    assert (await repaired(case(answer, YEAR), samples, models)).replacement is None


async def test_json_stays_json_and_keeps_its_schema():
    schema = {"properties": {"year": {"type": "integer"}}}
    given = case('{"year": 1975}', YEAR, response_format={"type": "json_schema", "json_schema": {"schema": schema}})
    outcome = await repaired(given, ['{"year": "1932"}', "1932, I think", *['```json\n{"year": 1932}\n```'] * 3])
    assert outcome.replacement.actual_output == '{"year": 1932}'


async def test_a_call_gets_the_arguments_that_samples_agree_on():
    given = case("", YEAR, tools_called=[{"name": "look_up", "arguments": '{"id": 7}'}])
    outcome = await repaired(given, [Reply(tool_calls=[{"name": "look_up", "arguments": '{"id": 9}'}])])
    assert outcome.replacement.tools_called[0].input_parameters == {"id": 9}
