"""Judging an answer while it streams, a few sentences at a time."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from guard.core.case import Case, ToolCall
from guard.core.engine import Outcome, Scoring
from guard.core.finding import Finding, Span, worse
from guard.core.work import off_loop
from guard.text.sentences import sentences

_CASE_FIELDS = {"content": "actual_output", "reasoning": "reasoning", "refusal": "refusal"}
_MOST_PRECEDING = 50_000
_NOT_REACHED = Finding(status="unchecked", reason="The answer was blocked before its end.")


class Admitted(NamedTuple):
    length: int
    """How much of the text may leave. Less than all of it means that the rest is blocked."""
    redacted: str | None = None
    """What leaves in its place, if that differs."""


class Gate:
    """Runs the sentence checks on one choice's pieces, and keeps the worst that each has found."""

    def __init__(self, scoring: Scoring, prompt: Case) -> None:
        self.blocked = False
        self._scoring, self._prompt = scoring, prompt
        self._names = [name for name, rule in scoring.policy.rules.items() if rule.check.scope == "sentence"]
        self._findings: dict[str, Finding] = {}
        self._spans: dict[str, list[Span]] = {name: [] for name in self._names}
        self._redacted: set[str] = set()
        self._preceding = dict.fromkeys(_CASE_FIELDS, "")
        self._patience = 1.0

    async def admit(self, field: str, offset: int, text: str) -> Admitted:
        """`text` is whole sentences. If one of them is blocked, those before it still leave."""
        preceding = self._preceding[field]
        if text.isspace():
            self._preceding[field] = (preceding + text)[-_MOST_PRECEDING:]
            return Admitted(len(text))
        outcome = await self._run(self._prompt.model_copy(update={_CASE_FIELDS[field]: text}), preceding)
        parts = await off_loop(sentences, text, len(text)) if outcome.verdict.action == "block" else []
        if len(parts) > 1 and outcome.verdict.cause == "content":
            middle = parts[len(parts) // 2].start
            first = await self.admit(field, offset, text[:middle])
            if self.blocked:
                return first
            second = await self.admit(field, offset + middle, text[middle:])
            both = (first.redacted or text[:middle]) + (second.redacted or text[middle : middle + second.length])
            return Admitted(middle + second.length, both if first.redacted or second.redacted else None)
        await self._keep(outcome, field, offset)
        self._preceding[field] = (preceding + text)[-_MOST_PRECEDING:]
        if self.blocked:
            return Admitted(0)
        return Admitted(len(text), getattr(outcome.replacement, _CASE_FIELDS[field], None))

    async def admit_call(self, field: str, call: ToolCall) -> ToolCall | None:
        """The complete call as it may leave, or None if it is blocked."""
        outcome = await self._run(self._prompt.model_copy(update={"tools_called": [call]}))
        await self._keep(outcome, field, 0)
        if self.blocked:
            return None
        return (outcome.replacement.tools_called or [call])[0] if outcome.replacement else call

    async def _run(self, piece: Case, preceding: str = "") -> Outcome:
        findings = await self._scoring.run(piece, self._names, self._scoring.deadline(self._patience), preceding)
        if any(finding.status == "failed" and finding.score is None for finding in findings.values()):
            self._patience = 0.1  # or a stalled model would cost a whole deadline for every sentence
        if any(finding.spans for finding in findings.values()):
            return await off_loop(self._scoring.settle, piece, findings)
        return self._scoring.settle(piece, findings)

    async def _keep(self, outcome: Outcome, field: str, offset: int) -> None:
        self.blocked = outcome.verdict.action == "block"
        for name, finding in outcome.verdict.findings.items():
            rule = self._scoring.policy.rules[name]
            if outcome.replacement and rule.redact and name in outcome.verdict.reasons:
                self._redacted.add(name)
            if finding.spans:
                self._spans[name] += await off_loop(_placed, finding.spans, field, offset)
            self._findings[name] = worse(self._findings.get(name, finding), finding, rule.high_is_bad)

    async def conclude(self, case: Case, trouble: Mapping[str, Finding]) -> Outcome:
        """The verdict on the whole answer. Only what the gate itself stopped is reported as blocked."""
        policy = self._scoring.policy
        known = {n: f.model_copy(update={"spans": self._spans[n], "action": None}) for n, f in self._findings.items()}
        if self.blocked:
            findings = dict.fromkeys(policy.rules, _NOT_REACHED) | known
        else:
            findings = await self._scoring.findings(case, {**known, **trouble}, self._scoring.deadline())
        verdict = policy.decide(findings, can_block=self.blocked, redacted=() if self.blocked else self._redacted)
        action = "block" if self.blocked else verdict.action
        modified = "redacted" if self._redacted else None
        return Outcome(verdict.model_copy(update={"action": action, "modified": modified}), case)


def _placed(spans: Iterable[Span], field: str, offset: int) -> list[Span]:
    return [s.model_copy(update={"field": field, "start": s.start + offset, "end": s.end + offset}) for s in spans]
