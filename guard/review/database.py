"""Connecting to SQLite or PostgreSQL, and keeping the schema current. Everything here blocks."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from guard.core.errors import GuardError
from guard.review.settings import StoreSettings

_MIGRATION_LOCK_KEY = int.from_bytes(b"guard")
_POSTGRES_LIMITS = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "15"}
_SQLITE_WAIT_S = 5
# Alembic keeps the running migration in a module variable.
_alembic = threading.Lock()


class Unavailable(GuardError):
    """The database cannot be used just now. The message quotes no stored text and no password."""


class Database:
    """It connects and migrates on first use, and tries again on each use until that has worked."""

    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url)
        except (ArgumentError, ValueError):
            raise GuardError("store.url: not a database URL; percent-encode any @, : or / in the password") from None
        self.is_sqlite = self.url.drivername == "sqlite"
        self.file = Path(self.url.database) if self.is_sqlite and self.url.database not in _IN_MEMORY else None
        self._engine = _engine(self.url, self.file)
        self._migrated = False

    @contextmanager
    def begin(self) -> Iterator[Connection]:
        """A transaction on the current schema. Any fault of the database comes out as `Unavailable`."""
        try:
            if not self._migrated:
                self._migrate()
            with self._engine.begin() as connection:
                yield connection
        except CommandError as error:
            raise Unavailable(f"the store was written by a newer version of guard: {error}") from None
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
            raise Unavailable(f"the store is unavailable: {cause}") from None

    def checkpoint(self) -> None:
        """Until a checkpoint, deleted text lives on in SQLite's write-ahead log."""
        if self.file:
            with self.begin() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        """One transaction under a lock, so that workers can start together and a crash leaves no half of a schema."""
        if self.file and not self.file.exists():
            os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
        with self._engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK_KEY)))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "guard.review:migrations")
            with _alembic:
                command.upgrade(config, "head")
        self._migrated = True


_IN_MEMORY = (None, "", ":memory:")


def _engine(url: URL, file: Path | None) -> Engine:
    create = partial(
        create_engine,
        poolclass=QueuePool,
        pool_timeout=10,
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
    )
    if url.drivername != "sqlite":
        url = url.set(drivername="postgresql+psycopg", query={**_POSTGRES_LIMITS, **url.query})
        # Poolers in transaction mode lose prepared statements.
        options = {"prepare_threshold": None, "client_encoding": "utf8"}
        return create(url, pool_size=2, max_overflow=4, pool_pre_ping=True, connect_args=options)
    # A database in memory lives in its one connection.
    engine = create(url, pool_size=6 if file else 1, max_overflow=0, connect_args={"check_same_thread": False})
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    """Switching a new file to WAL turns a read lock into a write lock, and for that SQLite ignores its busy timeout."""
    deadline = time.monotonic() + _SQLITE_WAIT_S
    while True:
        try:
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                raise
        time.sleep(0.01)


def migrate(settings: StoreSettings) -> None:
    """Create the tables or bring them up to date. Raises GuardError if the database cannot be used."""
    if not settings.enabled:
        raise GuardError("the store is switched off (store.enabled)")
    database = Database(settings.url)
    try:
        with database.begin():
            pass
    finally:
        database.close()
