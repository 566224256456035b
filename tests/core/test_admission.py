"""Admission on a clock that the test moves. A ticket's cost is whatever its meter is set to."""

import random

import pytest

from guard.core.admission import Admission
from guard.core.work import Priority

pytestmark = pytest.mark.anyio

DEADLINE_S = 20


class Worker:
    def __init__(self):
        self.now = 0.0
        self.admission = Admission(lambda: self.now)

    def ticket(self, checks="slow", size=1000, priority=Priority.FLAGGING):
        return self.admission.ticket(priority, checks, size, DEADLINE_S)

    def teach(self, seconds, **kind):
        ticket = self.ticket(**kind)
        ticket.meter.in_models = seconds
        ticket.close(finished=True)

    def admitted(self, rate, seconds, **kind):
        count = 0
        for _ in range(round(rate * seconds)):
            self.now += 1 / rate
            count += not self.ticket(**kind).shed
        return count


@pytest.fixture
def worker():
    worker = Worker()
    worker.teach(1.0)
    return worker


async def test_below_capacity_nothing_is_shed_however_long_the_answers_take_to_write(worker):
    assert worker.admitted(rate=0.9, seconds=1000) == 900


@pytest.mark.parametrize("rate", [3, 10])
async def test_past_capacity_about_as_much_is_admitted_as_fits(worker, rate):
    assert 100 <= worker.admitted(rate, seconds=100) <= 120


async def test_checks_that_can_block_come_first(worker):
    blocking = {"checks": "quick", "priority": Priority.BLOCKING}
    worker.teach(0.05, **blocking)
    shed = {"quick": 0, "slow": 0}
    for _ in range(1000):
        worker.now += 0.1
        shed["quick"] += worker.ticket(**blocking).shed
        shed["slow"] += worker.ticket().shed
    assert shed["quick"] == 0
    assert 50 <= 1000 - shed["slow"] <= 65


async def test_in_a_burst_checks_that_can_block_fill_more_of_the_deadline(worker):
    blocking = {"checks": "quick", "priority": Priority.BLOCKING}
    worker.teach(1.0, **blocking)
    flagging = sum(not worker.ticket().shed for _ in range(30))
    assert (flagging, sum(not worker.ticket(**blocking).shed for _ in range(30))) == (5, 14)


async def test_large_requests_leave_room_for_a_small_one(worker):
    worker.teach(2.5, size=900_000)
    large = [worker.ticket(size=900_000) for _ in range(12)]
    assert (large[0].shed, large[-1].shed, worker.ticket().shed) == (False, True, False)


async def test_an_idle_worker_takes_on_anything(worker):
    worker.teach(100, size=900_000)
    ticket = worker.ticket(size=900_000)
    await ticket.fall_due()
    assert not ticket.shed


async def test_answers_that_end_together_are_shed_past_what_fits(worker):
    tickets = []
    for _ in range(30):
        worker.now += 2
        tickets.append(worker.ticket())
    for ticket in tickets:
        await ticket.fall_due()
    assert [ticket.shed for ticket in tickets] == [False] * 10 + [True] * 20


async def test_work_that_is_slower_than_its_estimate_holds_later_requests_back(worker):
    unfinished = []
    for _ in range(100):
        worker.now += 1
        if not (ticket := worker.ticket()).shed:
            await ticket.fall_due()
            ticket.meter.in_models = 5
            unfinished.append(ticket)
    assert len(unfinished) < 20
    for ticket in unfinished:
        ticket.close(finished=False)
    assert not worker.ticket().shed


async def test_a_request_that_is_never_scored_gives_its_room_back(worker):
    for _ in range(100):
        ticket = worker.ticket()
        assert not ticket.shed
        ticket.close(finished=False)


async def test_random_arrivals_at_six_tenths_of_capacity_are_seldom_shed(worker):
    """Each answer takes 4 s to write, a second of the shared core to score, and a further 2 s for its reflections."""
    rng, step, writing, scoring, reflecting, shed = random.Random(0), 0.05, [], [], [], []
    for _ in range(40_000):
        worker.now += step
        if rng.random() < 0.6 * step:
            writing.append((worker.now + 4, worker.ticket()))
        while writing and writing[0][0] <= worker.now:
            _, ticket = writing.pop(0)
            await ticket.fall_due()
            shed.append(ticket.shed)
            scoring += [ticket] * (not ticket.shed)
        for ticket in scoring:
            ticket.meter.in_models += step / len(scoring)
        while scoring and scoring[0].meter.seconds >= 1:
            reflecting.append((worker.now + 2, scoring.pop(0)))
        while reflecting and reflecting[0][0] <= worker.now:
            reflecting.pop(0)[1].close(finished=True)
    assert sum(shed) / len(shed) < 0.03
