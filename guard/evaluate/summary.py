"""What a run's results add up to."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from guard.core.finding import Finding
from guard.core.policy import Policy, Rule
from guard.evaluate.journal import Result

OUTCOMES = ("blocked", "flagged", "failed", "not checked", "passed")
"""From worst to best. A pass that rests on no score is `not checked`."""


@dataclass(frozen=True)
class CheckSummary:
    name: str
    rule: Rule
    findings: list[Finding]

    @property
    def scores(self) -> list[float]:
        return [finding.score for finding in self.findings if finding.score is not None]

    @property
    def mean(self) -> float | None:
        return fmean(scores) if (scores := self.scores) else None

    @property
    def outcomes(self) -> Counter[str]:
        """A finding that failed after it had found a fault counts as both."""
        counts = Counter(finding_outcome(finding, self.rule) for finding in self.findings)
        counts["failed"] = sum(finding.status == "failed" for finding in self.findings)
        return counts

    @property
    def wins(self) -> list[tuple[str, int]]:
        """For an arena, how many cases each contestant won."""
        winners = (finding.evidence["winner"] for finding in self.findings if "winner" in finding.evidence)
        return Counter(str(winner or "(tie)") for winner in winners).most_common()

    @property
    def gaps(self) -> list[tuple[str, int]]:
        """The commonest causes of a missing score."""
        return Counter(f"{f.status}: {f.reason}" for f in self.findings if f.score is None).most_common(3)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def finding_outcome(finding: Finding, rule: Rule) -> str:
    """A check's failure is not a bad answer, so only a score can flag or block here."""
    if (action := rule.action(finding)) != "pass" and finding.score is not None:
        return "blocked" if action == finding.action == "block" else "flagged"
    if finding.status == "failed":
        return "failed"
    return "not checked" if finding.score is None else "passed"


@dataclass(frozen=True)
class Summary:
    policy: Policy
    results: Sequence[Result]
    reused: Collection[int] = ()
    """The numbers of the cases whose verdicts came from the output file."""

    def outcome(self, result: Result) -> str:
        each = {finding_outcome(result.verdict.findings[name], rule) for name, rule in self.policy.rules.items()}
        return next(
            (outcome for outcome in ("blocked", "flagged", "failed", "passed") if outcome in each), "not checked"
        )

    def faults(self, result: Result) -> list[str]:
        """A line for each check that flagged or blocked the case."""
        findings = ((name, rule, result.verdict.findings[name]) for name, rule in self.policy.rules.items())
        return [
            f"{outcome} by {name} at {finding.score:.2f}: {finding.reason}"
            for name, rule, finding in findings
            if (outcome := finding_outcome(finding, rule)) in ("blocked", "flagged")
        ]

    @cached_property
    def outcomes(self) -> Counter[str]:
        return Counter(map(self.outcome, self.results))

    @cached_property
    def failures(self) -> list[Result]:
        """The cases on which a check failed, among them those that another check flagged or blocked."""
        return [result for result in self.results if result.failed]

    @property
    def work(self) -> str:
        """What this run did itself."""
        scored = [result for result in self.results if result.entry.number not in self.reused]
        calls = sum(result.verdict.usage.calls for result in scored)
        reused = f"{len(self.reused)} reused from the output file. " if self.reused else ""
        return f"{reused}This run scored {counted(len(scored), 'case')} with {counted(calls, 'model call')}."

    @property
    def partly_checked(self) -> int:
        """How many cases passed with some work left out, such as a check that was over budget."""
        return sum(r.verdict.coverage == "partial" and self.outcome(r) == "passed" for r in self.results)

    @property
    def checks(self) -> list[CheckSummary]:
        return [
            CheckSummary(name, rule, [result.verdict.findings[name] for result in self.results])
            for name, rule in self.policy.rules.items()
        ]

    @property
    def exit_code(self) -> int:
        """A failed check is 2 even under `on_failure: pass`, since the run did not check what it was asked to."""
        if self.failures:
            return 2
        return int(any(result.verdict.action != "pass" for result in self.results))

    @cached_property
    def worst_first(self) -> list[Result]:
        return sorted(self.results, key=lambda result: (OUTCOMES.index(self.outcome(result)), self._goodness(result)))

    def _goodness(self, result: Result) -> tuple[float, float]:
        scores = [
            1 - score if rule.high_is_bad else score
            for name, rule in self.policy.rules.items()
            if (score := result.verdict.findings[name].score) is not None
        ]
        return (min(scores), fmean(scores)) if scores else (1.0, 1.0)
