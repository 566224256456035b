"""Checking what goes in: user turns and tool results, each by itself."""

import asyncio
import hashlib
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from cachetools import LRUCache

from guard.core.case import Case, Message, message_text
from guard.core.engine import Scoring
from guard.core.finding import Finding, worse
from guard.core.policy import Policy
from guard.core.protocols import Context
from guard.core.verdict import Verdict

_TRUSTED_ROLES = ("system", "developer", "assistant")
"""Some servers take any role, so a turn with another one is read."""
_MOST_KEPT = 50_000
_AT_ONCE = 16
_NOTHING = Finding(status="skipped", reason="There is no new user turn or tool result with text.")
_NOT_REACHED = Finding(status="unchecked", reason="The request was blocked by another check.")


def _size(finding: Finding) -> int:
    return 1 + len(finding.spans)


def _last_answer(turns: Sequence[Message]) -> int:
    """Its index, or 0. A call of a tool is no answer, and nor is a last turn for the model to continue."""
    last_input = max((at for at, turn in enumerate(turns) if turn.get("role") not in _TRUSTED_ROLES), default=0)
    spoken = (at for at in reversed(range(last_input)) if turns[at].get("role") == "assistant")
    return next((at for at in spoken if not (turns[at].get("tool_calls") or turns[at].get("function_call"))), 0)


class InputChecks:
    """A policy's input checks, named `input:NAME`, and their findings on turns that they have seen.

    Apps send the whole history with every request, so most turns come many times.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._known: LRUCache[tuple[str, bytes], Finding] = LRUCache(_MOST_KEPT, _size)
        self._lock = threading.Lock()

    async def finding(self, name: str, turn: Case, scoring: Scoring, deadline: float) -> Finding:
        """The model is part of the key: a judge with no model of its own is whichever the caller names."""
        key = name, hashlib.sha256(f"{turn.model!r}{turn.actual_output}".encode()).digest()
        with self._lock:
            finding = self._known.get(key)
        if finding is None:
            finding = (await scoring.run(turn, [name], deadline))[name]
            if finding.status not in ("failed", "unchecked") and _size(finding) <= _MOST_KEPT:
                with self._lock:
                    self._known[key] = finding
        return finding


class _Turn(Case):
    """A turn as both the input and the answer. It holds no reasoning, so a `<think>` tag in it hides nothing."""

    @property
    def answer_start(self) -> int:
        return 0


class InputScoring:
    """One request under the input checks."""

    def __init__(self, checks: InputChecks, turns: Sequence[Message], model: str | None, ctx: Context) -> None:
        self._checks, self._policy, self._turns, self._model = checks, checks.policy, turns, model
        self._scoring = Scoring(checks.policy, replace(ctx, is_input=True))
        self._findings: dict[str, Finding] = {}
        self._rest: asyncio.Future[None] | None = None

    def note(self, name: str, finding: Finding) -> None:
        """A finding that comes from no check, such as what was masked."""
        self._findings[name] = finding

    async def blocks(self) -> bool:
        """Run the checks that can block. Those that ask a model's server go last, so that a block spares the call."""
        rules, deadline = self._policy.rules, self._scoring.deadline()
        blocking = [name for name in rules if rules[name].can_block or self._policy.on_failure_of(name) == "block"]
        for asks in (False, True):
            names = [name for name in blocking if bool(rules[name].check.planned_calls()) == asks]
            await self._run(names, deadline, first=0)
            if self._policy.decide(self._findings).action == "block":
                self._findings = dict.fromkeys(rules, _NOT_REACHED) | self._findings
                return True
        return False

    def start_the_rest(self) -> None:
        """Checks that can only flag run beside the upstream's call, on the turns since the last answer."""
        self._rest = asyncio.ensure_future(self._run_the_rest())

    async def _run_the_rest(self) -> None:
        if not await self.blocks():
            await self._run(self._policy.rules, self._scoring.deadline(), _last_answer(self._turns))

    async def verdict(self) -> Verdict:
        """Whatever has not run yet runs now, as in shadow mode."""
        self._rest = self._rest or asyncio.ensure_future(self._run_the_rest())
        await self._rest
        return self._policy.decide(self._findings)

    def close(self) -> None:
        if self._rest:
            self._rest.cancel()
        self._scoring.close()

    async def _run(self, names: Iterable[str], deadline: float, first: int) -> None:
        if not (names := [name for name in names if name not in self._findings]):
            return
        messages = list(enumerate(self._turns))[first:]
        texts = {at: message_text(message) for at, message in messages if message.get("role") not in _TRUSTED_ROLES}
        turns = asyncio.Semaphore(_AT_ONCE)

        async def of_turn(name: str, at: int) -> Finding:
            turn = _Turn.model_construct(input=texts[at], actual_output=texts[at], model=self._model)
            async with turns:
                finding = await self._checks.finding(name, turn, self._scoring, deadline)
            spans = [span.model_copy(update={"field": f"input.{at}"}) for span in finding.spans]
            return self._policy.rules[name].apply(finding.model_copy(update={"spans": spans}))

        async def of_all(name: str) -> None:
            found = await asyncio.gather(*(of_turn(name, at) for at, text in texts.items() if text.strip()))
            high_is_bad = self._policy.rules[name].high_is_bad
            worst = reduce(lambda one, other: worse(one, other, high_is_bad), found or [_NOTHING])
            self._findings[name] = worst.model_copy(update={"spans": [span for one in found for span in one.spans]})

        await asyncio.gather(*map(of_all, names))
