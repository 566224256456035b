"""A streamed reply, in the `hold`, `gated` and `live` modes."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress

from guard.config import StreamMode
from guard.llm import sse
from guard.llm.body import Body
from guard.llm.endpoint import NETWORK_ERRORS
from guard.llm.repeats import Repeats
from guard.llm.wire import dumps
from guard.proxy.exchange import Exchange, Outcomes
from guard.proxy.gating import Gating
from guard.proxy.http import JSON, Connection, Refusal
from guard.proxy.outbox import Outbox
from guard.proxy.relay import decoded_headers, too_large

_PING_S = 15


class GuardedStream:
    def __init__(self, connection: Connection, exchange: Exchange, body: Body) -> None:
        self._connection, self._exchange, self._body, self._response = connection, exchange, body, body.response
        self._settings = exchange.served.settings
        self._mode: StreamMode = exchange.served.stream
        rules = exchange.served.policy.rules.values()
        # Sound may run ahead of its transcript, and only a whole JSON text shows whether a redaction breaks it.
        redacts_json = exchange.origin.prompt.structured and any(rule.redact for rule in rules)
        if self._mode == "gated" and (exchange.origin.body.get("audio") or redacts_json):
            self._mode = "hold"
        self._outbox = Outbox(exchange.origin.format)
        gates = self._mode == "gated" and any(rule.check.scope == "sentence" for rule in rules)
        self._gating = Gating(exchange, self._outbox) if gates else None
        self._room = exchange.service.config.limits.reply_bytes
        self._splitter = sse.Splitter()
        self._unread: deque[sse.Event] = deque()
        self._broken = False
        self._last_write = time.monotonic()

    async def run(self) -> None:
        if self._mode != "hold":
            await self._start()
        pinger = asyncio.create_task(self._keep_alive())
        try:
            await asyncio.create_task(self._read_answer())  # so that a chunk wakes it, not every caller above it
            self._exchange.answered()
            if not await self._conclude():
                return
        except Refusal as refusal:
            if not self._connection.started:
                raise
            await self._connection.end(sse.encode(refusal.body()))
            return
        finally:
            pinger.cancel()
        if not self._outbox.blocked:
            await self._relay_trailer()
        if self._outbox.blocked or not self._broken:
            await self._connection.end()

    async def _start(self, verdict_headers: list[tuple[bytes, bytes]] | None = None) -> None:
        if verdict_headers is None:
            self._exchange.service.store.pending(self._exchange.id)
        own = [(b"x-guard-stream", self._mode.encode()), *(verdict_headers or [self._exchange.id_header])]
        await self._connection.start(self._response.status_code, [*decoded_headers(self._response), *own])

    async def _write(self, data: bytes) -> None:
        if data:
            self._last_write = time.monotonic()
            await self._connection.write(data)

    async def _keep_alive(self) -> None:
        """A hold that outlasts `keepalive_s` sends its headers without the verdict, and then comments."""
        if (patience := self._settings.keepalive_s) is None:
            return
        if not self._connection.started:
            await asyncio.sleep(patience)
            await self._start()
        interval = min(patience, _PING_S)
        while True:
            if time.monotonic() - self._last_write >= interval:
                await self._write(sse.PING)
            await asyncio.sleep(self._last_write + interval - time.monotonic())

    async def _fill(self, repeats: Repeats | None = None) -> bool:
        """Wait for more events, and send on at once those that `repeats` takes. False once the upstream has no more."""
        if not self._splitter.between_events:
            repeats = None
        while not self._unread:
            try:
                chunk = b"" if self._broken else await self._body.read()
            except NETWORK_ERRORS:
                chunk, self._broken = b"", True
            self._room -= len(chunk)
            if self._room < 0:
                raise too_large(self._exchange.service.config.limits.reply_bytes)
            if repeats:
                if chunk and repeats.take(chunk):
                    self._last_write = time.monotonic()
                    await self._connection.write(chunk)
                    continue
                repeats.flush()
                repeats = None
            self._unread += self._splitter.feed(chunk) if chunk else self._splitter.close()
            if not chunk:
                break
        return bool(self._unread)

    async def _read_answer(self) -> None:
        outbox = self._outbox
        asked = self._exchange.origin.format.choice_count(self._exchange.origin.body)
        repeats = None if self._mode == "hold" or self._gating else Repeats(outbox.reader)
        while not outbox.over and await self._fill(repeats if outbox.empty else None):
            while self._unread and not outbox.over:
                event = self._unread.popleft()
                payload, step = outbox.add(event)
                if repeats:
                    repeats.note(event.raw, payload, step)
            if self._gating:
                await self._gating.advance()
                if len(outbox.blocked) >= max(asked, len(outbox.reader.transcript.choices)):
                    await self._response.aclose()
                    return
            if self._mode != "hold":
                await self._write(outbox.release())
        if self._gating:
            await self._gating.advance(final=True)
            await self._write(outbox.release())

    def _judge(self) -> Awaitable[Outcomes]:
        each = self._gating.conclude if self._gating else None
        return self._exchange.judge(self._outbox.reader.transcript, sent=self._mode != "hold", each=each)

    async def _conclude(self) -> bool:
        """Send the rest of the answer with its verdict. False if a 400 went in its place."""
        exchange, outbox, message = self._exchange, self._outbox, self._exchange.block_message
        if self._mode != "hold" and not self._settings.wait_for_verdict and not outbox.blocked:
            exchange.conclude_later(self._judge)
            await self._write(outbox.finish(None, message))
            return True
        outcomes = await self._judge()
        verdict = exchange.conclude(outcomes)
        if not self._connection.started:
            if error := exchange.block_error(verdict):
                await self._connection.reply(400, [JSON, *error[1]], dumps(error[0]))
                return False
            await self._start(exchange.headers(verdict))
        for index, outcome in outcomes.items() if self._mode == "hold" else ():
            if outcome.verdict.action == "block":
                outbox.block(index, entirely=True)
            elif outcome.replacement:
                outbox.edits.add_answer(outbox.reader.transcript.choices[index], outcome.replacement)
        await self._write(outbox.finish(verdict.for_client(), message))
        return True

    async def _relay_trailer(self) -> None:
        """What follows the answer's end, such as FastGPT's details. More of the answer would be unchecked: it stays.

        So do details that could repeat what was redacted.
        """
        reader = self._exchange.origin.format.reader()
        with suppress(Refusal):
            while await self._fill():
                event = self._unread.popleft()
                telling = self._outbox.edits.choices and event.data != sse.DONE
                if not telling and not reader.read_event(event)[1].pieces:
                    await self._write(event.raw)
