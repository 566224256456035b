"""What the proxy sees of the verdict store. Nothing here can fail or hold up a chat request."""

import asyncio
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from guard import telemetry
from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.verdict import Verdict
from guard.review.archive import Archive
from guard.review.database import Database, Unavailable
from guard.review.entry import NOBODY, Entry
from guard.review.settings import StoreSettings
from guard.review.writer import Writer

log = logging.getLogger(__name__)

T = TypeVar("T")

IN_TRANSIT_S = 1.0
"""How long an unknown id may still be on its way from another worker."""
_POLL_S = 0.1
_CATCH_UP_S = 2
_READ_TIMEOUT_S = 30
_CLOSE_TIMEOUT_S = 10


class Store:
    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self._database = Database(settings.url)
        self._archive = Archive(self._database)
        self._writer = Writer(self._archive, settings, self._forget)
        self._readers = ThreadPoolExecutor(4, "guard-store-read")
        # Scores that the database does not have, or None for a verdict that is still to come.
        self._unwritten: OrderedDict[str, dict[str, Any] | None] = OrderedDict()
        self._lock = threading.Lock()

    async def start(self) -> None:
        """Returns at once. The writer connects and migrates, and logs it if it cannot."""
        if self.settings.enabled:
            for cause in ("full", "error"):
                telemetry.STORE_DROPS.labels(cause)
            self._writer.start()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._writer.close, _CLOSE_TIMEOUT_S)
        self._readers.shutdown(wait=False, cancel_futures=True)
        self._database.close()

    def pending(self, id: str) -> None:
        """Say that a verdict with this id is coming, so that a look-up on any worker waits for it."""
        self._put(Entry(id))

    def submit(
        self,
        verdict: Verdict,
        cases: Sequence[Case],
        attribution: Attribution = NOBODY,
        original: Outcome | None = None,
    ) -> None:
        """Queue a verdict with one case a choice. The caller must not change them afterwards.

        `original` is the answer that a repair or a retry replaced. Labels and calibration are about that one.
        """
        try:
            self._put(Entry.of(verdict, cases, self.settings, attribution, original))
        except Exception:
            telemetry.STORE_DROPS.labels("error").inc()
            log.exception("verdict %s could not be queued", verdict.id)

    async def scores(self, id: str, wait_s: float = 10) -> dict[str, Any] | None:
        """`Verdict.scores()`, or None for an unknown id, or `{"id", "status": "pending"}` once the wait is over.

        Raises `Unavailable` only if the database is down and this worker does not know the id.
        """
        started = time.monotonic()
        while True:
            with self._lock:
                known, scores = id in self._unwritten, self._unwritten.get(id)
            if not known and self.settings.enabled:
                known, scores = await self.query(lambda archive: archive.scores(id))
            if scores is not None:
                return scores
            waited = time.monotonic() - started
            if known and waited >= wait_s:
                return {"id": id, "status": "pending"}
            if not known and (waited >= IN_TRANSIT_S or not self.settings.enabled):
                return None
            await asyncio.sleep(_POLL_S + waited / 20)

    async def read(self, query: Callable[[Archive], T]) -> T:
        """Run a query off the event loop, once what this worker has queued is written, if that is soon."""
        if not self.settings.enabled:
            raise Unavailable("the store is switched off (store.enabled)")
        queued = self._writer.accepted
        with suppress(TimeoutError):
            async with asyncio.timeout(_CATCH_UP_S):
                while self._writer.finished < queued:  # noqa: ASYNC110  (the writer is a thread)
                    await asyncio.sleep(0.01)
        return await self.query(query)

    async def query(self, query: Callable[[Archive], T]) -> T:
        """As `read`, for what does not depend on the latest verdicts."""
        try:
            async with asyncio.timeout(_READ_TIMEOUT_S):
                return await asyncio.get_running_loop().run_in_executor(self._readers, query, self._archive)
        except TimeoutError:
            raise Unavailable(f"the store did not answer within {_READ_TIMEOUT_S} s") from None

    def _forget(self, id: str) -> None:
        with self._lock:
            self._unwritten.pop(id, None)

    def _put(self, entry: Entry) -> None:
        with self._lock:
            self._unwritten[entry.id] = entry.scores
            if len(self._unwritten) > self.settings.queue_size:
                self._unwritten.popitem(last=False)
        if self.settings.enabled:
            self._writer.put(entry)
