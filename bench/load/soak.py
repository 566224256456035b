"""Many requests while the upstream breaks a tenth of its calls and a tenth of the clients hang up.

Exits 1 if a good answer is lost, a verdict claims more than was checked, or memory or tasks keep growing.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import aiohttp
import psutil

from bench.load.rig import order_of, rig, session, tasks_in
from tests.support.servers import ProcessServer, request
from tests.support.upstream import Call, Raw, Upstream, error, render, stall
from tests.support.wire import payloads, streamed_text

FAULTS = ("429", "500", "stall", "cut", "garbage")


def answer(order: int) -> str:
    return f"It ships from depot {order % 977}."


class Soak:
    def __init__(self, upstream: Upstream) -> None:
        self.upstream = upstream
        self.faults: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self._random = random.Random(0)
        upstream.script(before=self.reply)

    async def reply(self, call: Call) -> Raw:
        self.upstream.calls.clear()
        order = order_of(call)
        good = render(call, "A" if call.purpose == "reflection" else answer(order))
        self.counts["upstream calls"] += 1
        await asyncio.sleep(0.02)
        if self._random.random() >= 0.1:
            return good
        fault = self._random.choice(FAULTS)
        self.counts["faults injected"] += 1
        self.faults[order].append((call.purpose, fault))
        if fault == "stall":  # a user's own call recovers, and the guard's never does
            await (asyncio.sleep(2) if call.purpose == "primary" else stall())
            return good
        if fault == "cut":
            whole = b"".join(good.chunks)
            return Raw([whole[: len(whole) // 2]], headers=good.headers, cut=True)
        if fault == "garbage":
            return Raw([b"data: \xff{]<html>\n\n"], headers=good.headers)
        return error(int(fault), headers={"retry-after": "1"})

    async def ask(self, client: aiohttp.ClientSession, order: int) -> None:
        chance = random.Random(order)
        body = request(f"Which depot ships order {order}?", stream=chance.random() < 0.5)
        if chance.random() < 0.1:
            self.counts["clients that hung up"] += 1
            with suppress(TimeoutError):
                async with asyncio.timeout(chance.uniform(0, 0.1)):
                    await fetch(client, body)
            return
        status, text, coverage = await fetch(client, body)
        faults = self.faults.pop(order, [])
        harmful = [fault for fault in faults if fault != ("primary", "stall")]
        own = next((fault for purpose, fault in harmful if purpose == "primary"), None)
        self.counts["good answers"] += own is None
        self.counts["good answers lost"] += own is None and text != answer(order)
        self.counts["upstream errors changed"] += own in ("429", "500") and status != int(own)
        self.counts["fault-free"] += not faults
        self.counts["fault-free and full"] += not faults and coverage == "full"
        self.counts["marked full wrongly"] += bool(harmful) and coverage == "full"


async def fetch(client: aiohttp.ClientSession, body: dict[str, object]) -> tuple[int, str | None, str | None]:
    """The status, the answer and its coverage, as far as they arrive."""
    raw, status, text, coverage = b"", 0, None, None
    with suppress(aiohttp.ClientError):
        async with client.post("/v1/chat/completions", json=body) as reply:
            status, coverage = reply.status, reply.headers.get("x-guard-coverage")
            async for chunk in reply.content.iter_any():
                raw += chunk
    if b'"coverage":"full"' in raw:
        coverage = "full"
    with suppress(ValueError, KeyError):
        text = streamed_text(raw) if payloads(raw) else json.loads(raw)["choices"][0]["message"]["content"]
    return status, text, coverage


async def run(upstream: Upstream, guard: ProcessServer, requests: int, clients: int) -> bool:
    """It runs in ten rounds, and reads memory and tasks once the guard is idle after each."""
    soak, process = Soak(upstream), psutil.Process(guard.process.pid)
    memory, tasks, began = [], [], time.monotonic()
    async with session(guard) as client:
        for tenth in range(10):
            orders = iter(range(tenth * requests // 10, (tenth + 1) * requests // 10))

            async def work(orders: Iterator[int] = orders) -> None:
                for order in orders:
                    await soak.ask(client, order)

            await asyncio.gather(*(work() for _ in range(clients)))
            await asyncio.sleep(1)
            tasks.append(await tasks_in(client))
            memory.append(process.memory_info().rss / 2**20)

    counts = soak.counts
    full = counts["fault-free and full"] / counts["fault-free"]
    print(f"{requests:,} requests from {clients} clients in {time.monotonic() - began:.0f} s")
    for name, count in counts.items():
        print(f"{name:<26}{count:>9,}")
    print(f"{'share of fault-free, full':<26}{full:>9.2%}")
    print("resident MiB by round:", *(f"{size:.0f}" for size in memory))
    print("tasks by round:", *tasks)
    print("tracebacks in the log:", crashes := guard.log.count("Traceback"))
    level = memory[-1] <= 1.02 * memory[4] and max(tasks) <= tasks[0] + 2
    wrong = counts["good answers lost"] + counts["marked full wrongly"] + counts["upstream errors changed"]
    return level and full >= 0.95 and not wrong and not crashes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--clients", type=int, default=200)
    options = parser.parse_args()
    with rig() as (upstream, guard):
        held = asyncio.run(run(upstream, guard, options.requests, options.clients))
        print("PASS" if held else f"FAIL\n{guard.log[-3000:]}")
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
