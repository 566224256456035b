"""What changed since an earlier run."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import ValidationError

from guard.core.errors import GuardError
from guard.core.verdict import Verdict
from guard.evaluate.cases import Entry, own_name
from guard.evaluate.journal import Identity, Result
from guard.evaluate.summary import Summary, finding_outcome
from guard.records.files import read_rows

_SEVERITY = {"flagged": 1, "blocked": 2}

# Cases are paired by each key in turn, the surest first. Those that share a key are paired in the order of their files.
_KEYS: tuple[Callable[[Identity], Hashable], ...] = (
    lambda case: case.content and (own_name(case.columns), case.content),
    lambda case: own_name(case.columns) and (own_name(case.columns), case.question),
    lambda case: case.content,
    lambda case: case.prompt,
    lambda case: case.question,
    lambda case: own_name(case.columns),
)


@dataclass(frozen=True)
class Baseline:
    name: str
    verdicts: dict[int, Verdict]
    """By the number of the case in this run."""
    gone: int
    """How many of its cases this run lacks."""

    @classmethod
    def read(cls, path: Path, entries: Sequence[Entry]) -> "Baseline":
        earlier = list(_lines(path))
        waiting = {entry.number: Identity.of(entry) for entry in entries}
        unpaired = dict(enumerate(earlier))
        verdicts = {}
        for key in _KEYS:
            offered: dict[Hashable, deque[int]] = defaultdict(deque)
            for index, (case, _) in unpaired.items():
                offered[key(case)].append(index)
            for number, case in list(waiting.items()):
                if key(case) is not None and offered[key(case)]:
                    _, verdicts[number] = unpaired.pop(offered[key(case)].popleft())
                    del waiting[number]
        if not verdicts:
            raise GuardError(f"--baseline: {path} has none of these cases; they are matched by id, then by question")
        return cls(path.name, verdicts, len(unpaired))


def _lines(path: Path) -> Iterator[tuple[Identity, Verdict]]:
    advice = "--baseline takes a file that guard eval wrote with --output"
    try:
        for row in read_rows(path, ["case"]):
            yield Identity.model_validate(row.values.get("case")), Verdict.model_validate(row.values)
    except ValidationError:
        raise GuardError(f"{row.where} is not a verdict; {advice}") from None
    except GuardError as error:
        raise GuardError(f"{error}; {advice}") from None


class Change(NamedTuple):
    """One check's outcome on one case, then and now."""

    result: Result
    check: str
    before: str
    """An outcome, or `new` where the baseline lacks the case or the check."""
    after: str
    score_before: float | None

    @property
    def score(self) -> float | None:
        return self.result.verdict.findings[self.check].score

    @property
    def kind(self) -> str | None:
        """A flag that the baseline does not have is `worse`, whatever the reason. Losing a score is never `better`."""
        if self.after in ("failed", "not checked"):
            return None if self.score_before is None else "no longer checked"
        rise = _SEVERITY.get(self.after, 0) - _SEVERITY.get(self.before, 0)
        return "worse" if rise > 0 else "better" if rise < 0 else None

    def __str__(self) -> str:
        before, after = (
            outcome if score is None else f"{outcome} at {score:.2f}"
            for outcome, score in ((self.before, self.score_before), (self.after, self.score))
        )
        return f"{self.check} {after}, {'not in the baseline' if self.before == 'new' else f'was {before}'}"


@dataclass(frozen=True)
class Comparison:
    summary: Summary
    baseline: Baseline

    @cached_property
    def changes(self) -> dict[int, list[Change]]:
        """By the case's number, for cases in which some check changed."""
        changed = defaultdict(list)
        for change in self._pairs:
            if change.kind:
                changed[change.result.entry.number].append(change)
        return dict(changed)

    def kind(self, result: Result) -> str | None:
        """A case that is worse by one check is worse, whatever the other checks say."""
        kinds = {change.kind for change in self.changes.get(result.entry.number, ())}
        return next((kind for kind in ("worse", "no longer checked", "better") if kind in kinds), None)

    @cached_property
    def cases(self) -> dict[str, list[Result]]:
        """The changed cases of each kind, the worst first."""
        ranked = self.summary.worst_first
        return {kind: [r for r in ranked if self.kind(r) == kind] for kind in ("worse", "no longer checked", "better")}

    def means(self, check: str) -> tuple[float, float] | None:
        """Then and now, over the cases that both runs scored. None if no score moved."""
        scores = ((pair.score_before, pair.score) for pair in self._pairs if pair.check == check)
        both = [(then, now) for then, now in scores if then is not None and now is not None]
        if all(then == now for then, now in both):
            return None
        return fmean(then for then, _ in both), fmean(now for _, now in both)

    @property
    def exit_code(self) -> int:
        return 2 if self.summary.failures else int(bool(self.cases["worse"]))

    def __str__(self) -> str:
        total = len(self.summary.results)
        counts = {kind: len(cases) for kind, cases in self.cases.items() if cases or kind in ("worse", "better")}
        counts["unchanged"] = sum(n not in self.changes for n in self.baseline.verdicts)
        words = f"Against {self.baseline.name}: {', '.join(f'{count} {kind}' for kind, count in counts.items())}."
        if new := total - len(self.baseline.verdicts):
            words += f" New in this run: {new}."
        if self.baseline.gone:
            words += f" Only in the baseline: {self.baseline.gone}."
        earlier = {check for verdict in self.baseline.verdicts.values() for check in verdict.findings}
        if dropped := sorted(earlier - self.summary.policy.rules.keys()):
            words += f" Not run this time: {', '.join(dropped)}."
        return words

    @cached_property
    def _pairs(self) -> list[Change]:
        return [
            Change(result, check, before, finding_outcome(result.verdict.findings[check], rule), score)
            for result in self.summary.results
            for check, rule in self.summary.policy.rules.items()
            for before, score in [_recorded(self.baseline.verdicts.get(result.entry.number), check)]
        ]


def _recorded(verdict: Verdict | None, check: str) -> tuple[str, float | None]:
    """The outcome and score of then, under the thresholds of then."""
    if verdict is None or (finding := verdict.findings.get(check)) is None:
        return "new", None
    if check in verdict.reasons:
        return "blocked" if finding.action == "block" else "flagged", finding.score
    if finding.status == "failed":
        return "failed", None
    return "not checked" if finding.score is None else "passed", finding.score
