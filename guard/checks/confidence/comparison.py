"""One answer, read once, and the way of comparing it with samples that suits it."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from guard.checks.confidence.documents import Document, documents
from guard.checks.confidence.evidence import INLINE_CHARACTERS, gather
from guard.checks.confidence.fields import fields
from guard.checks.confidence.intents import Intent, Intents
from guard.checks.confidence.outcome import Consistency, tally
from guard.checks.confidence.prompts import reply_text
from guard.checks.confidence.prose import prose
from guard.checks.confidence.published import published
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.schema import Validity, validate
from guard.checks.confidence.settings import Settings
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.votes import Reflection
from guard.core.case import Case, Reply
from guard.core.finding import Span
from guard.core.protocols import Models

_AGREED = 0.9
"""Where the samples back an answer this well, it makes no difference whether the request is open."""


@dataclass(frozen=True)
class Answer:
    case: Case
    settings: Settings
    models: Models
    question: Question
    documents: list[Document]
    validity: Validity
    reading: Reading | None = None
    intent: Intent | None = None
    """Both are None where the answer is JSON or tool calls."""

    @classmethod
    async def read(cls, case: Case, settings: Settings, models: Models) -> "Answer":
        def parse() -> Answer:
            question, found = Question.read(case.question), documents(case)
            reading = None if found else Reading.of(case.answer, question).parsed()
            return cls(case, settings, models, question, found, validate(case, found), reading)

        brief = len(case.question) + len(case.answer) <= INLINE_CHARACTERS
        answer = parse() if brief and not (case.tools_called or case.structured) else await asyncio.to_thread(parse)
        return replace(answer, intent=await answer._intents.of_answer(answer.reading)) if answer.reading else answer

    @property
    def _intents(self) -> Intents:
        return Intents(self.models if self.settings.reads_intent else None)

    async def compare(self, samples: list[Reply], reflection: Awaitable[Reflection] | None = None) -> Consistency:
        """The reflection is awaited last, for its view on whether the request is open."""
        relate = Relate(self.settings.similarity, self.models)
        texts = [reply_text(sample.text, sample.tool_calls) or sample.refusal or "" for sample in samples]
        if self.reading is None or self.intent is None:
            openness = partial(self._openness, reflection)
            found = await fields(self.documents, samples, self.case.tools or [], relate, openness)
        elif self.settings.profile == "paper":
            found = await published(self.case.answer, texts, self.settings.alpha, relate)
        elif all(text.strip() == self.case.answer.strip() for text in texts):
            found = Consistency(1, [1.0] * len(texts), tally([1.0] * len(texts)))
        else:
            evidence = await gather(self.reading, self.intent, texts, self.question, relate)
            found = prose(self.reading.statements, evidence, 0)
            if fmean(found.agreement) < _AGREED:
                found = prose(self.reading.statements, evidence, await self._openness(reflection))
            found = replace(found, spans=[self.placed(span) for span in found.spans])
        return replace(found, complete=not relate.unread)

    def placed(self, span: Span) -> Span:
        """A span of the answer as one of the content, which may begin with a `<think>` block."""
        shift = self.case.answer_start
        return span.model_copy(update={"start": span.start + shift, "end": span.end + shift})

    async def is_known_to(self, samples: list[Reply]) -> bool:
        """Whether most samples answer the request without declining."""
        readings = await asyncio.to_thread(lambda: [Reading.of(s.text, self.question).parsed() for s in samples])
        intents = await self._intents.of([reading.statements for reading in readings])
        knowing = sum(
            bool(sample.tool_calls) or (not sample.refusal and not intent.states_nothing and intent.declining < 0.5)
            for sample, intent in zip(samples, intents, strict=True)
        )
        return 2 * knowing > len(samples)

    async def _openness(self, reflection: Awaitable[Reflection] | None) -> float:
        views = [await self._intents.openness(self.question), (await reflection).openness if reflection else None]
        return fmean([view for view in views if view is not None] or [0])
