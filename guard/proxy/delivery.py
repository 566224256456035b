"""The one path from the upstream's reply to the client's: read it, judge it, and apply the outcome."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable
from contextlib import AsyncExitStack, aclosing, suppress

from guard.core.verdict import Verdict
from guard.formats import sse
from guard.llm.endpoint import NETWORK_ERRORS, Headers
from guard.proxy.buffers import BodyBuffer, Buffer, EventBuffer
from guard.proxy.errors import HttpError
from guard.proxy.exchange import Exchange, Outcomes
from guard.proxy.gating import Gating
from guard.proxy.headers import UNCOVERED
from guard.proxy.response import Response
from guard.proxy.upstream_reply import UpstreamReply

_PING_S = 15
_MOST_CHOICES = 128


async def deliver(exchange: Exchange, reply: UpstreamReply, cleanup: AsyncExitStack) -> Response:
    """`cleanup` is unwound once the response has been sent, or the client has left."""
    if exchange.policy.mode == "shadow":
        exchange.announce()
        body = await cleanup.enter_async_context(aclosing(_shadowed(exchange, reply)))
        return Response(reply.status, [*reply.headers, (b"x-guard-mode", b"shadow"), exchange.id_header], body)
    if await reply.is_stream(exchange.origin.body):
        return await _Stream(exchange, reply, cleanup).response()
    return await _plain(exchange, reply)


def unanswered(exchange: Exchange, verdict: Verdict) -> Response:
    """The block of a request that never went upstream, in the form in which its answer would have come."""
    if error := exchange.block_error(verdict):
        return error
    form, asked = exchange.origin.format, exchange.origin.body
    choices, headers = range(min(_MOST_CHOICES, form.choice_count(asked))), exchange.headers(verdict)
    if not asked.get("stream"):
        whole = BodyBuffer(form, b"", [])
        whole.stand_in(asked, choices)
        kind, body = whole.finish(verdict.for_client() if exchange.details else None, exchange.block_message)
        return Response(200, [*kind, *headers], body, "guard")
    stream = EventBuffer(form, gated=False)
    stream.stand_in(asked, choices)
    events = stream.finish(verdict.for_client(), exchange.block_message)
    own = [(b"content-type", b"text/event-stream"), (b"x-guard-stream", b"hold")]
    return Response(200, [*own, *headers], events, "guard")


async def _settle(exchange: Exchange, buffer: Buffer, outcomes: Awaitable[Outcomes]) -> Verdict:
    """Every reply that waits for its verdict gets it here, with the blocks and edits that it calls for."""
    buffer.apply(judged := await outcomes)
    return exchange.conclude(judged)


async def _plain(exchange: Exchange, reply: UpstreamReply) -> Response:
    buffer = BodyBuffer(exchange.origin.format, await reply.whole(), reply.headers)
    exchange.answered()
    if buffer.transcript.only_error:
        return Response(reply.status, [*reply.headers, UNCOVERED], buffer.raw)
    verdict = await _settle(exchange, buffer, exchange.judge(buffer.transcript, sent=False))
    if error := exchange.block_error(verdict):
        return error
    headers, body = buffer.finish(verdict.for_client() if exchange.details else None, exchange.block_message)
    return Response(reply.status, [*headers, *exchange.headers(verdict)], body)


async def _shadowed(exchange: Exchange, reply: UpstreamReply) -> AsyncGenerator[bytes]:
    """The reply leaves untouched and undelayed, and a copy is scored afterwards."""
    copy, ended, form = bytearray(), False, exchange.origin.format

    async def judge() -> Outcomes:
        if len(copy) > reply.limit:
            return exchange.unscored("The reply is over limits.reply_bytes.", sent=True)
        reader, raw = form.reader(), bytes(copy)
        reader.read_all(raw, sse.is_stream(reply.content_type, exchange.origin.body, raw))
        return await exchange.judge(reader.transcript, sent=True)

    try:
        async for chunk in reply.chunks:
            if len(copy) <= reply.limit:
                copy += chunk
            yield chunk
        ended = True
    except NETWORK_ERRORS:
        ended = True
        raise
    finally:
        # A client may hang up as soon as it has the closing event, before the upstream closes.
        if ended or any(mark in copy for mark in form.closing_marks):
            exchange.answered()
            exchange.conclude_later(judge)


class _Stream:
    """`hold` releases nothing before the verdict, `gated` what the sentence checks have cleared, and `live` all."""

    def __init__(self, exchange: Exchange, reply: UpstreamReply, cleanup: AsyncExitStack) -> None:
        self._exchange, self._reply, self._cleanup = exchange, reply, cleanup
        self._mode = exchange.stream_mode
        gates = self._mode == "gated" and any(rule.check.scope == "sentence" for rule in exchange.policy.rules.values())
        self._buffer = EventBuffer(exchange.origin.format, gated=gates, on_flag=exchange.on_flag)
        self._gating = Gating(exchange, self._buffer) if gates else None
        exchange.follow(self._buffer.transcript)

    async def response(self) -> Response:
        """A hold that outlasts `keepalive_s` sends its headers without the verdict, and then comments."""
        if self._mode != "hold":
            return await self._response(self._flowing())
        holding = asyncio.ensure_future(self._held())
        self._cleanup.callback(holding.cancel)
        await asyncio.wait([holding], timeout=self._exchange.settings.keepalive_s)
        if not holding.done():
            return await self._response(self._ending(holding))
        verdict = holding.result()
        error = self._exchange.block_error(verdict)
        return error or await self._response(self._ending(holding), self._exchange.headers(verdict))

    async def _response(self, events: AsyncGenerator[bytes], verdict_headers: Headers = ()) -> Response:
        if not verdict_headers:
            self._exchange.announce()
        own = [(b"x-guard-stream", self._mode.encode()), *(verdict_headers or [self._exchange.id_header])]
        patience = self._exchange.settings.keepalive_s
        return Response(
            self._reply.status,
            [*self._reply.headers, *own],
            await self._cleanup.enter_async_context(aclosing(events)),
            whole_events=True,
            ping_s=patience and min(patience, _PING_S),
        )

    async def _read(self) -> bool:
        """Move what has arrived of the answer into the buffer. False at its end, or once all of it is blocked."""
        reply, buffer = self._reply, self._buffer
        if self._gating and self._gating.all_blocked:
            await reply.aclose()
            return False
        if buffer.over or not await reply.has_events():
            return False
        while reply.unread and not buffer.over:
            buffer.add(reply.unread.popleft())
        return True

    def _judge(self) -> Awaitable[Outcomes]:
        each = self._gating.conclude if self._gating else None
        return self._exchange.judge(self._buffer.transcript, sent=self._mode != "hold", each=each)

    async def _held(self) -> Verdict:
        while await self._read():
            pass
        self._exchange.answered()
        return await _settle(self._exchange, self._buffer, self._judge())

    async def _flowing(self) -> AsyncGenerator[bytes]:
        exchange, buffer, gating = self._exchange, self._buffer, self._gating
        while await self._read():
            if gating:
                await gating.advance()
            if not (gating and gating.all_blocked):
                yield buffer.release()
        if gating and not gating.all_blocked:
            await gating.advance(final=True)
            yield buffer.release()
        exchange.answered()
        waits = exchange.settings.wait_for_verdict or buffer.blocked
        if not waits:
            exchange.conclude_later(self._judge)
        async for events in self._ending(_settle(exchange, buffer, self._judge()) if waits else None):
            yield events

    async def _ending(self, verdict: Awaitable[Verdict] | None) -> AsyncGenerator[bytes]:
        """The rest of the answer with its verdict, and what the upstream sends after it."""
        reply, buffer = self._reply, self._buffer
        yield buffer.finish((await verdict).for_client() if verdict else None, self._exchange.block_message)
        if buffer.blocked:
            return
        with suppress(HttpError):
            while await reply.has_events():
                yield buffer.trailing(reply.unread.popleft())
        if reply.broken:
            raise reply.broken
