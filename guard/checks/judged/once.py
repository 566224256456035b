"""Work that concurrent requests share, such as writing evaluation steps."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future


class Once:
    """Keeps the first result of some work, on any event loop.

    Callers that arrive meanwhile wait for it. Each brings its own means to do the work, so if one request fails or
    leaves, the others carry on with theirs, and no failure is kept.
    """

    def __init__(self) -> None:
        self._value: list[str] | None = None
        self._attempt: Future[None] | None = None

    async def get(self, work: Callable[[], Awaitable[list[str]]]) -> list[str]:
        if self._value is None and self._attempt is not None:
            await asyncio.wrap_future(self._attempt)
        if self._value is not None:
            return self._value
        attempt: Future[None] = Future()
        attempt.set_running_or_notify_cancel()  # Now a waiter that is cancelled cannot cancel it.
        self._attempt = attempt
        try:
            value = await work()
            self._value = self._value or value
            return self._value
        finally:
            if self._attempt is attempt:
                self._attempt = None
            attempt.set_result(None)
