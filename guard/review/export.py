"""Stored answers as rows that `guard eval` and `guard calibrate` read."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from guard.core.case import Case
from guard.core.rows import escape_cell
from guard.core.verdict import Verdict
from guard.review.archive import Row
from guard.review.content import without_text
from guard.review.entry import worst_choice

Populations = Mapping[tuple[str, bool], float]

_COPIED = ("id", "policy", "model", "action", "cause", "confidence", "answer_correct", "from_queue", "keep_probability")
_COLUMNS = list(dict.fromkeys(["id", "created_at", *Case.model_fields, *_COPIED, "population", "findings"]))


def populations(tally: Iterable[Row]) -> Populations:
    """How many answers were given, by policy and by whether they passed, going by those that were kept."""
    sizes: dict[tuple[str, bool], float] = defaultdict(float)
    for group in tally:
        if group["cause"] != "failure":
            sizes[group["policy"], group["action"] == "pass"] += group["traffic"]
    return sizes


def record(row: Row, sizes: Populations) -> Row:
    """The worst choice's case, with the samples and reflections that it was judged by, so that none is drawn anew.

    An answer stored without its text has an empty one, which `guard eval` reports as not checked.
    """
    verdict = Verdict.model_validate(row["verdict"])
    case = dict(row["cases"][worst_choice(verdict)]) if row["cases"] else {"input": "", "actual_output": ""}
    # Evidence describes a sampled tool call in words, which would not compare with the call itself.
    names = ("reflections",) if case.get("tools_called") else ("samples", "reflections")
    for finding in verdict.findings.values():
        for name in names:
            texts = finding.evidence.get(name)
            if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
                case.setdefault(name, texts)
    values = {
        **case,
        **{name: row[name] for name in _COPIED},
        "created_at": row["created_at"].isoformat(),
        "population": sizes.get((row["policy"], row["action"] == "pass")),
        "findings": without_text(verdict)["findings"],
    }
    return {name: values[name] for name in _COLUMNS if values.get(name) is not None}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _csv_line(values: Row) -> str:
    cells = (values.get(name, "") for name in _COLUMNS)
    line = io.StringIO()
    csv.writer(line).writerow(escape_cell(cell if isinstance(cell, str) else _json(cell)) for cell in cells)
    return line.getvalue()


# A media type, a first line, and a line for each record. Excel needs the byte order mark to read UTF-8.
FORMATS: dict[str, tuple[str, str, Callable[[Row], str]]] = {
    "jsonl": ("application/jsonl", "", lambda values: _json(values) + "\n"),
    "csv": ("text/csv", "\ufeff" + ",".join(_COLUMNS) + "\r\n", _csv_line),
}
