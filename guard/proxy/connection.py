"""Reading a client's request and writing its reply, within the stated limits."""

import asyncio
import json
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from starlette.types import Receive, Scope, Send

from guard import telemetry
from guard.config import Limits
from guard.formats import CHAT, sse
from guard.formats.base import Format
from guard.formats.wire import Json, deeper_than
from guard.proxy.errors import HttpError
from guard.proxy.response import Response, error_response

_AT_ONCE = 8


class Load:
    """What this worker holds for all of its clients."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.requests = self.buffered = 0
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def turn(self) -> None:
        """A burst is let in a few requests at a time, so that the loop serves probes and streams in between."""
        async with self._turns:
            await asyncio.sleep(0)


class Connection:
    """One request and its reply."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, load: Load) -> None:
        self.scope, self._receive, self._send, self._load = scope, receive, send, load
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.route = "relay"
        """The kind of route, for metrics."""
        self.format: Format = CHAT
        """The one in which errors are spelt."""
        self._closed = False
        """The reply is complete, or the client left while it was still sending."""
        self._response: Response | None = None
        self._last_write = 0.0
        self._held = 0
        self._read = asyncio.Event()

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1").strip()

    @property
    def status(self) -> int | None:
        """That of the reply, once it has begun."""
        return self._response.status if self._response else None

    def own_address(self) -> str:
        """The socket's, since a `Host` header is whatever the caller wrote."""
        host, port = self.scope.get("server") or ("", None)
        place = "localhost" if port is None else f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        return f"{self.scope.get('scheme', 'http')}://{place}{self.scope.get('root_path', '')}"

    @contextmanager
    def admitted(self) -> Iterator[None]:
        load = self._load
        if load.requests >= load.limits.concurrent_requests:
            raise self._overloaded("limits.concurrent_requests")
        load.requests += 1
        telemetry.IN_FLIGHT.inc()
        try:
            yield
        finally:
            load.requests -= 1
            load.buffered -= self._held
            telemetry.IN_FLIGHT.dec()

    def _hold(self, size: int) -> None:
        self._held += size
        self._load.buffered += size
        if self._load.buffered > self._load.limits.buffered_bytes:
            raise self._overloaded("limits.buffered_bytes")

    @staticmethod
    def _overloaded(limit: str) -> HttpError:
        telemetry.SHED.labels("request").inc()
        return HttpError(503, "guard_overloaded", f"The guard is at its limit ({limit}). Try again shortly.")

    async def chunks(self) -> AsyncIterator[bytes]:
        while not self._read.is_set():
            message = await self._receive()
            if message["type"] == "http.disconnect":
                self._closed = True
                raise ConnectionAbortedError
            if not message.get("more_body"):
                self._read.set()
            yield message.get("body", b"")

    async def json(self) -> tuple[bytes, Json]:
        """The body, uncompressed, and the object that it holds."""
        limits = self._load.limits
        too_large = f"The request is over {limits.request_bytes} bytes (limits.request_bytes)."
        if int(self.header(b"content-length") or 0) > limits.request_bytes:
            raise HttpError(413, "request_too_large", too_large)
        encoding = self.header(b"content-encoding").lower()
        if encoding not in ("", "identity", "gzip", "deflate"):
            raise HttpError(415, "unsupported_encoding", "The guard reads only plain, gzip and deflate request bodies.")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding in ("gzip", "deflate") else None
        too_deep = f"The JSON is nested over {limits.json_depth} deep (limits.json_depth)."
        pieces = []
        try:
            async for chunk in self.chunks():
                pieces.append(inflater.decompress(chunk, limits.request_bytes + 1) if inflater else chunk)
                self._hold(len(pieces[-1]))
                if self._held > limits.request_bytes:
                    raise HttpError(413, "request_too_large", too_large)
            raw = b"".join(pieces)
            body = json.loads(raw)
        except (ValueError, zlib.error) as error:
            raise HttpError(400, "invalid_json", f"The request body is not valid JSON: {error}") from None
        except RecursionError:
            raise HttpError(400, "json_too_deep", too_deep) from None
        if not isinstance(body, dict):
            raise HttpError(400, "invalid_json", "The request body must be a JSON object.")
        if raw.count(b"[") + raw.count(b"{") > limits.json_depth and deeper_than(body, limits.json_depth):
            raise HttpError(400, "json_too_deep", too_deep)
        return raw, body

    async def until_it_leaves(self, work: Coroutine[Any, Any, None]) -> None:
        """Run `work`, and cancel it if the client hangs up."""
        loop = asyncio.get_running_loop()

        async def watch(scope: asyncio.Timeout) -> None:
            await self._read.wait()
            while (await self._receive())["type"] != "http.disconnect":
                pass
            scope.reschedule(loop.time())

        try:
            async with asyncio.timeout(None) as scope:
                watcher = loop.create_task(watch(scope))
                try:
                    await work
                finally:
                    watcher.cancel()
        except TimeoutError:
            if not scope.expired():
                raise

    async def send(self, response: Response) -> None:
        """A body that raises leaves the reply unfinished, and the server then cuts it."""
        self._response, body, headers = response, response.body, list(response.headers)
        if isinstance(body, bytes):
            headers.append((b"content-length", b"%d" % len(body)))
        telemetry.HTTP_RESPONSES.labels(self.route, response.source, f"{response.status // 100}xx").inc()
        await self._send({"type": "http.response.start", "status": response.status, "headers": headers})
        if not isinstance(body, bytes):
            await self._stream(body, response.ping_s)
        await self._end(body if isinstance(body, bytes) else b"")

    async def fail(self, error: HttpError) -> None:
        """As a reply of its own, or as the last event of a stream that has begun."""
        if self._closed:
            return
        if self._response is None:
            await self.send(error_response(error, self.format))
        elif self._response.whole_events and not error.code.startswith("upstream_"):
            await self._end(self.format.error_event(error.status, error.code, str(error)))

    async def _stream(self, chunks: AsyncIterator[bytes], ping_s: float | None) -> None:
        self._last_write = time.monotonic()
        pinger = asyncio.create_task(self._keep_alive(ping_s)) if ping_s else None
        try:
            async for chunk in chunks:
                if chunk:
                    await self._write(chunk)
        finally:
            if pinger:
                pinger.cancel()

    async def _keep_alive(self, interval: float) -> None:
        while True:
            await asyncio.sleep(self._last_write + interval - time.monotonic())
            if time.monotonic() - self._last_write >= interval:
                await self._write(sse.PING)

    def _write(self, chunk: bytes) -> Awaitable[None]:
        self._last_write = time.monotonic()
        return self._send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def _end(self, chunk: bytes) -> None:
        await self._send({"type": "http.response.body", "body": chunk})
        self._closed = True
