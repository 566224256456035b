"""A reply on its way to the client. Only these buffers block or edit one."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from guard.core.engine import Outcome
from guard.core.on_flag import OnFlag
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
        self._withheld: set[int] = set()
        """The choices whose tool calls do not leave."""
        self._notices: dict[int, str] = {}

    def apply(self, outcomes: Mapping[int, Outcome]) -> None:
        """Act on the outcome of each choice that has not been blocked on the way."""
        for index, outcome in outcomes.items():
            if index in self.blocked:
                continue
            if outcome.verdict.action == "block":
                self.block(index)
                continue
            if outcome.replacement:
                self.edits.add_answer(self.transcript.choices[index], outcome.replacement)
            if outcome.withheld:
                self._withheld.add(index)
            if outcome.notice:
                self._notices[index] = outcome.notice
                self.edits.append(self.transcript.choices[index], "content", outcome.notice)

    def block(self, choice: int) -> None:
        """Nothing more of the choice leaves."""
        self.blocked.add(choice)

    def stand_in(self, request: Json, choices: Iterable[int]) -> None:
        """Be the blocked reply to a request that never went upstream."""
        self._reader.stand_in(request)
        for choice in choices:
            self.block(choice)

    def _without_voided(self, payload: Json, step: Step) -> Json | None:
        """Signed reasoning leaves as it is or not at all, since the upstream refuses it once it has been edited."""
        voided = {
            choice
            for choice, field in step.signed
            if self.edits.touches(choice, field) or (choice in self._withheld and field.startswith(TOOL))
        }
        return self._reader.without_signed(payload, voided) if voided else payload

    def _text_length(self, choice: int) -> int:
        return self.transcript.choice(choice).lengths.get("content", 0)

    def _acted_on(self, payload: Json, *, whole: bool) -> Json | None:
        """Without withheld calls. A `whole` reply also gets the notices that have no text to follow."""
        kept = self._reader.without_calls(payload, self._withheld) if self._withheld else payload
        for choice, notice in self._notices.items():
            if kept and whole and not self._text_length(choice):
                self._reader.add_text(kept, choice, notice)
        return kept


class BodyBuffer(Buffer):
    """A reply that is not streamed. It leaves as its original bytes unless it is edited or carries the verdict."""

    def __init__(self, form: Format, raw: bytes, headers: Headers) -> None:
        super().__init__(form)
        self.raw, self._headers = raw, headers
        self._payload, self._step = self._reader.read_body(raw)

    def finish(self, verdict: Json | None, block_message: Callable[[], str]) -> tuple[Headers, bytes]:
        payload, changed = self._payload, self.edits.choices or self._withheld or self._notices
        if payload and changed:
            self.edits.apply(self._step.fragments)
            payload = self._without_voided(payload, self._step) or {}
            if self.edits.choices:
                self._reader.scrub(payload, self.edits.choices)
            payload = self._acted_on(payload, whole=True)
        if self.blocked:
            payload = self._reader.blocked_body(payload, self.blocked, block_message())
        if payload is None or not (self.blocked or changed or verdict):
            return self._headers, self.raw
        kept = (header for header in self._headers if header[0] not in (b"content-type", b"etag"))
        return [*kept, JSON], dumps(payload | {"guard": verdict} if verdict else payload)


class _Held(NamedTuple):
    event: sse.Event
    payload: Json | None
    step: Step
    after_call: bool = False
    """It is part of a tool call that may be withheld, or follows one."""
    closes_text_at: int | None = None
    """If it closes a text that a notice may follow: how long that is."""


class EventBuffer(Buffer):
    """A stream's events: held, edited, dropped or released, always in order, and where possible as their own bytes."""

    def __init__(self, form: Format, *, gated: bool, on_flag: OnFlag | None = None) -> None:
        super().__init__(form)
        self.over = False
        """The event that ends the answer has come."""
        self.cleared: dict[tuple[int, str], int] = {}
        """In a gated stream: how far into each field of each choice the text may leave."""
        self._gated, self._on_flag = gated, on_flag
        self._text_sent: dict[int, int] = {}
        self._stopped: set[int] = set()
        self._end_of_stream = form.end_of_stream
        self._trailer = form.reader()
        self._queue: deque[_Held] = deque()
        self._carrier: _Held | None = None

    def add(self, event: sse.Event) -> None:
        held = _Held(event, *self._reader.read_event(event))
        if self._on_flag:
            calling = any(choice.tool_names for choice in self.transcript.choices.values())
            closes = self._on_flag.notice and held.step.closes_text
            held = held._replace(
                after_call=calling and bool(self._on_flag.tool_calls),
                closes_text_at=self._text_length(0) if closes else None,
            )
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
        """What was cleared of the choice still leaves, but for tool calls that were waiting for the verdict."""
        self.blocked.add(choice)
        if self._on_flag and self._on_flag.tool_calls:
            self._withheld.add(choice)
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

    def _may_change(self, held: _Held) -> bool:
        """Whether `on_flag` may yet have to drop the event, or to put a notice before it."""
        ends_text = held.closes_text_at is not None and held.closes_text_at == self._text_length(0)
        return held.after_call or held.step.finishing or ends_text

    def release(self) -> bytes:
        """What may leave now. The last finishing event and all after it wait for the verdict."""
        out = []
        while self._queue:
            held = self._queue[0]
            if held is self._carrier or held.step.last or not _whole(held.event):
                break
            if self._on_flag and self._may_change(held):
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
        # A notice goes at the end of the text's last event, unless that has left.
        owed = {c: text for c, text in self._notices.items() if self._text_sent.get(c, 0) >= self._text_length(c)}
        out = [self.release()]
        while owed and self._queue and not _ends_text(self._queue[0]):
            out.append(self._bytes(self._queue.popleft()))
        out += [self._own(*event) for choice, text in owed.items() for event in self._reader.text_events(choice, text)]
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
        telling = (self.edits.choices or self._withheld) and event.data != sse.DONE
        return b"" if telling or self._trailer.read_event(event)[1].fragments else event.raw

    def _own(self, name: bytes, payload: Json) -> bytes:
        self._reader.sent(payload)
        return sse.encode(payload, name)

    def _bytes(self, held: _Held, extra: Json | None = None) -> bytes:
        event, payload, step = held.event, held.payload, held.step
        if payload is None:
            return b"" if (self.blocked and event.data) or (self._withheld and not step.known) else event.raw
        late = (self._waiting(step) & self.blocked) - self._stopped
        partly = [p for p in step.fragments if p.choice in late and p.start < self._cleared_to(p)]
        if step.finishing or any(fragment.field.startswith(TOOL) for fragment in step.fragments):
            partly = []
        self._stopped |= late - {fragment.choice for fragment in partly}
        self.edits.apply(step.fragments)
        # Events with no text of their own, such as sound, may give away an edited choice's too.
        changed = late | self.edits.choices
        acted = self._withheld or self._notices
        if (changed or acted) and (payload := self._without_voided(payload, step)) is not None and changed:
            self._reader.scrub(payload, changed)
        if payload is not None and acted:
            payload = self._acted_on(payload, whole=step.finishing and step.last)
        if payload is not None and self._stopped:
            payload = self._reader.without(payload, self._stopped)
        rewritten = changed or acted or self._stopped or extra
        self._stopped |= late
        if payload is None:
            return b""
        if self._on_flag:
            for fragment in (fragment for fragment in step.fragments if fragment.field == "content"):
                self._text_sent[fragment.choice] = max(fragment.end, self._text_sent.get(fragment.choice, 0))
        events = self._reader.edited_events(event.name, payload) if changed or acted else [(event.name, payload)]
        for _, one in events:
            self._reader.sent(one)
        return b"".join(sse.encode(one | (extra or {}), name) for name, one in events) if rewritten else event.raw


def _ends_text(held: _Held) -> bool:
    return held.step.closes_text or held.step.finishing or held.step.last or not _whole(held.event)


def _whole(event: sse.Event) -> bool:
    """Nothing can follow an event that was cut short, so the verdict goes before it."""
    return event.raw.endswith((b"\n\n", b"\r\r", b"\n\r\n", b"\n\r"))
