"""The confidence check: C = beta * consistency + (1 - beta) * reflection."""

import asyncio
import re
from collections.abc import Collection
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field

from guard.checks.confidence.calls import Replies, collect
from guard.checks.confidence.prompts import Prompts
from guard.checks.confidence.votes import vote
from guard.core.case import Case, Reply
from guard.core.check import Check, Thresholds
from guard.core.finding import Finding, Score
from guard.core.protocols import Context, Draw

_LABEL = re.compile(r"(?:final answer|最终答案)[* ]{0,3}[:：][* ]{0,3}", re.IGNORECASE)


class Confidence(Check, Prompts):
    profile: Literal["paper", "thorough"] = "thorough"
    k: int = Field(5, ge=2, le=20)
    alpha: Score = 0.8
    beta: Score = 0.7
    reflection_rounds: int = Field(2, ge=0, le=10)
    sample_temperature: Annotated[float, Field(ge=0, le=2)] | Literal["inherit"] = 1.0
    sample_max_tokens: int = Field(1024, ge=1)
    sample_from: str | None = None
    judge: str | None = None
    patience_s: float = Field(8.0, ge=0)

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_below=0.6)

    def local_models(self) -> Collection[str]:
        return ("nli",)

    def judge_names(self) -> Collection[str]:
        return [name for name in (self.judge, self.sample_from) if name]

    def planned_calls(self) -> dict[str, int]:
        return {"sample": self.k, "reflection": self.reflection_rounds}

    def start(self, prompt: Case, ctx: Context) -> None:
        if prompt.samples is None:
            ctx.sampler.draw(self._draws(prompt))

    def _draws(self, case: Case) -> list[Draw]:
        temperature = None if self.sample_temperature == "inherit" else self.sample_temperature
        texts = enumerate(self.instructions(case, self.k))
        return [Draw(i, text, temperature, self.sample_max_tokens, self.sample_from) for i, text in texts]

    async def _reflect(self, case: Case, ctx: Context) -> Replies:
        if case.reflections is not None:
            return Replies([Reply.of(text) for text in case.reflections])
        prompts = self.reviews(case, self.reflection_rounds)
        calls = [
            ctx.llm(self.judge).ask(p, reflection=True, max_tokens=512, attachments=case.attachments) for p in prompts
        ]
        return await collect(calls, enough=1, patience_s=self.patience_s)

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if not case.answer.strip():
            return Finding(status="skipped", reason="There is no answer text.")
        reflecting = asyncio.ensure_future(self._reflect(case, ctx))
        try:
            if case.samples is None:
                calls = ctx.sampler.draw(self._draws(case))
                samples = await collect(calls, enough=self.k // 2 + 1, patience_s=self.patience_s, shared=True)
            else:
                samples = Replies([Reply.of(sample) for sample in case.samples])
            if len(samples.got) < 2:
                raise samples.shortfall("Fewer than two samples were usable.")
            answer = _LABEL.split(case.answer)[-1].strip()
            others = [_LABEL.split(reply.text)[-1].strip() for reply in samples.got]
            read = await ctx.models.nli([pair for other in others for pair in ((answer, other), (other, answer))])
            reviews = await reflecting
        finally:
            reflecting.cancel()
        alike = [1 - (a.contradiction + b.contradiction) / 2 for a, b in zip(read[::2], read[1::2], strict=True)]
        score = fmean(self.alpha * s + (1 - self.alpha) * (o == answer) for s, o in zip(alike, others, strict=True))
        parts = {"consistency": score}
        votes = [value for reply in reviews.got if (value := vote(reply)) is not None]
        if votes:
            parts["reflection"] = fmean(votes)
            score = self.beta * score + (1 - self.beta) * parts["reflection"]
        whole = votes and len(votes) == len(reviews.got) and not reviews.missing and not samples.missing
        return Finding(
            status="scored" if whole else "partial",
            score=min(1, max(0, score)),
            reason=f"{sum(s < 0.5 for s in alike)} of {len(alike)} other answers disagree.",
            parts=parts,
            evidence={"samples": [r.text for r in samples.got], "reflections": [r.text for r in reviews.got]},
        )
