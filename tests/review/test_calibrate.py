import asyncio
import json
import random
import re

import numpy as np
import pytest
import yaml

from guard.checks.registry import build_rule
from guard.core.calibration import Calibration
from guard.core.errors import GuardError
from guard.core.finding import Finding
from guard.evaluate.command import run as evaluate
from guard.review import StoreSettings
from guard.review.calibrate import Configured, run
from guard.review.calibrate.answers import Answer, from_file
from guard.review.calibrate.fit import HeldOut, fit
from guard.review.calibrate.sample import Sample, build
from guard.review.calibrate.threshold import Aim, design_effect, lowest_threshold
from tests.review.support import CASE, FIXTURES, client_of, opened, verdict
from tests.support.servers import command

pytestmark = pytest.mark.anyio


def traffic(count, seed=0):
    """Scores are uniform, and the chance of being wrong is (1 - score)². Over a threshold t, (1 - t)² / 3 are wrong."""
    rng = np.random.default_rng(seed)
    scores = rng.random(count).round(4)
    return scores, rng.random(count) > (1 - scores) ** 2


def rows(count, seed=0):
    return [{"score": float(score), "correct": bool(right)} for score, right in zip(*traffic(count, seed), strict=True)]


@pytest.fixture
def calibrate(tmp_path, sqlite_url):
    """Runs the command on rows, a file's text or the store. Gives the calibration, or None if it wrote nothing."""

    async def calibrate(given=None, name="labels.jsonl", check="confidence", entry=None, **options):
        options["check"] = Configured(check, build_rule(check, entry), entry=entry or {})
        file, output = None, tmp_path / "out" / "calibration.json"
        output.parent.mkdir(exist_ok=True)
        if given is not None:
            file = tmp_path / name
            file.write_text(given if isinstance(given, str) else "\n".join(map(json.dumps, given)), encoding="utf-8")
        before = sorted(output.parent.iterdir())
        if await run(file, store=StoreSettings(url=sqlite_url), output=output, **options) == 0:
            return Calibration.load(output)
        assert sorted(output.parent.iterdir()) == before
        return None

    return calibrate


@pytest.mark.parametrize("keep_passed", [1, 0.1])
def test_the_aim_holds_as_often_as_promised_and_answers_still_pass(keep_passed):
    """With 0.1, only a tenth of the answers over 0.8 are seen, and weights make up for it."""
    thresholds = []
    for seed in range(300):
        scores, right = traffic(3000 if keep_passed < 1 else 500, seed)
        chance = np.where(scores > 0.8, keep_passed, 1)
        kept = np.random.default_rng([seed, 1]).random(len(scores)) < chance
        sample = Sample([Finding()] * kept.sum(), right[kept], 1 / chance[kept], np.arange(kept.sum()))
        thresholds.append(lowest_threshold(scores[kept], sample, Aim(0.1, 0.9)) or 1)
    passing = 1 - np.array(thresholds)
    assert np.mean(passing**2 / 3 > 0.1) <= 0.1
    assert passing.mean() > 0.35  # The best threshold passes 0.55.


def test_an_aim_just_out_of_reach_is_rarely_claimed():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(500):
        sample = Sample([Finding()] * 600, rng.random(600) > 0.101, np.ones(600), np.arange(600))
        claims += lowest_threshold(rng.random(600), sample, Aim(0.1, 0.9)) is not None
    assert claims / 500 <= 0.1


def test_copies_of_a_row_count_as_one():
    scores, right = traffic(200)
    answers = [
        Answer("", Finding(score=score), bool(correct), question=f"q{index}")
        for index, (score, correct) in enumerate(zip(scores, right, strict=True))
    ]
    sample = build(answers * 5, [], "confidence", all_labels=False)
    assert design_effect(sample.scores(None), sample) == pytest.approx(5)
    assert all(len(set(sample.parts(5)[sample.group == group])) == 1 for group in sample.group)


def own_score(case, ctx):
    return float(case.actual_output)


@pytest.mark.parametrize("evaluated", [False, True])
@pytest.mark.parametrize(
    "ask",
    [str, int, lambda n: f"{'Answer with care. ' * 20}{n}", lambda n: [{"role": "user", "content": f"q{n}"}]],
    ids=["text", "number", "long opening", "messages"],
)
def test_rows_of_one_question_stay_together_however_they_come(tmp_path, ask, evaluated):
    file = tmp_path / "labels.jsonl"
    given = [row | {"input": ask(n % 40), "answer": row["score"]} for n, row in enumerate(rows(120))]
    file.write_text("\n".join(map(json.dumps, given)))
    if evaluated:
        config = {"policies": {"default": {"checks": {"own": {"type": f"{__name__}:own_score"}}}}}
        evaluate(file, config=config, output=(file := tmp_path / "scored.jsonl"))
    sample = build(asyncio.run(from_file(file, "own", None, None)), [], "own", all_labels=False)
    assert (len(sample), len(set(sample.group))) == (120, 40)


async def test_it_says_when_the_questions_are_too_few_to_group_by(calibrate, capsys):
    await calibrate([row | {"question": f"q{n % 10}"} for n, row in enumerate(rows(400))], max_error=0.15)
    assert "The aim holds only for those questions." in capsys.readouterr().out


def test_held_out_figures_do_not_flatter_a_score_that_says_nothing():
    rng = np.random.default_rng(0)
    sample = Sample([Finding(score=s) for s in rng.random(200)], rng.random(200) < 0.5, np.ones(200), np.arange(200))
    aim = Aim(0.1, 0.95)
    held_out = HeldOut.of(sample, aim)
    assert held_out.brier > np.mean((fit(sample, aim).probabilities(sample) - sample.correct) ** 2)
    assert not held_out.passed.any()


async def test_a_policy_loads_the_file_and_flags_by_it(calibrate, tmp_path, capsys):
    given = [row | {"question": f"<script>{index}"} for index, row in enumerate(rows(1500))]
    calibration = await calibrate(given)
    for score in (0.1, 0.3, 0.5, 0.9):
        assert calibration.at(score) == pytest.approx(1 - (1 - score) ** 2, abs=0.07)
    assert calibration.report["calibration_error"] < 0.05
    assert calibration.report["brier"] < calibration.report["base_rate_brier"]

    rule = build_rule("confidence", {"calibration": "calibration.json"}, folder=tmp_path / "out")
    passed = [row for row in given if rule.action(Finding(score=row["score"])) == "pass"]
    assert 0.2 < len(passed) / 1500 == pytest.approx(calibration.report["pass_share"], abs=1e-4)
    assert sum(not row["correct"] for row in passed) / len(passed) < 0.05
    assert f"{len(passed) / 1500:.1%} of answers" in capsys.readouterr().out
    page = (tmp_path / "out" / "calibration.report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page


async def test_a_score_that_rises_with_risk(calibrate, capsys):
    flipped = [{"hallucination": round(1 - row["score"], 4), "correct": row["correct"]} for row in rows(600)]
    risk = await calibrate(flipped, check="hallucination", max_error=0.1)
    assert risk.at(0.1) > risk.flag_below > risk.at(0.8)
    stated = float(re.search(r"its hallucination score is above (\S+)", capsys.readouterr().out)[1])
    assert risk.at(stated - 0.001) > risk.flag_below > risk.at(stated + 0.001)


@pytest.mark.parametrize(
    ("check", "entry", "key"),
    [
        ("confidence", {"flag_below": 0.9, "reflection_rounds": 0}, "flag_below is 0.9"),
        ("hallucination", {"flag_above": 0.1, "block_above": 0.95}, "flag_above is 0.1"),
        ("toxicity", {}, None),
    ],
)
async def test_the_setting_to_paste_does_what_is_promised(calibrate, capsys, tmp_path, check, entry, key):
    today = build_rule(check, entry)
    given = [row | {"score": 1 - row["score"]} if today.high_is_bad else row for row in rows(600)]
    await calibrate(given, check=check, entry=entry, max_error=0.1)
    printed = capsys.readouterr()
    assert f"policies.default.checks.{check}.{key}" in printed.err if key else not printed.err

    pasted = build_rule(check, yaml.safe_load(printed.out.split("\n\n")[2])[check], folder=tmp_path / "out")
    assert pasted.check == today.check
    before, after = ([rule.action(Finding(score=row["score"])) for row in given] for rule in (today, pasted))
    assert before.count("block") == after.count("block")
    was, now = (np.array(actions) != "pass" for actions in (before, after))
    right = np.array([row["correct"] for row in given])
    assert f"newly flags {sum(now & ~was)}, and no longer flags {sum(was & ~now)}\n" in printed.out
    page = (tmp_path / "out" / "calibration.report.html").read_text()
    for share, kind in ((now[~right].mean(), "wrong"), (now[right].mean(), "right")):
        assert f"{share:.1%} of the {kind} answers" in printed.out
        assert f"<b>{share:.1%}</b><small>of the {kind} answers" in page


async def test_an_answer_that_another_check_flags_does_not_change(calibrate, capsys):
    other = {"pii": {"score": 1, "action": "flag"}}
    given = [
        row | {"findings": {"confidence": {"score": row["score"], "action": "pass"}, **other}} for row in rows(400)
    ]
    await calibrate(given, max_error=0.15)
    assert "newly flags 0, and no longer flags 0" in capsys.readouterr().out


async def test_an_alternative_is_what_its_aim_would_give(calibrate, capsys):
    await calibrate(rows(600), max_error=0.1)
    offered = re.search(r"--max-error 0.2 flags below (\S+), catches (\S+)", capsys.readouterr().out)
    await calibrate(rows(600), max_error=0.2)
    assert re.search(r"is below (\S+)\nCatches +(\S+)", capsys.readouterr().out).groups() == offered.groups()


@pytest.mark.parametrize(("telling", "low", "high"), [("consistency", 0.8, 1), ("reflection", 0, 0.2)])
async def test_beta_follows_the_part_that_predicts(calibrate, telling, low, high):
    rng, given = random.Random(0), []
    for row in rows(1000):
        parts = {"consistency": rng.random(), "reflection": rng.random(), telling: row["score"]}
        given.append({**row, **parts, "score": 0.7 * parts["consistency"] + 0.3 * parts["reflection"]})
    calibration = await calibrate(given, max_error=0.1)
    assert low <= calibration.beta <= high
    parts = {"consistency": 0, "reflection": 0, telling: 1}
    assert calibration.probability(Finding(score=0.3, parts=parts)) > 0.9


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (rows(30), "Too few labels"),
        ([{"score": 0.9, "correct": True}] * 500, "500 right and 0 wrong"),
        (rows(70), "it takes 86 passed answers"),
        ([{"score": row["score"], "correct": i % 4 > 0} for i, row in enumerate(rows(900))], "can't be reached"),
        ([row | {"policy": f"p{i % 2}"} for i, row in enumerate(rows(900))], "Choose one with --policy"),
        ([row | {"action": "flag", "population": 900} for row in rows(900)], "no passed answer has one"),
        ([row | {"cause": "failure"} for row in rows(900)], "900 labelled answers on which a check failed"),
    ],
)
async def test_it_says_why_and_writes_nothing(calibrate, capsys, given, words):
    assert await calibrate(given) is None
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "options", "words"),
    [
        ([{"score": 0.5}], {}, "has no labels"),
        ([{"correct": True}], {}, "has no scores"),
        ([{"score": 0.5, "correct": "maybe"}], {}, "line 1: correct: 'maybe' is neither true nor false"),
        ("score,correct\n", {"name": "labels.csv"}, "holds no answers"),
        ("score,correct\n０．５,yes\nN/A,no", {"name": "labels.csv"}, "row 3: score: 'N/A' is not a number"),
        ([{"score": 87, "correct": True}], {}, "line 1: score"),
        ([{"score": 0.5, "correct": True, "keep_probability": 0}], {}, "keep_probability"),
        (rows(1), {"max_error": 5}, "such as 0.05"),
        (rows(1), {"name": "out/calibration.json"}, "must be different files"),
        (None, {}, "there is no store at"),
    ],
)
async def test_bad_input_names_the_cause(calibrate, given, options, words):
    with pytest.raises(GuardError, match=words):
        await calibrate(given, **options)


async def test_every_shape_of_file_gives_the_same_calibration(calibrate):
    given = rows(400)
    expected = await calibrate(given, max_error=0.15)
    sheet = "\ufeffScore;Population;Answer correct\r\n" + "".join(
        f"{row['score']};12;{'对' if row['correct'] else 'WRONG '}\r\n".replace(".", ",") for row in reversed(given)
    )
    assert await calibrate(sheet + "0,5;\r\n", "sheet.csv", max_error=0.15) == expected

    nested = [{"run": {"c": row["score"]}, "ok": row["correct"]} for row in given]
    assert await calibrate(nested, max_error=0.15, columns=["score=run.c", "correct=ok"]) == expected

    evaluated = [
        verdict(score=row["score"]).for_admin() | {"case": {"columns": {"correct": str(row["correct"])}}}
        for row in given
    ]
    assert await calibrate(evaluated, max_error=0.15) == expected

    async def score(case):
        return verdict(score=float(case.actual_output))

    cases = [{"question": "q", "answer": str(row["score"]), "correct": row["correct"]} for row in given]
    assert await calibrate(cases, max_error=0.15, score=score) == expected


async def test_a_check_that_scores_nothing_says_why(calibrate):
    async def score(case):
        return verdict(score=None, status="failed", reason="There is no upstream.")

    with pytest.raises(GuardError, match="scored none of the cases: There is no upstream"):
        await calibrate([{"question": "q", "answer": "a", "correct": True}], score=score)


def test_the_command_scores_a_file_and_a_proxy_loads_the_result(serve, upstream, tmp_path):
    cases = [
        {"question": "How many?", "answer": "7", "samples": ["7"] * agree + ["9"] * (5 - agree), "correct": agree > 2}
        for agree in [0, 1, 2, 3, 4, 5] * 40
    ]
    (tmp_path / "labels.json").write_text(json.dumps(cases))
    done = command("calibrate", "labels.json", "--output", "calibration.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "50.0% of answers, of which 0.0% are labelled wrong" in done.stdout
    page = (tmp_path / "calibration.report.html").read_text(encoding="utf-8")
    assert "The alternatives" in page and "confidence: {calibration: calibration.json}" in page

    server = serve(checks={"confidence": {"calibration": str(tmp_path / "calibration.json"), "reflection_rounds": 0}})
    for samples, action in ((["7", "7", "7", "7", "9"], "pass"), (["7", "7", "9", "9", "9"], "flag")):
        upstream.script("7", samples=samples)
        finding = server.verdict("How many?")["findings"]["confidence"]
        assert finding["action"] == action
        assert finding["parts"]["probability"] == pytest.approx(float(action == "pass"), abs=0.25)


async def test_labels_in_the_store_are_weighed_back_to_the_traffic(calibrate, sqlite_url, capsys):
    """A third of the traffic is wrong, but far more of what is kept, and flags are labelled more often than passes."""
    random.seed(0)
    truth = {}
    async with opened(sqlite_url, keep_passed=0.25, content="none") as store, client_of(store) as client:
        for row in rows(3000):
            store.submit(one := verdict("flag" if row["score"] < 0.3 else "pass", row["score"]), [CASE])
            truth[one.id] = row["correct"]
        kept = map(json.loads, (await client.get("/guard/verdicts/export")).text.splitlines())
        chosen = [row["id"] for row in kept if row["action"] == "flag" or random.random() < 0.7]
        await store.read(lambda archive: [archive.label(id, truth[id]) for id in chosen])
        exports = {
            form: (await client.get("/guard/verdicts/export", params={"format": form, "label": "any"})).text
            for form in ("csv", "jsonl")
        }
    assert np.mean([not truth[id] for id in chosen]) > 0.5

    calibration = await calibrate(max_error=0.15)
    assert calibration.report["wrong_share"] == pytest.approx(1 / 3, abs=0.04)
    passing = np.mean([calibration.at(score) >= calibration.flag_below for score in np.linspace(0, 1, 1000)])
    assert calibration.report["pass_share"] == pytest.approx(passing, abs=0.06)
    assert "outside the review queue" in capsys.readouterr().out
    assert await calibrate(exports["csv"], "export.csv", max_error=0.15) == calibration
    assert await calibrate(exports["jsonl"] * 2, max_error=0.15) == calibration
    passed_now = [
        verdict("pass", row["confidence"], policy="lax").for_admin() | {"case": {"columns": row}}
        for row in map(json.loads, exports["jsonl"].splitlines())
    ]
    assert await calibrate(passed_now, max_error=0.15) == calibration


async def test_answers_picked_for_being_wrong_are_left_out_when_the_queue_has_enough(calibrate):
    queued = [row | {"from_queue": True} for row in rows(500)]
    picked = [{"score": 0.99, "correct": False}] * 100
    assert (await calibrate(queued + picked, max_error=0.1)).report["labels"] == 500
    assert await calibrate(queued + picked, max_error=0.1, all_labels=True) is None


async def test_exported_test_cases_are_left_out(calibrate):
    marked = [row | {"test": index < 100} for index, row in enumerate(rows(500))]
    exported = [row | {"keep_probability": 1} for row in marked]
    assert [(await calibrate(given, max_error=0.2)).report["labels"] for given in (marked, exported)] == [500, 400]


def test_the_first_file_format_still_loads():
    calibration = Calibration.load(FIXTURES / "calibration-1.json")
    assert calibration.probability(Finding(score=0.25)) == pytest.approx(0.2)
    assert calibration.probability(Finding(score=0, parts={"consistency": 1, "reflection": 0})) == pytest.approx(0.72)
    assert calibration.flag_below == 0.7


@pytest.mark.parametrize("change", [{"curve": []}, {"curve": [[0, 0], [0, 1], [1, 1]]}, {"format": 2}])
def test_a_damaged_file_is_refused(tmp_path, change):
    path = tmp_path / "calibration.json"
    path.write_text(json.dumps(json.loads((FIXTURES / "calibration-1.json").read_text()) | change))
    with pytest.raises(GuardError, match=f"not a calibration file: {next(iter(change))}"):
        Calibration.load(path)
