import pytest

from guard.checks.registry import build_rule
from guard.core.finding import Finding
from guard.core.policy import Policy
from guard.core.verdict import Verdict
from tests.support.checks import own

FAILED, SKIPPED, UNCHECKED = (Finding(status=status) for status in ("failed", "skipped", "unchecked"))
GOOD, LOW, WORST = (Finding(score=score) for score in (0.9, 0.4, 0.1))


def decide(one, two=SKIPPED, on_failure="flag", can_block=True, **entry):
    entry = own("fixed", flag_below=0.5, block_below=0.2, **entry)
    policy = Policy("p", {name: build_rule(name, entry) for name in ("one", "two")}, on_failure=on_failure)
    return policy.decide({"one": one, "two": two}, can_block=can_block)


@pytest.mark.parametrize(("score", "action"), [(0.5, "pass"), (0.499, "flag"), (0.2, "flag"), (0.199, "block")])
def test_comparisons_are_strict(score, action):
    assert decide(Finding(score=score)).action == action


@pytest.mark.parametrize(
    ("one", "two", "expected"),
    [
        (GOOD, SKIPPED, ("pass", "full", "none", [])),
        (SKIPPED, SKIPPED, ("pass", "none", "none", [])),
        (GOOD, UNCHECKED, ("pass", "partial", "none", [])),
        (Finding(status="partial", score=0.9), GOOD, ("pass", "partial", "none", [])),
        (GOOD, FAILED, ("flag", "partial", "failure", ["two:failed"])),
        (FAILED, UNCHECKED, ("flag", "none", "failure", ["one:failed"])),
        (LOW, FAILED, ("flag", "partial", "content", ["one", "two:failed"])),
        (Finding(status="failed", score=0.1), GOOD, ("block", "partial", "content", ["one", "one:failed"])),
    ],
)
def test_nothing_passes_silently(one, two, expected):
    verdict = decide(one, two)
    assert (verdict.action, verdict.coverage, verdict.cause, verdict.reasons) == expected


def test_text_that_has_left_is_never_reported_as_blocked():
    assert decide(WORST, FAILED, on_failure="block", can_block=False).action == "flag"


def test_a_threshold_can_be_set_on_a_part():
    finding = Finding(score=0.9, parts={"reflection": 0})
    assert decide(finding, parts={"reflection": {"flag_below": 0.25}}).action == "flag"


def test_the_worst_choice_leads_and_any_gap_lowers_coverage():
    verdict = Verdict.of_choices([decide(GOOD, UNCHECKED), decide(WORST), decide(LOW)])
    assert (verdict.action, verdict.coverage, len(verdict.choices)) == ("block", "partial", 3)


@pytest.mark.parametrize(("own", "action"), [(None, "flag"), ("pass", "pass"), ("block", "block")])
def test_a_check_may_have_its_own_on_failure(own, action):
    policy = Policy("test", {"pii": build_rule("pii", {"on_failure": own}), "toxicity": build_rule("toxicity", None)})
    failed = Finding(status="failed")
    assert policy.decide({"pii": failed}).action == action
    assert policy.decide({"toxicity": failed}).action == "flag"
