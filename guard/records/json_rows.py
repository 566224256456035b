"""The records of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from guard.core.errors import GuardError
from guard.records.cells import strict
from guard.records.row import Row, column_name, distinct_names

_GAP = re.compile(r"[\s\ufeff]*")


def json_rows(path: Path, text: str, known: Collection[str]) -> Iterator[Row]:
    """Objects one after another, or arrays of them. A lone object may also hold a whole data set."""
    documents = list(_documents(path, text))
    for line, value in documents:
        if len(documents) == 1 and isinstance(value, dict):
            value = _by_column(path, value, known) or _wrapped(value, known) or value
        if isinstance(value, list):
            yield from (_row(item, f"{path}, item {number}") for number, item in enumerate(value, 1))
        else:
            yield _row(value, f"{path}, line {line}")


def _documents(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
            yield line, strict(value)
        except json.JSONDecodeError as error:
            raise GuardError(
                f"{path}, line {line}: not valid JSON ({error.msg}: line {error.lineno}, column {error.colno})"
            ) from None
        except (RecursionError, ValueError):
            raise GuardError(f"{path}, line {line}: the JSON is nested too deeply or holds a huge number") from None


def _row(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise GuardError(f"{where}: each record must be a JSON object")
    return Row(where, dict(zip(distinct_names(value, where), value.values(), strict=True)), typed=True)


def _known_in(value: Any, known: Collection[str]) -> list[Any]:
    return [item for key, item in value.items() if column_name(key) in known] if isinstance(value, dict) else []


def _by_column(path: Path, data: dict[str, Any], known: Collection[str]) -> list[dict[str, Any]]:
    """One list a column, as Ragas takes a data set, or one object a column keyed by row number, as pandas writes it."""
    columns = {
        name: list(column.values()) if isinstance(column, dict) and all(map(str.isdigit, column)) else column
        for name, column in data.items()
    }
    if not all(isinstance(column, list) for column in columns.values()):
        return []
    # A list of objects is one record's chat messages.
    named = _known_in(columns, known)
    if not named or any(not column or isinstance(column[0], dict) for column in named):
        return []
    short, long = (pick(columns, key=lambda name: len(columns[name])) for pick in (min, max))
    if len(columns[short]) < len(columns[long]):
        raise GuardError(f"{path}: {long} has {len(columns[long])} items, but {short} has {len(columns[short])}")
    return [dict(zip(columns, items, strict=True)) for items in zip(*columns.values(), strict=True)]


def _wrapped(data: dict[str, Any], known: Collection[str], depth: int = 2) -> list[Any]:
    """The lists of records inside an object that is no record itself, such as DeepEval's `testCases`."""
    records: list[Any] = []
    for value in () if _known_in(data, known) else data.values():
        if isinstance(value, list) and value and _known_in(value[0], known):
            records += value
        elif isinstance(value, dict) and depth > 1:
            records += _wrapped(value, known, depth - 1)
    return records
