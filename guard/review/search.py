"""The text that a search reads, and the terms that it looks for. Both are folded here, so the databases agree."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from guard.core.case import Case, message_text

_TERM = re.compile(r'["“](\s*+[^"“”]++)["”]|(\S+)')


def searchable(cases: Iterable[dict[str, Any]]) -> str:
    """Every turn and answer of some stored cases. System prompts and context would match nearly any search."""
    found = (text for case in cases for text in _texts(Case.model_validate(case)))
    return "\n".join(map(_fold, dict.fromkeys(filter(None, found))))


def terms(query: str) -> list[str]:
    """Words, and phrases in quotation marks."""
    return list(dict.fromkeys(_fold(phrase or word) for phrase, word in _TERM.findall(query)))


def as_phrase(text: str) -> str:
    """A query that finds the text, by its longest stretch without quotation marks."""
    longest = max(re.split('["“”]', text), key=len).strip()
    return longest and f'"{longest}"'


def _texts(case: Case) -> Iterator[str]:
    for message in case.messages:
        if message.get("role") not in ("system", "developer"):
            yield message_text(message)
            yield from _strings(message.get("tool_calls"))
    yield from case.texts().values()
    yield from (call.name for call in case.tools_called or ())


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
