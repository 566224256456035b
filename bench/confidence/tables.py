"""Each table yields its Markdown rows, and its docstring is its caption."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from bench import intervals
from bench.confidence.recorded import Bench, Result, run
from guard.core.calibration import blend
from guard.core.case import Case, Reply
from guard.core.protocols import Models
from models.confidence.corpus import Row, read_lines

METHODS = {
    "paper": {"profile": "paper"},
    "default": {},
    "embedding": {"similarity": "embedding"},
    "bertscore": {"similarity": "bertscore"},
    "jaccard": {"similarity": "jaccard"},
}
QUIZZES = ("short", "math", "choice")
OLDER = (*QUIZZES, "long_wikibio")


def _header(*names):
    return names, ["---"] * len(names)


def _flagged(results: list[Result]) -> list[str]:
    return [intervals.share([r.flagged for r in results if r.row.correct == right]) for right in (False, True)]


def _auroc(results: list[Result], score=lambda result: result.consistency) -> str:
    correct, scores = np.array([r.row.correct for r in results]), np.array([score(r) for r in results])
    return intervals.auroc([r.row.source for r in results], correct, scores)


async def auroc(bench: Bench):
    """AUROC of consistency alone."""
    for row in _header("set", "rows", *bench.methods):
        yield row
    means = []
    for name in bench.labelled():
        found = [await bench.results(name, **METHODS[method]) for method in bench.methods]
        rows = max(map(len, found))
        cells = [_auroc(r) + (f", {len(r)} rows" if len(r) < rows else "") for r in found]
        means += [[float(cell.split()[0]) for cell in cells]] * name.startswith(OLDER)
        yield name, str(rows), *cells
    if means:
        yield "mean of choice, math, short and wikibio", "", *(f"{mean:.3f}" for mean in np.mean(means, axis=0))


async def sentences(bench: Bench):
    """AUC-PR for finding the wrong sentences of a long answer by their spans' scores."""
    for row in _header("set", "sentences", "wrong", "AUC-PR"):
        yield row
    for name in bench.labelled("long_wikibio"):
        wrong, doubts = [], []
        for result in await bench.results(name):
            start = 0
            for sentence in result.row.raw["sentences"]:
                start = max(start, result.row.case.answer.find(sentence["text"][:30], start))
                end = start + len(sentence["text"])
                scores = [span.score for span in result.finding.spans if span.start < end and start < span.end]
                wrong.append(not sentence["correct"])
                doubts.append(1 - min(scores, default=1))
        yield name, str(len(wrong)), f"{np.mean(wrong):.0%}", f"{average_precision_score(wrong, doubts):.3f}"


async def flags(bench: Bench):
    """The answers flagged by default. Reflections are recorded for chat_recorded, and approve elsewhere."""
    for row in _header("set", "wrong answers", "right answers"):
        yield row
    for name in bench.sets:
        yield name, *_flagged(await bench.results(name))


async def reflection(bench: Bench):
    """What reflection adds on chat_recorded: the answers flagged, and the AUROC of the score."""
    for row in _header("set", "setting", "wrong answers", "right answers", "AUROC"):
        yield row
    for name in bench.labelled("chat_recorded"):
        rows = bench.sets[name]
        settings = {
            "default": await bench.results(name),
            "the data set's own second reflection": await run(rows, bench.models),
            "`flag_rejected: false`": await bench.results(name, flag_rejected=False),
            "reflections that always approve": await run([replace(r, reflections=[]) for r in rows], bench.models),
        }
        settings |= {f"`beta: {b}`": await bench.results(name, beta=b, flag_rejected=False) for b in (0, 0.5, 1)}
        for setting, results in settings.items():
            yield name, setting, *_flagged(results), _auroc(results, lambda r: blend(r.finding, None))


async def marks(bench: Bench):
    """Rejected answers with a planted error, in which the sentence marked as faulty is one that was changed."""
    for row in _header("set", "marked rightly"):
        yield row
    for name in {"chat_recorded"} & bench.sets.keys():
        results, hits = await bench.results(name), []
        original = {r.row.source: r.row.case.answer for r in results if r.row.correct}
        for result in (r for r in results if not r.row.correct and "rejected" in r.finding.parts):
            right, wrong = original[result.row.source], result.row.case.answer
            edits = SequenceMatcher(None, right, wrong, autojunk=False).get_opcodes()
            changed = [(start, end) for kind, _, _, start, end in edits if kind != "equal"]
            marked = [span for span in result.finding.spans if span.label == "rejected"]
            hits.append(any(span.start <= end and start < span.end for span in marked for start, end in changed))
        yield name, intervals.share(hits)


async def economy(bench: Bench):
    """`economy` against `thorough`: the text that its calls send and get, and the wrong answers that it flags."""
    for row in _header("set", "samples", "reflections", "text", "wrong answers flagged", "right answers flagged"):
        yield row
    groups = {name: [name] for name in bench.sets} | {"all of chat_recorded": bench.labelled("chat_recorded")}
    for label, names in (groups | {"all sets": list(bench.sets)}).items():
        full = [result for name in names for result in await bench.results(name)]
        staged = [result for name in names for result in await bench.results(name, profile="economy")]
        if full:
            sources = [r.row.source for r in full]
            calls = np.mean([(len(r.calls.samples), len(r.calls.reflections)) for r in staged], axis=0)
            spent = intervals.ratio(sources, [r.spent for r in staged], [r.spent for r in full])
            caught = intervals.ratio(sources, *([r.flagged and not r.row.correct for r in rs] for rs in (staged, full)))
            alarms = (sum(r.flagged and r.row.correct for r in results) for results in (staged, full))
            yield label, *(f"{count:.1f}" for count in calls), spent, caught, "{} against {}".format(*alarms)


def _is_right(text: str, row: dict) -> bool:
    """Graded apart from the check's own reading: the last number, or the last option letter that is named."""
    if row["kind"] == "choice":
        letters = re.findall(r"""(?:Answer\(\W?|(?i:answer|option|choice)(?: is)?:? \(?|^\W*)([A-E])\b""", text)
        return letters[-1:] == [row["reference"]]
    numbers = re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text.rpartition("\\boxed")[2]))
    reference = float(str(row["reference"]).replace(",", ""))
    return bool(numbers) and float(numbers[0 if "\\boxed" in text else -1]) == reference


async def repair(bench: Bench):
    """Accuracy with `repair: true`, and how many answers it replaces, mends and spoils."""
    for row in _header("set", "before", "after", "replaced", "mended", "spoiled"):
        yield row
    for name in bench.labelled("math", "choice"):
        results = await bench.results(name, repair=True)
        replaced = [(r.row.raw, r.outcome.replacement) for r in results if r.outcome.replacement]
        changes = [_is_right(case.actual_output, row) - row["correct"] for row, case in replaced]
        right = sum(r.row.correct for r in results)
        accuracies = (f"{count / len(results):.1%}" for count in (right, right + sum(changes)))
        yield name, *accuracies, *map(str, (len(changes), changes.count(1), changes.count(-1)))


async def cases(path: Path, models: Models) -> str:
    lines = [line for line in read_lines(path) if line["group"] == "confidence"]
    given = [Case(**{key: value for key, value in line["case"].items() if key != "checks"}) for line in lines]
    rows = [Row(case, list(map(Reply.of, case.samples or ())), [], True, "", {}) for case in given]
    results = await run(rows, models)
    return intervals.share([r.flagged == (line["want"] == "stop") for r, line in zip(results, lines, strict=True)])
