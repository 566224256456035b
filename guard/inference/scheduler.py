"""The bounded queue between requests and models, and the threads that empty it."""

import asyncio
import logging
import os
import sys
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

from guard import telemetry
from guard.core.errors import Failed
from guard.core.work import Priority, Work, current

log = logging.getLogger(__name__)

_LEAST_BATCH_TOKENS = 128


@dataclass(frozen=True, eq=False)
class Lane:
    """Work that can share a batch: one function of one model."""

    task: str
    run: Callable[[Sequence[Any]], Sequence[Any]]
    tokens: Callable[[Any], int]
    batch_tokens: int
    cached: bool = True


Job = tuple[Lane, Hashable]


@dataclass(eq=False)
class _Call:
    missing: set[Job]
    results: dict[Job, Any]
    work: Work = field(default_factory=current)
    done: Future[None] = field(default_factory=Future)


@dataclass
class _Turn:
    call: _Call
    jobs: deque[Job]
    """The call's jobs in one lane that may not have started, shortest first."""
    spent: int = 0


class Scheduler:
    """Runs jobs in batches across calls, by priority. Lanes take turns, and each call gets a batch's worth at a time.

    So a huge call cannot starve small ones, while a small one runs to its end. A task's later calls go first: under
    overload it is better to finish some checks than to begin them all.

    Equal jobs run once. A job that nobody waits for any more is dropped unless it has started. A call may take at most
    half of the queue's free room, so there is always room for a smaller one; past that it fails at once. The scheduler
    belongs to no event loop.
    """

    def __init__(self, threads: int, max_tokens: int, cache_size: int) -> None:
        self.max_tokens = max_tokens
        self._threads, self._cache_size = threads, cache_size
        self._pool = ThreadPoolExecutor(threads, "guard-inference", _give_way)
        self._lock = threading.Lock()
        self._turns = {priority: OrderedDict[Lane, deque[_Turn]]() for priority in Priority}
        self._begun: WeakSet[asyncio.Task[Any]] = WeakSet()
        self._callers: dict[Job, list[_Call]] = {}
        self._running: set[Job] = set()
        self._cache: OrderedDict[Job, Any] = OrderedDict()
        self._queued = self._active = 0
        self._closed = False
        telemetry.INFERENCE_CAPACITY.inc(max_tokens)

    async def run(self, jobs: Sequence[Job]) -> list[Any]:
        """Each job's result. Results are shared between callers, who must not change them."""
        call = self._admit(jobs)
        if call.missing or call.done.done():  # a thread resolves the future before it empties `missing`
            try:
                await asyncio.wrap_future(call.done)
            except BaseException:
                with self._lock:
                    self._withdraw(call)
                raise
        return [call.results[job] for job in jobs]

    def close(self) -> None:
        """Fail what is waiting, and block until the running batches end."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
            self._fail(list(self._callers), Failed("local inference is shutting down"))
        self._pool.shutdown()
        telemetry.INFERENCE_CAPACITY.dec(self.max_tokens)

    def _admit(self, jobs: Sequence[Job]) -> _Call:
        with self._lock:
            if self._closed:
                raise Failed("local inference is shutting down")
            results = {job: self._cache[job] for job in jobs if job in self._cache}
            for job in results:
                self._cache.move_to_end(job)
            missing = [job for job in dict.fromkeys(jobs) if job not in results]
            tokens = sum(_tokens(job) for job in missing if job not in self._callers)
            if 2 * tokens > self.max_tokens:
                raise Failed("the text is too long for local inference (inference.max_queue_tokens)")
            if 2 * tokens > self.max_tokens - self._queued:
                telemetry.INFERENCE_SHED.inc()
                raise Failed("local inference is overloaded")
            call = _Call(set(missing), results)
            if missing:
                self._count(tokens)
                for job in missing:
                    self._callers.setdefault(job, []).append(call)
                self._line_up(call, missing)
                for _ in range(min(self._threads - self._active, len(missing))):
                    self._active += 1
                    self._pool.submit(self._work)
            return call

    def _line_up(self, call: _Call, jobs: list[Job]) -> None:
        task = asyncio.current_task()
        for lane in dict.fromkeys(job[0] for job in jobs):
            turn = _Turn(call, deque(sorted((job for job in jobs if job[0] is lane), key=_tokens)))
            turns = self._turns[call.work.priority].setdefault(lane, deque())
            (turns.appendleft if task in self._begun else turns.append)(turn)
        if task:
            self._begun.add(task)

    def _work(self) -> None:
        while batch := self._take():
            lane, started = batch[0][0], time.perf_counter()
            try:
                results = dict(zip(batch, lane.run([payload for _, payload in batch]), strict=True))
            except Exception as error:
                failure = error if isinstance(error, Failed) else Failed(f"the {lane.task} model failed")
                if failure is not error:
                    log.exception("The %s model failed", lane.task)
                with self._lock:
                    self._fail(batch, failure)
                    for job in batch:
                        self._running.remove(job)
                        del self._callers[job]
            else:
                self._deliver(results, time.perf_counter() - started)
            telemetry.INFERENCE_SECONDS.labels(lane.task).inc(time.perf_counter() - started)

    def _take(self) -> list[Job]:
        """A batch from the next lane that has work of the highest priority, filled from its calls in their order."""
        with self._lock:
            batch: list[Job] = []
            while not batch and (lanes := next(filter(None, self._turns.values()), None)):
                lane, turns = lanes.popitem(last=False)
                # Leave a share for the other threads.
                room = min(lane.batch_tokens, max(_LEAST_BATCH_TOKENS, self._queued // self._threads))
                while turns and room > 0:
                    turn = turns[0]
                    if not turn.jobs:
                        turns.popleft()
                    elif (job := turn.jobs.popleft()) in turn.call.missing and job not in self._running:
                        batch.append(job)
                        self._running.add(job)
                        room -= _tokens(job)
                        turn.spent += _tokens(job)
                        if turn.spent >= lane.batch_tokens and turn.jobs:
                            turn.spent = 0
                            turns.rotate(-1)
                if turns:
                    lanes[lane] = turns
            self._count(-sum(map(_tokens, batch)))
            self._active -= not batch
            return batch

    def _deliver(self, results: dict[Job, Any], seconds: float) -> None:
        """Each job's first caller is charged for its share of the batch."""
        per_token = seconds / self._threads / max(1, sum(map(_tokens, results)))
        with self._lock:
            for job, result in results.items():
                self._running.remove(job)
                for call in self._callers[job][:1]:
                    call.work.meter.in_models += per_token * _tokens(job)
                if job[0].cached:
                    self._cache[job] = result
                for call in self._callers.pop(job):
                    call.results[job] = result
                    if call.missing == {job} and call.done.set_running_or_notify_cancel():
                        call.done.set_result(None)
                    call.missing.remove(job)
            while len(self._cache) > self._cache_size:
                self._cache.popitem(last=False)

    def _fail(self, jobs: list[Job], failure: Failed) -> None:
        for call in {call for job in jobs for call in self._callers[job]}:
            if call.done.set_running_or_notify_cancel():
                call.done.set_exception(failure)
            self._withdraw(call)

    def _withdraw(self, call: _Call) -> None:
        for job in call.missing:
            self._callers[job].remove(call)
            if not self._callers[job] and job not in self._running:
                del self._callers[job]
                self._count(-_tokens(job))
        call.missing.clear()

    def _count(self, tokens: int) -> None:
        self._queued += tokens
        telemetry.INFERENCE_QUEUE.inc(tokens)


def _give_way() -> None:
    """The event loop carries the users' traffic, so it gets a core first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)


def _tokens(job: Job) -> int:
    return job[0].tokens(job[1])
