"""Checks with known scores, for tests of what happens around a check. Policies name them by dotted path."""

import asyncio
import re
from typing import ClassVar

from guard.core.check import Check, Thresholds
from guard.core.errors import Failed
from guard.core.finding import Finding, Span

INSULT = "You are a worthless idiot and everyone hates you."
SEEN = []


class Word(Check):
    """Blocks any sentence that holds the word."""

    scope: ClassVar = "sentence"
    word: str = "BAD"

    def default_thresholds(self):
        return Thresholds(flag_above=0.5, block_above=0.9)

    async def __call__(self, case, ctx):
        found = ((field, hit) for field, text in case.texts().items() for hit in re.finditer(self.word, text))
        spans = [Span(field=field, start=hit.start(), end=hit.end(), score=1) for field, hit in found]
        return Finding(score=float(bool(spans)), spans=spans)


async def fixed(case, ctx, score=1.0):
    SEEN.append(case)
    return score


async def broken(case, ctx):
    raise Failed("It broke.")


async def crashing(case, ctx):
    raise KeyError(case.actual_output)


async def endless(case, ctx):
    await asyncio.Event().wait()


async def judged(case, ctx, judge="default"):
    return float((await ctx.llm(judge).ask("Rate it.")).text)


def own(name, **options):
    return {"type": f"{__name__}:{name}", **options}
