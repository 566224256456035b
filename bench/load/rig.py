"""A `guard serve` process with the default policy, in front of the tests' scripted upstream."""

import asyncio
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import aiohttp

from guard import Case, Context, Finding
from tests.support.servers import ProcessServer
from tests.support.upstream import Call, Upstream


async def count_tasks(case: Case, ctx: Context) -> Finding:
    """A check, so that it runs inside the guard's process."""
    return Finding(score=1, parts={"tasks": len(asyncio.all_tasks())})


@contextmanager
def rig() -> Iterator[tuple[Upstream, ProcessServer]]:
    config = {"policies": {"probe": {"selectable": True, "checks": {"probe": {"type": f"{__name__}:count_tasks"}}}}}
    env = {"PYTHONPATH": str(Path(__file__).parents[2])}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Upstream()) as upstream,
        closing(ProcessServer(Path(folder), config, "--upstream", upstream.url, env=env)) as guard,
    ):
        yield upstream, guard


def session(guard: ProcessServer) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(guard.url, connector=aiohttp.TCPConnector(limit=0))


async def tasks_in(client: aiohttp.ClientSession) -> int:
    async with client.post("/guard/score", json={"input": "", "policy": "probe"}) as reply:
        return int((await reply.json())["findings"]["probe"]["parts"]["tasks"])


def order_of(call: Call) -> int:
    """Every question names an order, so each call can be traced to its request."""
    return int(re.findall(r"order (\d+)", call.prompt)[0])
