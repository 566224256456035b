"""How many answers passed, were flagged or were blocked: over time, and by check, model and client."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from guard.review.archive import Archive, Row
from guard.review.filters import Filters
from guard.review.outcomes import outcome

_GROUPS = ("policy", "model", "client", "action", "cause", "mode", "reasons", "blocking", "original_reasons")
_STEPS = {
    timedelta(minutes=1): "a minute",
    timedelta(minutes=5): "5 minutes",
    timedelta(minutes=15): "15 minutes",
    timedelta(hours=1): "an hour",
    timedelta(hours=6): "6 hours",
    timedelta(days=1): "a day",
    timedelta(days=7): "a week",
    timedelta(days=30): "30 days",
    timedelta(days=365): "a year",
}
_MOST_STEPS = 48
_SHORTEST = timedelta(minutes=30)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Counts(dict[str, float]):
    """Answers by outcome. Each kept pass counts for the passes that were not kept."""

    def of(self, became: str) -> float:
        return self.get(became, 0)

    def add(self, became: str, answers: float) -> None:
        self[became] = self.of(became) + answers

    @property
    def total(self) -> float:
        return sum(self.values())


@dataclass
class Traffic:
    step: timedelta
    over_time: dict[datetime, Counts] = field(default_factory=dict)
    all: Counts = field(default_factory=Counts)
    by: dict[str, dict[str | None, Counts]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(Counts)))
    kept: int = 0
    for_failure: Counts = field(default_factory=Counts)
    """Those whose outcome comes from a check that failed."""

    @property
    def step_name(self) -> str:
        return _STEPS[self.step]

    @property
    def stops(self) -> list[str]:
        """The outcomes other than a pass that are worth a column."""
        seen = {became for counts in (self.all, *self.by["check"].values()) for became in counts}
        return ["flagged", "blocked", *(name for name in ("would block", "replaced", "check failed") if name in seen)]

    def peak(self, outcomes: Collection[str]) -> float:
        return max(sum(map(counts.of, outcomes)) for counts in self.over_time.values())

    def ranked(self, name: str) -> list[tuple[str | None, Counts]]:
        """The checks, models, clients or policies, with the most answers first."""
        return sorted(self.by[name].items(), key=lambda pair: -pair[1].total)

    def add(self, start: datetime, group: Row) -> None:
        became, answers = outcome(group["action"], group["cause"], group["mode"]), group["traffic"]
        if became == "passed" and group["original_reasons"]:
            became = "replaced"
        self.kept += group["rows"]
        if group["cause"] == "failure":
            self.for_failure.add(became, answers)
        shares = (self.by[name][group[name]] for name in ("policy", "model", "client"))
        for counts in (self.all, self.over_time[start], *shares):
            counts.add(became, answers)
        for check, verdict in _by_check(group).items():
            self.by["check"][check].add(verdict, answers)


def count(archive: Archive, scope: Filters) -> Traffic:
    """One query for each step of time, since the two databases round times differently."""
    now = datetime.now(UTC)
    until, oldest = min(scope.until or now, now), archive.oldest() or now
    since = min(max(scope.since or oldest, oldest), until - _SHORTEST)
    step = next((step for step in _STEPS if until - since <= _MOST_STEPS * step), max(_STEPS))
    traffic, start = Traffic(step), since - (since - _EPOCH) % step
    while start < until:
        traffic.over_time[start] = Counts()
        period = {"since": max(start, scope.since or start), "until": min(start + step, until)}
        for group in archive.tally(scope.model_copy(update=period), _GROUPS):
            traffic.add(start, group)
        start += step
    return traffic


def _by_check(group: Row) -> dict[str, str]:
    """What each check made of the answers. One may only flag an answer that another blocks."""
    earlier = (group["original_reasons"] or "").split(", ")
    found = {check: "replaced" for check in earlier if check and not check.endswith(":failed")}
    for reason in filter(None, group["reasons"].split(", ")):
        check = reason.removesuffix(":failed")
        action = "block" if check in group["blocking"].split(", ") else "flag"
        found.setdefault(check, outcome(action, "content" if check == reason else "failure", group["mode"]))
    return found
