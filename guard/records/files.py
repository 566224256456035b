"""Opening a file of records, whichever its format, with the columns that the user has named."""

import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from guard.core.errors import GuardError
from guard.records.json_rows import json_rows
from guard.records.row import Row, column_name, follow, listed, paths
from guard.records.tables import csv_rows, workbook_rows

_JSON_START = re.compile(r"\s*(?:\[\s*)*(?:\{|\]\s*$)")


def parse_map(pairs: Sequence[str], fields: Collection[str]) -> dict[str, str]:
    """The column or dotted path for each field, from the values of `--map`."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        given, _, column = pair.partition("=")
        if (field := column_name(given)) not in fields or not column.strip():
            raise GuardError(f"--map {pair}: write FIELD=COLUMN, where FIELD is one of {', '.join(fields)}")
        if field in mapping:
            raise GuardError(f"--map names {field} twice")
        mapping[field] = column.strip()
    return mapping


def read_rows(path: Path, known: Collection[str], mapping: Mapping[str, str] | None = None) -> list[Row]:
    """Every record. A table's header is the first row that names a `known` or mapped column."""
    columns = mapping.values() if mapping else ()
    known = {*known, *(column_name(name) for column in columns for name in (column, column.partition(".")[0]))}
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise GuardError(f'{path} is a kind of workbook that cannot be read; save it as .xlsx or as "CSV UTF-8"')
    if suffix in (".xlsx", ".xlsm"):
        rows = workbook_rows(path, _content(path), known)
    else:
        text = _text(path)
        is_json = suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text, 0, 1000)
        rows = list(json_rows(path, text, known)) if is_json else csv_rows(path, text, known)
    return _mapped(path, rows, mapping) if mapping and rows else rows


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise GuardError(f"cannot read {path}: {error.strerror}") from None


def _text(path: Path) -> str:
    advice = 'is not UTF-8 text; save the file as UTF-8 (in Excel, "CSV UTF-8")'
    try:
        text = io.TextIOWrapper(io.BytesIO(_content(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GuardError(f"{path}, line {line} {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise GuardError(f"{path}, line {line} holds a NUL character, so it {advice}")
    if text.lstrip().startswith("```"):
        raise GuardError(f"{path} is wrapped in a Markdown code block; remove the lines that start with ```")
    return text


def _mapped(path: Path, rows: Sequence[Row], mapping: Mapping[str, str]) -> list[Row]:
    """A path that some records lack is no value there. One that leads to no value in any record is a mistake."""
    renamed = set(map(column_name, mapping.values()))
    mapped = []
    for row in rows:
        values = {name: value for name, value in row.values.items() if name not in renamed} | dict.fromkeys(mapping)
        for field, column in mapping.items():
            with suppress(LookupError):
                values[field] = follow(row.values, column)
        mapped.append(row._replace(values=values, mapped=mapping.keys()))
    for field, column in mapping.items():
        if all(row.values[field] is None for row in mapped):
            there = listed(name for name, _ in paths(rows[0].values))
            raise GuardError(f"--map {field}={column}: no record of {path} has {column}; the first has {there}")
    return mapped
