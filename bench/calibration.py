"""How `guard calibrate` does on the labelled consistency sets: python bench/calibration.py --data DIR"""

import argparse
import asyncio
import json
from pathlib import Path

import numpy as np

from guard import Finding, Guard
from guard.review.calibrate.answers import Answer
from guard.review.calibrate.fit import HeldOut, fit, outcome
from guard.review.calibrate.sample import build
from guard.review.calibrate.threshold import Aim, Cuts, lowest_threshold

AIMS = [Aim(error, 0.95) for error in (0.05, 0.1, 0.2, 0.3)]
REPEATS_OF_FOLDS = 20


def read(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def score(rows, path):
    """The default confidence check, on the first five recorded samples and no reflection."""
    async with Guard.from_config({"policies": {"default": {"deadline_s": 600}}}) as guard:
        lines = []
        for row in rows:
            case = {"input": row["question"], "actual_output": row["answer"], "samples": row["samples"][:5]}
            verdict = await guard.score(case | {"reflections": []}, checks=["confidence"])
            lines.append(json.dumps({"id": row["id"], "score": verdict.confidence}) + "\n")
    path.write_text("".join(lines))


def samples(data, cache):
    cache.mkdir(parents=True, exist_ok=True)
    for path in sorted((data / "consistency").glob("*.jsonl")):
        if not (rows := [row for row in read(path) if row["kind"] != "open_ended"]):
            continue
        if not (cache / path.name).exists():
            asyncio.run(score(rows, cache / path.name))
        scores = {row["id"]: row["score"] for row in read(cache / path.name) if row["score"] is not None}
        answers = [
            Answer(row["id"], Finding(score=scores[row["id"]]), bool(row["correct"]), row["question"])
            for row in rows
            if row["id"] in scores
        ]
        yield path.stem, len(rows), build(answers, answers, "confidence", all_labels=False)


def split_results(sample, seed):
    """For each aim, of a threshold from half the questions: the share of the other half that passes, whether that
    half breaks the aim, whether the whole set does, and whether it does under the threshold that just meets the aim
    on the first half."""
    first = sample.parts(2, seed) == 0
    seen, unseen = sample.take(first), sample.take(~first)
    probability = fit(seen, AIMS[0]).probabilities(sample)
    cuts = Cuts.of(probability[first], seen)
    for aim in AIMS:
        threshold = lowest_threshold(probability[first], seen, aim)
        passed = probability >= (2 if threshold is None else threshold)
        plain = probability >= cuts.value[cuts.error <= aim.max_error].min(initial=2)
        passing, error = outcome(unseen, passed[~first])
        yield passing, *(e > aim.max_error for e in (error, outcome(sample, passed)[1], outcome(sample, plain)[1]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consistency/")
    parser.add_argument("--scores", type=Path, default=Path(".bench/confidence-scores"), help="where scores are cached")
    parser.add_argument("--splits", type=int, default=500)
    options = parser.parse_args()
    sets = list(samples(options.data, options.scores))

    print("| Set | Rows | Right | Calibration error (worst) | Brier | Base rate's Brier |\n|---|---|---|---|---|---|")
    for name, count, sample in sets:
        folds = [HeldOut.of(sample, AIMS[0], seed=seed) for seed in range(REPEATS_OF_FOLDS)]
        error, brier, base = np.array([(held.calibration_error, held.brier, held.base_brier) for held in folds]).T
        figures = f"{error.mean():.3f} ({error.max():.3f}) | {brier.mean():.3f} | {base.mean():.3f}"
        size = count if len(sample) == count else f"{len(sample)} of {count}"
        print(f"| {name} | {size} | {sample.correct.mean():.0%} | {figures} |")

    print(f"\nPasses / aim broken on the held-out half / on the whole set, in % of {options.splits} splits\n")
    print("| Set |", *(f"Aim {aim.max_error:.0%} |" for aim in AIMS))
    print("|---" * (len(AIMS) + 1) + "|")
    results = []
    for name, _, sample in sets:
        results.append(100 * np.mean([list(split_results(sample, seed)) for seed in range(options.splits)], axis=0))
        print(f"| {name} |", *(f"{a:.0f} / {b:.1f} / {c:.1f} |" if a else "refused |" for a, b, c, _ in results[-1]))
    cells = np.concatenate(results)
    active = cells[cells[:, 0] >= 10]
    print(f"\nIn the {len(active)} cells where at least 10% pass, mean and worst share of splits that break the aim:")
    for column, title in enumerate(("held-out half", "whole set", "whole set, with no margin"), 1):
        print(f"  {title}: {active[:, column].mean():.1f}%, {active[:, column].max():.1f}%")


if __name__ == "__main__":
    main()
