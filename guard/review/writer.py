"""The thread that writes verdicts in batches and deletes old ones."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice

from guard import telemetry
from guard.review.archive import Archive
from guard.review.database import Unavailable
from guard.review.entry import Entry
from guard.review.settings import StoreSettings

log = logging.getLogger(__name__)

_BATCH = 200
_BATCH_CHARACTERS = 200_000
_QUEUE_CHARACTERS = 50_000_000
_LINGER_S = 0.05
_RETRIES_S = (0.2, 0.8)
_PURGE_EVERY_S = 60
_LOG_EVERY_S = 60


class Writer:
    """A batch is one transaction. One that fails three times is dropped and counted, as is what finds no room."""

    def __init__(self, archive: Archive, settings: StoreSettings, on_written: Callable[[str], None]) -> None:
        self._on_written = on_written
        self._archive = archive
        self._settings = settings
        self._queue: deque[Entry] = deque()
        self._characters = 0
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="guard-store", daemon=True)
        self._quiet_until = 0.0
        self._purge_at = 0.0
        self._announced = 0
        self.accepted = 0
        self.finished = 0
        """How many of the accepted entries have been written or dropped."""

    def start(self) -> None:
        self._thread.start()

    def put(self, entry: Entry) -> None:
        with self._changed:
            full = len(self._queue) >= self._settings.queue_size or self._characters > _QUEUE_CHARACTERS
            if full or self._closing.is_set():
                telemetry.STORE_DROPS.labels("full").inc(entry.scores is not None)
                return
            self._queue.append(entry)
            self._characters += entry.characters
            self.accepted += 1
            self._changed.notify()

    def close(self, timeout_s: float) -> None:
        """Write what is queued, for as long as the timeout allows."""
        self._closing.set()
        with self._changed:
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(timeout_s)

    def _run(self) -> None:
        while self._queue or not self._closing.is_set():
            if time.monotonic() >= self._purge_at:
                self._purge()
            if batch := self._next_batch():
                if self._characters > _BATCH_CHARACTERS:
                    self._announce()
                self._write(batch)
                with self._changed:
                    for _ in batch:
                        self._characters -= self._queue.popleft().characters
                    self.finished += len(batch)

    def _next_batch(self) -> list[Entry]:
        with self._changed:
            idle_s = max(0, self._purge_at - time.monotonic())
            self._changed.wait_for(lambda: self._queue or self._closing.is_set(), idle_s)
        if 0 < len(self._queue) < _BATCH:
            self._closing.wait(_LINGER_S)
        batch, characters = [], 0
        with self._changed:
            for entry in islice(self._queue, _BATCH):
                batch.append(entry)
                if (characters := characters + entry.characters) > _BATCH_CHARACTERS:
                    break
        return batch

    def _announce(self) -> None:
        """Masking much text takes a while. Meanwhile other workers must find these ids pending, and not unknown."""
        with self._changed:
            waiting = list(islice(self._queue, max(0, self._announced - self.finished), None))
            self._announced = self.accepted
        if waiting:
            with suppress(Unavailable):
                self._archive.add([{"id": e.id, "created_at": e.created_at, "scores": None} for e in waiting], [])

    def _write(self, batch: list[Entry]) -> None:
        count = sum(entry.scores is not None for entry in batch)
        try:
            recent = [{"id": entry.id, "created_at": entry.created_at, "scores": entry.scores} for entry in batch]
            kept = [entry.row(self._settings.content) for entry in batch if entry.kept]
            for pause_s in (*_RETRIES_S, None):
                try:
                    self._archive.add(recent, kept)
                    break
                except Unavailable:
                    if pause_s is None:
                        raise
                    time.sleep(pause_s)
        except Exception as error:
            telemetry.STORE_DROPS.labels("error").inc(count)
            self._complain(error)
        else:
            telemetry.STORE_WRITES.inc(count)
            for entry in batch:
                if entry.scores is not None:
                    self._on_written(entry.id)

    def _purge(self) -> None:
        now, settings = datetime.now(UTC), self._settings
        kept_for = timedelta(days=settings.retention_days)
        try:
            more = self._archive.purge(now - kept_for, now - min(kept_for, timedelta(minutes=settings.recent_minutes)))
        except Exception as error:
            more = False
            self._complain(error)
        self._purge_at = time.monotonic() + (0.1 if more else _PURGE_EVERY_S)

    def _complain(self, error: Exception) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _LOG_EVERY_S
            cause = error if isinstance(error, Unavailable) else type(error).__name__
            log.error("verdicts are not being stored: %s", cause)
