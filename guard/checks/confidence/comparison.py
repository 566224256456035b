"""One answer, read once, and the way of comparing it with samples that suits it."""

import asyncio
from dataclasses import dataclass, replace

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
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.variety import Variety, variety
from guard.core.case import Case, Reply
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
        relate = Relate(settings.similarity, models)
        if self.reading is None:
            return await fields(self.documents, samples, self.variety, relate)
        texts = [reply_text(sample.text, sample.tool_calls) for sample in samples]
        if settings.profile == "paper":
            said = [text or sample.refusal or "" for text, sample in zip(texts, samples, strict=True)]
            return await published(self.case.answer, said, settings.alpha, relate)
        found = await prose(self.reading, texts, self.question, self.variety, relate)
        shift = self.case.answer_start
        moved = [span.model_copy(update={"start": span.start + shift, "end": span.end + shift}) for span in found.spans]
        return replace(found, spans=moved)
