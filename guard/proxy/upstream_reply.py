"""Reading the body of the upstream's reply to a guarded request."""

from collections import deque

import httpx

from guard.formats import sse
from guard.formats.wire import Json
from guard.llm.endpoint import NETWORK_ERRORS
from guard.proxy.errors import HttpError
from guard.proxy.headers import relayed

_MOST_BLANKS = 4096


class UpstreamReply:
    def __init__(self, response: httpx.Response, limit: int) -> None:
        self.status, self.limit = response.status_code, limit
        self.headers = relayed(response.headers.raw, b"content-length", b"content-encoding")
        self.content_type = response.headers.get("content-type", "")
        self.chunks = response.aiter_bytes()
        self.aclose = response.aclose
        self.unread: deque[sse.Event] = deque()
        self.broken: Exception | None = None
        """The error that cut a stream short."""
        self._start, self._size = b"", 0
        self._splitter = sse.Splitter()

    async def is_stream(self, request: Json) -> bool:
        """It waits for the first bytes only where the reply's type is not the one that was asked for."""
        if sse.in_doubt(self.content_type, request):
            start = b""
            while not start.strip() and len(start) < _MOST_BLANKS and (chunk := await self._read()):
                start += chunk
            self._start = start
        return sse.is_stream(self.content_type, request, self._start)

    async def whole(self) -> bytes:
        raw = bytearray()
        while chunk := await self._read():
            raw += chunk
        return bytes(raw)

    async def has_events(self) -> bool:
        """Wait until there are `unread` ones. False once the upstream has no more."""
        while not self.unread:
            try:
                chunk = b"" if self.broken else await self._read()
            except NETWORK_ERRORS as error:
                chunk, self.broken = b"", error
            self.unread += self._splitter.feed(chunk) if chunk else self._splitter.close()
            if not chunk:
                break
        return bool(self.unread)

    async def _read(self) -> bytes:
        if self._start:
            chunk, self._start = self._start, b""
            return chunk
        chunk = await anext(self.chunks, b"")
        self._size += len(chunk)
        if self._size > self.limit:
            message = f"The upstream's reply is over {self.limit} bytes (limits.reply_bytes)."
            raise HttpError(502, "reply_too_large", message)
        return chunk
