import pytest

from guard.core.errors import Failed
from tests.checks.judged.scripted import Judge, data_in


def arena(*answers):
    names = ("alpha", "beta", "gamma")
    return {"input": "2+2?", "contestants": [{"name": names[i], "actual_output": a} for i, a in enumerate(answers)]}


def prefers_four(prompt):
    alias = next(alias for alias, text in data_in(prompt)["replies"].items() if text == "4")
    return {"winner": alias, "reason": f"{alias} is right."}


def test_the_winner_is_named_though_the_judge_saw_no_name():
    judge = Judge(*[prefers_four] * 3)
    finding = judge.run("arena", arena("5", "4", "22"))
    assert (finding.score, finding.evidence["winner"], finding.reason) == (1, "beta", "Winner: beta. beta is right.")
    assert not any(name in prompt for prompt in judge.prompts for name in finding.parts)


@pytest.mark.parametrize("answers", [("4", "5"), ("4", "5", "6")])
@pytest.mark.parametrize("always", ["Reply-1", "reply 2", "tie"])
def test_a_judge_that_votes_by_position_gives_a_tie(answers, always):
    finding = Judge(*[{"winner": always}] * 3).run("arena", arena(*answers))
    assert (finding.score, finding.evidence["winner"]) == (0.5, None)


def test_a_chosen_contestant_is_scored_against_its_best_rival():
    # Votes: alpha 1/2, beta 3/2.
    finding = Judge(prefers_four, {"winner": "tie"}).run("arena", arena("5", "4"), contestant="alpha")
    assert (finding.score, finding.parts) == (0.25, {"alpha": 0.25, "beta": 0.75})


def test_no_contest_is_skipped_and_a_vote_for_nobody_fails():
    assert Judge().run("arena", arena("4")).status == "skipped"
    with pytest.raises(Failed, match="winner must be"):
        Judge(*[{"winner": "Reply-3"}] * 4).run("arena", arena("4", "5"))
    with pytest.raises(Failed, match="no contestant named delta"):
        Judge().run("arena", arena("4", "5"), contestant="delta")
