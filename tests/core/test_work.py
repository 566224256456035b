import asyncio
import threading

import pytest

from guard.core.work import CURRENT, Work, off_loop


@pytest.mark.anyio
async def test_small_work_does_not_wait_behind_large():
    release = threading.Event()

    async def run(size, function):
        CURRENT.set(Work(size=size))
        return await off_loop(function)

    large = [asyncio.ensure_future(run(900_000, release.wait)) for _ in range(40)]
    try:
        assert await asyncio.wait_for(asyncio.ensure_future(run(100, lambda: "done")), 30) == "done"
    finally:
        release.set()
    await asyncio.gather(*large)
