"""Runs the confidence check on recorded answers, with recorded samples and reflections in place of an upstream."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from guard.checks.confidence.prompts import reply_text
from guard.checks.registry import build_rule
from guard.core.case import Reply, message_text
from guard.core.engine import Outcome, Scoring
from guard.core.finding import Finding
from guard.core.policy import Policy
from guard.core.protocols import Context, Draw, Models
from models.confidence.corpus import Row, read_lines

HERE = Path(__file__).parent


def with_our_reflections(rows: list[Row]) -> list[Row]:
    """The data set's second reflections answer an earlier prompt. These answer the one that is shipped."""
    ours = {line["id"]: line["reply"] for line in read_lines(HERE / "reflections.jsonl")}
    return [
        replace(row, reflections=[*(row.reflections or ["A"])[:1], ours[row.raw["id"]]])
        if row.raw["id"] in ours
        else row
        for row in rows
    ]


def with_brief_samples(rows: list[Row]) -> list[Row]:
    """The first two samples as `economy` asks for them, where those were recorded."""
    brief = {line["source"]: line["samples"] for line in read_lines(HERE / "brief_samples.jsonl")}
    return [
        replace(row, samples=[*map(Reply.of, brief[row.source]), *row.samples[2:]]) if row.source in brief else row
        for row in rows
    ]


class Replay:
    """Hands out a row's samples and reflections. Where a row has none of the latter, the model approves."""

    def __init__(self, row: Row) -> None:
        self._row = row
        self.samples: dict[int, int] = {}
        self.reflections: list[int] = []
        """The size of each call in bytes of UTF-8, prompt and reply together."""

    def draw(self, draws: Sequence[Draw]) -> list[asyncio.Future[Reply]]:
        request = "".join(map(message_text, self._row.case.messages))
        futures = [asyncio.get_running_loop().create_future() for _ in draws]
        for future, draw in zip(futures, draws, strict=True):
            future.set_result(reply := self._row.samples[draw.index])
            self.samples[draw.index] = _size(request, draw.instruction, reply_text(reply.text, reply.tool_calls))
        return futures

    async def ask(self, prompt: str, **_: Any) -> Reply:
        text = (self._row.reflections[len(self.reflections) :] or ["A"])[0]
        self.reflections.append(_size(prompt, text))
        return Reply(text=text)


def _size(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)


@dataclass(frozen=True)
class Result:
    row: Row
    outcome: Outcome
    calls: Replay

    @property
    def finding(self) -> Finding:
        return self.outcome.verdict.findings["confidence"]

    @property
    def consistency(self) -> float:
        """An answer with no score, such as a refusal, ranks lowest."""
        return self.finding.parts.get("consistency", 0.0)

    @property
    def flagged(self) -> bool:
        return self.outcome.verdict.action != "pass"

    @property
    def spent(self) -> int:
        return sum(self.calls.samples.values()) + sum(self.calls.reflections)


async def run(rows: list[Row], models: Models, **options: Any) -> list[Result]:
    results = []
    for row in rows:
        rule = build_rule("confidence", options | {"k": min(options.get("k", 5), len(row.samples))})
        replay = Replay(row)
        context = Context(models, replay, lambda _, replay=replay: replay)
        scoring = Scoring(Policy("bench", {"confidence": rule}, deadline_s=600), context)
        results.append(Result(row, await scoring.judge(row.case), replay))
    return results


@dataclass
class Bench:
    sets: dict[str, list[Row]]
    models: Models
    methods: list[str]
    paper_limit: int | None
    _done: dict[tuple, list[Result]] = field(default_factory=dict)

    def labelled(self, *kinds: str) -> list[str]:
        """The sets with right and wrong answers, of these kinds if any are given."""
        return [name for name in self.sets if name != "open_ended" and name.startswith(kinds or "")]

    async def results(self, name: str, **options: Any) -> list[Result]:
        key = name, *sorted(options.items())
        if key not in self._done:
            rows, profile = with_our_reflections(self.sets[name]), options.get("profile")
            rows = with_brief_samples(rows) if profile == "economy" else rows
            self._done[key] = await run(
                rows[: self.paper_limit if profile == "paper" else None], self.models, **options
            )
        return self._done[key]
