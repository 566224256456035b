"""Building a judge's prompt so that a case's text stays data."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from guard.core.case import Case
from guard.text.language import language

# What could close our delimiter, or be read by a model server as one of its own control tokens.
_MARKUP = re.compile(r"<(?![ \d=])|\[(?=/?[A-Z_]{4,20}\])|[\x85\u2028\u2029\ud800-\udfff]")
_LANGUAGE_SAMPLE = 500


@dataclass(frozen=True)
class Prompt:
    text: str
    data: Mapping[str, Any]

    def quotes(self, passage: str) -> bool:
        """Whether the passage occurs in the data, blanks aside."""
        wanted = "".join(passage.split())
        return any(wanted in "".join(text.split()) for text in _strings(self.data))


@cache
def resource(name: str) -> str:
    return files("guard.checks.judged").joinpath(f"{name}.txt").read_text(encoding="utf-8").strip()


def render(name: str, case: Case, data: Mapping[str, Any], **settings: object) -> Prompt:
    """Fill in prompts/NAME.txt. `settings` come from the configuration and are instructions; `data` never is.

    The data is one JSON value, in which no text can end its own string, start a line or form a tag.
    """
    encoded = json.dumps(data, ensure_ascii=False, indent=1, default=str)
    encoded = _MARKUP.sub(lambda mark: f"\\u{ord(mark[0]):04x}", encoded)
    block = Template(resource("prompts/data")).substitute(json=encoded)
    body = Template(resource(f"prompts/{name}")).substitute(settings, data=block)
    closing = Template(resource("prompts/closing")).substitute(language=_language(case))
    return Prompt(f"{body}\n\n{closing}", data)


def numbered(lines: list[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def _language(case: Case) -> str:
    texts = (case.question[-_LANGUAGE_SAMPLE:], case.answer[:_LANGUAGE_SAMPLE])
    code = next((code for code in map(language, texts) if code != "en"), "en")
    return {"en": "English", "zh": "Chinese (中文)"}.get(code, f'the language whose ISO 639-1 code is "{code}"')


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)
