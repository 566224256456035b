"""Every query of the store. They block, and raise `Unavailable` if the database fails."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, delete, func, select, tuple_, update
from sqlalchemy.dialects import postgresql, sqlite

from guard.core.verdict import Verdict
from guard.review.conditions import conditions
from guard.review.database import Database
from guard.review.filters import Filters
from guard.review.tables import details, recent, texts, verdicts

Row = dict[str, Any]

_V = verdicts.c
DETAILS = ("findings", "verdict", "cases", "original")
_PURGE_ROWS = 2000
_PENDING_FOR = timedelta(minutes=15)
_FACET_ROWS = 5000
_REVIEWABLE = (_V.cause != "failure", _V.answer.is_not(None), _V.answered, ~_V.test)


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
                self._keep(connection, kept)

    def _keep(self, connection: Connection, rows: Sequence[Row]) -> None:
        def parts(table: Table) -> list[Row]:
            return [{name: row[name] for name in row.keys() & set(table.c.keys())} for row in rows]

        rows = list({row["id"]: row for row in rows}.values())
        new = set(connection.scalars(self._insert(verdicts).on_conflict_do_nothing().returning(_V.id), parts(verdicts)))
        if rows := [row for row in rows if row["id"] in new]:
            for table in (details, texts):
                connection.execute(self._insert(table), parts(table))

    def purge(self, kept_before: datetime, recent_before: datetime) -> bool:
        """Delete some of the expired rows, so that writes are not held up. True if there may be more."""
        with self._database.begin() as connection:
            old = select(recent.c.id).where(recent.c.created_at < recent_before).limit(_PURGE_ROWS)
            scores = connection.execute(delete(recent).where(recent.c.id.in_(old))).rowcount
            return _PURGE_ROWS in (scores, len(_drop(connection, _V.created_at < kept_before)))

    def delete(self, id: str) -> bool:
        """A pending verdict does not count as deleted, since its text is still to be written."""
        with self._database.begin() as connection:
            scores = delete(recent).where(recent.c.id == id, recent.c.scores.is_not(None))
            found = connection.execute(scores).rowcount + len(_drop(connection, _V.id == id))
        if found:
            self._database.checkpoint()
        return bool(found)

    def delete_some(self, filters: Filters) -> int:
        """Delete a batch of the matches, and count them."""
        with self._database.begin() as connection:
            ids = _drop(connection, *conditions(filters))
            connection.execute(delete(recent).where(recent.c.id.in_(ids)))
        if ids:
            self._database.checkpoint()
        return len(ids)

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
        for row in self._rows(select(details.c.verdict).where(details.c.id == id)):
            return True, Verdict.model_validate(row["verdict"]).scores()
        return False, None

    def get(self, id: str) -> Row | None:
        return next(iter(self._rows(_with(*DETAILS).where(_V.id == id))), None)

    def page(self, filters: Filters, *columns: str) -> list[Row]:
        """Newest first. The columns of `DETAILS` come only when named."""
        query = _with(*columns).where(*conditions(filters))
        return self._rows(query.order_by(_V.created_at.desc(), _V.id.desc()).limit(filters.limit))

    def next_in_queue(self, filters: Filters, after: float = -1) -> Row | None:
        """Answers that were labelled outside the queue come up too: leaving them out would bias the sample."""
        query = _with(*DETAILS).where(~_V.from_queue, _V.draw > after, *_REVIEWABLE)
        return next(iter(self._rows(query.where(*conditions(filters)).order_by(_V.draw).limit(1))), None)

    def tally(self, filters: Filters) -> list[Row]:
        """Counts by action, label and its origin, with the `traffic` that the kept `rows` stand for."""
        groups = (_V.policy, _V.action, _V.original_action, _V.cause, _V.answered, _V.answer_correct, _V.from_queue)
        counts = func.count().label("rows"), func.sum(1 / _V.keep_probability).label("traffic")
        return self._rows(select(*groups, *counts).where(*conditions(filters)).group_by(*groups))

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


def _with(*columns: str) -> Select[*tuple[Any, ...]]:
    query = select(verdicts, *(details.c[name] for name in columns))
    return query.join_from(verdicts, details, details.c.id == _V.id) if columns else query


def _drop(connection: Connection, *where: ColumnElement[bool]) -> list[str]:
    """Delete a batch of kept answers from all their tables, and return their ids."""
    ids = list(connection.scalars(select(_V.id).where(*where).limit(_PURGE_ROWS)))
    if ids:
        keys = select(_V.created_at, _V.id).where(_V.id.in_(ids))
        connection.execute(delete(texts).where(tuple_(texts.c.created_at, texts.c.id).in_(keys)))
        for table in (details, verdicts):
            connection.execute(delete(table).where(table.c.id.in_(ids)))
    return ids
