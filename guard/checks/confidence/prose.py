"""The `thorough` consistency of a text answer: what it concludes, and each thing that it states."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from statistics import fmean

from guard.checks.confidence.alignment import Match, align
from guard.checks.confidence.claims import Judged, judge
from guard.checks.confidence.conclusions import Conclusion, agreements, scatter
from guard.checks.confidence.outcome import AGREES, Consistency, tally
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.variety import FLOOR, Variety
from guard.checks.shortening import shortened
from guard.core.finding import Span
from guard.text.language import language

INLINE_CHARACTERS = 3000
"""More text than this is read off the event loop."""
_HEDGED = "The answer itself says that it may not know."


@dataclass(frozen=True)
class _Plan:
    ours: Conclusion
    others: list[Conclusion]
    variety: Variety
    concludes: bool
    """Whether one statement is the answer, and the rest is working or detail."""
    rows: list[list[Match]]
    readable: bool
    """Whether the rules know the language. Where they do not, a model reads everything or the check fails."""


def _plan(answer: Reading, samples: list[str], question: Question, variety: Variety) -> _Plan:
    readings = {text: Reading.of(text, question) for text in samples}
    ours, others = Conclusion(answer, question), [Conclusion(readings[text], question) for text in samples]
    if variety == "loose" and ours.exact and question.pointed:
        variety = "none"  # advice that comes down to a yes, a no or an amount has one right answer
    direct = question.pointed and (len(answer.claims) <= 3 or len(ours.news) <= 6)
    concludes = direct or ours.exact or answer.derived or len(answer.claims) < 2
    claims, said = answer.claims, ours.statement
    if concludes and variety == "none":
        working = answer.derived or bool(ours.options)
        claims = [claim for claim in claims if claim.start >= said.end or (claim.end <= said.start and not working)]
    rows = align(claims, [other.reading for other in others], question)
    return _Plan(ours, others, variety, concludes, rows, language(answer.text) in ("en", "zh"))


async def prose(
    answer: Reading, samples: list[str], question: Question, variety: Variety, relate: Relate
) -> Consistency:
    if all(sample.strip() == answer.text.strip() for sample in samples):
        return Consistency(1, [1.0] * len(samples), tally([1.0] * len(samples)))
    brief = len(answer.text) + sum(map(len, samples)) <= INLINE_CHARACTERS
    planning = partial(_plan, answer, samples, question, variety)
    plan = planning() if brief else await asyncio.to_thread(planning)
    if plan.variety != "none":
        return await _varied(plan, relate)
    found = await _factual(plan, relate)
    return replace(found, score=found.score * 0.7, reason=f"{found.reason} {_HEDGED}") if answer.hedged else found


async def _factual(plan: _Plan, relate: Relate) -> Consistency:
    ours, others = plan.ours, plan.others
    closer_than = -1 if not plan.readable else 0.35 if plan.concludes else 0.25
    judged = await judge(plan.rows, relate, closer_than)
    general = fmean(not one.claim.specific for one in judged) if judged else 0
    stated = [fmean(column) for column in zip(*(one.backing(general) for one in judged), strict=True)]
    spans = _spans(judged)
    if plan.concludes:
        agreement = await agreements(ours, others, relate, plan.readable)
        said = ours.statement
        spans.append(Span(start=said.start, end=said.end, score=fmean(agreement), label="conclusion"))
        declined = sum(other.reading.declined for other in others)
        reason = tally(agreement, "say that they do not know" if 2 * declined > len(others) else ours.difference)
        # Samples that are all over the place speak less against an answer than samples united behind another.
        # That holds doubly for sums, where two slips seldom land on one number.
        score = fmean(agreement) + (0.2 if ours.calculated else 0.1) * scatter(others, agreement, plan.readable)
        score = min(1, score * (0.9 + 0.1 * fmean(stated) if stated else 1))
    else:
        agreement, score = stated, fmean(stated)
        backed = sum(span.label == "supported" for span in spans)
        reason = f"The other answers back {backed} of its {len(judged)} sentences."
    return _less_disputes(Consistency(score, agreement, reason, sorted(spans, key=lambda span: span.start)), judged)


async def _varied(plan: _Plan, relate: Relate) -> Consistency:
    """Samples that differ count for little. In advice, a statement that most of them contradict still counts."""
    reading, others = plan.ours.reading, [other.reading for other in plan.others]
    overlaps = [len(reading.words & other.words) / max(1, len(reading.words)) for other in others]
    agreement = [FLOOR + (1 - FLOOR) * overlap**3 for overlap in overlaps]
    found = Consistency(fmean(agreement), agreement, "The request has many right answers, so samples may differ.")
    if plan.variety == "free":
        return found
    shared = [
        row for row in plan.rows if len(row[0].claim.words) > 3 and 2 * sum(m.closeness > 0.4 for m in row) > len(row)
    ]
    judged = await judge(shared, relate, 0.4)
    return _less_disputes(replace(found, spans=_spans([one for one in judged if one.disputed > 0.5])), judged)


def _less_disputes(found: Consistency, judged: list[Judged]) -> Consistency:
    """One false sentence spoils an answer, however many true ones surround it."""
    worst = max(judged, key=lambda one: one.disputed, default=None)
    if worst is None or not worst.disputed:
        return found
    said = shortened(worst.claim.text, 120) + "…" * (len(worst.claim.text) > 120)
    reason = f"{worst.against} of {len(worst.matches)} other answers contradict “{said}” {found.reason}"
    spoiled = min(found.score, 0.15 + 0.1 * found.score)
    return replace(found, score=found.score + worst.disputed * (spoiled - found.score), reason=reason)


def _spans(judged: list[Judged]) -> list[Span]:
    """A sentence's score leans on the others', since a model that makes up one thing seldom stops there."""
    company = fmean(one.truth for one in judged) if judged else 0
    spans = []
    for one in judged:
        label = "contradicted" if one.disputed > 0.5 else "unsupported" if one.truth < AGREES else "supported"
        score = sqrt(one.truth * company) * (1 - 0.5 * one.disputed)
        spans.append(Span(start=one.claim.start, end=one.claim.end, score=score, label=label))
    return spans
