"""Reading a file of cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from guard.core.case import Case
from guard.core.errors import GuardError
from guard.records.cases import read_case
from guard.records.fields import NAMES, candidates, field_columns, likely_field, suggestion
from guard.records.files import read_rows
from guard.records.row import Row, listed, paths
from guard.records.tables import NoHeader

MAPPABLE = ("id", *Case.model_fields)
_HEADER = (*NAMES["input"], *NAMES["actual_output"], "inputs", "outputs")
_SOMETHING_TO_JUDGE = {"actual_output", "refusal", "tools_called", "contestants"}
# `tool` and `sample` are likelier to be a user's own columns than slips.
_OFTEN_MISSPELT = [name for name in Case.model_fields if name not in ("tools", "samples", "model")]
_ALIKE = 0.86


@dataclass(frozen=True)
class Entry:
    number: int
    """Its place among the file's cases, from 1."""
    case: Case
    columns: dict[str, Any]
    """The record's other columns, such as an id or a label."""
    notes: tuple[str, ...] = ()
    """What may have been read otherwise than the user means."""

    @property
    def name(self) -> str:
        return own_name(self.columns) or f"#{self.number}"


def own_name(columns: Mapping[str, Any]) -> str | None:
    return next((str(columns[key]) for key in ("id", "name") if columns.get(key) not in (None, "")), None)


def read_cases(
    path: Path, *, need_answers: bool = True, mapping: Mapping[str, str] | None = None, split: str | None = None
) -> list[Entry]:
    """Every case, or an error before any is run. A column that looks like a missing field misspelt is an error."""
    try:
        rows = read_rows(path, _HEADER, mapping)
    except NoHeader as error:
        likely = [(field, name) for name in error.names if (field := likely_field(name))]
        raise GuardError(f"{error}. Name the columns, as in {suggestion(likely, ('input', 'actual_output'))}") from None
    entries = [_entry(number, row, need_answers, split) for number, row in enumerate(rows, 1)]
    if not entries:
        raise GuardError(f"{path} holds no cases")
    if need_answers and not any(_has_answer(entry.case) for entry in entries):
        raise GuardError(f"{path} holds no answers: actual_output is blank in every case")
    if any(entry.case.input for entry in entries):
        for row, entry in zip(rows, entries, strict=True):
            # The store exports an answer that it kept without its text as such a row.
            if not (row.typed or entry.case.input or "keep_probability" in entry.columns):
                raise GuardError(f"{row.where} has a blank input; fill it in, or remove a row of units or totals")
    return entries


def _entry(number: int, row: Row, need_answer: bool, split: str | None) -> Entry:
    present = field_columns(row)
    if "input" not in present:
        raise _missing(row, ["input", *["actual_output"] * (need_answer and "actual_output" not in present)])
    for name in row.values:
        if name not in present.values() and (meant := _meant(name)) and meant not in present:
            raise GuardError(f"{row.where}: {name} is not a case field; if you mean {meant}, rename it or use --map")
    reading = read_case(row, split)
    if need_answer and not reading.given & _SOMETHING_TO_JUDGE:
        raise _missing(row, ["actual_output"])
    return Entry(number, reading.case, reading.others, tuple(reading.notes))


def _missing(row: Row, needed: list[str]) -> GuardError:
    present = field_columns(row)
    likely = [(field, path) for field, path in candidates(row, present.values()) if field not in present]
    there = listed(path for path, _ in paths(row.values))
    return GuardError(
        f"{row.where} has no {needed[0]}; it has {there}. Name the columns, as in {suggestion(likely, needed)}"
    )


def _has_answer(case: Case) -> bool:
    """Where tools are expected, calling none is an answer too."""
    return bool(case.texts() or case.contestants or case.tools_called) or case.expected_tools is not None


@lru_cache(maxsize=256)
def _meant(column: str) -> str | None:
    return next(iter(get_close_matches(column, _OFTEN_MISSPELT, n=1, cutoff=_ALIKE)), None)
