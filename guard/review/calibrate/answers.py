"""Scored and labelled answers, from a file or the store."""

import asyncio
import json
import sys
import unicodedata
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from guard.core.case import Case
from guard.core.errors import GuardError, explain
from guard.core.finding import SEVERITY, Finding, Score
from guard.core.verdict import Verdict
from guard.records.cases import question_of, read_case
from guard.records.fields import field_columns
from guard.records.files import parse_map, read_rows
from guard.records.row import Row, listed
from guard.records.tables import NoHeader
from guard.review import export
from guard.review.archive import Archive, following
from guard.review.database import Database
from guard.review.filters import Filters
from guard.review.settings import StoreSettings

Scorer = Callable[[Case], Awaitable[Verdict]]

_LABEL_COLUMNS = ("answer_correct", "correct")
_MAPPABLE = (*_LABEL_COLUMNS, "score", "consistency", "reflection", "keep_probability", "id", *Case.model_fields)
_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "right", "correct", "是", "对", "正确"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "wrong", "incorrect", "否", "错", "错误"], False),
}
_AT_ONCE = 8
_LATEST = 10_000


@dataclass(frozen=True)
class Answer:
    name: str
    finding: Finding | None
    """The finding of the check being calibrated, if it gave a score and nothing of ours failed."""
    correct: bool | None
    question: str = ""
    policy: str | None = None
    passed: bool | None = None
    flagged_otherwise: bool = False
    """Whether another check flagged or blocked it."""
    failure: bool = False
    from_queue: bool = False
    keep_probability: float = 1.0
    population: float | None = None
    """How many answers of the policy passed, or did not, as this one."""


def _truth(value: Any) -> bool:
    if (truth := _WORDS.get(str(value).strip().lower())) is None:
        raise ValueError(f"{str(value)[:30]!r} is neither true nor false")
    return truth


def _decimal(value: Any) -> Any:
    """No number here has thousands, so a comma is a decimal comma."""
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).strip().replace(",", ".")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f"{value[:30]!r} is not a number; leave it empty where there is none") from None


def _parsed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


Truth = Annotated[bool, BeforeValidator(_truth)]
Share = Annotated[Score, BeforeValidator(_decimal)]


class _Record(BaseModel):
    """The columns that calibration reads, of an export, of `guard eval` output or of a user's own file."""

    correct: Truth | None = Field(None, validation_alias=AliasChoices(*_LABEL_COLUMNS))
    findings: Annotated[dict[str, Finding] | None, BeforeValidator(_parsed)] = None
    score: Share | None = None
    consistency: Share | None = None
    reflection: Share | None = None
    policy: str | None = None
    action: str | None = None
    cause: str | None = None
    from_queue: Truth = False
    keep_probability: Annotated[Share, Field(gt=0)] = 1.0
    population: Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_decimal)] | None = None


def _answer(values: Mapping[str, Any], where: str, check: str) -> Answer:
    given = {name: value for name, value in values.items() if value is not None and str(value).strip()}
    if "findings" not in given and check in given:
        given["score"] = given[check]
    try:
        record = _Record.model_validate(given)
    except ValidationError as error:
        raise GuardError(f"{where}: {explain(error)}") from None
    finding = (record.findings or {}).get(check)
    if record.findings is None and record.score is not None:
        parts = record.model_dump(include={"consistency", "reflection"}, exclude_none=True)
        finding = Finding(score=record.score, parts=parts)
    passed = record.action == "pass" if record.action in SEVERITY else None
    return Answer(
        name=str(given.get("id", where)),
        finding=_usable(finding),
        correct=record.correct,
        question=question_of(given),
        policy=record.policy,
        passed=passed,
        flagged_otherwise=any(f.action in ("flag", "block") for n, f in (record.findings or {}).items() if n != check),
        failure=record.cause == "failure",
        from_queue=record.from_queue,
        keep_probability=record.keep_probability,
        population=None if passed is None else record.population,
    )


def _usable(finding: Finding | None) -> Finding | None:
    return finding if finding and finding.score is not None and finding.status != "failed" else None


def _flat(row: Row) -> dict[str, Any]:
    """`guard eval` writes a case's question and its own columns, such as its label, under `case`.

    An exported answer was sampled by the action and policy that it had then, so those stay beside its new score.
    """
    match row.values:
        case {"case": {"columns": dict(columns)}}:
            then = {name: columns.get(name) for name in ("action", "policy") if "keep_probability" in columns}
            asked = row.values["case"].get("question")
            return {"input": asked, **columns, **row.values, **then, "id": columns.get("id", row.where)}
    return row.values


def _is_test(values: Mapping[str, Any]) -> bool:
    """An exported test case is no part of the traffic. In any other file, `test` is the user's own column."""
    return "keep_probability" in values and str(values.get("test")).lower() == "true"


async def from_file(
    path: Path,
    check: str,
    policy: str | None,
    score: Scorer | None,
    columns: Sequence[str] = (),
    split: str | None = None,
) -> list[Answer]:
    """A file with no scores is scored now. One with scores never is, so that a gap costs no calls."""
    mapping = parse_map(columns, _MAPPABLE)
    advice = "add answer_correct, true or false, to each row, or name the column with --map answer_correct=COLUMN"
    try:
        rows = read_rows(path, _LABEL_COLUMNS, mapping)
    except NoHeader as error:
        raise GuardError(f"{path} has no labels among {listed(error.names)}: {advice}") from None
    if not (records := [_flat(row) for row in rows]):
        raise GuardError(f"{path} holds no answers")
    if not any(name in values for values in records for name in _LABEL_COLUMNS):
        raise GuardError(f"{path} has no labels: {advice}")
    # Exports that overlap hold the same answer twice.
    distinct = {
        str(values["id"]) if "keep_probability" in values and values.get("id") else index: (row, values)
        for index, (row, values) in enumerate(zip(rows, records, strict=True))
        if not _is_test(values)
    }
    read = [(row, _answer(values, row.where, check)) for row, values in distinct.values()]
    if any(name in values for values in records for name in ("findings", "score", check)):
        return [answer for _, answer in read if policy is None or answer.policy in (None, policy)]
    if score is None or not all("input" in field_columns(row) for row in rows):
        raise GuardError(
            f"{path} has no scores: it needs a score column, or input and actual_output to be scored. "
            "--map FIELD=COLUMN names a column"
        )
    readings = [(read_case(row, split), answer) for row, answer in read if answer.correct is not None]
    for note in dict.fromkeys(note for reading, _ in readings for note in reading.notes):
        print(f"Note: {note}", file=sys.stderr)
    return await _scored([(reading.case, answer) for reading, answer in readings], check, score)


async def _scored(cases: Sequence[tuple[Case, Answer]], check: str, score: Scorer) -> list[Answer]:
    print(f"Scoring {len(cases):,} cases. To keep their scores, calibrate on guard eval's --output.", file=sys.stderr)
    slots = asyncio.Semaphore(_AT_ONCE)

    async def one(case: Case) -> Finding:
        async with slots:
            return (await score(case)).findings[check]

    findings = await asyncio.gather(*(one(case) for case, _ in cases))
    if findings and not any(map(_usable, findings)):
        raise GuardError(f"{check} scored none of the cases: {findings[0].reason}")
    return [
        replace(answer, finding=_usable(finding), failure=finding.status == "failed")
        for (_, answer), finding in zip(cases, findings, strict=True)
    ]


def from_store(settings: StoreSettings, check: str, policy: str | None) -> tuple[list[Answer], list[Answer]]:
    """Every labelled answer, and the latest kept ones to try the threshold on."""
    if not settings.enabled:
        raise GuardError("the store is switched off (store.enabled), so give a labelled file")
    with closing(Database(settings.url)) as database:
        if database.file and not database.file.exists():
            raise GuardError(f"there is no store at {database.file}: give a labelled file, or the proxy's --config")
        archive = Archive(database)
        sizes = export.populations(archive.tally(Filters(policy=policy, test=False)))

        def read(filters: Filters, most: float) -> list[Answer]:
            answers: list[Answer] = []
            while len(answers) < most and (page := archive.page(filters, "findings", "verdict", "original")):
                for row in (row for row in page if row["answered"]):
                    values = export.record(row | {"cases": []}, sizes) | {"question": row["question"]}
                    answers.append(_answer(values, row["id"], check))
                filters = following(filters, page)
            return answers

        everything = Filters(policy=policy, test=False, limit=1000)
        return read(everything.model_copy(update={"label": "any"}), float("inf")), read(everything, _LATEST)
