import signal
import subprocess
import sys

import pytest

from guard.core.errors import GuardError
from tests.evaluate.workspace import HALF, RELEASED, RIGHT, WRONG, judge
from tests.support.servers import until
from tests.support.upstream import error, stall

ALL = [("half", "flag"), ("right", "pass"), ("wrong", "block")]


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_an_interrupted_run_resumes_where_it_stopped(work, capsys, how, code):
    work.write(HALF, RIGHT, WRONG)
    work.configure(deadline_s=600)
    work.upstream.script(judge=lambda call: stall() if "steel" in call.prompt else judge(call))
    with subprocess.Popen(
        [sys.executable, "-m", "guard", "eval", work.cases, "--config", work.config, "--output", work.output],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        try:
            until(lambda: work.output.exists() and work.output.read_bytes().count(b"\n") == 2)
        finally:
            process.send_signal(how)
        said = process.stderr.read()
    assert process.returncode == code
    assert ("Interrupted after 2 of 3 cases" in said) == (how == signal.SIGINT)

    work.upstream.script(judge=judge)
    assert work.run() == 1
    assert (work.actions, len(work.upstream.calls)) == (ALL, 1)
    assert "3 cases: 1 passed, 1 flagged, 1 blocked. 2 reused" in capsys.readouterr().out


@pytest.mark.parametrize("lost", [1, 40, 400])
def test_a_last_line_that_was_cut_short_is_scored_again(work, lost):
    work.run(HALF, RIGHT, WRONG)
    work.output.write_bytes(work.output.read_bytes()[:-lost])
    work.run()
    assert (work.actions, len(work.upstream.calls)) == (ALL, 1)


def test_a_finished_run_costs_nothing_again_and_keeps_its_exit_code(work):
    work.run(HALF, RIGHT)
    before = work.output.read_bytes()
    assert (work.run(), work.upstream.calls, work.output.read_bytes()) == (1, [], before)


def test_a_resumed_run_claims_only_its_own_work(work, capsys):
    work.run(HALF, RIGHT)
    work.run(HALF, RIGHT, WRONG)
    assert "2 reused from the output file. This run scored 1 case with 1 model call." in capsys.readouterr().out


def test_the_first_releases_output_can_be_resumed(work):
    work.output.parent.mkdir()
    work.output.write_bytes(RELEASED.read_bytes())
    assert (work.run(HALF, RIGHT, WRONG), work.actions) == (1, ALL)


def test_a_verdict_of_the_first_release_is_reused_while_its_check_is_unchanged(work, monkeypatch):
    (work.folder / "own.py").write_text("async def f(case, ctx):\n    return 1.0\n")
    monkeypatch.syspath_prepend(work.folder)
    monkeypatch.setattr("guard.evaluate.journal.version", lambda _: "0.1.0")
    work.config.write_text('policies: {default: {checks: {o: {type: "own:f"}}}}')
    work.run({"input": "Hi", "actual_output": "Hello."})
    del sys.modules["own"]
    assert work.lines[0]["case"]["key"] == "ce8eddca7f509b6650128449d556947d"  # the one that 0.1.0 gives this case


def test_only_failed_cases_are_tried_again(work):
    work.upstream.script(judge=lambda call: error(429) if "steel" in call.prompt else judge(call))
    assert work.run(HALF, RIGHT, WRONG) == 2
    work.upstream.script(judge=judge)
    assert work.run() == 1
    assert (work.actions, len(work.upstream.calls)) == (ALL, 1)


def test_cases_that_the_budget_left_out_are_scored_by_the_next_run(work):
    """The budget holds one of the two calls, and starts afresh with each run."""
    work.config.write_text(f"{work.config.read_text()}budget: {{tokens_per_day: 2000}}")
    padding = {"retrieval_context": ["In 1932. " * 400]}
    assert work.run(RIGHT | padding, WRONG | padding, concurrency=2) == 0
    assert [line["findings"]["faithfulness"]["status"] for line in work.lines] == ["scored", "unchecked"]
    assert (work.run(), len(work.upstream.calls)) == (1, 1)


def test_a_partial_score_is_tried_again(work):
    work.run(RIGHT, HALF)
    work.output.write_text(work.output.read_text("utf-8").replace('"scored"', '"partial"', 1), "utf-8")
    work.run()
    assert len(work.upstream.calls) == 1


def test_rows_may_move_change_or_go(work):
    work.run(HALF, RIGHT, WRONG)
    assert work.run(WRONG | {"actual_output": "1932."}, RIGHT) == 0
    assert (work.actions, len(work.upstream.calls)) == ([("wrong", "pass"), ("right", "pass")], 1)


def test_identical_cases_each_get_a_verdict(work):
    work.run(RIGHT, RIGHT)
    work.run()
    assert len({line["id"] for line in work.lines}) == 2


@pytest.mark.parametrize(
    ("change", "code"), [({"checks": {"faithfulness": {"flag_below": 0.3}}}, 0), ({"model": "stronger"}, 1)]
)
def test_another_threshold_or_judge_reuses_nothing(work, change, code):
    work.run(HALF)
    work.configure(**change)
    assert (work.run(), len(work.upstream.calls), len(work.lines)) == (code, 1, 1)


def test_another_secret_reuses_nothing(work):
    for secret, code in (("TULIP-77", 0), ("1932", 1)):
        work.configure({"prompt_leak": {"secrets": [secret]}})
        assert work.run(RIGHT) == code


@pytest.mark.parametrize("content", ["My notes", '{"input": "Hi"}\n', "[1]\n"])
def test_someone_elses_file_is_left_as_it_is(work, content):
    other = work.folder / "other.jsonl"
    other.write_text(content)
    with pytest.raises(GuardError, match="line 1 is not a verdict"):
        work.run(RIGHT, output=other)
    assert other.read_text() == content
