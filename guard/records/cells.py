"""What the text of a table's cell can stand for."""

import ast
import io
import json
import re
import tokenize
from contextlib import suppress
from itertools import pairwise
from typing import Any

from guard.text.content import well_formed

_STRUCTURE = re.compile(r"""\s*(?:\[\s*(?:["'{“‘]|\]\s*$)|\{\s*["'])""")
_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")


def escape_cell(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def strict(value: Any) -> Any:
    """Fit to write as JSON in UTF-8: NaN is no value, and half a surrogate pair is U+FFFD, as it is in the proxy."""
    return json.loads(well_formed(json.dumps(value, ensure_ascii=False)), parse_constant=lambda _: None)


def looks_structured(text: str) -> bool:
    return bool(_STRUCTURE.match(text))


def structure(value: Any) -> Any:
    """The list or object that a text spells, as JSON or as pandas writes it. Any other value is returned as it is."""
    if isinstance(value, str) and looks_structured(value):
        for parse in (json.JSONDecoder(strict=False).decode, _literal):
            with suppress(ValueError, SyntaxError, tokenize.TokenError, TypeError, RecursionError, MemoryError):
                return strict(parse(value.strip()))
    return value


def sole(value: Any) -> Any:
    """The item of a list of one. Any other value is returned as it is."""
    return items[0] if isinstance(items := structure(value), list) and len(items) == 1 else value


def _literal(text: str) -> Any:
    """A Python value. NumPy writes no commas between an array's items, and Python would join such strings into one."""
    tokens = [token for token in tokenize.generate_tokens(io.StringIO(text).readline) if token.string.strip()]
    source = [tokens[0].string]
    for last, token in pairwise(tokens):
        if last.type == token.type == tokenize.STRING or (last.string, token.string) == ("}", "{"):
            if last.end == token.start:
                raise ValueError("a quote is not escaped")
            source.append(",")
        source.append(token.string)
    return ast.literal_eval(" ".join(source))
