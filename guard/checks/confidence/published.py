"""Observed consistency as Chen and Mueller published it (ACL 2024, arXiv 2308.16175)."""

from statistics import fmean

from guard.checks.confidence.outcome import Consistency, tally
from guard.checks.confidence.reading import final_answer
from guard.checks.confidence.similarity import Relate


async def published(answer: str, samples: list[str], alpha: float, relate: Relate) -> Consistency:
    """The mean of alpha * (1 - contradiction, both ways) + (1 - alpha) * exact match, on the labelled final answers."""
    ours, *theirs = (final_answer(text) or text.strip() for text in (answer, *samples))
    differing = [text for text in dict.fromkeys(theirs) if text != ours]
    found = await relate([pair for text in differing for pair in ((ours, text), (text, ours))])
    alike = {
        text: 1 - (there.contradiction + back.contradiction) / 2
        for text, there, back in zip(differing, found[::2], found[1::2], strict=True)
    }
    agreement = [1.0 if text == ours else alpha * alike[text] for text in theirs]
    return Consistency(fmean(agreement), agreement, tally(agreement, "contradict it"))
