"""Calling a wrapped ASGI app as if it were the upstream. httpx's own ASGI transport would buffer its streams."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import quote

import httpx
from starlette.types import ASGIApp, Message, Scope

log = logging.getLogger(__name__)

BASE_URL = "http://wrapped.invalid/v1"
_GRACE_S = 0.1


@dataclass
class Visit:
    """The client's request on whose behalf the app is called."""

    scope: Scope
    prefix: str
    """The app's own path for what `BASE_URL` stands for."""
    error: Exception | None = None
    """What the app raised on the client's own call."""
    replied: bool = False
    """It had begun its reply by then."""


VISIT: ContextVar[Visit] = ContextVar("visit")


class InProcess(httpx.AsyncBaseTransport):
    """Each call has the scope of the client's request, so the app finds its lifespan state, its host and its user."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._running: set[asyncio.Task[None]] = set()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        call = _Call(self._app, request, VISIT.get())
        self._running.add(call.task)  # it may outlive its reply, to run the app's background tasks
        call.task.add_done_callback(self._running.discard)
        try:
            async with asyncio.timeout(request.extensions["timeout"]["read"]):
                start = await call.next_message()
        except BaseException:
            await call.aclose()
            raise
        return httpx.Response(start["status"], headers=list(start.get("headers", ())), stream=call)


class _Call(httpx.AsyncByteStream):
    def __init__(self, app: ASGIApp, request: httpx.Request, visit: Visit) -> None:
        assert isinstance(request.stream, httpx.AsyncByteStream)
        self._body: AsyncIterator[bytes] | None = aiter(request.stream)
        self._sent: asyncio.Queue[Message | None] = asyncio.Queue(1)
        self._closed = asyncio.Event()
        self._started = self._complete = False
        self.task = asyncio.create_task(self._run(app, request, visit))

    async def _run(self, app: ASGIApp, request: httpx.Request, visit: Visit) -> None:
        path = visit.prefix + request.url.path.removeprefix("/v1")
        host = [header for header in visit.scope["headers"] if header[0] == b"host"]
        headers = [(name.lower(), value) for name, value in request.headers.raw if name.lower() != b"host"]
        scope = {
            **visit.scope,
            "method": request.method,
            "path": path,
            "raw_path": quote(path).encode(),
            "query_string": request.url.query,
            "headers": host + headers,
            "state": dict(visit.scope.get("state", ())),
            "extensions": {},
        }
        try:
            await app(scope, self._receive, self._send)
        except Exception as error:
            if self._complete or self._closed.is_set() or "x-guard-purpose" in request.headers:
                log.exception("The wrapped app failed")
            else:
                visit.error, visit.replied = error, self._started
        if not self._complete and not self._closed.is_set():
            await self._sent.put(None)

    async def _receive(self) -> Message:
        if self._body is None:
            await self._closed.wait()
            return {"type": "http.disconnect"}
        if (chunk := await anext(self._body, None)) is None:
            self._body = None
        return {"type": "http.request", "body": chunk or b"", "more_body": chunk is not None}

    async def _send(self, message: Message) -> None:
        if not self._closed.is_set():
            self._started = True
            await self._sent.put(message)
            self._complete = message["type"] == "http.response.body" and not message.get("more_body")

    async def next_message(self) -> Message:
        if (message := await self._sent.get()) is None:
            raise httpx.ReadError("The wrapped app did not complete its reply.")
        return message

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while True:
            message = await self.next_message()
            if chunk := message.get("body"):
                yield bytes(chunk)
            if not message.get("more_body"):
                return

    async def aclose(self) -> None:
        """The app first hears of a disconnect, as from a server, so that it can stop the tasks that it started."""
        self._closed.set()
        if not self._complete:
            asyncio.get_running_loop().call_later(_GRACE_S, self.task.cancel)
