"""The default policy past its capacity: python -m bench.load.overload --data DIR [--beside CHECKOUT]"""

import argparse
import asyncio
import itertools
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

import aiohttp

from bench.load.rig import session
from bench.speed import servers
from bench.speed.common import Row, Run, duration, table
from bench.speed.turns import Turn, rag_turns
from tests.support.servers import ProcessServer, request
from tests.support.upstream import Call, Upstream

_UPSTREAM_S = 0.5
_WARM_UP_S, _WINDOW_S = 25, 45
_LARGE, _LARGE_BYTES = 12, 900_000
_CONFIG = {"inference": {"threads": 1, "cache_size": 500}}
"""The cache is too small to know a turn that comes round again."""


class Result(NamedTuple):
    ended: float
    wait: float
    coverage: str
    reasons: str


class Traffic:
    """The model's name says which turn a call belongs to."""

    def __init__(self, upstream: Upstream, client: aiohttp.ClientSession, turns: list[Turn]) -> None:
        self._upstream, self._client, self._turns = upstream, client, turns
        self._numbers, self._live = itertools.count(), dict[str, Turn]()
        self.samples = Counter[str]()
        upstream.script(before=self._reply)

    async def _reply(self, call: Call) -> str:
        self._upstream.calls.clear()
        turn, drawn = self._live[call.body["model"]], self.samples[call.body["model"]]
        self.samples[call.body["model"]] += call.purpose == "sample"
        await asyncio.sleep(_UPSTREAM_S * (call.purpose != "reflection"))
        return {"primary": turn.answer, "reflection": "A"}.get(call.purpose) or turn.samples[drawn % len(turn.samples)]

    async def ask(self, turn: Turn | None = None) -> Result:
        number, began = next(self._numbers), time.monotonic()
        turn = self._live[f"m{number}"] = turn or self._turns[number % len(self._turns)]
        body: Row = turn.body | {"model": f"m{number}", "stream": False}
        async with self._client.post("/v1/chat/completions", json=body, raise_for_status=True) as reply:
            await reply.read()
        now, headers = time.monotonic(), reply.headers
        return Result(now, now - began - _UPSTREAM_S, headers["x-guard-coverage"], headers.get("x-guard-reasons", ""))

    async def capacity(self) -> float:
        """Full verdicts a second, for three clients that each wait for their reply and share all the turns."""
        began, results, turns = time.monotonic(), [], iter(self._turns)

        async def client() -> None:
            for turn in turns:
                results.append(await self.ask(turn))

        await asyncio.gather(*(client() for _ in range(3)))
        return sum(result.coverage == "full" for result in results) / (time.monotonic() - began)

    async def overload(self, rate: float) -> list[Result]:
        """Requests arrive at random. These are the ones that end once the queue has had time to fill."""
        rng, began, tasks, due = random.Random(0), time.monotonic(), [], 0.0
        while (due := due + rng.expovariate(rate)) < _WARM_UP_S + _WINDOW_S:
            await asyncio.sleep(began + due - time.monotonic())
            tasks.append(asyncio.ensure_future(self.ask()))
        results = [task.result() for task in tasks if task.done()]
        await _abandon(tasks)
        return [result for result in results if result.ended > began + _WARM_UP_S]

    async def short_waits(self, rivers: Iterator[str]) -> float:
        """They come a second apart, whether or not the last is answered."""
        asked = []
        for river in itertools.islice(rivers, 7):
            samples = [f"Traffic first crossed the {river} in 1932.", f"It was finished over the {river} in 1932."]
            turn = Turn(request(f"When did the {river} bridge open?"), f"The {river} bridge opened in 1932.", samples)
            asked.append(asyncio.ensure_future(self.ask(turn)))
            await asyncio.sleep(1)
        return median(result.wait for result in await asyncio.gather(*asked))

    async def beside_large(self) -> tuple[float, float]:
        rivers = (f"{start}{end}" for start in ("Al", "Der", "Ken", "Win") for end in ("by", "ford", "ton", "wick"))
        alone = await self.short_waits(rivers)
        passages = [passage for turn in self._turns for passage in re.findall("<document>.*", str(turn.system))]

        async def large(turn: Turn) -> None:
            drawn = enumerate(random.Random(turn.answer).choices(passages, k=5000))
            marked = "\n".join(text.replace(">", f">Note {at}. ", 1) for at, text in drawn)[:_LARGE_BYTES]
            messages = [{"role": "system", "content": f"{turn.system}\n{marked}"}, turn.body["messages"][-1]]
            await self.ask(turn._replace(body=request(messages)))

        tasks = [asyncio.ensure_future(large(turn)) for turn in self._turns[:_LARGE]]
        await asyncio.sleep(2)
        beside = await self.short_waits(rivers)
        await _abandon(tasks)
        return alone, beside


async def _abandon(tasks: list[asyncio.Future]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.sleep(3)


async def measure(upstream: Upstream, server: ProcessServer, turns: list[Turn]) -> dict[str, str]:
    async with session(server) as client:
        traffic = Traffic(upstream, client, turns)
        capacity = await traffic.capacity()
        figures = {"Capacity: full verdicts a second": f"{capacity:.2f}"}
        for times in (3, 10):
            traffic.samples.clear()
            results = await traffic.overload(times * capacity)
            full = [result.wait for result in results if result.coverage == "full"]
            shed = [result.wait for result in results if ":failed" in result.reasons]
            deaf = sum("toxicity:failed" in result.reasons for result in results)
            sampled = sum(map(bool, traffic.samples.values())) / len(traffic.samples)
            figures |= {
                f"At {times}×: full verdicts, as a share of capacity": f"{len(full) / _WINDOW_S / capacity:.0%}",
                f"At {times}×: their added wait, median": duration(median(full)) if full else "",
                f"At {times}×: added wait of the others, median": duration(median(shed)) if shed else "",
                f"At {times}×: toxicity failed": f"{deaf} of {len(results)}",
                f"At {times}×: requests that paid for samples": f"{sampled:.0%}",
            }
        alone, beside = await traffic.beside_large()
        name = f"A short request's added wait: alone, and beside {_LARGE} of 0.9 MB"
        return figures | {name: f"{duration(alone)}, {duration(beside)}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds grounding/")
    parser.add_argument("--beside", type=Path, help="a checkout of another version, to measure in the same run")
    args = parser.parse_args()
    turns = rag_turns(Run(args.data, 1))
    checkouts = [None, args.beside] if args.beside else [None]
    columns = []
    for checkout in checkouts:
        with closing(Upstream()) as upstream, servers.guard(upstream, _CONFIG, checkout) as server:
            columns.append(asyncio.run(measure(upstream, server, turns)))
    header = ["Measure", *(checkout.name if checkout else "This version" for checkout in checkouts)]
    table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
