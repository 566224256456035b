"""The client of an inference tier. It loads no model."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import aiohttp
import numpy as np
import orjson
from numpy.typing import NDArray

from guard.core.errors import Failed, GuardError, Unreadable
from guard.core.protocols import Grounding, Nli
from guard.inference.wire import REFUSED, unpack

log = logging.getLogger(__name__)
T = TypeVar("T")

_PAUSES_S = (0, 0.05, 0.2, 0.5)


class _Refused(Failed):
    pass


class RemoteModels:
    """A call is safe to repeat, so one that a dying replica drops is sent again, up to three times."""

    def __init__(self, url: str, timeout_s: float) -> None:
        self._url, self._timeout_s = url, timeout_s
        self._sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, asyncio.Task[None]]] = {}
        self._asked: set[str] = set()

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        body = {"task": "nli", "pairs": [_valid(pair) for pair in pairs]}
        return await self._each(body, len(pairs), lambda row: Nli(*row))

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = await self._each({"task": "embed", "texts": _valid(texts)}, len(texts), unpack)
        return np.stack(vectors) if vectors else np.zeros((0, 0), np.float32)

    async def embed_tokens(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        return await self._each({"task": "embed_tokens", "texts": _valid(texts)}, len(texts), unpack)

    async def classify(self, texts: Sequence[str], model: str | None = None) -> list[dict[str, float]]:
        return await self._each({"task": "classify", "texts": _valid(texts), "model": model}, len(texts), dict)

    async def ground(self, pairs: Sequence[Grounding], model: str) -> list[float]:
        body = {"task": "ground", "pairs": [_valid(pair) for pair in pairs], "model": model}
        return await self._each(body, len(pairs), float)

    async def warm(self, needs: Collection[str]) -> None:
        """A tier that lacks a model is a mistake in the configuration. One that is down is not: the proxy starts."""
        new = sorted(set(needs) - self._asked)
        try:
            await self._each({"task": "warm", "texts": new}, len(new), str)
        except _Refused as error:
            raise GuardError(f"inference.url: {error}") from None
        except Failed as error:
            log.warning("Checks that use local models fail until this passes: %s", error)
        self._asked.update(new)

    async def aclose(self) -> None:
        if entry := self._sessions.pop(asyncio.get_running_loop(), None):
            entry[1].cancel()
            await entry[0].close()

    def _session(self) -> aiohttp.ClientSession:
        """Connections belong to an event loop. A task holds them, so they close when the loop cancels its tasks."""
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            connector = aiohttp.TCPConnector(limit=512, keepalive_timeout=4)
            session = aiohttp.ClientSession(connector=connector, headers={"content-type": "application/json"})

            async def hold() -> None:
                try:
                    await loop.create_future()
                finally:
                    self._sessions.pop(loop, None)
                    await session.close()

            self._sessions[loop] = session, loop.create_task(hold())
        return self._sessions[loop][0]

    async def _each(self, body: dict[str, Any], count: int, read: Callable[[Any], T]) -> list[T]:
        if not count:
            return []
        try:
            async with asyncio.timeout(self._timeout_s):
                status, content = await self._post(orjson.dumps(body))
        except TimeoutError:
            raise Failed("the inference tier did not answer in time") from None
        try:
            if status == REFUSED:
                refusal = dict(orjson.loads(content))
                raise (Unreadable if refusal.get("unreadable") else _Refused)(refusal["error"])
            if status == 200 and len(results := orjson.loads(content)["results"]) == count:
                return [read(result) for result in results]
        except (ValueError, TypeError, KeyError):
            pass
        raise Failed(f"the inference tier gave no usable reply (status {status})")

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        session, reply = self._session(), None
        for pause in _PAUSES_S:
            await asyncio.sleep(pause)
            try:
                async with session.post(self._url, data=body, allow_redirects=False) as response:
                    reply = response.status, await response.read()
            except aiohttp.ClientError:
                continue
            if reply[0] < 500:
                break
        if reply is None:
            raise Failed("the inference tier cannot be reached")
        return reply


def _valid(texts: Sequence[str]) -> list[str]:
    return [text.encode(errors="replace").decode() for text in texts]
