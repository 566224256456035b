"""Many requests at once on an upstream that takes a second a call, with samples that agree in other words.

Exits 1 if an answer is lost, or `/healthz` takes a second or more.
"""

import argparse
import asyncio
import itertools
import statistics
import sys
import time
from collections import Counter

import aiohttp
import psutil

from bench.load.rig import order_of, rig, session
from tests.support.servers import ProcessServer, request
from tests.support.upstream import Call, Upstream

REWORDINGS = itertools.cycle(
    [
        "A truck brings it over from warehouse {}.",
        "It travels by road, starting at warehouse {}.",
        "By truck, from warehouse {}.",
        "Warehouse {} sends it out on a lorry.",
        "Road freight from warehouse {}.",
    ]
)


def answer(order: int) -> str:
    return f"It goes by truck from warehouse {order + 1000}."


async def reply(call: Call) -> str:
    await asyncio.sleep(1)
    if call.purpose == "sample":
        return "Final answer: " + next(REWORDINGS).format(order_of(call) + 1000)
    return "A" if call.purpose == "reflection" else answer(order_of(call))


async def ask(client: aiohttp.ClientSession, order: int) -> tuple[bool, str, float]:
    began = time.monotonic()
    async with client.post("/v1/chat/completions", json=request(f"How is order {order} delivered?")) as got:
        arrived = got.status == 200 and (await got.json())["choices"][0]["message"]["content"] == answer(order)
        return arrived, got.headers.get("x-guard-coverage", "none"), time.monotonic() - began


async def run(upstream: Upstream, guard: ProcessServer, requests: int) -> bool:
    upstream.script(before=reply)
    health = []
    async with session(guard) as client:
        burst = asyncio.gather(*(ask(client, order) for order in range(requests)))
        while not burst.done():
            began = time.monotonic()
            async with client.get("/healthz", raise_for_status=True):
                health.append(time.monotonic() - began)
            await asyncio.sleep(0.05)
    arrived, coverages, seconds = zip(*burst.result(), strict=True)
    print(f"answers that arrived: {sum(arrived)} of {requests}")
    print(f"fully scored: {coverages.count('full') / requests:.1%} {dict(Counter(coverages))}")
    print(f"seconds to a reply: median {statistics.median(seconds):.1f}, slowest {max(seconds):.1f}")
    print(f"/healthz, ms: median {1000 * statistics.median(health):.0f}, slowest {1000 * max(health):.0f}")
    print(f"resident MiB: {psutil.Process(guard.process.pid).memory_info().rss / 2**20:.0f}")
    return all(arrived) and max(health) < 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=500)
    with rig() as (upstream, guard):
        held = asyncio.run(run(upstream, guard, parser.parse_args().requests))
    print("PASS" if held else "FAIL")
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
