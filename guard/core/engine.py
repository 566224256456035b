"""Runs a policy's checks on one request's answers."""

import asyncio
import logging
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from guard.core import tracing
from guard.core.admission import Admission, Ticket
from guard.core.case import Case
from guard.core.errors import Failed, GuardError, Unchecked
from guard.core.finding import Finding
from guard.core.memo import Memo
from guard.core.policy import Policy
from guard.core.protocols import Context
from guard.core.reading_ahead import follow
from guard.core.redaction import redact
from guard.core.verdict import Verdict
from guard.core.work import CURRENT, Priority, Work, size_of

log = logging.getLogger(__name__)

_SAMPLED_OUT = Finding(status="unchecked", reason="Left out by sample_rate.")
_SHED = Finding(status="failed", reason="The guard is overloaded, and could not have finished this check in time.")


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    judged: Case
    """What the findings' spans point into."""
    replacement: Case | None = None
    """What the client gets instead of the answer, where it was redacted, repaired or retried."""
    original: "Outcome | None" = None
    """That of the answer which a repair or a retry replaced."""
    withheld: bool = False
    """Whether the answer's tool calls are to be left out."""
    notice: str = ""
    """What is to follow the answer's text."""

    def with_output(self) -> Verdict:
        return self.verdict.model_copy(update={"output": self.replacement and self.replacement.actual_output})


class Scoring:
    """One request under one policy. A check's failure becomes its finding, and never an exception."""

    def __init__(self, policy: Policy, ctx: Context, *, history_hidden: bool = False) -> None:
        self.policy = policy
        self._history_hidden = history_hidden
        self._contexts = {
            name: replace(ctx, action_for=rule.action)
            for name, rule in policy.rules.items()
            if random.random() < rule.sample_rate
        }
        self._tickets = {name: Ticket() for name in self._contexts}
        self._memos: dict[tuple[str, int], tuple[Case, Memo]] = {}
        self._readers: list[asyncio.Task[None]] = []
        self._finished = False

    @property
    def shed(self) -> bool:
        return any(ticket.shed for ticket in self._tickets.values())

    def seek_admission(self, admission: Admission, prompt: Case) -> None:
        """The checks that need a local model and have the same priority run together or not at all."""
        rules = self.policy.rules
        local = [name for name in self._contexts if rules[name].check.local_models()]
        for priority in sorted({rules[name].priority for name in local}):
            names = tuple(name for name in local if rules[name].priority == priority)
            ticket = admission.ticket(priority, (self.policy.name, names), size_of(prompt), self.policy.deadline_s)
            self._tickets |= dict.fromkeys(names, ticket)

    def start(self, prompt: Case) -> None:
        """Let checks begin the work that needs no answer yet."""
        for name, ctx in self._contexts.items():
            try:
                if not self._tickets[name].shed:
                    self.policy.rules[name].check.start(prompt, ctx)
            except Exception:
                log.exception("check %s could not start early", name)

    def read_ahead(self, prompt: Case, written: Callable[[], str]) -> None:
        """Let checks work on the answer as it is `written`, whenever the models have nothing else to do."""

        async def read(name: str, case: Case, preceding: str) -> None:
            CURRENT.set(Work(Priority.AHEAD, size_of(case), self._tickets[name].meter))
            ctx = replace(self._contexts[name], preceding=preceding, memo=self._memo(name, case))
            await self.policy.rules[name].check.read_ahead(case, ctx)

        self._readers = [
            asyncio.create_task(follow(prompt, written, partial(read, name)))
            for name in self._contexts
            if self.policy.rules[name].check.reads_ahead and not self._tickets[name].shed
        ]

    def stop_reading_ahead(self) -> None:
        for reader in self._readers:
            reader.cancel()

    def close(self) -> None:
        self.stop_reading_ahead()
        for _, memo in self._memos.values():
            memo.clear()
        for ticket in set(self._tickets.values()):
            ticket.close(finished=self._finished)
        self._tickets = {name: Ticket(shed=ticket.shed) for name, ticket in self._tickets.items()}

    def _memo(self, name: str, case: Case) -> Memo:
        """One for each check and prompt. The case is kept with it, so that no other prompt can get the same id."""
        return self._memos.setdefault((name, id(case.input)), (case, Memo()))[1]

    def deadline(self, share: float = 1) -> float:
        return asyncio.get_running_loop().time() + share * self.policy.deadline_s

    async def run(self, case: Case, names: Iterable[str], deadline: float, preceding: str = "") -> dict[str, Finding]:
        names = list(names)
        findings = await asyncio.gather(*(self._one(name, case, deadline, preceding) for name in names))
        return dict(zip(names, findings, strict=True))

    async def _one(self, name: str, case: Case, deadline: float, preceding: str) -> Finding:
        if name not in self._contexts:
            return _SAMPLED_OUT
        rule, ticket, ctx = self.policy.rules[name], self._tickets[name], self._contexts[name]
        if ticket.shed:
            return _SHED
        check, memo = rule.check, self._memo(name, case)
        CURRENT.set(Work(rule.priority, size_of(case), ticket.meter))
        try:
            with tracing.tracer.span(f"check {name}", "internal"):
                async with asyncio.timeout_at(deadline):
                    finding = await check(case, replace(ctx, preceding=preceding, memo=memo))
            if finding.score is None and finding.status in ("scored", "partial"):
                raise Failed("The check gave no score.")
        except TimeoutError:
            return Finding(status="failed", reason=f"Not finished within {self.policy.deadline_s:g} s.")
        except Unchecked as cause:
            return Finding(status="unchecked", reason=str(cause))
        except (Failed, GuardError) as cause:
            return Finding(status="failed", reason=str(cause))
        except Exception as error:
            log.exception("check %s crashed", name)
            return Finding(status="failed", reason=f"The check crashed with {type(error).__name__}.")
        return _without_history(finding, case) if self._history_hidden and check.needs_history(case) else finding

    async def findings(self, case: Case, known: Mapping[str, Finding], deadline: float) -> dict[str, Finding]:
        """`known`, and a finding from every check that it lacks, in the policy's order."""
        names = [name for name in self.policy.rules if name not in known]
        for ticket in dict.fromkeys(self._tickets[name] for name in names if name in self._tickets):
            await ticket.fall_due()
        found = {**await self.run(case, names, deadline), **known}
        self._finished = asyncio.get_running_loop().time() < deadline
        return {name: found[name] for name in (*self.policy.rules, *known)}

    async def judge(self, case: Case, known: Mapping[str, Finding] | None = None, *, sent: bool = False) -> Outcome:
        """Run the checks and act on the result. An answer that was `sent` can only be flagged.

        A shadow policy reports the block that it would have made.
        """
        deadline = self.deadline()
        findings = await self.findings(case, known or {}, deadline)
        if sent:
            return Outcome(self.policy.decide(findings, can_block=self.policy.mode == "shadow"), case)
        outcome = self.settle(case, findings)
        return await self._repaired(outcome, deadline) or outcome

    def settle(self, case: Case, findings: Mapping[str, Finding]) -> Outcome:
        """Decide, and redact where a rule says so. What cannot be redacted cleanly is blocked."""
        verdict = self.policy.decide(findings)
        redacting = [
            name
            for name, finding in verdict.findings.items()
            if name in verdict.reasons and self.policy.rules[name].redact and finding.spans
        ]
        if not redacting:
            return Outcome(verdict, case)
        clean = redact(case, [span for name in redacting for span in findings[name].spans])
        if clean is None:
            return Outcome(verdict.model_copy(update={"action": "block", "cause": "content"}), case)
        verdict = self.policy.decide(findings, redacted=redacting)
        if verdict.action == "block":
            return Outcome(verdict, case)
        return Outcome(verdict.model_copy(update={"modified": "redacted"}), case, clean)

    async def _repaired(self, original: Outcome, deadline: float) -> Outcome | None:
        """A proposed answer, if every check could judge it and none but the proposer has anything against it."""
        rules, verdict = self.policy.rules, original.verdict
        name = next((name for name, rule in rules.items() if rule.calls_for_repair(verdict.findings[name])), None)
        if name is None or verdict.findings.keys() != rules.keys():
            return None
        try:
            async with asyncio.timeout_at(deadline):
                proposal = await rules[name].check.propose(
                    original.judged, verdict.findings[name], self._contexts[name]
                )
        except (TimeoutError, Failed, Unchecked):
            return None
        if proposal is None or not same_shape(proposal, original.judged):
            return None
        again = self.policy.decide(await self.run(proposal, rules, deadline))
        better = (again.findings[name].score or 0) > (verdict.findings[name].score or 0)
        if not better or again.action == "block" or set(again.reasons) - {name}:
            return None
        return Outcome(again.model_copy(update={"modified": "repaired"}), proposal, proposal, original)


def _without_history(finding: Finding, case: Case) -> Finding:
    """A score rests on a part of the conversation, and what a skipped check lacked may be in the rest."""
    reason = f"{finding.reason} The request does not show the whole conversation.".lstrip()
    if finding.status == "scored":
        return finding.model_copy(update={"status": "partial", "reason": reason})
    if finding.status == "skipped" and case.answer.strip():
        return finding.model_copy(update={"status": "unchecked", "reason": reason})
    return finding


def same_shape(one: Case, other: Case) -> bool:
    """A replacement changes what a reply says, never whether it speaks or which tools it calls."""
    ours, theirs = ([bool(it.answer.strip()), *(call.name for call in it.tools_called or ())] for it in (one, other))
    return ours == theirs
