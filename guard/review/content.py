"""What of an answer's text reaches the database."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Any

from guard.checks.pii.scan import scan
from guard.core.case import Case, Message, message_text
from guard.core.finding import Span
from guard.core.verdict import Verdict

Find = Callable[[str], Sequence[Span]]
Json = dict[str, Any]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ESCAPED_BREAK = re.compile(r"\\[nrt]")
_SHORTEST_NUMBER = 10**6
_CASE_FIELDS = {"content": "actual_output", "reasoning": "reasoning", "refusal": "refusal"}


def storable(text: str) -> str:
    """The same length of text without NUL, which PostgreSQL refuses, or half a surrogate pair, which UTF-8 does."""
    return _UNSTORABLE.sub("\ufffd", text)


def turn_of(field: str) -> int | None:
    """The index of the message that the span of an input check points into."""
    kind, _, index = field.partition(".")
    return int(index) if kind == "input" and index.isdecimal() else None


def input_spans(verdicts: Iterable[Verdict]) -> list[Span]:
    findings = (finding for verdict in verdicts for finding in verdict.findings.values())
    return [span for finding in findings for span in finding.spans if turn_of(span.field) is not None]


def without_attachments(case: Case, marked: Collection[int | None] = ()) -> Case:
    """Images, audio and files become a note of their kind. An image given by its web address stays.

    In the `marked` turns the notes go after the text, so that spans still point at the same words.
    """
    if isinstance(case.input, str):
        return case
    messages = [_light_message(message, index in marked) for index, message in enumerate(case.input)]
    return case.model_copy(update={"input": messages})


def _light_message(message: Message, text_first: bool) -> Message:
    light = {key: value for key, value in message.items() if key != "audio"}
    if isinstance(parts := light.get("content"), list):
        if text_first:
            parts = sorted(parts, key=lambda part: not _is_text(part))
        light["content"] = [_light_part(part) for part in parts]
    return light


def _is_text(part: Any) -> bool:
    return isinstance(part.get("text", part.get("refusal")) if isinstance(part, dict) else part, str)


def _light_part(part: Any) -> Any:
    if _is_text(part):
        return part
    match part:
        case {"image_url": {"url": str(url)}} if url.startswith("http"):
            return part
        case {"type": str(kind)}:
            return {"type": "text", "text": f"[{kind[:40].removeprefix('input_').removesuffix('_url')} not stored]"}
    return {"type": "text", "text": "[not stored]"}


class _Masked:
    """A text with labels over its personal data, and where the old offsets went."""

    def __init__(self, text: str, found: Sequence[Span], label_for: Callable[[str, str], str]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        labels: list[str] = []
        for span in sorted(found, key=lambda span: span.start):
            if self._ends and span.start < self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], span.end)
            else:
                self._starts.append(span.start)
                self._ends.append(span.end)
                labels.append(label_for(span.label or "redacted", text[span.start : span.end]))
        self._growth = [0]
        pieces, done = [], 0
        for start, end, label in zip(self._starts, self._ends, labels, strict=True):
            pieces += [text[done:start], label]
            self._growth.append(self._growth[-1] + len(label) - (end - start))
            done = end
        self.text = "".join(pieces) + text[done:]

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """A span that touches a part of a label covers all of it."""
        before = bisect_right(self._ends, start)
        if before < len(self._starts):
            start = min(start, self._starts[before])
        begun = bisect_left(self._starts, end)
        if begun:
            end = max(end, self._ends[begun - 1])
        return start + self._growth[before], end + self._growth[begun]


class Cleaner:
    """Turns one verdict and its cases into storable JSON, masking what `find` finds in any text of them.

    A check may know more than `find`, such as another country's phone numbers, so its spans with one of the `labels`
    are masked too. `inputs` are the spans of input checks, which hold for every case of the request.
    """

    def __init__(self, find: Find = lambda _: (), labels: Collection[str] = (), inputs: Sequence[Span] = ()) -> None:
        self._find = cache(find)
        self._labels = labels
        self._inputs = inputs
        self._numbers: dict[str, dict[str, int]] = {}
        self._numbered: set[str] = set()
        self._canonical = cache(_canonical)

    def tell_values_apart(self) -> bool:
        """From now on, number the labels of each kind of which several values were seen. True if there is one."""
        self._numbered = {kind for kind, values in self._numbers.items() if len(values) > 1}
        return bool(self._numbered)

    def text(self, text: str) -> str:
        return self._mask(text).text

    def answer(self, verdict: Verdict, case: Case) -> tuple[Json, Json]:
        """One choice's verdict and case. The spans point into the masked case as they did into the original."""
        texts = case.texts()
        reported = [s for finding in verdict.findings.values() for s in finding.spans if s.label in self._labels]
        known = {field: [span for span in reported if span.field == field] for field in texts}
        masked = {field: self._mask(text, known[field]) for field, text in texts.items()}
        stored: Json = self._value(case.model_dump(exclude_none=True, exclude={"samples": {"__all__": {"logprobs"}}}))
        stored |= {name: masked[field].text for field, name in _CASE_FIELDS.items() if field in masked}
        for index, call in enumerate(case.tools_called or ()):
            if text := texts.get(field := f"tool_calls.{index}"):
                masked[field] = _Masked(
                    storable(call.arguments), [*self._find(storable(text)), *known[field]], self._label
                )
                stored["tools_called"][index]["input_parameters"] = masked[field].text
        masked |= self._marked_turns(case, stored)
        view = verdict.model_dump(exclude_none=True, exclude={"choices", "output"})
        for finding in view["findings"].values():
            for span in finding["spans"]:
                if span["field"] in masked:
                    span["start"], span["end"] = masked[span["field"]].moved(span["start"], span["end"])
            finding.update(self._value({key: finding[key] for key in ("reason", "parts", "spans", "evidence")}))
        return view, stored

    def _marked_turns(self, case: Case, stored: Json) -> dict[str, _Masked]:
        """Mask each turn that spans point into as one text, and put that text in the `stored` case."""
        masked = {}
        for index, message in enumerate(case.messages):
            if not (spans := [span for span in self._inputs if turn_of(span.field) == index]):
                continue
            known = [span for span in spans if span.label in self._labels]
            turn = masked[spans[0].field] = self._mask(message_text(message), known)
            if isinstance(case.input, str):
                stored["input"] = turn.text
            elif isinstance(parts := stored["input"][index].get("content"), list):
                images = (part for part in parts if not _is_text(part))
                stored["input"][index]["content"] = [{"type": "text", "text": turn.text}, *images]
            else:
                stored["input"][index]["content"] = turn.text
        return masked

    def _mask(self, text: str, known: Sequence[Span] = ()) -> _Masked:
        text = storable(text)
        # In JSON, the n of an escaped line break would join the value after it.
        readable = _ESCAPED_BREAK.sub("  ", text) if text.startswith(("{", "[")) else text
        return _Masked(text, [*self._find(readable), *known], self._label)

    def _label(self, kind: str, value: str) -> str:
        numbers = self._numbers.setdefault(kind, {})
        number = numbers.setdefault(self._canonical(value), len(numbers) + 1)
        return f"[{kind.upper()} {number}]" if kind in self._numbered else f"[{kind.upper()}]"

    def _value(self, value: Any, key: str = "") -> Any:
        match value:
            case dict():
                return {self.text(str(name)): self._value(item, str(name)) for name, item in value.items()}
            case list() | tuple():
                return [self._value(item, key) for item in value]
            case float():
                return value if math.isfinite(value) else None
            case int() if abs(value) >= _SHORTEST_NUMBER and key not in ("start", "end"):
                return value if (text := self._under(key, str(value))) == str(value) else text
            case None | int():
                return value
        return self._under(key, str(value))

    def _under(self, key: str, text: str) -> str:
        """Some values show what they are only by their key, as under `password` or `phone`."""
        if not key or len(text) > 200:
            return self.text(text)
        lead = f'"{storable(key)}": "'
        found = (span for span in self._find(f'{lead}{storable(text)}"') if span.start >= len(lead))
        moved = [s.model_copy(update={"start": s.start - len(lead), "end": s.end - len(lead)}) for s in found]
        return self._mask(text, moved).text


def _canonical(value: str) -> str:
    """The same however the value is written. Some are recognised only beside other words, and so not here."""
    return next((hit.value for hit in scan(value)), "".join(filter(str.isalnum, value)))


def without_text(verdict: Verdict) -> Json:
    """Statuses, scores and parts: enough to calibrate on. A part named like a sentence may quote, so it goes."""
    view = verdict.scores()
    for name, finding in verdict.findings.items():
        view["findings"][name]["parts"] = {
            part: value for part, value in finding.parts.items() if part.isascii() and part.isidentifier()
        }
    return view
