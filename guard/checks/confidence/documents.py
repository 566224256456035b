"""The JSON in a reply, as tool arguments or structured output, and where each value stands in its text."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from propcache.api import cached_property

from guard.core.case import Case, ToolCall
from guard.core.finding import Span

Path = tuple[str | int, ...]

_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*+"(\s*+:)?|[-+.\w]+|\[\s*+\]|\{\s*+\}')
_FENCE = re.compile(r"\s*+(?:```(?:json)?)?\s*+", re.IGNORECASE)


def path_name(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every scalar and empty container, in the order of the text."""
    if value and isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, (*path, step))
    else:
        yield path, value


@dataclass(frozen=True)
class Document:
    field: str
    """The field of the case that holds it."""
    tool: str | None
    text: str
    start: int
    parsed: bool
    value: Any

    @classmethod
    def of_text(cls, text: str, offset: int = 0) -> "Document":
        """A code fence around the JSON is no part of it."""
        start = opening.end() if (opening := _FENCE.match(text)) else 0
        body = text[start:].rstrip().removesuffix("```")
        try:
            value = json.loads(body)
            list(leaves(value))
        except (ValueError, RecursionError):
            return cls("content", None, body, offset + start, False, body)
        return cls("content", None, body, offset + start, True, value)

    @classmethod
    def of_calls(cls, calls: Sequence[ToolCall]) -> list["Document"]:
        given = [call.input_parameters for call in calls]
        return [
            cls(f"tool_calls.{at}", call.name, call.arguments, 0, not isinstance(value, str), value or {})
            for at, (call, value) in enumerate(zip(calls, given, strict=True))
        ]

    @cached_property
    def _places(self) -> dict[Path, tuple[int, int]]:
        found = [token.span() for token in _SCALAR.finditer(self.text) if not token[1]] if self.parsed else []
        paths = [path for path, _ in leaves(self.value)]
        return dict(zip(paths, found, strict=True)) if len(paths) == len(found) else {}  # they differ if a key repeats

    def span(self, path: Path, score: float, label: str) -> Span:
        """The scalar at `path`, or else the whole document."""
        start, end = self._places.get(path, (0, len(self.text)))
        return Span(field=self.field, start=self.start + start, end=self.start + end, score=score, label=label)


def documents(case: Case) -> list[Document]:
    """The calls if there are any. Otherwise the answer, where JSON was demanded or it is a JSON object or array."""
    if case.tools_called:
        return Document.of_calls(case.tools_called)
    content = Document.of_text(case.answer, case.answer_start)
    demanded = (case.response_format or {}).get("type") in ("json_object", "json_schema")
    return [content] if demanded or isinstance(content.value, dict | list) else []
