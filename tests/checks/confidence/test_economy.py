import pytest

from tests.checks.confidence.scripted import Script, case

pytestmark = pytest.mark.anyio
YEAR = "When did the bridge open?"


@pytest.mark.parametrize(
    ("samples", "reflection", "drawn", "asked", "action"),
    [
        (["1932"], "A", 2, 1, "pass"),
        (["1932"], "B", 2, 2, "flag"),
        (["1975"], "A", 3, 1, "flag"),
        (["1932", "1975", "1932", "1932", "1932"], "A", 3, 1, "pass"),
        (["1932", "1975", "1975", "1975", "1975"], "A", 4, 1, "flag"),
    ],
)
async def test_calls_stop_once_the_action_is_settled(samples, reflection, drawn, asked, action):
    script = Script(samples, [reflection])
    found = await script.finding(case("1932", YEAR), profile="economy")
    assert (found.status, found.action, len(script.drawn), len(script.asked)) == ("scored", action, drawn, asked)


async def test_the_threshold_in_force_decides_what_is_settled():
    script = Script(["1932"])
    await script.finding(case("1932", YEAR), profile="economy", flag_below=0.95)
    assert len(script.drawn) == 5


async def test_only_the_first_two_samples_are_asked_to_be_terse():
    script = Script(["1975"])
    await script.finding(case("1932", YEAR), profile="economy")
    assert ["tersely" in draw.instruction for draw in script.drawn] == [True, True, False]


@pytest.mark.parametrize("answer", ["You're welcome! Have a great day.", "请问您指的是哪一座桥？", "I don't know."])
async def test_a_reply_that_states_nothing_costs_no_call(models, answer):
    script = Script(["1932"])
    script.scoring(models, profile="economy").start(case("", YEAR))
    found = await script.finding(case(answer, YEAR), models, profile="economy")
    assert (found.status, script.drawn, script.asked) == ("skipped", {}, [])


async def test_courtesy_around_a_fact_does_not_spare_it(models):
    given = case("Happy to help! It opened under King Edward. Have a great day.", YEAR)
    found = await Script(["It opened under King George."]).finding(given, models, profile="economy")
    assert found.action == "flag"
