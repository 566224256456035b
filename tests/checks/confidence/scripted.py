"""An upstream at the level of a check's context."""

import asyncio
import itertools

from guard.checks.registry import build_rule
from guard.core.case import Case, Reply
from guard.core.engine import Scoring
from guard.core.policy import Policy
from guard.core.protocols import Context

CAPITAL = "What is the capital of France?"


class NoModels:
    """For tests of what needs no reading: every sentence is a claim, and every request has one answer."""

    async def classify(self, texts, model):
        return [{"claim": 1, "social": 0, "unknown": 0, "refusal": 0, "open": 0} for _ in texts]

    async def nli(self, pairs):
        raise AssertionError(f"a model was asked about {pairs}")


class Script:
    """A reply is a text, a `Reply`, an exception to raise, or an async function of the draw or prompt."""

    def __init__(self, samples=(), reflections=("A",)):
        self.samples, self.reflections = samples, itertools.cycle(reflections)
        self.drawn, self.asked, self.judges = {}, [], []

    def draw(self, draws):
        for draw in draws:
            if draw not in self.drawn:
                self.drawn[draw] = asyncio.ensure_future(_reply(self.samples[draw.index % len(self.samples)], draw))
        return [asyncio.shield(self.drawn[draw]) for draw in draws]

    def llm(self, judge):
        self.judges.append(judge)
        return self

    async def ask(self, prompt, **_):
        self.asked.append(prompt)
        return await _reply(next(self.reflections), prompt)

    def scoring(self, models=None, **options):
        policy = Policy("test", {"confidence": build_rule("confidence", options)}, deadline_s=120)
        return Scoring(policy, Context(models or NoModels(), self, self.llm))

    async def outcome(self, case, models=None, **options):
        try:
            return await self.scoring(models, **options).judge(case)
        finally:
            for task in self.drawn.values():
                task.cancel()

    async def finding(self, case, models=None, **options):
        return (await self.outcome(case, models, **options)).verdict.findings["confidence"]


async def _reply(given, about):
    if isinstance(given, Exception):
        raise given
    return Reply.of(await given(about) if callable(given) else given)


def case(answer="Paris", question=CAPITAL, **fields):
    return Case(input=question, actual_output=answer, **fields)


async def judged(question, answer, samples, models=None, **options):
    """The finding under an approving reflection."""
    return await Script(samples).finding(case(answer, question), models, **options)
