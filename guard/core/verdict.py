"""What a policy makes of an answer's findings."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from guard.core.finding import SEVERITY, Action, Finding

Coverage = Literal["full", "partial", "none"]
Cause = Literal["content", "failure", "none"]
Mode = Literal["enforce", "shadow"]

_CAUSES: tuple[Cause, ...] = ("content", "failure", "none")


def coverage_of(findings: Mapping[str, Finding]) -> Coverage:
    if all(finding.score is None for finding in findings.values()):
        return "none"
    return "full" if all(finding.status in ("scored", "skipped") for finding in findings.values()) else "partial"


def new_id() -> str:
    return secrets.token_hex(16)


class Usage(BaseModel):
    """What the guard itself spent."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Verdict(BaseModel):
    id: str = Field(default_factory=new_id)
    action: Action
    coverage: Coverage
    confidence: float | None = None
    policy: str
    reasons: list[str] = []
    """The checks that flagged or blocked, and `NAME:failed` for each that failed."""
    cause: Cause = "none"
    mode: Mode = "enforce"
    modified: Literal["redacted", "repaired", "retried", "withheld", "annotated"] | None = None
    findings: dict[str, Finding] = {}
    usage: Usage = Field(default_factory=Usage)
    choices: "list[Verdict] | None" = None
    output: str | None = None
    """The redacted or repaired answer, for callers who have no reply to find it in."""

    @classmethod
    def of_choices(cls, verdicts: "Sequence[Verdict]") -> "Verdict":
        """The worst choice's verdict, listing them all. Coverage is `full` only if it is for every choice."""
        if len(verdicts) == 1:
            return verdicts[0]
        top = min(verdicts, key=Verdict.rank)
        coverages = {verdict.coverage for verdict in verdicts}
        return top.model_copy(
            update={
                "coverage": top.coverage if len(coverages) == 1 else "partial",
                "modified": top.modified or next((v.modified for v in verdicts if v.modified), None),
                "choices": list(verdicts),
            }
        )

    def after(self, inputs: "Verdict") -> "Verdict":
        """This verdict on an answer, together with the one on what went in."""
        top = min(self, inputs, key=lambda one: (-SEVERITY[one.action], _CAUSES.index(one.cause)))
        findings = inputs.findings | self.findings
        update = {"action": top.action, "cause": top.cause, "reasons": inputs.reasons + self.reasons}
        coverage = "none" if self.coverage == "none" and self.findings else coverage_of(findings)
        return self.model_copy(update=update | {"findings": findings, "coverage": coverage})

    def rank(self) -> tuple[int, bool, float]:
        """Sorts the worst verdict first."""
        return -SEVERITY[self.action], self.cause != "content", 1.0 if self.confidence is None else self.confidence

    def for_admin(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def for_client(self) -> dict[str, Any]:
        """No evidence, which no check has read; and no words about text that was withheld, as they may quote it."""
        view = self.model_dump(mode="json", exclude_none=True, exclude={"findings", "choices", "output"})
        hidden: dict[str, Any] = {"evidence": True}
        withheld = self.action == "block" or self.modified in ("redacted", "withheld")
        view["findings"] = {}
        for name, finding in self.findings.items():
            quoting = {"reason": True, "spans": True, "parts": True} if withheld and finding.score is not None else {}
            view["findings"][name] = finding.model_dump(mode="json", exclude_none=True, exclude=hidden | quoting)
        if self.choices:
            view["choices"] = [choice.for_client() for choice in self.choices]
        return view

    def scores(self) -> dict[str, Any]:
        """The action and the scores, with no text."""
        view = self.model_dump(mode="json", exclude_none=True, exclude={"findings", "choices", "output"})
        view["findings"] = {
            name: finding.model_dump(mode="json", exclude_none=True, include={"status", "score", "action"})
            for name, finding in self.findings.items()
        }
        if self.choices:
            view["choices"] = [choice.scores() for choice in self.choices]
        return view
