"""What a judge adds, from recorded replies. Each was asked about all claims, so any choice of them can be tried."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench import intervals
from guard.checks.hallucination.check import JUDGED_SCORES, MOST_JUDGED
from guard.checks.hallucination.context import find_context
from guard.checks.hallucination.second_opinion import prompt, rulings
from models.confidence.corpus import read_lines
from models.hallucination.corpus import CHAT, Answer, case_of

_REPLIES = Path(__file__).with_name("replies.jsonl")
_EACH_KIND = 20
"""The good answers, and the bad ones, that are taken from each set."""


def write_prompts(answers: Sequence[Answer], path: Path) -> None:
    """No source comes twice, so that whoever answers them cannot compare two answers."""
    taken, sources, lines = Counter[tuple[str, bool]](), set(), []
    for answer in answers:
        kind, case = (answer.name, answer.hallucinated), case_of(answer.row)
        fits = answer.name in CHAT and 0 < len(answer.claims) <= MOST_JUDGED
        if fits and taken[kind] < _EACH_KIND and answer.source not in sources:
            taken[kind] += 1
            sources.add(answer.source)
            asked = prompt(case, find_context(case), [one.claim.text for one in answer.claims])
            lines.append(
                {"id": answer.row["id"], "starts": [one.claim.start for one in answer.claims], "prompt": asked}
            )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def table(answers: Sequence[Answer], scores: Sequence[list[float]]) -> None:
    replies = {line["id"]: line for line in read_lines(_REPLIES)}
    rows = [
        (one, row) for one, row in zip(answers, scores, strict=True) if one.name in CHAT and one.row["id"] in replies
    ]
    bad = np.array([answer.hallucinated for answer, _ in rows])
    if not bad.any():
        return
    print(f"\n| the judge sees claims above | calls | AUROC | bad flagged | good flagged |\n{'| --- ' * 5}|")
    for least in (1, 0.5, 0.3, 0.2, 0.1, 0.05, 0):
        judged = [_judged(answer, row, replies[answer.row["id"]], least) for answer, row in rows]
        worst = np.array([max(row, default=0) for row in judged])
        calls = np.mean([max(row, default=0) > least for _, row in rows])
        shares = (intervals.share((worst[kind] > 0.5).tolist()) for kind in (bad, ~bad))
        auroc = intervals.auroc([answer.source for answer, _ in rows], bad, worst)
        print(f"| {least} | {calls:.0%} | {auroc} | {' | '.join(shares)} |")


def _judged(answer: Answer, scores: list[float], recorded: dict, least: float) -> list[float]:
    labels = {
        recorded["starts"][at]: label for at, label in rulings(recorded["reply"], len(recorded["starts"])).items()
    }
    return [
        JUDGED_SCORES[labels[one.claim.start]]
        if score > least and not one.mismatched and one.claim.start in labels
        else score
        for one, score in zip(answer.claims, scores, strict=True)
    ]
