"""One answer, read once, and the way of comparing it with samples that suits it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from guard.checks.confidence.documents import Document, documents
from guard.checks.confidence.fields import fields
from guard.checks.confidence.outcome import Consistency
from guard.checks.confidence.prompts import reply_text
from guard.checks.confidence.prose import INLINE_CHARACTERS, prose
from guard.checks.confidence.published import published
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.schema import Validity, validate
from guard.checks.confidence.settings import Settings
from guard.checks.confidence.similarity import relate
from guard.checks.confidence.variety import Variety, variety
from guard.core.case import Case, Reply, ToolCall
from guard.core.protocols import Models


@dataclass(frozen=True)
class Answer:
    case: Case
    question: Question
    variety: Variety
    documents: list[Document]
    validity: Validity
    reading: Reading | None
    """None where the answer is JSON or tool calls."""

    @classmethod
    async def read(cls, case: Case) -> "Answer":
        brief = len(case.question) + len(case.answer) <= INLINE_CHARACTERS and not (
            case.tools_called or case.structured
        )
        return cls._read(case) if brief else await asyncio.to_thread(cls._read, case)

    @classmethod
    def _read(cls, case: Case) -> "Answer":
        question, found = Question.read(case.question), documents(case)
        reading = None if found else Reading.of(case.answer, question)
        return cls(case, question, variety(case, question, reading), found, validate(case, found), reading)

    async def compare(self, samples: list[Reply], settings: Settings, models: Models) -> Consistency:
        related = partial(relate, similarity=settings.similarity, models=models)
        if self.reading is None:
            return await fields(self.documents, samples, self.variety, related)
        texts = [_text(sample.text, sample.refusal, sample.tool_calls) for sample in samples]
        if settings.profile == "paper":
            return await published(self.case.answer, texts, settings.alpha, related)
        found = await prose(self.reading, texts, self.question, self.variety, related)
        shift = self.case.answer_start
        moved = [span.model_copy(update={"start": span.start + shift, "end": span.end + shift}) for span in found.spans]
        return replace(found, spans=moved)


def _text(text: str, refusal: str | None, calls: Sequence[ToolCall]) -> str:
    return reply_text(text, calls) or refusal or ""
