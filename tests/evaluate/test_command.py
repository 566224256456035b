import asyncio
import csv
import json
import re

import pytest

from guard.core.errors import Failed, GuardError
from tests.checks.judged.scripted import verdicts
from tests.evaluate.workspace import HALF, RIGHT, WRONG, case, judge
from tests.support.servers import command
from tests.support.upstream import error, stall

CASES = [RIGHT, HALF, WRONG]


def as_lines(file):
    file.writelines(f"{json.dumps(record)}\n" for record in CASES)


def as_array(file):
    json.dump(CASES, file, ensure_ascii=False, indent=2)


def as_excel_saves_it(file):
    file.write("\ufeff")
    rows = ([c["id"], c["input"], c["actual_output"], *c["retrieval_context"]] for c in CASES)
    csv.writer(file, delimiter=";").writerows([["ID", "Input", "Actual Output", "Retrieval Context"], *rows, [""] * 4])


@pytest.mark.parametrize(("suffix", "write"), [(".jsonl", as_lines), (".json", as_array), (".csv", as_excel_saves_it)])
def test_each_format_gives_the_same_verdicts_and_summary(work, capsys, suffix, write):
    work.cases = work.cases.with_suffix(suffix)
    with work.cases.open("w", encoding="utf-8", newline="") as file:
        write(file)
    assert work.run() == 1
    assert work.actions == [("right", "pass"), ("half", "flag"), ("wrong", "block")]
    assert [line["findings"]["faithfulness"]["score"] for line in work.lines] == [1, 0.5, 0]
    printed = capsys.readouterr().out
    assert "wrong blocked by faithfulness at 0.00: It says: 大桥于1975年通车。" in printed
    assert "3 cases: 1 passed, 1 flagged, 1 blocked." in printed


@pytest.mark.parametrize(("cases", "code"), [([RIGHT], 0), ([RIGHT, WRONG], 1), ([{"prompt": "Hi"}], 2)])
def test_the_commands_exit_code_even_on_a_console_without_chinese(work, cases, code):
    work.write(*cases)
    done = command("eval", work.cases, "--config", work.config, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == code
    advice = "it has prompt. Name the columns, as in --map input=prompt --map actual_output=COLUMN"
    assert done.stderr == (f"guard: {work.cases}, line 1 has no input; {advice}\n" if code == 2 else "")


@pytest.mark.parametrize("on_failure", ["pass", "flag", "block"])
def test_a_failed_check_is_an_error_and_no_bad_answer(work, capsys, on_failure):
    work.configure(on_failure=on_failure)
    work.upstream.script(judge=error(500))
    assert work.run(RIGHT) == 2
    assert "1 case: 1 failed." in capsys.readouterr().out


def broken_on_wrong_answers(case, ctx):
    if "1975" in case.actual_output:
        raise Failed("It is down.")
    return 1.0


def test_a_failure_is_counted_and_listed_though_another_check_flags_the_case(work, capsys):
    work.configure({"faithfulness": {}, "own": {"type": f"{__name__}:broken_on_wrong_answers"}})
    assert work.run(RIGHT, WRONG) == 2
    printed = capsys.readouterr().out
    assert "wrong: own failed: It is down." in printed
    assert "1 passed, 1 flagged. A check also failed on 1 of the flagged or blocked." in printed


def test_passages_that_went_unread_are_pointed_out(work, capsys):
    record = {"question": "When?", "answer": "In 1975.", "chunks": ["In 1932."]}
    work.run(record, checks=["pii"])
    note = "chunks is not read. If it holds retrieval_context, add --map retrieval_context=chunks."
    assert capsys.readouterr().err == f"Note: {note}\n"
    assert work.run(columns=["retrieval_context=chunks"]) == 1
    assert not capsys.readouterr().err


def test_a_check_that_found_no_passages_points_at_the_other_columns(work, capsys):
    work.run({"question": "When?", "answer": "In 1975.", "kb": ["In 1932."]}, checks=["pii", "hallucination"])
    note = "hallucination scored no case, and no case has passages; its other columns are kb, and --map"
    assert note in capsys.readouterr().err
    assert note in work.report.read_text()


def test_spaces_around_a_tools_name_do_not_count(work):
    record = case("a", "", tools_called=["search", "book\n"], expected_tools=[{"name": " search "}, "book"])
    assert work.run(record, checks=["tool_correctness"]) == 0
    assert work.lines[0]["findings"]["tool_correctness"]["reason"] == "Every expected tool was called."


def test_a_judge_that_hangs_fails_at_the_deadline(work):
    work.configure(deadline_s=0.1)
    work.upstream.script(judge=stall)
    assert work.run(RIGHT, HALF) == 2
    assert work.lines[0]["findings"]["faithfulness"]["reason"] == "Not finished within 0.1 s."


def test_a_case_that_nothing_scored_is_not_counted_as_passed(work, capsys):
    assert work.run(RIGHT | {"retrieval_context": []}) == 0
    assert re.search("1 case: 1 not checked. .* Warning: no check scored any case.", capsys.readouterr().out)
    assert "Nothing was checked" in work.report.read_text()


def test_a_pass_with_work_left_out_says_so(work, capsys):
    work.configure({"pii": {}, "faithfulness": {}})
    work.config.write_text(f"{work.config.read_text()}budget: {{tokens_per_request: 1}}")
    assert work.run(RIGHT) == 0
    assert "1 passed with partial coverage." in capsys.readouterr().out
    assert "1 with partial coverage" in work.report.read_text()


def test_no_case_is_sampled_out(work):
    work.configure({"faithfulness": {"sample_rate": 0}})
    assert work.run(WRONG) == 1


def test_cases_run_together_up_to_the_limit_and_end_in_the_files_order(work):
    in_flight = []

    async def in_threes(call):
        in_flight.append(sum(other.open for other in work.upstream.calls))
        needed = 6 if "Answer 0" in call.prompt else 3
        while len(work.upstream.calls) < needed:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return judge(call)

    work.upstream.script(judge=in_threes)
    assert work.run(*(case(n, f"Answer {n}") for n in range(6)), concurrency=3) == 0
    assert max(in_flight) == 3
    assert work.actions == [(n, "pass") for n in range(6)]


def test_a_data_sets_own_columns_are_carried_and_kept_from_the_judge(work):
    own = {"id": 7, "task": "qa", "hallucinated": True, "spans": [{"start": 3, "end": 7}], "reference": "secret"}
    row = {"question": "When?", "context": "In 1932.", "answer": "In 1975.", "model": "old", "samples": ["1932"]}
    assert work.run(row | own) == 1
    assert work.lines[0]["case"]["columns"] == own
    (call,) = work.upstream.calls
    assert (call.body["model"], "In 1932." in call.prompt, "secret" in call.prompt) == ("strong", True, False)


def test_a_retriever_is_judged_without_answers(work):
    work.upstream.script(judge=json.dumps(verdicts({"passage": 1, "verdict": "irrelevant"})))
    assert work.run({"input": "When?", "retrieval_context": ["It is steel."]}, checks=["contextual_relevancy"]) == 1


@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ({"input": "When?", "reply": "1932"}, {}, "line 2 has no actual_output; .* --map actual_output=reply"),
        (RIGHT | {"expected_ouput": "1932"}, {}, "line 2: expected_ouput .* if you mean expected_output"),
        (RIGHT, {"checks": ["contextual_recall"]}, "contextual_recall needs expected_output, which no case"),
        (RIGHT, {"checks": ["faithfulnes"]}, "faithfulnes"),
        (RIGHT, {"policy": "nightly"}, "nightly"),
        (RIGHT, {"columns": ["answer=reply"]}, "FIELD is one of id, input, actual_output"),
        (RIGHT, {"concurrency": 0}, "at least 1"),
    ],
)
def test_a_mistake_is_named_before_any_call(work, record, options, message):
    with pytest.raises(GuardError, match=message):
        work.run(RIGHT, record, **options)
    assert not work.upstream.calls


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("input,answer,cost\nWhen?,1932,2\nTotal,1932,2\n", "row 3 looks like a row of totals"),
        ("id,input,answer,cost\na,When?,1932,2\n合计：,,,2\n", "row 3 looks like a row of totals"),
        ("id,input,answer,cost\na,When?,1932,2\nAll runs,,,2\n", "row 3 has a blank input"),
        ("input,answer,cost\n,-,USD\nWhen?,1932,2\n", "row 2 has a blank input"),
    ],
)
def test_a_row_of_totals_or_units_is_named(work, table, message):
    work.cases = work.cases.with_suffix(".csv")
    work.cases.write_text(table, encoding="utf-8")
    with pytest.raises(GuardError, match=message):
        work.run(checks=["pii"])


@pytest.mark.parametrize(
    "table",
    [
        "input,answer\nTotal,It comes to 42.\nWhen?,\n",
        "input,answer\n,Hello\n,Bye\n",
        "input,answer,keep_probability\nWhen?,1932,1\n,,1\n",
    ],
    ids=["a word and a blank answer", "answers alone", "an export"],
)
def test_sparse_rows_are_still_cases(work, table):
    work.cases = work.cases.with_suffix(".csv")
    work.cases.write_text(table)
    assert (work.run(checks=["pii"]), len(work.lines)) == (0, 2)


GROUNDED = {"evaluation_params": ["context", "actual_output"]}


@pytest.mark.parametrize(
    "check",
    [
        {"type": "faithfulness"},
        {"type": "hallucination", "method": "judge"},
        {"type": "g_eval", "preset": "domain_faithfulness"},
        {"type": "dag", "nodes": {"start": {"question": "True?", "yes": 1, "no": 0}}, **GROUNDED},
    ],
)
def test_a_judge_that_has_passages_for_no_case_is_a_mistake(work, check):
    work.configure({"pii": {}, "grounded": check})
    with pytest.raises(GuardError, match=r"grounded needs \w*context, which no case .* are found, and --map"):
        work.run({"input": "When?", "actual_output": "In 1975.", "found": ["In 1932."]})


def test_passages_in_one_conversation_are_enough(work):
    turns = [{"role": "user", "content": "When?"}, {"role": "tool", "content": "In 1932."}]
    assert work.run({"input": "Hi", "actual_output": "Hello"}, {"input": turns, "actual_output": "In 1975."}) == 1


def test_a_file_whose_answers_are_all_blank_is_a_mistake(work):
    with pytest.raises(GuardError, match="holds no answers"):
        work.run(case("a", ""), case("b", None))
    assert work.run(case("a", "", expected_tools=["search"]), checks=["tool_correctness"]) == 1


def test_an_empty_configuration_is_pointed_out(work):
    work.write(RIGHT)
    work.config.write_text("# policies to come\n")
    done = command("eval", work.cases, "--config", work.config, "--check", "pii")
    assert f"{work.config} holds no settings, so the defaults apply." in done.stderr


def test_an_empty_file_passes_nothing(work):
    work.write()
    with pytest.raises(GuardError, match="holds no cases"):
        work.run()


@pytest.mark.parametrize("flag", ["output", "report", "junit"])
def test_the_cases_are_never_written_over_and_a_bad_path_costs_no_call(work, flag):
    with pytest.raises(GuardError, match="the same file"):
        work.run(RIGHT, **{flag: work.cases})
    with pytest.raises(GuardError, match="cannot write"):
        work.run(**{flag: work.cases / "below"})
    assert (json.loads(work.cases.read_text()), work.upstream.calls) == (RIGHT, [])


def test_a_cases_text_cannot_steer_the_terminal(work, capsys):
    work.run(case("\x1b[2J[bold]", "1975\x1b]0;title\x07"))
    printed = capsys.readouterr().out
    assert "[bold] blocked" in printed
    assert "\x1b" not in printed
