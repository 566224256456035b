"""Files of records, as JSON Lines, JSON or CSV, and the case that a record holds."""

import ast
import csv
import io
import json
import re
import tokenize
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from guard.core.case import Case
from guard.core.errors import GuardError, explain
from guard.text.content import well_formed

ALIASES = {"question": "input", "answer": "actual_output"}
"""Names that stand for a case field in a record that lacks the field's own."""

_TEXTS = ("input", "actual_output", "expected_output", "reasoning", "refusal", "model")
_TEXT_LISTS = ("retrieval_context", "context", "samples", "reflections")
_STRUCTURE = re.compile(r"""\s*(?:\[\s*(?:["'{“‘]|\]\s*$)|\{\s*["'])""")
_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")
_GAP = re.compile(r"[\s\ufeff]*")
_JSON_START = re.compile(r"\s*(?:\[\s*)*(?:\{|\]\s*$)")
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|mean|[合总小]计|平均值?)[:：]?", re.IGNORECASE)
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 20
_MAX_CELL = 2**31 - 1


class Row(NamedTuple):
    where: str
    """The file and the place in it, to begin a message with."""
    values: dict[str, Any]
    """By column name, in snake_case however the file spells it."""
    typed: bool
    """False for CSV, whose cells are all text."""

    def fields(self) -> dict[str, str]:
        """The columns that hold a case field, and the field that each holds."""
        aliased = {alias: name for alias, name in ALIASES.items() if alias in self.values and name not in self.values}
        return {name: name for name in self.values if name in Case.model_fields} | aliased

    def case(self) -> Case:
        """Other columns are ignored. In CSV a blank cell is no value, and a list is written as JSON or Python."""
        given = {}
        for column, name in self.fields().items():
            value = self.values[column]
            try:
                given[name] = _as_text(name, value if self.typed else _cell(name, value))
            except ValueError:
                raise GuardError(f"{self.where}: {column} is not valid JSON") from None
        try:
            case = Case.model_validate(given)
            case.model_dump_json()
        except ValidationError as error:
            raise GuardError(f"{self.where}: {explain(error)}") from None
        except ValueError:
            raise GuardError(f"{self.where}: it is nested too deeply") from None
        return case


def _as_text(name: str, value: Any) -> Any:
    """An answer such as 42 or true is text, even where a file leaves off the quotes."""
    if name in _TEXT_LISTS and isinstance(value, list):
        return [json.dumps(item) if isinstance(item, int | float) else item for item in value]
    return json.dumps(value) if name in _TEXTS and isinstance(value, int | float) else value


def _strict(value: Any) -> Any:
    """Fit to write as JSON in UTF-8: NaN is no value, and half a surrogate pair is U+FFFD, as it is in the proxy."""
    return json.loads(well_formed(json.dumps(value, ensure_ascii=False)), parse_constant=lambda _: None)


def _cell(name: str, cell: str) -> Any:
    if not cell.strip():
        return "" if name == "input" else None
    if name in _TEXTS and name != "input":
        return cell
    parsed = _structure(cell)
    if name == "input":
        turns = isinstance(parsed, list) and parsed and all(isinstance(t, dict) and "role" in t for t in parsed)
        return parsed if turns else cell
    if parsed is None and _STRUCTURE.match(cell) and not (name in _TEXT_LISTS and cell.lstrip()[0] == "{"):
        raise ValueError(name)
    if name in _TEXT_LISTS:
        records = name != "samples" and isinstance(parsed, list) and any(isinstance(item, dict) for item in parsed)
        return parsed if isinstance(parsed, list) and not records else [cell]
    if name in ("tools_called", "expected_tools") and not isinstance(parsed, list):
        return [parsed] if parsed else [tool.strip() for tool in re.split("[,;|\n，；、]", cell) if tool.strip()]
    return cell if parsed is None else parsed


def _structure(cell: str) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it, else None."""
    for parse in (json.JSONDecoder(strict=False).decode, _literal) if _STRUCTURE.match(cell) else ():
        with suppress(ValueError, SyntaxError, tokenize.TokenError, TypeError, RecursionError, MemoryError):
            return _strict(parse(cell.strip()))
    return None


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


def escape_cell(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. `read_rows` undoes it."""
    return f"'{text}" if _FORMULA.match(text) else text


def read_rows(path: Path, known: Collection[str]) -> list[Row]:
    """Every record of a UTF-8 file. A CSV header is the first row that names one of the `known` columns."""
    text = _text(path)
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text, 0, 1000)
    return list(_json_rows(path, text) if is_json else _csv_rows(path, text, known))


def _text(path: Path) -> str:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise GuardError(f'{path} is a workbook; save it as "CSV UTF-8"')
    advice = 'is not UTF-8 text; save the file as UTF-8 (in Excel, "CSV UTF-8")'
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise GuardError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GuardError(f"{path}, line {line} {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise GuardError(f"{path}, line {line} holds a NUL character, so it {advice}")
    return text


def _names(keys: Collection[str]) -> list[str]:
    return [_WORD_BREAK.sub("_", key.strip()).lower() for key in keys]


def _distinct_names(keys: Collection[str], where: str) -> list[str]:
    names = _names(keys)
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise GuardError(f"{where}: {twice[0]} is given twice")
    return names


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    """Objects one after another, or arrays of them."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
            value = _strict(value)
        except json.JSONDecodeError as error:
            raise GuardError(
                f"{path}, line {line}: not valid JSON ({error.msg}: line {error.lineno}, column {error.colno})"
            ) from None
        except (RecursionError, ValueError):
            raise GuardError(f"{path}, line {line}: the JSON is nested too deeply or holds a huge number") from None
        if isinstance(value, list):
            yield from (_json_row(item, f"{path}, item {number}") for number, item in enumerate(value, 1))
        else:
            yield _json_row(value, f"{path}, line {line}")


def _json_row(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise GuardError(f"{where}: each record must be a JSON object")
    return Row(where, dict(zip(_distinct_names(value, where), value.values(), strict=True)), typed=True)


def _csv_rows(path: Path, text: str, known: Collection[str]) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet numbers them. Blank rows and repeats of the header are passed over."""
    if not text.strip():
        return
    csv.field_size_limit(_MAX_CELL)
    stream = io.StringIO(text)
    number, delimiter, header = _header(path, stream, known)
    names = _distinct_names(header, f"{path}, row {number}")
    spaced = f"{delimiter} " in text[: stream.tell()].splitlines()[-1]
    try:
        for cells in csv.reader(stream, delimiter=delimiter, skipinitialspace=spaced, strict=True):
            number += 1
            where = f"{path}, row {number}"
            if cells == header or not any(cell.strip() for cell in cells):
                continue
            if any(cell.strip() for cell in cells[len(names) :]):
                raise GuardError(
                    f"{where} has {len(cells)} cells under {len(names)} columns; put quotes around a cell that holds "
                    f"{delimiter!r}"
                )
            first, *rest = (cell.strip() for cell in cells if cell.strip())
            if _TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(rest))):
                raise GuardError(f"{where} looks like a row of totals ({first}); remove it")
            cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            yield Row(where, {name: cell for name, cell in zip(names, cells, strict=False) if name}, typed=False)
    except csv.Error as error:
        raise GuardError(f"{path}, row {number + 1}: a quote is unclosed or not doubled ({error})") from None


def _header(path: Path, stream: io.StringIO, known: Collection[str]) -> tuple[int, str, list[str]]:
    """The header's row number, delimiter and cells. A lone known word above a wider header is a title."""
    candidates = []
    for number in range(1, _HEADER_WITHIN_LINES + 1):
        line = stream.readline()
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if matches := len(set(_names(cells)) & set(known)):
                candidates.append((matches, number, delimiter, cells, stream.tell()))
        if any(len(cells) > 1 for *_, cells, _ in candidates):
            break
    if not candidates:
        raise GuardError(f"{path}: no header row names any of these columns: {', '.join(known)}")
    _, number, delimiter, cells, end = max(candidates, key=lambda candidate: candidate[0])
    stream.seek(end)
    return number, delimiter, cells
