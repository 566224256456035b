"""The `thorough` consistency of a text answer: what it concludes, and each thing that it states."""

import asyncio
from dataclasses import dataclass, replace
from statistics import fmean

from guard.checks.confidence.claims import Judged, Match, align, judge
from guard.checks.confidence.conclusions import Conclusion, agreements, scatter
from guard.checks.confidence.outcome import AGREES, Consistency, tally
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.variety import FLOOR, Variety
from guard.core.finding import Span
from guard.core.language import language

INLINE_CHARACTERS = 3000
"""More text than this is read off the event loop."""
_HEDGED = "The answer itself says that it may not know."


@dataclass(frozen=True)
class _Plan:
    ours: Conclusion
    others: list[Conclusion]
    concludes: bool
    """Whether one statement is the answer, and the rest is working or detail."""
    rows: list[list[Match]]
    readable: bool
    """Whether the rules know the language. Where they do not, a model reads everything or the check fails."""


def _plan(answer: Reading, samples: list[str], question: Question) -> _Plan:
    readings = {text: Reading.of(text, question) for text in samples}
    ours, others = Conclusion(answer, question), [Conclusion(readings[text], question) for text in samples]
    direct = question.pointed and (len(answer.claims) <= 3 or len(ours.news) <= 6)
    concludes = direct or ours.exact or answer.derived or len(answer.claims) < 2
    claims = answer.claims
    if concludes:
        working = answer.derived or bool(ours.options)
        claims = [c for c in claims if c.start >= ours.statement.end or (c.end <= ours.statement.start and not working)]
    rows = align(claims, [other.reading for other in others], question)
    return _Plan(ours, others, concludes, rows, language(answer.text) in ("en", "zh"))


async def prose(
    answer: Reading, samples: list[str], question: Question, variety: Variety, relate: Relate
) -> Consistency:
    if all(sample.strip() == answer.text.strip() for sample in samples):
        return Consistency(1, [1.0] * len(samples), tally([1.0] * len(samples)))
    brief = len(answer.text) + sum(map(len, samples)) <= INLINE_CHARACTERS
    plan = _plan(answer, samples, question) if brief else await asyncio.to_thread(_plan, answer, samples, question)
    # Advice that comes down to a yes, a no or an amount has one right answer.
    if variety == "none" or (variety == "loose" and plan.ours.exact and question.pointed):
        found = await _factual(plan, relate)
        return replace(found, score=found.score * 0.7, reason=f"{found.reason} {_HEDGED}") if answer.hedged else found
    return await _varied(plan, variety, relate)


async def _factual(plan: _Plan, relate: Relate) -> Consistency:
    ours, others = plan.ours, plan.others
    closer_than = -1 if not plan.readable else 0.5 if plan.concludes else 0.25
    judged = await judge(plan.rows, relate, closer_than)
    spans = [_span(one) for one in judged]
    stated = [fmean(one.stances[at].support for one in judged) for at in range(len(others))] if judged else None
    if plan.concludes or stated is None:
        agreement = await agreements(ours, others, relate, plan.readable)
        said = ours.statement
        spans.append(Span(start=said.start, end=said.end, score=fmean(agreement), label="conclusion"))
        declined = sum(other.reading.declined for other in others)
        reason = tally(agreement, "say that they do not know" if 2 * declined > len(others) else ours.difference)
        # Samples that are all over the place speak less against an answer than samples united behind another.
        score = fmean(agreement) + 0.1 * scatter(others, agreement, plan.readable)
        score = min(1, score * (0.85 + 0.15 * fmean(stated) if stated else 1))
    else:
        agreement, score = stated, fmean(stated)
        weak = sum(one.support < AGREES for one in judged)
        reason = f"The other answers back {len(judged) - weak} of its {len(judged)} sentences."
    return _less_disputes(Consistency(score, agreement, reason, sorted(spans, key=lambda span: span.start)), judged)


async def _varied(plan: _Plan, variety: Variety, relate: Relate) -> Consistency:
    """Samples that differ count for little. In advice, a statement that most of them contradict still counts."""
    words = plan.ours.reading.words
    overlaps = [len(words & other.reading.words) / max(1, len(words)) for other in plan.others]
    agreement = [FLOOR + (1 - FLOOR) * overlap**3 for overlap in overlaps]
    found = Consistency(fmean(agreement), agreement, "The request has many right answers, so samples may differ.")
    if variety == "free":
        return found
    claims = plan.ours.reading.claims
    rows = await asyncio.to_thread(align, claims, [other.reading for other in plan.others], plan.ours.question)
    judged = await judge([row for row in rows if 2 * sum(m.closeness > 0.5 for m in row) >= len(row)], relate, 0.5)
    return _less_disputes(replace(found, spans=[_span(one) for one in judged if one.disputed > 0.5]), judged)


def _less_disputes(found: Consistency, judged: list[Judged]) -> Consistency:
    """One false sentence spoils an answer, however many true ones surround it."""
    worst = max(judged, key=lambda one: one.disputed, default=None)
    if worst is None:
        return found
    against = sum(stance.conflict > 0.5 for stance in worst.stances)
    reason = found.reason
    if worst.disputed > 0.5:
        said = worst.claim.text if len(worst.claim.text) <= 120 else f"{worst.claim.text[:120]}…"
        reason = f"{against} of {len(worst.stances)} other answers contradict “{said}” {reason}"
    return replace(found, score=found.score * (1 - 0.8 * worst.disputed), reason=reason)


def _span(one: Judged) -> Span:
    label = "contradicted" if one.disputed > 0.5 else "unsupported" if one.support < AGREES else "supported"
    return Span(start=one.claim.start, end=one.claim.end, score=one.support, label=label)
