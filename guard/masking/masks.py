"""Putting numbered placeholders in the place of values."""

import hashlib
import re
import secrets
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from cachetools import LRUCache, cached

from guard.checks.pii import Pii
from guard.checks.pii.placeholders import LITERAL, PLACEHOLDER
from guard.core.case import Case
from guard.core.errors import GuardError
from guard.core.escapes import Unescaped
from guard.core.finding import Finding
from guard.formats.turns import Place, arguments
from guard.text.content import is_json

_BARE_IN_JSON = re.compile(rf'("(?:[^"\\]|\\.)*+")|-?({PLACEHOLDER.pattern})')
_INLINE_FILE = re.compile(r"data:[^\s,]{0,200};base64,\S*+")
_ENDS_IN_NUMBER = re.compile(r"\d\.?\Z")
_NUMBER_GOES_ON = re.compile(r"\.?\d")
_MOST_VALUES = 10_000
_MOST_KEPT = 50_000


class Masking:
    """What `pii: {mask: true}` asks for.

    Apps send the whole history with every request, so it remembers where each text has values, but never the values.
    """

    def __init__(self, name: str, check: Pii, restore_in_tools: frozenset[str]) -> None:
        self.name, self.restore_in_tools, self._check = name, restore_in_tools, check
        known: LRUCache[bytes, Any] = LRUCache(_MOST_KEPT, lambda hits: 1 + len(hits))
        self.hits = cached(known, _digest, threading.Lock())(self._hits)

    def _hits(self, text: str) -> tuple[tuple[int, int, str], ...]:
        """The start, end and kind of each value."""
        return tuple((hit.start, hit.end, hit.entity) for hit in self._check.hits(text))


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
        found = [self._found(holder[key], by_model) for holder, key, by_model in places]
        bare = [value for value, mask in self._placeholders.items() if not mask.startswith(("[EMAIL", "[LITERAL"))]
        for (holder, key, _), spans in zip(places, found, strict=True):
            if spans := spans + [span for value in bare for span in _occurrences(value, holder[key])]:
                holder[key] = self._covered(holder[key], spans)

    def hidden(self, case: Case) -> Case:
        fields = case.model_dump(exclude={"model", "tools", "response_format"})
        self.hide(list(_strings(fields)))
        return Case(**fields, model=case.model, tools=case.tools, response_format=case.response_format)

    def _found(self, text: str, by_model: bool) -> list[tuple[int, int]]:
        """What only looks like a placeholder is a value too, so that it cannot call up another one.

        One that the model wrote and the client sent back unrestored is the real thing, and stays.
        """
        marks = [
            (*mark.span(), LITERAL)
            for mark in PLACEHOLDER.finditer(text)
            if not (by_model and mark[0] in self.values and mark[0] not in self._placeholders)
        ]
        hits = sorted((*self.masking.hits(text), *marks))
        escaped = bool(hits) and "\\" in text and is_json(text, scalars=False)
        for start, end, kind in hits:
            if (written := text[start:end]) not in self._placeholders:
                self._placeholders[written] = self._placeholder(Unescaped(written).text if escaped else written, kind)
        return [(start, end) for start, end, _ in hits]

    def _placeholder(self, value: str, kind: str) -> str:
        if value not in self._placeholders:
            if len(self.values) == _MOST_VALUES:
                raise GuardError(f"The request holds over {_MOST_VALUES:,} values to mask.")
            self._counts[kind] += 1
            placeholder = f"[{kind.upper()}_{self._offset + self._counts[kind]}]"
            self._placeholders[value], self.values[placeholder] = placeholder, value
        return self._placeholders[value]

    def _covered(self, text: str, spans: list[tuple[int, int]]) -> str:
        parts, done = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > done:
                parts += [text[done:start], self._placeholders[text[start:end]]]
                done = end
        covered = "".join(parts) + text[done:]
        if not is_json(text, scalars=False):
            return covered
        # Servers parse the arguments of earlier calls, so a placeholder for a number must become a string.
        return _BARE_IN_JSON.sub(lambda it: it[1] or f'"{it[2]}"', covered)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def _occurrences(value: str, text: str) -> Iterator[tuple[int, int]]:
    """A run of digits or a decimal that only holds the value is another number."""
    end = 0
    while (start := text.find(value, end)) >= 0:
        end = start + len(value)
        if not (_ENDS_IN_NUMBER.search(text[max(0, start - 2) : start]) or _NUMBER_GOES_ON.match(text, end)):
            yield start, end


def _strings(node: Any) -> Iterator[Place]:
    """Every text in a case's fields."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if key in ("input_parameters", "arguments", "output"):
            yield from arguments(node, key)
        elif isinstance(value, dict | list):
            yield from _strings(value)
        elif isinstance(value, str) and not _INLINE_FILE.fullmatch(value):
            yield Place(node, key)
