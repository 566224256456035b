"""Every query of the store. They block, and raise `Unavailable` if the database fails."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, delete, func, literal, or_, select, tuple_, update
from sqlalchemy.dialects import postgresql, sqlite

from guard.core.verdict import Verdict
from guard.review.database import Database
from guard.review.filters import Filters
from guard.review.tables import Instant, recent, verdicts

Row = dict[str, Any]

_V = verdicts.c
_SUMMARY = [column for column in _V if column.name not in ("verdict", "cases")]
_PURGE_ROWS = 2000
_PENDING_FOR = timedelta(minutes=15)
_FACET_ROWS = 5000


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, scores: Sequence[Row], kept: Sequence[Row]) -> None:
        """Write a batch in one transaction. Writing it twice, as after a lost acknowledgement, changes nothing."""
        latest = list({row["id"]: row for row in scores}.values())
        upsert = self._insert(recent)
        newer = {"scores": upsert.excluded.scores, "created_at": upsert.excluded.created_at}
        with self._database.begin() as connection:
            connection.execute(
                upsert.on_conflict_do_update(index_elements=["id"], set_=newer, where=recent.c.scores.is_(None)), latest
            )
            if kept:
                connection.execute(self._insert(verdicts).on_conflict_do_nothing(), kept)

    def purge(self, kept_before: datetime, recent_before: datetime) -> bool:
        """Delete some of the expired rows, so that writes are not held up. True if there may be more."""
        deleted = []
        with self._database.begin() as connection:
            for table, before in ((verdicts, kept_before), (recent, recent_before)):
                old = select(table.c.id).where(table.c.created_at < before).limit(_PURGE_ROWS)
                deleted.append(connection.execute(delete(table).where(table.c.id.in_(old))).rowcount)
        return _PURGE_ROWS in deleted

    def delete(self, id: str) -> bool:
        """A pending verdict does not count as deleted, since its text is still to be written."""
        with self._database.begin() as connection:
            scores = delete(recent).where(recent.c.id == id, recent.c.scores.is_not(None))
            found = sum(connection.execute(query).rowcount for query in (scores, delete(verdicts).where(_V.id == id)))
        if found and self._database.file:
            with self._database.begin() as connection:
                # Until a checkpoint, the text lives on in the write-ahead log.
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return bool(found)

    def label(self, id: str, correct: bool | None, *, from_queue: bool = False) -> bool:
        """Correcting a label leaves it in the random sample. Removing it puts the answer back in the queue."""
        values: Row = {"answer_correct": correct}
        if from_queue or correct is None:
            values["from_queue"] = correct is not None
        with self._database.begin() as connection:
            return bool(connection.execute(update(verdicts).where(_V.id == id).values(values)).rowcount)

    def scores(self, id: str) -> tuple[bool, Row | None]:
        """Whether the id is known, and its scores unless it is pending."""
        for row in self._rows(select(recent).where(recent.c.id == id)):
            return datetime.now(UTC) - row["created_at"] < _PENDING_FOR, row["scores"]
        for row in self._rows(select(_V.verdict).where(_V.id == id)):
            return True, Verdict.model_validate(row["verdict"]).scores()
        return False, None

    def get(self, id: str) -> Row | None:
        return next(iter(self._rows(select(verdicts).where(_V.id == id))), None)

    def page(self, filters: Filters, *columns: str) -> list[Row]:
        """Newest first. The large columns, `verdict` and `cases`, come only when named."""
        query = select(*_SUMMARY, *(_V[name] for name in columns)).where(*_conditions(filters))
        return self._rows(query.order_by(_V.created_at.desc(), _V.id.desc()).limit(filters.limit))

    def next_in_queue(self, filters: Filters, after: float = -1) -> Row | None:
        """Answers that were labelled outside the queue come up too: leaving them out would bias the sample."""
        query = select(verdicts).where(~_V.from_queue, _V.draw > after, _V.cause != "failure", _V.answer.is_not(None))
        return next(iter(self._rows(query.where(*_conditions(filters)).order_by(_V.draw).limit(1))), None)

    def tally(self, filters: Filters) -> list[Row]:
        """Counts by action, label and its origin, with the `traffic` that the kept `rows` stand for."""
        groups = (_V.policy, _V.action, _V.cause, _V.answer_correct, _V.from_queue)
        counts = func.count().label("rows"), func.sum(1 / _V.keep_probability).label("traffic")
        return self._rows(select(*groups, *counts).where(*_conditions(filters)).group_by(*groups))

    def facets(self) -> dict[str, list[str]]:
        """The models, policies and checks of the latest answers, for the page's menus."""
        latest = select(_V.model, _V.policy, _V.reasons).order_by(_V.created_at.desc()).limit(_FACET_ROWS).subquery()
        rows = self._rows(select(latest).distinct())
        found = {
            "model": {row["model"] for row in rows},
            "policy": {row["policy"] for row in rows},
            "check": {reason.removesuffix(":failed") for row in rows for reason in row["reasons"].split(", ")},
        }
        return {name: sorted(filter(None, values))[:100] for name, values in found.items()}

    def _insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._database.is_sqlite else postgresql.insert(table)

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        with self._database.begin() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]


def following(filters: Filters, page: Sequence[Row]) -> Filters:
    """The filters for the page after this one."""
    return filters.model_copy(update={"cursor": (page[-1]["created_at"], page[-1]["id"])})


def _conditions(filters: Filters) -> Iterator[ColumnElement[bool]]:
    for name in ("action", "cause", "model", "policy"):
        if value := getattr(filters, name):
            yield _V[name] == value
    if filters.check:
        listed = ", " + _V.reasons + ","
        yield or_(*(listed.contains(f", {filters.check}{end}", autoescape=True) for end in (",", ":failed,")))
    if filters.label:
        label = _V.answer_correct
        yield {"right": label, "wrong": ~label, "any": label.is_not(None), "none": label.is_(None)}[filters.label]
    if filters.since:
        yield _V.created_at >= filters.since
    if filters.until:
        yield _V.created_at < filters.until
    if filters.cursor:
        yield tuple_(_V.created_at, _V.id) < tuple_(literal(filters.cursor[0], Instant), literal(filters.cursor[1]))
