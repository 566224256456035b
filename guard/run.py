"""One request's scoring, from its prompt to its verdict. The proxy, `/guard/score` and `Guard.score` all use it."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import TracebackType
from typing import Self

from guard import telemetry
from guard.core.admission import Admission
from guard.core.case import Case, Reply
from guard.core.engine import Outcome, Scoring, same_shape
from guard.core.errors import Failed, Unchecked
from guard.core.finding import Finding
from guard.core.inputs import InputChecks, InputScoring
from guard.core.on_flag import OnFlag, act
from guard.core.policy import Policy
from guard.core.protocols import Context, Draw, Models, Sampler
from guard.core.verdict import Verdict, new_id
from guard.llm.extra_calls import ExtraCalls
from guard.masking import Masks

_NOT_ASKED = Finding(status="unchecked", reason="The input was blocked.")


class Run:
    """Without `admission` nothing is shed, and work waits for its turn until the deadline."""

    def __init__(
        self,
        policy: Policy,
        calls: ExtraCalls,
        models: Models,
        *,
        inputs: InputChecks | None,
        masks: Masks | None,
        admission: Admission | None,
    ) -> None:
        self.id, self.calls, self._policy, self._prompt = new_id(), calls, policy, calls.origin.prompt
        self._hidden = calls.origin.format.history_hidden(calls.origin.body)
        self._ctx = Context(models, calls, calls.llm, masked=masks.values if masks else {})
        self.scoring = Scoring(policy, self._ctx, history_hidden=self._hidden)
        self._inputs = None
        if inputs:
            turns = calls.origin.format.turns(calls.origin.body)
            self._inputs = InputScoring(inputs, turns, self._prompt.model, self._ctx)
            if masks:
                self._inputs.note(masks.masking.name, masks.finding)
        if admission:
            self.scoring.seek_admission(admission, self._prompt)

    async def blocked_input(self) -> Outcome | None:
        """Wait for the input checks that can block. If none does, the others start."""
        if self._inputs is None or self._policy.mode == "shadow":
            return None
        if not await self._inputs.blocks():
            self._inputs.start_the_rest()
            return None
        unasked = self._policy.decide(dict.fromkeys(self._policy.rules, _NOT_ASKED))
        return Outcome(unasked.after(await self._inputs.verdict()), self._prompt)

    def answered(self) -> None:
        """The answer is complete, so calls and work that had to wait for it may go on."""
        self.calls.answered.set()
        self.scoring.stop_reading_ahead()

    async def completed(self, outcome: Outcome, on_flag: OnFlag | None = None) -> Outcome:
        """The outcome of the checks on an answer, acted on, and with the findings on the input."""
        inputs = await self._inputs.verdict() if self._inputs else None
        if on_flag:
            retry = partial(self._retried, on_flag.retry_with) if on_flag.retry_with else None
            outcome = await act(on_flag, self._policy, outcome, inputs, retry)
        return replace(outcome, verdict=outcome.verdict.after(inputs)) if inputs else outcome

    async def _retried(self, judge: str, flagged: Case) -> Outcome | None:
        """The judge's own answer, if every check could judge it and none objects.

        Its samples and reflections are the judge's too. The first model's would count against it for being right.
        """
        if flagged.refusal:
            return None
        try:
            async with asyncio.timeout(self._policy.deadline_s):
                reply = await self.calls.answer_again(judge)
        except (TimeoutError, Failed, Unchecked):
            return None
        text = reply.text if flagged.answer.strip() else ""
        said = {"actual_output": text, "reasoning": None, "refusal": None, "tools_called": reply.tool_calls or None}
        if not same_shape(second := flagged.model_copy(update=said), flagged):
            return None
        ctx = replace(self._ctx, sampler=_From(judge, self.calls), llm=lambda name: self.calls.llm(name or judge))
        scoring = Scoring(self._policy.unconditional(), ctx, history_hidden=self._hidden)
        try:
            verdict = (await scoring.judge(second)).verdict
        finally:
            scoring.close()
        if verdict.action != "pass" or any(one.status in ("failed", "unchecked") for one in verdict.findings.values()):
            return None
        return Outcome(verdict.model_copy(update={"modified": "retried"}), second, second)

    def verdict(self, outcomes: Iterable[Outcome]) -> Verdict:
        """The one verdict on all of the choices, with what it cost. This ends the run."""
        if self.scoring.shed:
            telemetry.SHED.labels("scoring").inc()
        self.close()
        verdicts = [outcome.verdict.model_copy(update={"id": self.id}) for outcome in outcomes]
        return Verdict.of_choices(verdicts).model_copy(update={"usage": self.calls.caller.usage.model_copy()})

    def close(self) -> None:
        self.calls.close()
        self.scoring.close()
        if self._inputs:
            self._inputs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()


@dataclass(frozen=True)
class _From:
    """Draws samples from a judge in place of the answering model."""

    judge: str
    sampler: Sampler

    def draw(self, draws: Sequence[Draw]) -> list[Awaitable[Reply]]:
        return self.sampler.draw([replace(draw, source=draw.source or self.judge) for draw in draws])
