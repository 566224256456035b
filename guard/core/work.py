"""Whose work the running task does, so that threads and model queues can rank it and say what it cost."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import ParamSpec, TypeVar

from guard.core.case import Case, message_text

P = ParamSpec("P")
T = TypeVar("T")

_LARGE_FROM = (32_000, 256_000)
"""In characters. Each range of sizes has its own threads, so no request waits behind a far larger one."""


class Priority(IntEnum):
    """The lowest goes first."""

    BLOCKING = 0
    FLAGGING = 1
    AHEAD = 2


@dataclass
class Meter:
    """The seconds for which some work kept the whole process busy."""

    in_models: float = 0.0
    in_python: float = 0.0

    @property
    def seconds(self) -> float:
        """The models run beside Python, so whichever is busier sets the pace."""
        return max(self.in_models, self.in_python)


@dataclass(frozen=True)
class Work:
    priority: Priority = Priority.FLAGGING
    size: int = 0
    meter: Meter = field(default_factory=Meter)


CURRENT: ContextVar[Work] = ContextVar("work")


def current() -> Work:
    return CURRENT.get(None) or Work()


def size_of(case: Case) -> int:
    """The characters of text in the request and its answer."""
    passages = (*(case.retrieval_context or ()), *(case.context or ()))
    return sum(map(len, (*map(message_text, case.messages), *passages, case.actual_output)))


@cache
def _threads(is_blocking: bool, size_class: int) -> ThreadPoolExecutor:
    """Python runs one thread at a time, so more of them would only take turns away from the event loop."""
    return ThreadPoolExecutor(1 if size_class else 2, "guard-text")


async def off_loop(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Do work on text in a thread. If the caller gives up before it has begun, it never runs."""
    work = current()

    def metered() -> T:
        started = time.thread_time()
        try:
            return function(*args, **kwargs)
        finally:
            work.meter.in_python += time.thread_time() - started

    threads = _threads(work.priority == Priority.BLOCKING, sum(work.size >= least for least in _LARGE_FROM))
    return await asyncio.get_running_loop().run_in_executor(threads, metered)
