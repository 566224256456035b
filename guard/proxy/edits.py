"""Changing an answer's text wherever it stands in a reply."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from guard.core.case import Case, ToolCall
from guard.formats.transcript import Choice, Fragment


class _Edit(NamedTuple):
    end: int
    start: int
    text: str


class Edits:
    """Stretches of fields, and what replaces them. New text goes in the fragment where the old began."""

    def __init__(self) -> None:
        self.choices: set[int] = set()
        self._edits: dict[tuple[int, str], list[_Edit]] = defaultdict(list)

    def add(self, choice: int, field: str, start: int, end: int, text: str) -> None:
        """A field's stretches are added from left to right."""
        self.choices.add(choice)
        self._edits[choice, field].append(_Edit(end, start, text))

    def add_call(self, choice: Choice, field: str, call: ToolCall) -> None:
        if call != choice.tool_call(field):
            given = call.input_parameters
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            self.add(choice.index, field, 0, choice.lengths[field], text)

    def add_answer(self, choice: Choice, new: Case) -> None:
        for field, text in (("content", new.actual_output), ("reasoning", new.reasoning), ("refusal", new.refusal)):
            if (text or "") != choice.text(field):
                self.add(choice.index, field, 0, choice.lengths[field], text or "")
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
        return changed
