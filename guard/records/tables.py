"""The records of a table: a CSV file, or the sheets of an Excel workbook."""

import csv
import io
import re
import warnings
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

from guard.core.errors import GuardError
from guard.records.cells import unescape_cell
from guard.records.row import Row, column_name, distinct_names, listed

_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|mean|[合总小]计|平均值?)[:：]?", re.IGNORECASE)
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 20
_MAX_CELL = 2**31 - 1
# Excel writes a control character, such as the carriage return of pasted text, as `_x000D_`.
_EXCEL_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class NoHeader(GuardError):
    """No row names a known column. `names` are those of the widest row near the top, which is probably the header."""

    def __init__(self, path: Path, rows: Iterable[Sequence[str]]) -> None:
        filled = ([column_name(cell) for cell in cells if cell.strip()] for cells in rows)
        self.names: list[str] = max(filled, key=len, default=[])
        super().__init__(f"{path}: no header row names a known column; it has {listed(self.names)}")


class _Header(NamedTuple):
    matches: int
    number: int
    cells: Sequence[str]
    reading: int
    """Which of the row's readings it is."""


def _header(rows: Iterable[Sequence[Sequence[str]]], known: Collection[str]) -> _Header | None:
    """Each row comes in every way that it may be split. A lone known word above a wider header is a title."""
    found = []
    for number, readings in enumerate(rows, 1):
        for reading, cells in enumerate(readings):
            if matches := len(set(map(column_name, cells)) & set(known)):
                found.append(_Header(matches, number, cells, reading))
        if any(len(header.cells) > 1 for header in found):
            break
    return max(found, key=lambda header: header.matches, default=None)


def _rows(place: str, header: _Header, body: Iterable[Sequence[str]]) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet numbers them. Blank rows and repeats of the header are passed over."""
    names = distinct_names(header.cells, f"{place}, row {header.number}")
    for number, cells in enumerate(body, header.number + 1):
        where = f"{place}, row {number}"
        if cells == header.cells or not any(cell.strip() for cell in cells):
            continue
        first, *rest = (cell.strip() for cell in cells if cell.strip())
        if _TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(rest))):
            raise GuardError(f"{where} looks like a row of totals ({first}); remove it")
        yield Row(where, {name: unescape_cell(cell) for name, cell in zip(names, cells, strict=False) if name}, False)


def csv_rows(path: Path, text: str, known: Collection[str]) -> list[Row]:
    if not text.strip():
        return []
    csv.field_size_limit(_MAX_CELL)
    lines = io.StringIO(text).readlines()
    top = [
        [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for delimiter in _DELIMITERS]
        for line in lines[:_HEADER_WITHIN_ROWS]
    ]
    if not (header := _header(top, known)):
        raise NoHeader(path, next((readings for readings in top if max(map(len, readings)) > 1), top[0]))
    return list(_rows(str(path), header, _csv_body(path, lines, header)))


def _csv_body(path: Path, lines: Sequence[str], header: _Header) -> Iterator[list[str]]:
    number, delimiter, width = header.number, _DELIMITERS[header.reading], len(header.cells)
    spaced = f"{delimiter} " in lines[number - 1]
    try:
        for cells in csv.reader(lines[number:], delimiter=delimiter, skipinitialspace=spaced, strict=True):
            number += 1
            if any(cell.strip() for cell in cells[width:]):
                raise GuardError(
                    f"{path}, row {number} has {len(cells)} cells under {width} columns; "
                    f"put quotes around a cell that holds {delimiter!r}"
                )
            yield cells
    except csv.Error as error:
        raise GuardError(f"{path}, row {number + 1}: a quote is unclosed or not doubled ({error})") from None


def workbook_rows(path: Path, content: bytes, known: Collection[str]) -> list[Row]:
    """The rows of the sheets whose headers name the most known columns. A note names the other sheets."""
    sheets = _visible_sheets(path, content)
    tops = {title: rows[:_HEADER_WITHIN_ROWS] for title, rows in sheets.items()}
    headers = {title: found for title, top in tops.items() if (found := _header(([cells] for cells in top), known))}
    if not headers:
        raise NoHeader(path, (cells for top in tops.values() for cells in top))
    most = max(header.matches for header in headers.values())
    headers = {title: header for title, header in headers.items() if header.matches == most}
    unread = [title for title in sheets if title not in headers and any(map(any, sheets[title]))]
    notes = (f"These sheets are not read, as they lack the columns: {listed(unread)}.",) if unread else ()
    rows = []
    for title, header in headers.items():
        # A workbook leaves out the empty cells at the end of a row.
        body = (cells + [""] * (len(header.cells) - len(cells)) for cells in sheets[title][header.number :])
        rows += [row._replace(notes=notes) for row in _rows(f"{path}, sheet {listed([title])}", header, body)]
    return rows


def _visible_sheets(path: Path, content: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        # openpyxl warns of styles and extensions that it would lose in saving, which reading does not do.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some writers state a wrong size.
                    sheets[sheet.title] = [list(map(_shown, cells)) for cells in sheet.iter_rows()]
    except (BadZipFile, EOFError, LookupError, OSError, SyntaxError, TypeError, ValueError, zlib.error):
        raise GuardError(f"{path} is not an Excel workbook, or is damaged or has a password") from None
    return sheets


def _shown(cell: Any) -> str:
    """Excel stores a typed `50%` as 0.5, and a date as its midnight."""
    match cell.value:
        case None:
            return ""
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number) if cell.number_format.endswith("%"):
            return f"{number * 100:.15g}%"
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment:
            return moment.isoformat(" ").removesuffix(" 00:00:00")
    return _EXCEL_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), str(cell.value)).replace("\r\n", "\n")
