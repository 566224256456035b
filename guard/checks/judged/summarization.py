"""How true and how complete a summary is."""

from typing import Annotated

from pydantic import Field, PositiveInt

from guard.checks.judged.base import Judged, skipped
from guard.checks.judged.fields import FieldName, lacking, mind_attachments, show
from guard.checks.judged.prompting import render
from guard.checks.judged.ratio import Item, known_labels, listing, locate, one_each, reply_budget, told
from guard.checks.judged.replies import Line, Reason, Shape
from guard.core.case import Case
from guard.core.finding import Finding
from guard.core.protocols import Context


class _Questions(Shape):
    questions: list[Line]


class _Review(Shape):
    claims: list[Item]
    answers: list[Item]
    reason: Reason = ""

    def verify(self, questions: int) -> None:
        known_labels(self.claims, ("supported", "contradicted", "unmentioned"))
        known_labels(self.answers, ("covered", "missed", "void"))
        one_each(self.answers, questions, "questions")


class Summarization(Judged):
    """The lower of alignment (supported claims ÷ claims) and coverage (covered questions ÷ questions).

    The questions are written without sight of the summary, and count only if the source answers them with yes. The
    source is the passages where the case brings any, else the input. With one list empty, the other gives a `partial`
    score if it shows a fault; it cannot show that a summary is perfect.
    """

    n: Annotated[int, Field(ge=1, le=50)] = 5
    assessment_questions: Annotated[list[Line], Field(min_length=1)] | None = None
    max_tokens: PositiveInt = 4096

    def planned_calls(self) -> dict[str, int]:
        return {"judge": 1 if self.assessment_questions else 2}

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        origin: FieldName = "retrieval_context" if case.retrieval_context else "context" if case.context else "input"
        shown = show(case, (origin, "actual_output"))
        if why := lacking(case, shown) or (None if shown[origin] else "There is no source text."):
            return skipped(why)
        source = {"source": shown[origin]}
        questions = self.assessment_questions
        if questions is None:
            prompt = render("summary_questions", case, source, count=self.n)
            written, _ = await self.ask(ctx, prompt, _Questions, max_tokens=min(self.max_tokens, 1024 + 64 * self.n))
            questions = written.questions
        data = {**source, "summary": shown["actual_output"], "questions": questions}
        review, _ = await self.ask(
            ctx,
            render("summarization", case, data, count=len(questions)),
            _Review,
            lambda review: review.verify(len(questions)),
            max_tokens=reply_budget([data["summary"], questions], self.max_tokens),
        )
        return mind_attachments(_finding(case, review, questions), case, shown)


def _finding(case: Case, review: _Review, questions: list[str]) -> Finding:
    answers = [item.model_copy(update={"text": text}) for item, text in zip(review.answers, questions, strict=True)]
    lists = {
        "alignment": [claim.verdict == "supported" for claim in review.claims],
        "coverage": [answer.verdict == "covered" for answer in answers if answer.verdict != "void"],
    }
    parts = {name: sum(votes) / len(votes) for name, votes in lists.items() if votes}
    if len(parts) < len(lists) and min(parts.values(), default=1) == 1:
        return skipped(f"The judge found no {'question on the source' if review.claims else 'claim in the summary'}.")
    faults = [claim for claim in review.claims if claim.verdict != "supported"]
    return Finding(
        status="scored" if len(parts) == len(lists) else "partial",
        score=min(parts.values()),
        reason=review.reason or told(faults) or ", ".join(f"{name} {value:.2f}" for name, value in parts.items()),
        parts=parts,
        spans=locate(case, faults, 0.0),
        evidence={"verdicts": listing([*review.claims, *answers])},
    )
