"""The confidence check: C = beta * consistency + (1 - beta) * reflection."""

import asyncio
from collections.abc import Awaitable, Collection, Mapping
from statistics import fmean
from typing import ClassVar, Self

from pydantic import model_validator

from guard.checks.confidence.calls import Replies, draws, gathered, reflect, sample
from guard.checks.confidence.comparison import Answer, readings_for, text_of
from guard.checks.confidence.objection import explanation, faulty_statement
from guard.checks.confidence.outcome import Consistency
from guard.checks.confidence.prompts import reply_text
from guard.checks.confidence.repair import best_candidate
from guard.checks.confidence.settings import Profile, Settings
from guard.checks.confidence.similarity import MODELS
from guard.checks.confidence.votes import Reflection
from guard.core.case import Case, Reply
from guard.core.check import Check, Thresholds
from guard.core.errors import Unchecked
from guard.core.finding import Finding, Span
from guard.core.protocols import INTENT, Context
from guard.core.work import off_loop

_FLAG_BELOW: dict[Profile, float] = {"thorough": 0.5, "economy": 0.5, "quick": 0.6, "paper": 0.6}
_SWING = 0.5
"""How much worse or better than those in hand the samples still to come are taken to be."""
_TURNS_TO_REFUSE = 20
"""Samples that are over budget or unsafe to draw fail within so many turns of the event loop. Reflections wait for
that, since they would be wasted."""
_REFUSED = Finding(status="skipped", reason="The answer is a refusal, so it states no fact to score.")
_DOES_NOT_KNOW = "The answer declines: it says that it does not know."


class Confidence(Check, Settings):
    reads_ahead: ClassVar[bool] = True

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if self.profile == "quick" and not self.reflection_rounds:
            raise ValueError("the quick profile needs reflection_rounds of 1 or more")
        return self

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_below=_FLAG_BELOW[self.profile])

    def default_warnings(self) -> Mapping[str, Thresholds]:
        return {"rejected": Thresholds(flag_above=0)} if self.flag_rejected else {}

    def part_names(self) -> Collection[str]:
        sampled = () if self.profile == "quick" else ("consistency", "field:*")
        return (*sampled, "reflection", "rejected", "valid", "declined")

    def local_models(self) -> Collection[str]:
        intent = [f"classify:{INTENT}"] if self.reads_intent else []
        return () if self.profile == "quick" else (*MODELS[self.similarity], *intent)

    def judge_names(self) -> Collection[str]:
        return [name for name in (self.judge, self.sample_from) if name]

    def needs_history(self, case: Case) -> bool:
        """The upstream shows its samples the stored turns, and a reflection that would lack them is left out."""
        return False

    def planned_calls(self) -> dict[str, int]:
        return {"sample": 0 if self.profile == "quick" else self.k, "reflection": self.reflection_rounds}

    def _draws_early(self, prompt: Case) -> bool:
        """`economy` waits for the answer, which may state nothing."""
        early = self.profile in ("thorough", "paper") and (self.sample_tool_calls or not prompt.tools)
        return early and prompt.samples is None

    def start(self, prompt: Case, ctx: Context) -> None:
        if self._draws_early(prompt):
            ctx.sampler.draw(draws(self, prompt, range(self.k)))

    async def read_ahead(self, case: Case, ctx: Context) -> None:
        """Each sample is read as it arrives. Statements are compared once all of the samples are there."""
        if not self._draws_early(case) or self.profile == "paper" or case.structured:
            return
        readings = await readings_for(case, ctx)

        async def read(draw: Awaitable[Reply]) -> Reply:
            reply = await draw
            await off_loop(lambda: readings(text_of(reply)).parsed().terms)
            return reply

        samples = await gathered([read(draw) for draw in ctx.sampler.draw(draws(self, case, range(self.k)))])
        if case.answer.strip() and len(samples) >= 2:
            answer = await Answer.read(case, self, ctx)
            await answer.compare_ahead(samples, len(ctx.preceding) - case.answer_start)

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if not case.answer.strip() and not case.tools_called:
            return _REFUSED if case.refusal else Finding(status="skipped", reason="There is no answer text.")
        answer = await Answer.read(case, self, ctx)
        if faults := answer.validity.faults:
            reason = " ".join(words for words, _ in faults[:3])
            return Finding(score=0, reason=reason, parts={"valid": 0}, spans=[span for _, span in faults])
        if case.tools_called and not self.sample_tool_calls:
            raise Unchecked("Tool calls are validated but not sampled (sample_tool_calls).")
        if self.profile == "quick":
            reviews = await reflect(self, case, ctx, range(self.reflection_rounds))
            reflection = Reflection.of(reviews.got, len(reviews.missing))
            if reflection.score is None:
                raise reviews.shortfall("No reflection gave a vote.")
            return await off_loop(self._finding, answer, None, Replies(), reflection)
        return await self._without_claims(answer, ctx) or await self._sampled(answer, ctx)

    async def _without_claims(self, answer: Answer, ctx: Context) -> Finding | None:
        kind = answer.intent.kind if answer.intent else "claim"
        if kind == "refusal":
            return _REFUSED
        if kind == "social" and self.profile == "economy":
            return Finding(status="skipped", reason="The answer states no fact to score.")
        if kind != "unknown":
            return None
        if self.dont_know == "skip" or self.profile == "economy":
            return Finding(status="skipped", reason=_DOES_NOT_KNOW)
        samples = await sample(self, answer.case, ctx, range(self.sample_count(answer.case)))
        if len(samples.got) >= 2 and not await answer.is_known_to(samples.got):
            return Finding(status="skipped", reason=f"{_DOES_NOT_KNOW} The other answers agree.")
        return Finding(score=0, reason=_DOES_NOT_KNOW, parts={"declined": 1})

    async def _sampled(self, answer: Answer, ctx: Context) -> Finding:
        """All calls go out at once. Under `economy` the first do, and the rest while they could change the action."""
        case, total = answer.case, self.sample_count(answer.case)
        staged = self.profile == "economy"
        drawn = min(self.brief_samples, total) if staged else total
        asked = min(1, self.reflection_rounds) if staged and case.reflections is None else self.reflection_rounds
        reviews = Replies()

        async def review(rounds: range) -> Reflection:
            nonlocal reviews
            reviews += await reflect(self, case, ctx, rounds)
            return Reflection.of(reviews.got, len(reviews.missing))

        sampling = asyncio.ensure_future(sample(self, case, ctx, range(drawn)))
        reflecting: asyncio.Future[Reflection] | None = None
        try:
            for _ in range(_TURNS_TO_REFUSE):
                if not sampling.done():
                    await asyncio.sleep(0)
            if not sampling.done() or len(sampling.result().got) >= 2:
                reflecting = asyncio.ensure_future(review(range(asked)))
            samples = await sampling
            while True:
                left = 0 if any(isinstance(cause, Unchecked) for cause in samples.missing) else total - drawn
                if len(samples.got) >= 2:
                    reflecting = reflecting or asyncio.ensure_future(review(range(asked)))
                    found = await answer.compare(samples.got, reflecting)
                    reflection = await reflecting
                    if asked < self.reflection_rounds and not self._one_vote_settles(found, reflection, ctx):
                        more, asked = range(asked, self.reflection_rounds), self.reflection_rounds
                        reflecting = asyncio.ensure_future(review(more))
                        continue
                    if not left or self._samples_settle(found, reflection, left, ctx):
                        return await off_loop(self._finding, answer, found, samples, reflection)
                elif not left:
                    raise samples.shortfall("Fewer than two samples were usable.")
                stage = range(drawn, min(total, drawn + max(1, 2 - len(samples.got))))
                samples, drawn = samples + await sample(self, case, ctx, stage), stage.stop
        finally:
            sampling.cancel()
            if reflecting:
                reflecting.cancel()

    def _one_vote_settles(self, found: Consistency, reflection: Reflection, ctx: Context) -> bool:
        """Whether the action stands if the other reflections all approve, or all reject the answer."""
        ends = (reflection.with_more(letter, self.reflection_rounds - 1) for letter in "AB")
        return bool(reflection.votes) and ctx.settles(*(self._score(found.score, end) for end in ends))

    def _samples_settle(self, found: Consistency, reflection: Reflection, left: int, ctx: Context) -> bool:
        """Whether the action stands if the samples still to come are far worse, or far better, than those in hand."""
        seen = len(found.agreement)
        ends = (min(1, max(0, found.score + swing)) for swing in (-_SWING, _SWING))
        scores = ((seen * found.score + left * end) / (seen + left) for end in ends)
        return ctx.settles(*(self._score(score, reflection) for score in scores))

    def _score(self, consistency: float | None, reflection: Reflection) -> Finding:
        known = {"consistency": consistency, "reflection": reflection.score}
        parts = {name: value for name, value in known.items() if value is not None}
        score = fmean(parts.values(), (self.beta, 1 - self.beta) if len(parts) == 2 else None)
        if reflection.rejected and self.profile != "paper":
            parts["rejected"] = 1
        return Finding(score=min(1, max(0, score)), parts=parts)

    def _finding(self, answer: Answer, found: Consistency | None, samples: Replies, reflection: Reflection) -> Finding:
        scored = self._score(found.score if found else None, reflection)
        evidence: dict[str, object] = {"reflections": reflection.texts}
        spans = list(found.spans) if found else []
        if found:
            evidence["samples"] = [reply_text(reply.text, reply.tool_calls) or reply.refusal for reply in samples.got]
            evidence["agreement"] = found.agreement
        if "rejected" in scored.parts and (objection := explanation(reflection.objections)):
            evidence["objection"] = objection
            if answer.reading and (faulty := faulty_statement(answer.reading, objection)):
                mark = answer.placed(Span(start=faulty.start, end=faulty.end, score=0, label="rejected"))
                spans = sorted([mark, *(span for span in spans if span.start != mark.start)], key=lambda s: s.start)
        gaps = []
        if samples.missing:
            gaps.append(f"Left out {len(samples.missing)} of the samples: {samples.missing[0]}")
        if not answer.validity.complete:
            gaps.append("The request's schema could not be applied.")
        if found and not found.complete:
            gaps.append("No NLI model reads this language, so only words and values were compared.")
        return Finding(
            status="scored" if reflection.complete and not gaps else "partial",
            score=scored.score,
            reason=" ".join(filter(None, (found.reason if found else "", reflection.reason, *gaps))),
            parts=scored.parts | (found.parts if found else {}),
            spans=spans,
            evidence=evidence,
        )

    async def propose(self, case: Case, finding: Finding, ctx: Context) -> Case | None:
        if self.profile == "quick" or "declined" in finding.parts:
            return None
        return await best_candidate(self, case, finding.parts.get("consistency", 0), ctx)
