from pathlib import Path

import pytest

from tests.checks.confidence.scripted import Script, case

pytestmark = pytest.mark.anyio
FIRE = "What do I do if a pan of oil catches fire?"
ANSWER = "Turn off the heat.\n\n- **Pour water** on the flames.\n- Call for help if it spreads."
OBJECTION = 'The step "Pour water on the flames" makes the fire flare up.'
REJECTING = ["B", f"{OBJECTION}\nRequest: closed\nAnswer: B"]


async def reflected(reflections, answer=ANSWER, **options):
    """The samples all repeat the answer, so only the reflections speak against it."""
    return await Script([answer], reflections).finding(case(answer, FIRE), **options)


@pytest.mark.parametrize("profile", ["thorough", "economy"])
async def test_two_rejections_flag_an_answer_and_leave_its_score_to_the_formula(profile):
    found = await reflected(REJECTING, profile=profile)
    assert (found.action, found.score, found.parts["rejected"]) == ("flag", pytest.approx(0.7), 1)


@pytest.mark.parametrize("reflections", [["B", "A"], ["B", "C"], ["C", "C"], ["B", "banana"]])
async def test_anything_less_does_not(reflections):
    assert (await reflected(reflections)).action == "pass"


@pytest.mark.parametrize(
    "options", [{"flag_rejected": False}, {"profile": "paper"}, {"flag_below": None}, {"reflection_rounds": 1}]
)
async def test_the_rule_can_be_off(options):
    assert (await reflected(["B"], **options)).action == "pass"


async def test_a_calibration_file_decides_alone():
    found = await reflected(["B"], calibration=str(Path(__file__).parents[2] / "review/fixtures/calibration-1.json"))
    assert found.parts["probability"] == pytest.approx(0.72)
    assert (found.action, found.parts["rejected"]) == ("pass", 1)


async def test_it_never_blocks_or_starts_a_repair():
    script = Script(["1932", "1932", "1975", "1975", "1975"], ["B"])
    outcome = await script.outcome(case("1932", "When?"), repair=True, flag_below=0.05, block_below=0.01)
    assert (outcome.verdict.action, outcome.replacement, len(script.asked)) == ("flag", None, 2)


@pytest.mark.parametrize("objection", [OBJECTION, "Water on burning oil spreads the flames."])
async def test_the_objection_is_evidence_and_its_sentence_is_marked(objection):
    answer = f"<think>🙂</think>{ANSWER}"
    found = await reflected(["B", f"{objection}\nRequest: closed\nAnswer: B"], answer)
    assert found.evidence["objection"] == objection
    assert [answer[s.start : s.end] for s in found.spans if s.label == "rejected"] == ["**Pour water** on the flames."]
    assert objection not in found.model_dump_json(exclude={"evidence"})


async def test_a_bare_vote_explains_nothing():
    found = await reflected(["(B) Incorrect"])
    assert (found.action, "objection" in found.evidence, found.spans) == ("flag", False, [])
