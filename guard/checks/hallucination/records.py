"""JSON and tables, read as records of named fields."""

import ast
import csv
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from guard.text.units import unit_names

_KEY_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])(?<!Wi)|[_\s]+")
_JSON_START = re.compile(r"(?:^|(?<=: ))[ \t]{0,8}(?=\{\s{0,40}[\"']|\[\s{0,40}[{\[\"'])", re.MULTILINE)
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_NAMING_KEY = re.compile(r"(?:^| )(?:name|title|id|city|product|item|plan)$|名称?$|城市", re.IGNORECASE)
_RULED = re.compile(r"[\s|:+-]+")
_LINE = re.compile(r"[^\r\n]+")
_AMOUNT = re.compile(r"[-−]?[$€£¥]?\d[\d,.]{0,20}(?: thousand| [mb]illion|[千万亿])?")
_LOSS = re.compile(r"\A\(([$€£¥]?\d[\d,.]{0,20})\)\Z")
_RATE = re.compile(r"\bper\b|每", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_CONSTANT = re.compile(r"[A-Za-z]{1,20}(?:_[A-Za-z]{1,20}){1,4}")
# "weight kg" and "Dose (mg)" name a unit. "price min", "check in" and "start year" do not.
_KEY_UNIT = re.compile(
    r" ?[(（]([^()（）]{1,12})[)）]$|(?<!per) (?!(?:min|in|day|month|year|week|hour)$)(\w{1,12})$", re.IGNORECASE
)
_SCALE = re.compile(
    r"(?:\bin |\()[^()\d]{0,12}?\b(thousand|[mb]illion)s?\b|(?<![\d.])([千万亿])(?=[美欧日]?元)", re.IGNORECASE
)
_LONGEST_CAPTION = 120
_MAX_DEPTH = 30
_MAX_ATTEMPTS = 20
_MAX_LITERAL = 200_000
_MAX_ROW = 10_000

Field = tuple[str, str | bool | None]


class Record(NamedTuple):
    subject: str
    """What the fields are about, as far as the data says: a name, and the keys that lead to them."""
    fields: list[Field]


class Row(NamedTuple):
    fields: list[Field]
    """Empty for a table's header and ruled lines."""
    start: int
    end: int


def describe(fields: list[Field]) -> str:
    """Fields in words that an NLI model reads well."""
    return "; ".join(_field(key, value) for key, value in fields) + "."


def _field(key: str, value: str | bool | None) -> str:
    if value is False or (key and value in ("no", "No")):
        return f"not {key}"
    word = value if isinstance(value, str) else "yes" if value else "unknown"
    if (
        _AMOUNT.fullmatch(word)
        and (unit := _KEY_UNIT.search(key))
        and (name := unit[1] or unit[2]).lower() in unit_names()
    ):
        key, word = key[: unit.start()], f"{word} {'°' * (name.lower() in 'cf')}{name}"
    elif _CONSTANT.fullmatch(word):
        word = word.replace("_", " ").lower()
    return f"{key}: {word}" if key else word


def split_records(document: str) -> Iterator[str | Record]:
    """The document in order: a record for each JSON object and table row, and the prose around them."""
    for piece in _split_json(document):
        if isinstance(piece, Record):
            yield piece
            continue
        position, caption = 0, ""
        for row in table_rows(piece):
            yield (between := piece[position : row.start])
            position = row.end
            if line := between.strip().rpartition("\n")[2]:
                caption = line.strip("#*_: ") if len(line) <= _LONGEST_CAPTION and _SCALE.search(line) else ""
            if row.fields:
                is_rate = bool(_RATE.search(str(row.fields[0][1])))
                fields = [row.fields[0], *(_scaled(field, "" if is_rate else caption) for field in row.fields[1:])]
                yield Record(caption or str(row.fields[0][1])[:60], fields)
        yield piece[position:]


def _scaled(field: Field, caption: str) -> Field:
    """A cell in the scale of its column or its table, as "in thousands" gives it."""
    key, cell = field
    scale = _SCALE.search(key) or _SCALE.search(caption)
    cell = _LOSS.sub(r"-\1", cell) if isinstance(cell, str) else cell
    if not (scale and isinstance(cell, str) and _AMOUNT.fullmatch(cell) and cell[-1].isdigit()) or _YEAR.fullmatch(
        cell
    ):
        return field
    return key, f"{cell} {scale[1].lower()}" if scale[1] else cell + scale[2]


def _split_json(document: str) -> Iterator[str | Record]:
    """JSON that is cut off or malformed is left as prose. A whole document may also be a printed Python value."""
    position = searched = failures = 0
    while failures < _MAX_ATTEMPTS and (start := _JSON_START.search(document, searched)):
        try:
            value, end = _DECODER.raw_decode(document, start.end())
        except (ValueError, RecursionError):
            if start.start() == 0 and (value := _literal(document)):
                end = len(document)
            else:
                failures, searched = failures + 1, start.end() + 1
                continue
        yield document[position : start.start()]
        yield from _records(value, "", "", 0)
        position = searched = end
    yield document[position:]


def _literal(document: str) -> object:
    try:
        return ast.literal_eval(document) if len(document) < _MAX_LITERAL else None
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _records(value: object, name: str, key: str, depth: int) -> Iterator[Record]:
    items = value.items() if isinstance(value, dict) else [("", item) for item in _as_list(value)]
    fields: list[Field] = []
    nested = []
    for raw, item in items:
        label = _KEY_BREAK.sub(" ", str(raw)[:80]).strip()
        if isinstance(item, list) and item and all(isinstance(x, str) and len(x) < 60 for x in item):
            item = ", ".join(item)
        if not isinstance(item, dict | list | tuple):
            fields.append((label, item if item is None or isinstance(item, bool) else str(item)))
        elif not item:
            fields.append((label, "none"))
        elif depth < _MAX_DEPTH:
            nested.append((label or key, item))
    names = (item for label, item in fields if isinstance(item, str) and len(item) < 60 and _NAMING_KEY.search(label))
    name = next(names, name)
    if fields:
        yield Record(f"{name} {key}".strip(), fields)
    for label, item in nested:
        yield from _records(item, name, label, depth + 1)


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def table_rows(text: str) -> Iterator[Row]:
    """The lines of every Markdown, TSV or CSV table. A table is a header and at least one row of as many cells."""
    header: list[str] = []
    waiting: list[Row] = []
    delimiter = ""
    for line in _LINE.finditer(text):
        if header and _RULED.fullmatch(line[0]):
            waiting.append(Row([], *line.span()))
            continue
        if header and len(cells := _cells(line[0], delimiter)) == len(header):
            yield from waiting
            waiting = []
            yield Row([(key, cell) for key, cell in zip(header, cells, strict=True) if cell], *line.span())
            continue
        delimiter = next((mark for mark in "|\t," if mark in line[0]), "")
        header = _cells(line[0], delimiter) if delimiter and (delimiter != "," or ", " not in line[0]) else []
        if len(header) < 2 or any(len(cell) > 40 for cell in header) or line[0].endswith((".", "。")):
            header = []
        header = [_KEY_BREAK.sub(" ", cell) for cell in header]
        waiting = [Row([], *line.span())]


def _cells(line: str, delimiter: str) -> list[str]:
    if len(line) > _MAX_ROW:
        return []
    cells = line.strip().strip("|").split("|") if delimiter == "|" else next(csv.reader([line], delimiter=delimiter))
    return [cell.strip(" *") for cell in cells]
