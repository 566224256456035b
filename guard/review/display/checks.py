"""One check's finding, arranged for the templates."""

from dataclasses import dataclass

from guard.core.finding import SEVERITY, Finding, Span
from guard.core.policy import Rule
from guard.core.verdict import Mode
from guard.review.display import wording
from guard.review.outcomes import outcome

_HIGH_IS_BAD = {"confidence": False} | dict.fromkeys(
    ("hallucination", "toxicity", "bias", "pii", "harm", "prompt_leak"), True
)
_FAULTS = ("contradicted", "unsupported", "rejected", "invalid")


@dataclass(frozen=True)
class CheckView:
    name: str
    finding: Finding
    mode: Mode
    rule: Rule | None
    """Missing where the policy has changed since the verdict."""

    @property
    def of_input(self) -> bool:
        return self.name.startswith("input:")

    @property
    def title(self) -> str:
        return f"{self.name.removeprefix('input:')} (input)" if self.of_input else self.name

    @property
    def kind(self) -> str:
        return self.rule.type if self.rule else self.name.removeprefix("input:")

    @property
    def objects(self) -> bool:
        return self.finding.action in ("flag", "block") and self.finding.score is not None

    @property
    def rank(self) -> tuple[int, bool]:
        """Sorts the checks that blocked first, then those that flagged, and last those with no score."""
        return -SEVERITY[self.finding.action or "pass"], self.finding.score is None

    @property
    def outcome(self) -> str:
        return wording.STATUSES.get(self.finding.status) or outcome(self.finding.action or "pass", "content", self.mode)

    @property
    def tone(self) -> str:
        return "failure" if self.finding.score is None else self.finding.action or "pass"

    @property
    def high_is_bad(self) -> bool | None:
        return self.rule.high_is_bad if self.rule else _HIGH_IS_BAD.get(self.kind)

    @property
    def scale(self) -> str:
        """Which way the score points, and the limits if they still give this action."""
        words = [{True: "lower is better", False: "higher is better", None: "from 0 to 1"}[self.high_is_bad]]
        if self.rule and self.rule.action(self.finding) == self.finding.action:
            limits = ((name, value) for name, value in self.rule.thresholds if value is not None)
            words += [f"{name.replace('_', 's ')} {value:g}" for name, value in limits]
        return ", ".join(words)

    @property
    def parts(self) -> dict[str, float]:
        return {
            wording.PARTS.get(name) or name.removeprefix("field:"): value
            for name, value in self.finding.parts.items()
            if name not in wording.PARTS_IN_THE_REASON
        }

    def note(self, span: Span) -> str:
        return wording.span_note(span, self.name, self.kind)

    def faults(self, span: Span) -> bool:
        """Some checks also list the claims and fields that they found no fault in."""
        if span.label == "supported":
            return False
        if span.label in _FAULTS or self.high_is_bad is None:
            return True
        beyond_limit = self.rule is not None and self.rule.thresholds.action(span.score) != "pass"
        return beyond_limit or (span.score >= 0.5 if self.high_is_bad else span.score <= 0.5)
