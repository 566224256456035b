"""Which scoring a worker takes on. What could not finish by its deadline is shed before it costs anything."""

import asyncio
import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from cachetools import LRUCache

from guard.core.work import Meter, Priority

_ARRIVAL_SHARE = {Priority.BLOCKING: 0.75, Priority.FLAGGING: 0.33}
_DUE_SHARE = {Priority.BLOCKING: 0.8, Priority.FLAGGING: 0.5}
"""How much of the deadline the work ahead may fill, when a request arrives and when its answer is complete.

Jobs take turns, so one may wait for later ones too. The rest of the deadline is for that, and for reflections.
A check that can block is worth a longer wait than one that can only flag.
"""
_OVERBOOKING = 1.1
"""A little more is promised than fits, so that an estimate that is too high leaves no core idle."""
_LEAST_REMAINING = 0.3
"""Of its estimate. Work that has outrun the estimate and is still open has more to come."""
_LOAD_WINDOW_S = 5.0
_LEAST_CAPACITY = 0.05
_LEARNING_RATE = 0.1
_TRIALS = 8
_TRIAL_SHARE = 0.1


@dataclass
class _Cost:
    """What one kind of work takes: the same checks, on requests of about the same size."""

    seconds: float = 0.0
    runs: int = 0
    trials: int = 0
    known: asyncio.Event = field(default_factory=asyncio.Event)

    def learn(self, seconds: float) -> None:
        self.runs += 1
        self.seconds += (seconds - self.seconds) * max(_LEARNING_RATE, 1 / self.runs)
        self.known.set()


@dataclass
class _Ledger:
    """The work of one priority."""

    booked: float = 0.0
    """All the seconds of work that were ever admitted."""
    cleared: float = 0.0
    """Those that fell due, or that the worker has had time for. A slow answer thus holds no room while it waits."""
    load: float = 0.0
    """The share of the worker that it took lately."""
    due: set["Ticket"] = field(default_factory=set)

    @property
    def ahead(self) -> float:
        return self.booked - self.cleared + sum(ticket.remaining for ticket in self.due)

    def clear(self, seconds: float) -> None:
        self.cleared = min(self.booked, self.cleared + max(0.0, seconds))


class Admission:
    """Checks that can block are admitted as if there were no others, and the others share what is left."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._updated = clock, clock()
        self._ledgers = {priority: _Ledger() for priority in (Priority.BLOCKING, Priority.FLAGGING)}
        self._costs: LRUCache[Hashable, _Cost] = LRUCache(1024)

    def ticket(self, priority: Priority, checks: Hashable, size: int, deadline_s: float) -> "Ticket":
        """Decide when a request arrives, before its samples are drawn."""
        cost = self._costs.setdefault((checks, (size // 500).bit_length()), _Cost())
        ledger, room = self._ledgers[priority], self.capacity(priority) * deadline_s
        # It counts twice, so that large requests always leave room for small ones.
        if (ahead := ledger.ahead) and ahead + 2 * cost.seconds > _ARRIVAL_SHARE[priority] * room:
            return Ticket(shed=True)
        ledger.booked += cost.seconds
        ledger.load += cost.seconds / _LOAD_WINDOW_S
        return _Booked(ledger, cost, lambda: _DUE_SHARE[priority] * self.capacity(priority) * deadline_s, deadline_s)

    def capacity(self, priority: Priority) -> float:
        """The share of the worker that is left for this priority."""
        now = self._clock()
        elapsed, self._updated = now - self._updated, now
        left, shares = 1.0, {}
        for rank, ledger in self._ledgers.items():
            shares[rank] = max(_LEAST_CAPACITY, left)
            ledger.clear(elapsed * shares[rank] * _OVERBOOKING)
            ledger.load *= math.exp(-elapsed / _LOAD_WINDOW_S)
            left -= ledger.load
        return shares[priority]


class Ticket:
    """The leave for some of one request's checks to run. This plain one is for callers who would rather wait."""

    def __init__(self, *, shed: bool = False) -> None:
        self.shed, self.meter = shed, Meter()

    @property
    def remaining(self) -> float:
        """The seconds of work that it is expected to need still."""
        return 0.0

    async def fall_due(self) -> None:
        """The answer is complete. The ticket is shed now if the work ahead turns out to be too much."""

    def close(self, *, finished: bool) -> None:
        """`finished` says that its checks ran to their end, so that the meter shows their whole cost."""


class _Booked(Ticket):
    def __init__(self, ledger: _Ledger, cost: _Cost, room: Callable[[], float], deadline_s: float) -> None:
        super().__init__()
        self._ledger, self._cost, self._room, self._deadline_s = ledger, cost, room, deadline_s
        self._booked, self._booked_until = cost.seconds, ledger.booked

    @property
    def remaining(self) -> float:
        return max(_LEAST_REMAINING * self._cost.seconds, self._cost.seconds - self.meter.seconds)

    async def fall_due(self) -> None:
        due = self._ledger.due
        if not self._cost.runs:
            await self._await_trials()
        if self.shed or self in due:
            return
        self._unbook()
        # As jobs take turns, a larger one delays this one by no more than this one's own length.
        own = self.remaining
        ahead = sum(min(other.remaining, own) for other in due)
        if ahead and ahead + own > self._room():
            self.shed = True
        else:
            due.add(self)

    def _unbook(self) -> None:
        self._ledger.clear(min(self._booked, self._booked_until - self._ledger.cleared))
        self._booked = 0.0

    async def _await_trials(self) -> None:
        """In a burst of a new kind of work, the first few show what it costs."""
        self._cost.trials += 1
        if self._cost.trials > _TRIALS:
            known = asyncio.ensure_future(self._cost.known.wait())
            try:
                await asyncio.wait([known], timeout=_TRIAL_SHARE * self._deadline_s)
            finally:
                known.cancel()

    def close(self, *, finished: bool) -> None:
        if not self.shed and (finished or self.meter.seconds > self._cost.seconds):
            self._cost.learn(self.meter.seconds)
        self._unbook()
        self._ledger.due.discard(self)
