"""Feeding a growing stream to the sentence checks."""

import asyncio

from guard.core.engine import Outcome
from guard.core.gate import Gate
from guard.formats.transcript import TOOL, Choice
from guard.proxy.buffers import EventBuffer
from guard.proxy.exchange import Exchange
from guard.text.content import well_formed
from guard.text.sentences import settled_length

_OVERLAP = 32


class Gating:
    """Clears text in the buffer as its sentences pass, and tool calls once they are complete."""

    def __init__(self, exchange: Exchange, buffer: EventBuffer) -> None:
        self._exchange, self._buffer, self._cleared = exchange, buffer, buffer.cleared
        self._asked = exchange.origin.format.choice_count(exchange.origin.body)
        self._gates: dict[int, Gate] = {}
        self._seen: dict[tuple[int, str], int] = {}

    @property
    def all_blocked(self) -> bool:
        return len(self._buffer.blocked) >= max(self._asked, len(self._buffer.transcript.choices))

    def _gate(self, choice: Choice) -> Gate:
        if choice.index not in self._gates:
            self._gates[choice.index] = Gate(self._exchange.scoring, self._exchange.prompt(choice.index))
        return self._gates[choice.index]

    async def advance(self, *, final: bool = False) -> None:
        choices = self._buffer.transcript.choices.values()
        due = [(choice, fields) for choice in choices if (fields := self._due(choice, final))]
        if due:
            await asyncio.gather(*(self._check(choice, fields) for choice, fields in due))

    def _due(self, choice: Choice, final: bool) -> dict[str, int]:
        """How far each field with something new to check can be checked."""
        if choice.index in self._buffer.blocked:
            return {}
        due = {}
        for field, length in choice.lengths.items():
            key = choice.index, field
            if self._cleared.get(key, -1) >= length:
                continue
            if final or field not in choice.growing:
                due[field] = length
            elif not field.startswith(TOOL):
                start = self._cleared.get(key, 0)
                seen, self._seen[key] = max(start, self._seen.get(key, 0)), length
                # The whole unsettled text is read again only when its new end may close a sentence.
                if settled_length(choice.text(field, max(start, seen - _OVERLAP))) and (
                    settled := settled_length(choice.text(field, start), seen - start)
                ):
                    due[field] = start + settled
        return due

    async def _check(self, choice: Choice, fields: dict[str, int]) -> None:
        gate, edits = self._gate(choice), self._buffer.edits
        for field, end in fields.items():
            key = choice.index, field
            start = self._cleared.get(key, 0)
            if field.startswith(TOOL):
                if call := await gate.admit_call(field, choice.tool_call(field)):
                    edits.add_call(choice, field, call)
                    self._cleared[key] = end
            else:
                text = well_formed(choice.text(field, start, end))
                length, redacted = await gate.admit(field, start, text)
                end = self._cleared[key] = start + length if gate.blocked else end
                if redacted is not None:
                    edits.add_text(choice, field, start, end, redacted)
            if gate.blocked:
                self._buffer.block_rest(choice.index)
                return

    async def conclude(self, choice: Choice) -> Outcome:
        case = choice.case(self._exchange.prompt(choice.index))
        return await self._gate(choice).conclude(case, self._buffer.transcript.trouble(choice))
