"""From findings to a verdict. Nothing here waits or has effects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from guard.core.calibration import Calibration
from guard.core.check import Check, Thresholds
from guard.core.finding import SEVERITY, Action, Finding, worst
from guard.core.verdict import Cause, Mode, Verdict, coverage_of
from guard.core.work import Priority


@dataclass(frozen=True)
class Rule:
    """A check, and what a policy does with its finding."""

    type: str
    check: Check
    thresholds: Thresholds
    parts: Mapping[str, Thresholds] = field(default_factory=dict)
    calibration: Calibration | None = None
    sample_rate: float = 1.0
    redact: bool = False
    repair: bool = False
    warnings: Mapping[str, Thresholds] = field(default_factory=dict)
    """Thresholds on parts that only flag, and start no repair."""
    on_failure: Action | None = None
    """In place of the policy's."""

    @property
    def can_block(self) -> bool:
        return any(limits.can_block for limits in (self.thresholds, *self.parts.values()))

    @property
    def priority(self) -> Priority:
        return Priority.BLOCKING if self.can_block or self.redact else Priority.FLAGGING

    @property
    def high_is_bad(self) -> bool:
        for limits in (self.thresholds, self.check.default_thresholds()):
            above = limits.flag_above is not None or limits.block_above is not None
            if above != (limits.flag_below is not None or limits.block_below is not None):
                return above
        return False

    def apply(self, finding: Finding) -> Finding:
        """The finding with the action that its score earns, and its probability where calibrated."""
        if finding.score is None:
            return finding
        parts = finding.parts
        if self.calibration:
            parts = {**parts, "probability": self.calibration.probability(finding)}
        earned = (limits.action(parts.get(name)) for name, limits in (*self.parts.items(), *self.warnings.items()))
        action = worst((self.thresholds.action(finding.score), *earned))
        return finding.model_copy(update={"parts": parts, "action": action})

    def action(self, finding: Finding) -> Action:
        return self.apply(finding).action or "pass"

    def calls_for_repair(self, finding: Finding) -> bool:
        return self.repair and replace(self, warnings={}).action(finding) != "pass"


@dataclass(frozen=True)
class Policy:
    name: str
    rules: Mapping[str, Rule]
    mode: Mode = "enforce"
    on_failure: Action = "flag"
    deadline_s: float = 20.0

    @property
    def confidence_check(self) -> str:
        """The name of the check whose score is the verdict's confidence; empty without one."""
        return next((name for name, rule in self.rules.items() if rule.type == "confidence"), "")

    def on_failure_of(self, name: str) -> Action:
        return (name in self.rules and self.rules[name].on_failure) or self.on_failure

    def unconditional(self) -> "Policy":
        """For measuring: every check runs on every case, and judges the answer as given."""
        return replace(self, rules={n: replace(rule, sample_rate=1.0, repair=False) for n, rule in self.rules.items()})

    def decide(
        self, findings: Mapping[str, Finding], *, can_block: bool = True, redacted: Collection[str] = ()
    ) -> Verdict:
        """A finding with no rule is about the reply as a whole, such as its being cut off.

        With `can_block` off the text has already left, so a block is reported as the flag that it is. So is the
        finding of a check whose spans were `redacted`.
        """
        judged: dict[str, Finding] = {}
        reasons: list[str] = []
        for_content: Action = "pass"
        for name, finding in findings.items():
            if rule := self.rules.get(name):
                finding = rule.apply(finding)
            action = "flag" if name in redacted else finding.action
            if action not in (None, "pass"):
                reasons.append(name)
                for_content = worst((for_content, action or "pass"))
            if finding.status == "failed":
                reasons.append(f"{name}:failed")
                action = worst((action or "pass", self.on_failure_of(name)))
            if action == "block" and not can_block:
                action = "flag"
            judged[name] = finding if action == finding.action else finding.model_copy(update={"action": action})

        action = worst(finding.action or "pass" for finding in judged.values())
        cause: Cause = "failure" if any(finding.status == "failed" for finding in judged.values()) else "none"
        if for_content != "pass" and SEVERITY[for_content] >= SEVERITY[action]:
            cause = "content"
        confidence = judged.get(self.confidence_check)
        return Verdict(
            action=action,
            coverage=coverage_of(judged),
            confidence=confidence.score if confidence else None,
            policy=self.name,
            reasons=reasons,
            cause=cause,
            mode=self.mode,
            findings=judged,
        )
