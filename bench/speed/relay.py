"""The proxy's own CPU, with no check and no store, beside LiteLLM's."""

import asyncio
from collections.abc import Iterator
from contextlib import closing

import aiohttp
import numpy as np

from bench.speed import peers, servers
from bench.speed.common import Run, comparison
from tests.support.servers import request
from tests.support.upstream import Upstream

_CALLERS, _CHUNKS, _PAUSE_S = 16, 250, 0.02
_ROUNDS = 4


def measure(run: Run) -> Iterator[list[str]]:
    """The proxies take turns, so that a drift in the machine's speed falls on both."""
    config = {"store": {"enabled": False}, "policies": {"default": {"checks": {}}}}
    with (
        closing(Upstream()) as upstream,
        servers.guard(upstream, config) as server,
        peers.litellm(upstream.url) as peer,
    ):
        proxies = (server.url, server.process.pid), peer
        ours, theirs = np.mean([[_costs(upstream, *proxy, run) for proxy in proxies] for _ in range(_ROUNDS)], axis=0)
    yield comparison("CPU for a relayed request, checks off", ours[0], "LiteLLM", theirs[0])
    yield comparison("CPU for a stream chunk, checks off", ours[1], "LiteLLM", theirs[1])


def _costs(upstream: Upstream, url: str, pid: int, run: Run) -> tuple[float, float]:
    """A chunk's cost is what a long stream costs beyond a stream of one word."""

    def cost(each: int, words: int, stream: bool) -> float:
        text = "".join(f"w{at} " for at in range(words - 1)) + "END"  # LiteLLM ends a stream that repeats itself
        upstream.script(lambda call: servers.paced(call, text, _PAUSE_S) if stream else text)
        before = servers.cpu_seconds(pid)
        asyncio.run(_load(url, each, stream))
        return (servers.cpu_seconds(pid) - before) / (each * _CALLERS)

    for stream in (False, True):
        cost(3, 5, stream)
    long, short = cost(run.count(2), _CHUNKS + 1, True), cost(run.count(8), 1, True)
    return cost(run.count(25), 30, False), (long - short) / _CHUNKS


async def _load(url: str, each: int, stream: bool) -> None:
    async def caller(session: aiohttp.ClientSession, number: int) -> None:
        await asyncio.sleep(number * _PAUSE_S / _CALLERS)
        for _ in range(each):
            async with session.post("/v1/chat/completions", json=request(stream=stream)) as reply:
                if b"END" not in (body := await reply.read()):
                    raise SystemExit(f"{url} did not relay the answer: {body[-500:]!r}")

    async with aiohttp.ClientSession(url, headers={"authorization": f"Bearer {peers.KEY}"}) as session:
        await asyncio.gather(*(caller(session, number) for number in range(_CALLERS)))
