"""Runs the confidence check on recorded answers, with the recorded samples in place of an upstream."""

import asyncio
import json
import random
from dataclasses import dataclass, field
from pathlib import Path

from guard.checks.registry import build_rule
from guard.core.case import Case, Reply
from guard.core.engine import Outcome, Scoring
from guard.core.policy import Policy
from guard.core.protocols import Context
from models.cached_models import CachedModels

CHINESE = Path(__file__).with_name("chinese.jsonl")
_LONG_UNLABELLED = ("choice", "long", "math_gsm8k_gpt35")


def read_sets(data: Path, names: list[str] | None, limit: int | None) -> dict[str, list[dict]]:
    """With a limit, the same random rows on every run."""
    sets = {}
    for path in [*sorted((data / "consistency").glob("*.jsonl")), CHINESE]:
        if not names or any(path.stem.startswith(name) for name in names):
            with path.open(encoding="utf-8") as lines:
                rows = [json.loads(line) for line in lines]
            sets[path.stem] = random.Random(0).sample(rows, len(rows))[:limit]
    return sets


class Replay:
    """A sampler that hands out a row's samples, and a model that approves of every answer."""

    def __init__(self, samples: list[str]) -> None:
        self.samples, self.drawn = samples, set()

    def draw(self, draws):
        self.drawn.update(draw.index for draw in draws)
        futures = [asyncio.get_running_loop().create_future() for _ in draws]
        for future, draw in zip(futures, draws, strict=True):
            future.set_result(Reply.of(self.samples[draw.index]))
        return futures

    async def ask(self, prompt, **_):
        return Reply(text="A")


@dataclass(frozen=True)
class Result:
    row: dict
    outcome: Outcome
    drawn: int

    @property
    def finding(self):
        return self.outcome.verdict.findings["confidence"]

    @property
    def consistency(self) -> float:
        """An answer with no score, such as a refusal, ranks lowest."""
        return self.finding.parts.get("consistency", 0.0)

    @property
    def flagged(self) -> bool:
        return self.outcome.verdict.action != "pass"


async def run(rows: list[dict], models, **options) -> list[Result]:
    """The check sees a row's question, answer and samples, and nothing else."""
    policy = Policy("bench", {"confidence": build_rule("confidence", options)}, deadline_s=600)
    results = []
    for row in rows:
        replay = Replay(row["samples"])
        scoring = Scoring(policy, Context(models, replay, lambda _, replay=replay: replay))
        outcome = await scoring.judge(Case(input=row["question"], actual_output=row["answer"]))
        results.append(Result(row, outcome, len(replay.drawn)))
    return results


@dataclass
class Bench:
    sets: dict[str, list[dict]]
    models: CachedModels
    methods: list[str]
    paper_limit: int | None
    _done: dict = field(default_factory=dict)

    def labelled(self, *kinds: str) -> list[str]:
        """The sets with right and wrong answers, of these kinds if any are given."""
        return [name for name in self.sets if name != "open_ended" and name.startswith(kinds or "")]

    async def results(self, name: str, **options) -> list[Result]:
        key = name, *sorted(options.items())
        if key not in self._done:
            rows = [row for row in self.sets[name] if name == "open_ended" or row["kind"] != "open_ended"]
            if options.get("profile") == "paper" and name.startswith(_LONG_UNLABELLED):
                rows = rows[: self.paper_limit]
            self._done[key] = await run(rows, self.models, **options)
        return self._done[key]
