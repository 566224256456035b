"""Putting the values back, as the last step before a reply leaves. The checks and the store see only placeholders."""

import json
import re
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from functools import partial

from guard.checks.pii.placeholders import PLACEHOLDER
from guard.core.case import Case
from guard.core.work import off_loop
from guard.formats import sse
from guard.formats.base import Format
from guard.formats.edits import Edits
from guard.formats.transcript import TOOL, Choice, Step
from guard.formats.wire import Json, dumps
from guard.masking.addresses import LOOK_AHEAD, in_address
from guard.masking.masks import Masks

_UNFINISHED = re.compile(rf"\[[A-Z_]{{0,12}}\d{{0,9}}(?:\].{{0,{LOOK_AHEAD - 1}}})?\Z", re.DOTALL)
_SHOWN = ("content", "refusal", "commentary")
_LONGEST_PLACEHOLDER = 32
_INLINE_BYTES = 16_384


class Restorer:
    """For one reply. Reasoning is left as it is, since it may be signed, and so are the calls of unlisted tools."""

    def __init__(self, masks: Masks, form: Format, *, structured: bool) -> None:
        self._masks, self._structured = masks, structured
        self._reader, self._edits = form.reader(), Edits()
        self._reader.commentary_field = "commentary"
        self._settled: dict[tuple[int, str], int] = {}
        self._queue: deque[tuple[sse.Event, Json | None, Step]] = deque()

    async def body(self, raw: bytes) -> bytes:
        return await off_loop(self._body, raw) if len(raw) > _INLINE_BYTES else self._body(raw)

    def _body(self, raw: bytes) -> bytes:
        payload, step = self._reader.read_body(raw)
        self._settle(final=True)
        return dumps(payload) if self._edits.apply(step.fragments) else raw

    async def stream(self, chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes]:
        """An event waits while its text may be the start of a placeholder."""
        splitter = sse.Splitter()
        try:
            async for chunk in chunks:
                release = partial(self._release, splitter.feed(chunk), final=False)
                yield await off_loop(release) if len(chunk) > _INLINE_BYTES else release()
        except Exception:
            yield self._release(splitter.close(), final=True)
            raise
        yield self._release(splitter.close(), final=True)

    def _release(self, events: list[sse.Event], *, final: bool) -> bytes:
        self._queue += [(event, *self._reader.read_event(event)) for event in events]
        self._settle(final or self._reader.transcript.ended)
        out = []
        while self._queue:
            event, payload, step = self._queue[0]
            if any(one.end > self._settled.get((one.choice, one.field), one.end) for one in step.fragments):
                break
            self._queue.popleft()
            out.append(sse.encode(payload, event.name) if payload and self._edits.apply(step.fragments) else event.raw)
        return b"".join(out)

    def _settle(self, final: bool) -> None:
        for choice in self._reader.transcript.choices.values():
            for field, length in list(choice.lengths.items()):
                listed = choice.tool_names.get(field) in self._masks.masking.restore_in_tools
                if (listed or field in _SHOWN) and self._settled.get((choice.index, field), 0) < length:
                    self._restore(choice, field, growing=not final and field in choice.growing)

    def _restore(self, choice: Choice, field: str, *, growing: bool) -> None:
        start = self._settled.get((choice.index, field), 0)
        text = choice.text(field, start)
        unfinished = growing and _UNFINISHED.search(text, max(0, len(text) - _LONGEST_PLACEHOLDER))
        end = unfinished.start() if unfinished else len(text)
        is_json = field.startswith(TOOL) or (self._structured and field == "content")
        if PLACEHOLDER.search(text, 0, end):
            for span, value in _values(self._masks, choice.text(field), start, start + end, is_json=is_json):
                self._edits.add(choice.index, field, *span, value)
        self._settled[choice.index, field] = start + end


def restored(masks: Masks, case: Case) -> Case:
    """The case with the values in its answer."""
    text, parts, done = case.actual_output, [], 0
    for (start, end), value in _values(masks, text, 0, len(text), is_json=case.structured):
        parts += [text[done:start], value]
        done = end
    return case.model_copy(update={"actual_output": "".join(parts) + text[done:]})


def _values(masks: Masks, text: str, start: int, end: int, *, is_json: bool) -> Iterator[tuple[tuple[int, int], str]]:
    """Each placeholder in a stretch of the text that may give way to its value, and that value as it is written."""
    for mark in PLACEHOLDER.finditer(text, start, end):
        value, after = masks.values.get(mark[0]), text[mark.end() : mark.end() + LOOK_AHEAD]
        if value and not in_address(text[: mark.start()], after, is_json=is_json):
            yield mark.span(), json.dumps(value, ensure_ascii=False)[1:-1] if is_json else value
