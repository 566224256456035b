"""Putting numbered placeholders in the place of values."""

import json
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from guard.checks.pii import Pii
from guard.checks.pii.placeholders import LITERAL, PLACEHOLDER
from guard.core.case import Case
from guard.core.errors import GuardError
from guard.core.finding import Finding
from guard.formats.turns import Place

_BARE_IN_JSON = re.compile(rf'("(?:[^"\\]|\\.)*+")|-?({PLACEHOLDER.pattern})')
_MOST_VALUES = 10_000


@dataclass(frozen=True)
class Masking:
    """What `pii: {mask: true}` asks for."""

    name: str
    check: Pii
    restore_in_tools: frozenset[str]


class Masks:
    """One request's placeholders.

    They are numbered as the values first appear, so a conversation that grows keeps its numbers with nothing stored.
    Where the upstream holds turns that we cannot see, they begin at a random number, to clash with none in those.
    """

    def __init__(self, masking: Masking, *, history_hidden: bool = False) -> None:
        self.masking = masking
        self.values: dict[str, str] = {}
        """By placeholder."""
        self._placeholders: dict[str, str] = {}
        self._counts = Counter[str]()
        self._offset = 1000 + secrets.randbelow(10**6) if history_hidden else 0

    @property
    def finding(self) -> Finding:
        counts = ", ".join(f"{kind} ({count})" for kind, count in self._counts.items() if kind != LITERAL)
        return Finding(score=0, reason=f"Masked: {counts}." if counts else "There was nothing to mask.")

    def hide(self, places: Sequence[Place]) -> None:
        """A value that is known by its label in one text is hidden wherever else it stands, too."""
        texts = [holder[key] for holder, key in places]
        found = [self._found(text) for text in texts]
        bare = [value for value, mask in self._placeholders.items() if not mask.startswith(("[EMAIL", "[LITERAL"))]
        for (holder, key), text, spans in zip(places, texts, found, strict=True):
            if spans := spans + [span for value in bare for span in _occurrences(value, text)]:
                holder[key] = self._covered(text, spans)

    def hidden(self, case: Case) -> Case:
        fields = case.model_dump(exclude={"model", "tools", "response_format"})
        self.hide(list(_strings(fields)))
        return Case(**fields, model=case.model, tools=case.tools, response_format=case.response_format)

    def _found(self, text: str) -> list[tuple[int, int]]:
        """What only looks like a placeholder is a value too, so that it cannot call up another one."""
        hits: list[tuple[int, int, str]] = [(hit.start, hit.end, hit.entity) for hit in self.masking.check.hits(text)]
        hits += [(*mark.span(), LITERAL) for mark in PLACEHOLDER.finditer(text)]
        for start, end, kind in sorted(hits):
            if (value := text[start:end]) not in self._placeholders:
                if len(self.values) == _MOST_VALUES:
                    raise GuardError(f"The request holds over {_MOST_VALUES:,} values to mask.")
                self._counts[kind] += 1
                placeholder = f"[{kind.upper()}_{self._offset + self._counts[kind]}]"
                self._placeholders[value], self.values[placeholder] = placeholder, value
        return [(start, end) for start, end, _ in hits]

    def _covered(self, text: str, spans: list[tuple[int, int]]) -> str:
        parts, done = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > done:
                parts += [text[done:start], self._placeholders[text[start:end]]]
                done = end
        covered = "".join(parts) + text[done:]
        # Servers parse the arguments of earlier calls, so a placeholder for a number must become a string.
        return _BARE_IN_JSON.sub(lambda it: it[1] or f'"{it[2]}"', covered) if _is_json(text) else covered


def _occurrences(value: str, text: str) -> Iterator[tuple[int, int]]:
    """A run of digits that only holds the value is another number."""
    end = 0
    while (start := text.find(value, end)) >= 0:
        end = start + len(value)
        if not (text[start - 1 : start].isdigit() or text[end : end + 1].isdigit()):
            yield start, end


def _strings(node: Any) -> Iterator[Place]:
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from _strings(value)
        elif isinstance(value, str) and not value.startswith("data:"):
            yield node, key


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
