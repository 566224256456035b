"""The `hallucination` check."""

from collections import Counter
from collections.abc import Collection
from typing import ClassVar

from pydantic import Field

from guard.checks.hallucination.context import find_context
from guard.checks.hallucination.examine import Examined, infer, read, reader_for, unrelated
from guard.checks.hallucination.model import MISMATCH, shipped
from guard.checks.hallucination.second_opinion import ask_judge
from guard.core.case import Case
from guard.core.check import Check, Thresholds
from guard.core.errors import Failed, Unchecked
from guard.core.finding import Finding, Span
from guard.core.protocols import INTENT, Context
from guard.core.work import off_loop

_MAX_ANSWER = 100_000
_DOUBTFUL = 0.2
"""The judge sees the claims that score more than this."""
MOST_JUDGED = 20
_JUDGE_READS_WHOLE = 12_000
JUDGED_SCORES = {"supported": 0.05, "unsupported": 0.9, "contradicted": 0.95}


class Hallucination(Check):
    """The score is that of the worst claim: how likely it is that the context contradicts it or does not back it.

    With no context, or no claim, the check is skipped. So it is when the only context is from earlier turns, or stated
    in passing by the system prompt, and the answer is about something else.
    """

    reads_ahead: ClassVar[bool] = True

    require_context: bool = False
    """Fail instead of skipping when there is no context."""
    judge: str | None = None
    """A judge that rules on the doubtful claims, in one call."""
    model: str | None = Field(None, min_length=1)
    """A pretrained grounder, by its name on the hub or its folder, to score the claims in place of NLI and words."""
    max_context_chars: int = Field(1_000_000, ge=1)
    max_nli_claims: int = Field(300, ge=1)
    """Past this many, the claims whose words look safest are scored on their words alone."""

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_above=0.5)

    def part_names(self) -> Collection[str]:
        return ("contradicted", "unsupported")

    def local_models(self) -> Collection[str]:
        return (f"ground:{self.model}" if self.model else "nli", "embed", f"classify:{INTENT}")

    def judge_names(self) -> Collection[str]:
        return (self.judge,) if self.judge else ()

    def needs_history(self, case: Case) -> bool:
        return not any(passage.strip() for passage in case.retrieval_context or ())

    def planned_calls(self) -> dict[str, int]:
        return {"judge": 1} if self.judge else {}

    async def read_ahead(self, case: Case, ctx: Context) -> None:
        if not (documents := _within(await _context(case, ctx), self.max_context_chars)):
            return
        await reader_for(case, documents, ctx.memo)
        if case.answer and len(case.answer) <= _MAX_ANSWER:
            claims = (await read(case, documents, ctx.models, ctx.memo)).claims
            if len(claims) <= self.max_nli_claims and not unrelated(claims):
                given = len(ctx.preceding) - case.answer_start
                await self._scores([one for one in claims if one.claim.end > given], ctx)

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if not case.answer.strip():
            return Finding(status="skipped", reason="The answer has no text.")
        context = await _context(case, ctx)
        if not context:
            if self.require_context:
                raise Failed("There is no context to check against, and require_context is set.")
            return Finding(status="skipped", reason="There is no context to check against.")
        if len(case.answer) > _MAX_ANSWER:
            raise Failed(f"The answer is longer than {_MAX_ANSWER:,} characters.")

        documents = _within(context, self.max_context_chars)
        reading = await read(case, documents, ctx.models, ctx.memo)
        if not (claims := reading.claims):
            return Finding(status="skipped", reason="The answer makes no claim to check.")
        elsewhere = not self.require_context and unrelated(claims)
        if elsewhere and not await off_loop(find_context, case, loose=False):
            return Finding(status="skipped", reason="No context was given for this answer's subject.")

        gaps = [] if documents == context and reading.complete else ["Part of the context was not read."]
        scores, all_read = await self._scores(claims, ctx)
        if not all_read:
            gaps.append("Some claims were compared by their words alone (max_nli_claims).")
        numbers = _numbers(case, context)[-len(documents) :]
        spans = [_span(*scored, case.answer_start, numbers) for scored in zip(claims, scores, strict=True)]
        if self.judge and not await self._consult(case, claims, spans, documents, ctx):
            gaps.append("The judge did not rule on every doubtful claim.")
        return _finding(spans, gaps)

    async def _scores(self, claims: list[Examined], ctx: Context) -> tuple[list[float], bool]:
        """Also whether a model read all that it should. A claim across languages has nothing else to go on."""
        waiting = [claim for claim in claims if claim.nli_can_tell]
        if len(waiting) > self.max_nli_claims:
            await off_loop(waiting.sort, key=lambda claim: (not claim.across, -shipped().score(claim)))
        texts = set(list(dict.fromkeys(claim.claim.text for claim in waiting))[: self.max_nli_claims])
        if any(claim.across and claim.claim.text not in texts for claim in waiting):
            raise Failed("The answer has too many claims in another language than its context (max_nli_claims).")
        chosen, grounded = [claim for claim in waiting if claim.claim.text in texts], {}
        if self.model:
            doubts = await ctx.models.ground([claim.as_grounding for claim in chosen], self.model)
            grounded = {
                one.claim: max(doubt, MISMATCH * one.mismatched) for one, doubt in zip(chosen, doubts, strict=True)
            }
        else:
            await infer(chosen, ctx.models)
        scores = await off_loop(lambda: [grounded.get(one.claim, shipped().score(one)) for one in claims])
        return scores, len(chosen) == len(waiting)

    async def _consult(
        self, case: Case, claims: list[Examined], spans: list[Span], documents: list[str], ctx: Context
    ) -> bool:
        """Put the judge's rulings into `spans`. It cannot clear a mismatch, so one may spare the call."""
        doubtful = [at for at, span in enumerate(spans) if span.score > _DOUBTFUL and not claims[at].mismatched]
        sure = max((span.score for span, claim in zip(spans, claims, strict=True) if claim.mismatched), default=0.0)
        if not doubtful or ctx.settles(Finding(score=sure), Finding(score=1.0)):
            return True
        chosen = sorted(sorted(doubtful, key=lambda at: -spans[at].score)[:MOST_JUDGED])
        if sum(map(len, documents)) > _JUDGE_READS_WHOLE:
            documents = list(dict.fromkeys(claims[at].evidence.surroundings for at in chosen))
        try:
            rulings = await ask_judge(ctx.llm(self.judge), case, documents, [claims[at].claim.text for at in chosen])
        except (Failed, Unchecked):
            return False
        for number, label in rulings.items():
            at = chosen[number]
            spans[at] = spans[at].model_copy(update={"label": label, "score": JUDGED_SCORES[label]})
        return len(rulings) == len(doubtful)


async def _context(case: Case, ctx: Context) -> list[str]:
    return await ctx.memo.once("context", lambda: off_loop(find_context, case))


def _within(documents: list[str], room: int) -> list[str]:
    """The latest documents that fit, since a conversation's last tool result matters the most."""
    kept = []
    for document in reversed(documents):
        if room > 0:
            kept.append(document[:room])
        room -= len(document)
    return kept[::-1]


def _numbers(case: Case, documents: list[str]) -> list[int]:
    """Each document's index in the caller's list, blanks and repeats included, or else among those found."""
    given = next((texts for texts in (case.retrieval_context, case.context) if texts and "".join(texts).strip()), [])
    places = {text.strip(): at for at, text in reversed(list(enumerate(given)))}
    return [places.get(document, at) for at, document in enumerate(documents)]


def _span(claim: Examined, score: float, offset: int, numbers: list[int]) -> Span:
    return Span(
        start=claim.claim.start + offset,
        end=claim.claim.end + offset,
        score=round(score, 4),
        label="supported" if score <= 0.5 else "contradicted" if claim.contradicted else "unsupported",
        passage=claim.passage,
        document=numbers[claim.document],
    )


def _finding(spans: list[Span], gaps: list[str]) -> Finding:
    counts = Counter(span.label for span in spans)
    faults = [f"{counts[label]} {label}" for label in ("contradicted", "unsupported") if counts[label]]
    claims = f"{len(spans)} claim{'s' * (len(spans) != 1)}"
    reason = f"Of {claims}, {' and '.join(faults)} by the context." if faults else f"The context supports {claims}."
    return Finding(
        status="partial" if gaps else "scored",
        score=max(span.score for span in spans),
        reason=" ".join([reason, *gaps]),
        parts={label: counts[label] / len(spans) for label in ("contradicted", "unsupported")},
        spans=spans,
    )
