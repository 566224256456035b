"""Every query of the store. They block, and raise `Unavailable` if the database fails."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    Update,
    delete,
    false,
    func,
    or_,
    select,
    true,
    tuple_,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from guard.core.verdict import Verdict
from guard.review.conditions import conditions
from guard.review.database import Database
from guard.review.filters import Filters
from guard.review.tables import details, logouts, recent, texts, verdicts

Row = dict[str, Any]

_V = verdicts.c
DETAILS = ("findings", "verdict", "cases", "original")
_PURGE_ROWS = 2000
_PENDING_FOR = timedelta(minutes=15)
_RESERVED_FOR = timedelta(minutes=10)
_FACET_ROWS = 5000
_SAMPLING = ("policy", "action", "original_action", "cause", "answered")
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

    def label(
        self, id: str, correct: bool | None, *, from_queue: bool = False, replacing: Collection[bool] = (True, False)
    ) -> bool:
        """False if there is no such answer, or if it has another label that is not among those to be replaced.

        Correcting a label leaves it in the random sample. Removing it puts the answer back in the queue.
        """
        values: Row = {"answer_correct": correct}
        if from_queue or correct is None:
            values["from_queue"] = correct is not None
        free = or_(_V.answer_correct.is_(None), _V.answer_correct.in_({*replacing, correct} - {None}))
        with self._database.begin() as connection:
            return bool(connection.execute(update(verdicts).where(_V.id == id, free).values(values)).rowcount)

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

    def count(self, filters: Filters, *, from_queue: bool = False) -> int:
        query = select(func.count().label("rows")).select_from(verdicts).where(*conditions(filters))
        return int(self._rows(query.where(_V.from_queue == true()) if from_queue else query)[0]["rows"])

    def latest_findings(self, filters: Filters, most: int) -> list[Row]:
        query = select(_V.id, _V.keep_probability, _V.answer_correct, details.c.findings).where(*conditions(filters))
        query = query.join_from(verdicts, details, details.c.id == _V.id)
        return self._rows(query.order_by(_V.created_at.desc(), _V.id.desc()).limit(most))

    def with_ids(self, ids: Collection[str]) -> list[Row]:
        return self._rows(select(verdicts).where(_V.id.in_(ids)).order_by(_V.created_at.desc()))

    def next_in_queue(self, filters: Filters, after: float = -1, reviewer: str | None = None) -> Row | None:
        """A `reviewer` gives up their last answer, and has this one to themselves for a while.

        Answers that were labelled outside the queue come up too: leaving them out would bias the sample.
        """
        now = datetime.now(UTC)
        free = or_(_V.reserved_until.is_(None), _V.reserved_until < now)
        waiting = select(_V.id).where(
            _V.from_queue == false(), _V.draw > after, free, *_REVIEWABLE, *conditions(filters)
        )
        first = waiting.order_by(_V.draw).limit(1)
        with self._database.begin() as connection:
            if reviewer is None:
                id = connection.scalar(first)
            else:
                # This write also takes SQLite's lock, as FOR UPDATE does PostgreSQL's.
                connection.execute(_release(reviewer))
                id = connection.scalar(first.with_for_update(skip_locked=True))
                reservation = {"reviewer": reviewer, "reserved_until": now + _RESERVED_FOR}
                connection.execute(update(verdicts).where(_V.id == id).values(reservation))
        return self.get(id) if id else None

    def end_login(self, id: str, expires_at: datetime) -> None:
        with self._database.begin() as connection:
            connection.execute(delete(logouts).where(logouts.c.expires_at < datetime.now(UTC)))
            connection.execute(self._insert(logouts).values(id=id, expires_at=expires_at).on_conflict_do_nothing())
            connection.execute(_release(id))

    def login_has_ended(self, id: str) -> bool:
        return bool(self._rows(select(logouts).where(logouts.c.id == id)))

    def oldest(self) -> datetime | None:
        with self._database.begin() as connection:
            return connection.execute(select(func.min(_V.created_at))).scalar()

    def tally(self, filters: Filters, by: Sequence[str] = _SAMPLING) -> list[Row]:
        """How many `rows` are kept with each combination of these columns, and the `traffic` that they stand for."""
        groups = [_V[name] for name in by]
        counts = func.count().label("rows"), func.sum(1 / _V.keep_probability).label("traffic")
        # SQLite groups by sorting, which takes half the time with one key.
        keys = [func.json_array(*groups)] if self._database.is_sqlite else groups
        return self._rows(select(*groups, *counts).where(*conditions(filters)).group_by(*keys))

    def facets(self) -> dict[str, list[str]]:
        """The models, policies, clients and checks of the latest answers, for the page's menus."""
        latest = (
            select(_V.model, _V.policy, _V.client, _V.reasons)
            .order_by(_V.created_at.desc())
            .limit(_FACET_ROWS)
            .subquery()
        )
        rows = self._rows(select(latest).distinct())
        found = {
            **{name: {row[name] for row in rows} for name in ("model", "policy", "client")},
            "check": {reason.removesuffix(":failed") for row in rows for reason in row["reasons"].split(", ")},
        }
        return {name: sorted(filter(None, values))[:100] for name, values in found.items()}

    def _insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._database.is_sqlite else postgresql.insert(table)

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        with self._database.begin() as connection:
            result = connection.execute(query)
            names = tuple(result.keys())
            return [dict(zip(names, row, strict=True)) for row in result.all()]


def following(filters: Filters, page: Sequence[Row]) -> Filters:
    """The filters for the page after this one."""
    return filters.model_copy(update={"cursor": (page[-1]["created_at"], page[-1]["id"])})


def _with(*columns: str) -> Select[*tuple[Any, ...]]:
    query = select(verdicts, *(details.c[name] for name in columns))
    return query.join_from(verdicts, details, details.c.id == _V.id) if columns else query


def _release(reviewer: str) -> Update:
    return update(verdicts).where(_V.reviewer == reviewer).values(reviewer=None, reserved_until=None)


def _drop(connection: Connection, *where: ColumnElement[bool]) -> list[str]:
    """Delete a batch of kept answers from all their tables, and return their ids."""
    ids = list(connection.scalars(select(_V.id).where(*where).limit(_PURGE_ROWS)))
    if ids:
        keys = select(_V.created_at, _V.id).where(_V.id.in_(ids))
        connection.execute(delete(texts).where(tuple_(texts.c.created_at, texts.c.id).in_(keys)))
        for table in (details, verdicts):
            connection.execute(delete(table).where(table.c.id.in_(ids)))
    return ids
