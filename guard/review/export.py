"""Stored answers as rows that `guard eval` and `guard calibrate` read."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from guard.core.case import Case
from guard.core.verdict import Verdict
from guard.records.cells import escape_cell
from guard.review.archive import Row
from guard.review.entry import worst_choice
from guard.review.identity import ATTRIBUTION
from guard.review.outcomes import outcome

Populations = Mapping[tuple[str, bool], float]

_NO_TEXT: Row = {"input": "", "actual_output": ""}
_LABEL = ("answer_correct", "from_queue", "keep_probability")
_COLUMNS = list(
    dict.fromkeys(
        [
            *("id", "created_at", *Case.model_fields, "policy", "action", "cause", "confidence", *_LABEL),
            *("population", "findings", "mode", "outcome", "modified", "delivered_output", *ATTRIBUTION),
        ]
    )
)


def populations(tally: Iterable[Row]) -> Populations:
    """How many answers were given, by policy and by whether they passed, going by those that were kept."""
    sizes: dict[tuple[str, bool], float] = defaultdict(float)
    for group in tally:
        if group["cause"] != "failure" and group["answered"]:
            sizes[group["policy"], (group["original_action"] or group["action"]) == "pass"] += group["traffic"]
    return sizes


def record(row: Row, sizes: Populations) -> Row:
    """The answer that a label is about: the original if it was replaced, and else the worst choice.

    It has the samples and reflections that it was judged by, so that none is drawn anew. An answer stored without
    its text has an empty one, which `guard eval` reports as not checked.
    """
    verdict = Verdict.model_validate(row["verdict"])
    case, delivered = row["cases"][worst_choice(verdict)] if row["cases"] else _NO_TEXT, None
    if original := row["original"]:
        delivered = case.get("actual_output")
        verdict, case = Verdict.model_validate(original["verdict"]), original.get("case", _NO_TEXT)
    case = dict(case)
    # Evidence describes a sampled tool call in words, which would not compare with the call itself.
    names = ("reflections",) if case.get("tools_called") else ("samples", "reflections")
    for finding in verdict.findings.values():
        for name in names:
            texts = finding.evidence.get(name)
            if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
                case.setdefault(name, texts)
    values = {
        **case,
        **{name: row[name] for name in ("id", "policy", "model", "mode", "modified", *_LABEL, *ATTRIBUTION)},
        **verdict.model_dump(include={"action", "cause", "confidence"}),
        "outcome": outcome(row["action"], row["cause"], row["mode"]),
        "delivered_output": delivered,
        "tags": row["tags"] or None,
        "created_at": row["created_at"].isoformat(),
        "population": None if row["test"] else sizes.get((row["policy"], verdict.action == "pass")),
        "findings": row["findings"],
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
