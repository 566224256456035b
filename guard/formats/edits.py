"""Changing an answer's text wherever it stands in a reply."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from guard.core.case import Case, ToolCall
from guard.formats.transcript import Choice, Fragment
from guard.text.content import well_formed

_LABELS = re.compile(r"((?:\[[A-Z][A-Z0-9_ ]{0,40}\])+)")


class _Edit(NamedTuple):
    end: int
    start: int
    text: str


class Edits:
    """Stretches of fields, and what replaces them. New text goes in the fragment where the old began."""

    def __init__(self) -> None:
        self.choices: set[int] = set()
        self._edits: dict[tuple[int, str], list[_Edit]] = defaultdict(list)
        self._endings: dict[tuple[int, str], tuple[int, str]] = {}

    def add(self, choice: int, field: str, start: int, end: int, text: str) -> None:
        """A field's stretches are added from left to right."""
        self.choices.add(choice)
        self._edits[choice, field].append(_Edit(end, start, text))

    def append(self, choice: Choice, field: str, text: str) -> None:
        """It follows each fragment that ends the field. What is there stays valid, so `choices` leaves it out."""
        self._endings[choice.index, field] = choice.lengths.get(field, 0), text

    def touches(self, choice: int, field: str) -> bool:
        return bool(self._edits.get((choice, field))) or (choice, field) in self._endings

    def add_text(self, choice: Choice, field: str, start: int, end: int, new: str) -> None:
        """The text around a redaction's labels is left where it stands, and so stays in its own message or block."""
        old = choice.text(field, start, end)
        if new == well_formed(old):
            return
        first, *rest = _LABELS.split(new)
        if not rest or not old.startswith(first) or len(first) == len(old):
            self.add(choice.index, field, start, end, new)
            return
        done, at = len(first), 0
        while at + 2 < len(rest) and (found := old.find(rest[at + 1], done + 1, len(old) - 1)) >= 0:
            self.add(choice.index, field, start + done, start + found, rest[at])
            done, at = found + len(rest[at + 1]), at + 2
        kept = len(rest[-1]) if old.endswith(rest[-1], done + 1) else 0
        text = "".join(rest[at:])
        self.add(choice.index, field, start + done, end - kept, text[: len(text) - kept])

    def add_call(self, choice: Choice, field: str, call: ToolCall) -> None:
        if call != choice.tool_call(field):
            given = call.input_parameters
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            self.add(choice.index, field, 0, choice.lengths[field], text)

    def add_answer(self, choice: Choice, new: Case) -> None:
        for field, text in (("content", new.actual_output), ("reasoning", new.reasoning), ("refusal", new.refusal)):
            self.add_text(choice, field, 0, choice.lengths[field], text or "")
        for field, call in zip(choice.tool_names, new.tools_called or (), strict=True):
            self.add_call(choice, field, call)

    def apply(self, fragments: Iterable[Fragment]) -> set[int]:
        """Rewrite the payload that the fragments point into, and tell which choices changed."""
        changed = set()
        for fragment in fragments:
            edits = self._edits.get((fragment.choice, fragment.field), [])
            old, kept, done = fragment.holder[fragment.key], [], fragment.start
            for at in range(bisect_right(edits, fragment.start, key=lambda edit: edit.end), len(edits)):
                end, start, text = edits[at]
                if start >= fragment.end:
                    break
                if start >= fragment.start:
                    kept += [old[done - fragment.start : start - fragment.start], text]
                done = end
            if done != fragment.start:
                fragment.holder[fragment.key] = "".join(kept) + old[done - fragment.start :]
                changed.add(fragment.choice)
            if self._endings:
                length, text = self._endings.get((fragment.choice, fragment.field), (-1, ""))
                if fragment.start < fragment.end == length:
                    fragment.holder[fragment.key] += text
                    changed.add(fragment.choice)
        return changed
