"""Results that one check keeps for the length of one request."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._results: dict[Hashable, asyncio.Future[Any]] = {}

    async def once(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        """What `make` gave, or is about to give, for this key. A caller who gives up leaves it for the next."""
        if key not in self._results:
            self._results[key] = asyncio.ensure_future(make())
        result: T = await asyncio.shield(self._results[key])
        return result

    def clear(self) -> None:
        for result in self._results.values():
            result.cancel()
        self._results.clear()
