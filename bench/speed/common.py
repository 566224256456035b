"""What the measures share: the run's options, cases from the data folder, a CPU clock and tables."""

import asyncio
import gzip
import json
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guard.config import load_config
from guard.core.finding import Finding
from guard.runtime import Guard

Row = dict[str, Any]


@dataclass(frozen=True)
class Run:
    data: Path
    scale: float
    beside: Path | None = None

    def count(self, usual: int) -> int:
        return max(1, round(usual * self.scale))

    def sets(self, *patterns: str) -> dict[str, list[Row]]:
        """Each matching file's rows, in an order that is random but the same in every run."""
        found = {}
        for pattern in patterns:
            if not (paths := sorted(self.data.glob(f"{pattern}.jsonl*"))):
                raise SystemExit(f"{self.data} has no {pattern}.jsonl")
            for path in paths:
                with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
                    rows = [json.loads(line) for line in lines]
                random.Random(0).shuffle(rows)
                found[path.name.partition(".")[0]] = rows
        return found

    def draw(self, usual: int, *patterns: str) -> list[Row]:
        """As many rows from each matching set."""
        return [row for rows in self.sets(*patterns).values() for row in rows[: self.count(usual)]]


def sampled_case(row: Row) -> Row:
    return {"input": row["question"], "actual_output": row["answer"], "samples": row["samples"][:5], "reflections": []}


def grounded_case(row: Row) -> Row:
    context = row["context"]
    documents = context if isinstance(context, list) else [context]
    return {"input": row["question"] or "", "actual_output": row["answer"], "retrieval_context": documents}


def text_case(text: str) -> Row:
    return {"input": "", "actual_output": text}


def first_words(texts: Iterable[str], count: int) -> str:
    """The texts end to end, cut after that many words."""
    return " ".join(" ".join(texts).split()[:count])


def biography(rows: Sequence[Row], words: int) -> Row:
    """One long answer and its samples, joined from recorded ones. No part of a sample is longer than the answer's."""
    answers, samples = [], []
    for row in rows:
        if words > 0:
            answers.append(first_words([row["answer"]], words))
            size = len(answers[-1].split())
            samples.append([first_words([sample], size) for sample in row["samples"][:5]])
            words -= size
    joined = ["\n\n".join(parts) for parts in zip(*samples, strict=True)]
    return {"question": "Write short biographies of these people.", "answer": "\n\n".join(answers), "samples": joined}


class Scorer:
    """One check at its defaults, in this process, on one thread, with the cache of model results off."""

    def __init__(self, check: str, backend: str = "auto") -> None:
        inference = {"threads": 1, "cache_size": 0, "backend": backend}
        policy = {"checks": [check], "deadline_s": 3600}
        self.guard = Guard(load_config({"inference": inference, "policies": {"default": policy}}))
        self._check, self._loop = check, asyncio.Runner()

    def __enter__(self) -> "Scorer":
        self._loop.run(self.guard.warm())
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.run(self.guard.aclose())
        self._loop.close()

    def score(self, case: Row) -> Finding:
        return self._loop.run(self.guard.score(case)).findings[self._check]

    def cpu(self, cases: Sequence[Row], warm: bool = True) -> float:
        """Mean CPU seconds a case, of all threads, after a warm-up. A failure would be cheap, so it is an error."""
        if warm:
            self.score(cases[0])
        started = time.process_time()
        findings = [self.score(case) for case in cases]
        spent = time.process_time() - started
        if failed := [finding.reason for finding in findings if finding.status == "failed"]:
            raise SystemExit(f"{self._check} failed on {len(failed)} of {len(cases)} cases: {failed[0]}")
        return spent / len(cases)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def comparison(measure: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [measure, duration(ours), f"{peer}, {duration(theirs)}", f"{theirs / ours:.1f}×"]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as it comes, so that a run that is cut short loses nothing."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
