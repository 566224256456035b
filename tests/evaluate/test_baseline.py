import json
from xml.etree import ElementTree

import pytest

from guard.core.errors import GuardError
from tests.evaluate.workspace import HALF, RELEASED, RIGHT, WRONG, case, judge
from tests.support.servers import command
from tests.support.upstream import error

GOOD, BAD = RIGHT["actual_output"], WRONG["actual_output"]


def baseline_of(work, *cases):
    work.run(*cases)
    return work.output.rename(work.folder / "old.jsonl")


def junit(path):
    """Each test's status, and the totals that the suite states."""
    (suite,) = ElementTree.parse(path).getroot()
    totals = [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    return {test.get("name"): test[0].tag if len(test) else "passed" for test in suite}, totals


def test_the_command_shows_what_got_worse_and_better_since_the_first_releases_output(work):
    work.write(WRONG | {"actual_output": GOOD}, HALF, RIGHT | {"actual_output": BAD})
    work.cases.write_text(work.cases.read_text().replace("actual_output", "reply"))
    flags = ("--baseline", RELEASED, "--junit", work.folder / "junit.xml", "--map", "actual_output=reply")
    done = command("eval", work.cases, "--config", work.config, *flags)
    assert done.returncode == 1
    assert "Worse: right: faithfulness blocked at 0.00, was passed at 1.00" in done.stdout
    assert "Better: wrong: faithfulness passed at 1.00, was blocked at 0.00" in done.stdout
    assert "1 worse, 1 better, 1 unchanged." in done.stdout
    statuses = {"wrong": "passed", "half": "skipped", "right": "failure"}
    assert junit(work.folder / "junit.xml") == (statuses, [3, 1, 0, 1])


@pytest.mark.parametrize(
    ("now", "code", "words"),
    [
        ([RIGHT, HALF, WRONG], 0, "0 worse, 0 better, 3 unchanged."),
        (
            [RIGHT, WRONG | {"actual_output": HALF["actual_output"]}],
            0,
            "1 better, 1 unchanged. Only in the baseline: 1",
        ),
        ([HALF | {"actual_output": BAD}], 1, "half: faithfulness blocked at 0.00, was flagged at 0.50"),
        ([RIGHT, case("new", "Yes.", input="Is it?")], 0, "New in this run: 1."),
        ([RIGHT, case("new", "1975", input="Is it?")], 1, "new: faithfulness blocked at 0.00, not in the baseline"),
        ([RIGHT, WRONG | {"retrieval_context": []}], 0, "0 worse, 1 no longer checked, 0 better"),
        ([WRONG | {"input": "When, exactly?"}], 0, "1 unchanged"),
    ],
    ids=["the same", "better", "flag to block", "new", "new and blocked", "skipped", "reworded"],
)
def test_only_a_flag_that_the_baseline_lacks_fails_the_run(work, capsys, now, code, words):
    assert work.run(*now, baseline=RELEASED) == code
    assert words in capsys.readouterr().out


def test_a_known_flag_does_not_hide_a_new_one_by_another_check(work):
    work.configure({"faithfulness": {}, "pii": {}})
    old = baseline_of(work, WRONG)
    assert work.run(WRONG | {"actual_output": "1975, says ann.lee@gmail.com."}, baseline=old) == 1


@pytest.mark.parametrize("ids", [(None, None, None), (1, 2, 3)], ids=["no ids", "row numbers"])
def test_rows_that_moved_find_their_own_baseline(work, capsys, ids):
    rows = [("A?", BAD, "x"), ("B?", GOOD, "y"), ("C?", BAD, "z")]
    if ids[0] is None:  # Only their passages tell them apart.
        rows = [("A?", answer, passage) for _, answer, passage in rows]

    def numbered(rows, ending):
        return [case(n, a + ending, input=q, retrieval_context=[p]) for n, (q, a, p) in zip(ids, rows, strict=True)]

    old = baseline_of(work, *numbered(rows, ""))
    assert work.run(*numbered([*rows[1:], rows[0]], "!"), baseline=old) == 0
    assert "3 unchanged" in capsys.readouterr().out


def test_a_failed_check_is_still_an_error(work):
    work.upstream.script(judge=error(400))
    assert work.run(WRONG, baseline=RELEASED) == 2


def test_a_baseline_that_cannot_serve_is_refused_before_any_call(work):
    (cases := work.folder / "other.jsonl").write_text(json.dumps(RIGHT))
    for baseline, words in [
        (RELEASED, "has none of these cases"),
        (cases, "line 1 is not a verdict; --baseline takes"),
        (work.folder / "missing.jsonl", "cannot read"),
        (work.output, "--baseline and --output are the same file"),
    ]:
        with pytest.raises(GuardError, match=words):
            work.run(case("other", "Yes.", input="Is it?"), baseline=baseline)
        assert not work.upstream.calls


def test_junit_has_a_test_for_each_case_whatever_its_text(work):
    work.upstream.script(judge=lambda call: error(400) if "steel" in call.prompt else judge(call))
    odd = case("<a\x00&]]>", "1975\x1b\uffff")
    work.run(RIGHT, RIGHT, HALF, odd, case("bare", "Hi", retrieval_context=[]), junit=work.folder / "junit.xml")
    statuses = {"right #1": "passed", "right #2": "passed", "half": "error", "<a\ufffd&]]>": "failure"}
    assert junit(work.folder / "junit.xml") == (statuses | {"bare": "skipped"}, [5, 1, 1, 1])
