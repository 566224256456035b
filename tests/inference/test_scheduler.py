import asyncio
import random
import threading

import pytest

from guard.core.errors import Failed
from guard.core.work import CURRENT, Priority, Work
from guard.inference.scheduler import Lane, Scheduler

pytestmark = pytest.mark.anyio


class Model:
    """Upper-cases texts. It holds the text "hold" until it is released, so that a test can fill the queue."""

    def __init__(self, batch_tokens=40):
        self.batches, self.holding, self.release = [], threading.Event(), threading.Event()
        self.lane = Lane("test", self.run, lambda _: 10, batch_tokens)

    def run(self, texts):
        if texts == ["hold"]:
            self.holding.set()
            self.release.wait(10)
        else:
            self.batches.append(list(texts))
        if "crash" in texts:
            raise RuntimeError("the user's secret")
        return [text.upper() for text in texts]

    async def submit(self, scheduler, *texts):
        task = asyncio.ensure_future(scheduler.run([(self.lane, text) for text in texts]))
        await asyncio.sleep(0)
        return task

    async def occupy(self, scheduler):
        task = await self.submit(scheduler, "hold")
        await asyncio.to_thread(self.holding.wait, 10)
        return task


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def scheduler(model):
    scheduler = Scheduler(threads=1, max_tokens=1000, cache_size=0)
    yield scheduler
    model.release.set()
    scheduler.close()


async def test_calls_share_a_batch_and_equal_jobs_run_once(model, scheduler):
    await model.occupy(scheduler)
    calls = [await model.submit(scheduler, *texts) for texts in (["a", "b", "a"], ["b", "c"], ["hold"])]
    model.release.set()
    assert await asyncio.gather(*calls) == [["A", "B", "A"], ["B", "C"], ["HOLD"]]
    assert [sorted(batch) for batch in model.batches] == [["a", "b", "c"]]


async def test_a_huge_call_does_not_starve_a_small_one_in_any_lane(model, scheduler):
    other = Lane("other", model.run, lambda _: 10, 40)
    await model.occupy(scheduler)
    huge = await model.submit(scheduler, *map(str, range(40)))
    small = await model.submit(scheduler, "small")
    elsewhere = asyncio.ensure_future(scheduler.run([(other, "elsewhere")]))
    await asyncio.sleep(0)
    model.release.set()
    await asyncio.gather(huge, small, elsewhere)
    assert model.batches[1] == ["elsewhere"]
    assert "small" in model.batches[2]


async def test_small_calls_finish_in_order_and_a_tasks_second_call_goes_first(model, scheduler):
    async def twice():
        await scheduler.run([(model.lane, "first")])
        await model.occupy(scheduler)
        others = [await model.submit(scheduler, *texts) for texts in ("abc", "def")]
        asyncio.get_running_loop().call_soon(model.release.set)
        await scheduler.run([(model.lane, "second")])
        await asyncio.gather(*others)

    await asyncio.ensure_future(twice())
    assert model.batches == [["first"], ["second", "a", "b", "c"], ["d", "e", "f"]]


async def test_a_full_queue_sheds_at_once_but_keeps_room_for_small_calls(model, scheduler):
    await model.occupy(scheduler)
    with pytest.raises(Failed, match="too long"):
        await (await model.submit(scheduler, *map(str, range(51))))
    first = await model.submit(scheduler, *map(str, range(50)))
    with pytest.raises(Failed, match="overloaded"):
        await (await model.submit(scheduler, *map(str, range(100, 130))))
    small = await model.submit(scheduler, "small")
    model.release.set()
    assert await small == ["SMALL"]
    assert len(await first) == 50


async def test_cancelled_work_is_dropped_unless_another_call_needs_it(model, scheduler):
    held = await model.occupy(scheduler)
    leaving = await model.submit(scheduler, "shared", *map(str, range(49)))
    staying = await model.submit(scheduler, "shared")
    for call in (leaving, held):
        call.cancel()
    await asyncio.gather(leaving, held, return_exceptions=True)
    fits_again = await model.submit(scheduler, *map(str, range(100, 149)))
    model.release.set()
    assert await staying == ["SHARED"]
    await fits_again
    assert {text for batch in model.batches for text in batch} == {"shared", *map(str, range(100, 149))}


async def test_a_crash_fails_its_batch_without_quoting_text_and_the_next_runs(model, scheduler):
    with pytest.raises(Failed, match=r"^the test model failed$"):
        await (await model.submit(scheduler, "crash", *"abcdefgh"))
    assert await (await model.submit(scheduler, "a")) == ["A"]


async def test_the_cache_forgets_the_least_recently_used(model):
    scheduler = Scheduler(threads=1, max_tokens=1000, cache_size=2)
    for text in "abacab":
        assert await (await model.submit(scheduler, text)) == [text.upper()]
    scheduler.close()
    assert model.batches == [["a"], ["b"], ["c"], ["b"]]


async def test_closing_fails_what_waits(model, scheduler):
    held = await model.occupy(scheduler)
    waiting = await model.submit(scheduler, "a")
    closing = asyncio.ensure_future(asyncio.to_thread(scheduler.close))
    for call in (waiting, held, await model.submit(scheduler, "b")):
        with pytest.raises(Failed, match="shutting down"):
            await call
    model.release.set()
    await closing


async def test_every_caller_gets_its_own_results_amid_threads_crashes_and_cancellations(model):
    scheduler, rng = Scheduler(threads=4, max_tokens=10**6, cache_size=5), random.Random(0)
    asked, calls = [], []
    for _ in range(1500):
        asked.append([rng.choice([*map(str, range(60)), "crash"]) for _ in range(rng.randrange(6))])
        calls.append(await model.submit(scheduler, *asked[-1]))
        if rng.random() < 0.3:
            rng.choice(calls[-5:]).cancel()
    results = await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), 30)
    for texts, result in zip(asked, results, strict=True):
        assert isinstance(result, Failed | asyncio.CancelledError) or result == [text.upper() for text in texts]
    assert any(isinstance(result, list) and result for result in results)
    assert await (await model.submit(scheduler, *map(str, range(1000, 51_000))))  # all the room is free again
    scheduler.close()


async def test_work_goes_by_priority_and_is_charged_for_its_time(scheduler):
    model = Model(batch_tokens=10)
    await model.occupy(scheduler)
    works, calls = [Work(priority) for priority in reversed(Priority)], []
    for work in works:
        CURRENT.set(work)
        calls.append(await model.submit(scheduler, work.priority.name))
    model.release.set()
    await asyncio.gather(*calls)
    assert model.batches == [["BLOCKING"], ["FLAGGING"], ["AHEAD"]]
    assert all(work.meter.in_models > 0 for work in works)
