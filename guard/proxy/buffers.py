"""A reply on its way to the client. Only these buffers block or edit one."""

import sys
from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

from guard.core.engine import Outcome
from guard.formats import sse
from guard.formats.base import Format
from guard.formats.edits import Edits
from guard.formats.transcript import TOOL, Fragment, Step
from guard.formats.wire import Json, dumps
from guard.llm.endpoint import Headers
from guard.proxy.headers import JSON


class Buffer:
    def __init__(self, form: Format) -> None:
        self._reader = form.reader()
        self.transcript = self._reader.transcript
        self.edits = Edits()
        self.blocked: set[int] = set()

    def apply(self, outcomes: Mapping[int, Outcome]) -> None:
        """Act on the outcome of each choice that has not been blocked on the way."""
        for index, outcome in outcomes.items():
            if index in self.blocked:
                continue
            if outcome.verdict.action == "block":
                self.block(index)
            elif outcome.replacement:
                self.edits.add_answer(self.transcript.choices[index], outcome.replacement)

    def block(self, choice: int) -> None:
        """Nothing more of the choice leaves."""
        self.blocked.add(choice)

    def _without_voided(self, payload: Json, step: Step) -> Json | None:
        """Signed reasoning leaves as it is or not at all, since the upstream refuses it once it has been edited."""
        voided = {choice for choice, field in step.signed if self.edits.touches(choice, field)}
        return self._reader.without_signed(payload, voided) if voided else payload


class BodyBuffer(Buffer):
    """A reply that is not streamed. It leaves as its original bytes unless it is edited or carries the verdict."""

    def __init__(self, form: Format, raw: bytes, headers: Headers) -> None:
        super().__init__(form)
        self.raw, self._headers = raw, headers
        self._payload, self._step = self._reader.read_body(raw)

    def finish(self, verdict: Json | None, block_message: Callable[[], str]) -> tuple[Headers, bytes]:
        payload = self._payload
        if payload and self.edits.apply(self._step.fragments):
            payload = self._without_voided(payload, self._step) or {}
            self._reader.scrub(payload, self.edits.choices)
        if self.blocked:
            payload = self._reader.blocked_body(payload, self.blocked, block_message())
        if payload is None or not (self.blocked or self.edits.choices or verdict):
            return self._headers, self.raw
        kept = (header for header in self._headers if header[0] not in (b"content-type", b"etag"))
        return [*kept, JSON], dumps(payload | {"guard": verdict} if verdict else payload)


class _Held(NamedTuple):
    event: sse.Event
    payload: Json | None
    step: Step


class EventBuffer(Buffer):
    """A stream's events: held, edited, dropped or released, always in order, and where possible as their own bytes."""

    def __init__(self, form: Format, *, gated: bool) -> None:
        super().__init__(form)
        self.over = False
        """The event that ends the answer has come."""
        self.cleared: dict[tuple[int, str], int] = {}
        """In a gated stream: how far into each field of each choice the text may leave."""
        self._gated = gated
        self._stopped: set[int] = set()
        self._end_of_stream = form.end_of_stream
        self._trailer = form.reader()
        self._queue: deque[_Held] = deque()
        self._carrier: _Held | None = None

    def add(self, event: sse.Event) -> None:
        held = _Held(event, *self._reader.read_event(event))
        self._queue.append(held)
        self.over = held.step.last
        if held.step.finishing:
            self._carrier = held
        elif any(fragment.end > fragment.start for fragment in held.step.fragments):
            self._carrier = None

    def block(self, choice: int) -> None:
        super().block(choice)
        self._stopped.add(choice)

    def block_rest(self, choice: int) -> None:
        """What was cleared of the choice still leaves."""
        self.blocked.add(choice)
        for field in ("content", "reasoning", "refusal"):
            self.edits.add(choice, field, self.cleared.get((choice, field), 0), sys.maxsize, "")

    def _cleared_to(self, fragment: Fragment) -> int:
        return self.cleared.get((fragment.choice, fragment.field), -1) if self._gated else fragment.end

    def _waiting(self, step: Step) -> set[int]:
        """The choices that have text in the event which is not cleared."""
        return {fragment.choice for fragment in step.fragments if fragment.end > self._cleared_to(fragment)}

    def _thinking(self, step: Step) -> set[int]:
        """The choices whose signed reasoning is not yet cleared to its end. Part of it would be of no use."""
        choices = (self.transcript.choices[index] for index, _ in step.signed if self._gated)
        return {
            choice.index
            for choice in choices
            if "reasoning" in choice.growing
            or self.cleared.get((choice.index, "reasoning"), 0) < choice.lengths.get("reasoning", 0)
        }

    def release(self) -> bytes:
        """What may leave now. The last finishing event and all after it wait for the verdict."""
        out = []
        while self._queue:
            held = self._queue[0]
            if held is self._carrier or held.step.last or not _whole(held.event):
                break
            if self._waiting(held.step) - self.blocked or (
                held.step.signed and self._thinking(held.step) - self.blocked
            ):
                break
            out.append(self._bytes(self._queue.popleft()))
        return b"".join(out)

    def finish(self, verdict: Json | None, block_message: Callable[[], str]) -> bytes:
        """All that is left, with the verdict on the last finishing event."""
        shown = {} if verdict is None else {"guard": verdict}
        out = [self.release()]
        rest = list(self._queue)
        self._queue.clear()
        if self.blocked:
            answer = [held for held in rest if held.step.fragments or held.step.finishing]
            out += [self._bytes(held) for held in answer]
            self._stopped |= self.blocked
            events = [event for c in sorted(self.blocked) for event in self._reader.blocked_events(c, block_message())]
            events[-1][1].update(shown)
            out += [sse.encode(payload, name) for name, payload in events]
            out += [self._bytes(held) for held in rest if not (held.step.fragments or held.step.finishing)]
            return b"".join(out) + self._end_of_stream
        if self._carrier is None and verdict is not None:
            out.append(self._reader.verdict_event(verdict))
        return b"".join(out + [self._bytes(held, shown if held is self._carrier else None) for held in rest])

    def trailing(self, event: sse.Event) -> bytes:
        """What may leave of an event that follows the answer's end, such as FastGPT's details.

        More of the answer would be unchecked, and details could repeat what was redacted.
        """
        telling = self.edits.choices and event.data != sse.DONE
        return b"" if telling or self._trailer.read_event(event)[1].fragments else event.raw

    def _bytes(self, held: _Held, extra: Json | None = None) -> bytes:
        event, payload, step = held
        if payload is None:
            return b"" if self.blocked and event.data else event.raw
        late = (self._waiting(step) & self.blocked) - self._stopped
        partly = [p for p in step.fragments if p.choice in late and p.start < self._cleared_to(p)]
        if step.finishing or any(fragment.field.startswith(TOOL) for fragment in step.fragments):
            partly = []
        self._stopped |= late - {fragment.choice for fragment in partly}
        self.edits.apply(step.fragments)
        # Events with no text of their own, such as sound, may give away an edited choice's too.
        changed = late | self.edits.choices
        if changed and (payload := self._without_voided(payload, step)) is not None:
            self._reader.scrub(payload, changed)
        if payload is not None and self._stopped:
            payload = self._reader.without(payload, self._stopped)
        rewritten = changed or self._stopped or extra
        self._stopped |= late
        if payload is None:
            return b""
        events = self._reader.edited_events(event.name, payload) if changed else [(event.name, payload)]
        for _, one in events:
            self._reader.sent(one)
        return b"".join(sse.encode(one | (extra or {}), name) for name, one in events) if rewritten else event.raw


def _whole(event: sse.Event) -> bool:
    """Nothing can follow an event that was cut short, so the verdict goes before it."""
    return event.raw.endswith((b"\n\n", b"\r\r", b"\n\r\n", b"\n\r"))
