"""Figures of the hallucination check: python -m bench.hallucination --data DIR [--cache FILE]"""

import argparse
import asyncio
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench import intervals
from bench.hallucination import second_opinion
from guard.checks.hallucination.model import shipped
from guard.inference import InferenceSettings
from models.hallucination.corpus import CHAT, FITTED, UNFITTED, Answer, measure_sets
from models.hallucination.fitting import cross_validate


def table(answers: Sequence[Answer], scores: Sequence[list[float]]) -> None:
    """An answer that the check fails on is flagged, and one that it skips is not."""
    print(f"| set | answers | AUROC | bad flagged | good flagged |\n{'| --- ' * 5}|")
    means = []
    for name in dict.fromkeys(answer.name for answer in answers):
        own = [
            (one, max(row, default=one.failed)) for one, row in zip(answers, scores, strict=True) if one.name == name
        ]
        bad, worst = np.array([one.hallucinated for one, _ in own]), np.array([score for _, score in own], float)
        auroc = intervals.auroc([one.source for one, _ in own], bad, worst) if bad.any() else ""
        flagged = [(worst[rows] > 0.5).tolist() for rows in (bad, ~bad)]
        print(f"| {name} | {len(own)} | {auroc} | {' | '.join(map(intervals.share, flagged))} |")
        if name in CHAT:
            means.append([intervals.area(bad, worst), *map(np.mean, flagged)])
    if len(means) == len(CHAT):
        print("| mean of the chat sets | | {:.3f} | {:.0%} | {:.0%} |".format(*np.mean(means, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds grounding/ and chat/")
    parser.add_argument("--sets", nargs="+", choices=UNFITTED, help="only these, scored by the shipped weights")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' results between runs of one back end")
    parser.add_argument("--backend", choices=("auto", "int8", "float32", "torch"), default="auto")
    parser.add_argument("--prompts", type=Path, help="where to write the judge's prompts, to record replies to them")
    args = parser.parse_args()
    settings = InferenceSettings(threads=1, backend=args.backend)
    answers = asyncio.run(measure_sets(args.data, args.sets or UNFITTED + FITTED, settings, args.cache))
    if args.sets:
        scores = [list(map(shipped().score, answer.claims)) for answer in answers]
    else:
        scores = cross_validate([answer for answer in answers if answer.name in FITTED], answers)
    table(answers, scores)
    second_opinion.table(answers, scores)
    if args.prompts:
        second_opinion.write_prompts(answers, args.prompts)


if __name__ == "__main__":
    main()
