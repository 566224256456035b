"""What a reflection holds against an answer, and which statement it means."""

import re

from guard.checks.confidence.matching import Index
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.statements import Statement
from guard.checks.shortening import shortened

_LABELS = re.compile(
    r"[*_]{0,8}(?:\b(?:answer|request)|答案|请求)[*_]*[:：][*_( ]*(?:[ABC]|open|closed|开放|封闭)\b[*_).。]*", re.I
)
_QUOTED = re.compile(r'["“「『«]([^"“”「」『』«»]{2,400})["”」』»]')
_LONGEST = 600
_SHORTEST = 16
"""Bytes. A reply as short as "(B) Incorrect" is a vote, and explains nothing."""


def explanation(objections: list[str]) -> str:
    """The longest of the reflections that call the answer incorrect, less its labels."""
    longest = max((_LABELS.sub("", text[: 4 * _LONGEST]).strip() for text in objections), key=len, default="")
    return shortened(longest, _LONGEST) if len(longest.encode(errors="replace")) >= _SHORTEST else ""


def faulty_statement(answer: Reading, objection: str) -> Statement | None:
    """The one that the objection quotes, or else shares most words and values with."""
    for quote in _QUOTED.findall(objection):
        words = quote.replace("**", "").replace("`", "").strip(" .,。，")
        if quoted := [statement for statement in answer.statements if words in statement.text]:
            return Index(quoted).closest(Statement(objection)) or quoted[0]
    if len(answer.statements) == 1:
        return answer.statements[0]
    return Index(answer.statements).closest(Statement(objection))
