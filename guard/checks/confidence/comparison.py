"""One answer, read once, and the way of comparing it with samples that suits it."""

from collections.abc import Awaitable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from guard.checks.confidence.documents import Document, documents
from guard.checks.confidence.evidence import gather, lead_of
from guard.checks.confidence.fields import fields
from guard.checks.confidence.intents import Intent, Intents
from guard.checks.confidence.outcome import Consistency, tally
from guard.checks.confidence.prompts import reply_text
from guard.checks.confidence.prose import prose
from guard.checks.confidence.published import published
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Readings
from guard.checks.confidence.schema import Validity, validate
from guard.checks.confidence.settings import Settings
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.votes import Reflection
from guard.checks.confidence.weights import Evidence
from guard.core.case import Case, Reply
from guard.core.finding import Span
from guard.core.protocols import Context, Models
from guard.core.work import off_loop

_AGREED = 0.9
"""Where the samples back an answer this well, it makes no difference whether the request is open."""


async def readings_for(case: Case, ctx: Context) -> Readings:
    async def make() -> Readings:
        return Readings(await off_loop(Question.read, case.question))

    return await ctx.memo.once("readings", make)


def text_of(sample: Reply) -> str:
    return reply_text(sample.text, sample.tool_calls) or sample.refusal or ""


@dataclass(frozen=True)
class Answer:
    case: Case
    settings: Settings
    models: Models
    readings: Readings
    documents: list[Document]
    validity: Validity
    reading: Reading | None = None
    intent: Intent | None = None
    """Both are None where the answer is JSON or tool calls."""

    @classmethod
    async def read(cls, case: Case, settings: Settings, ctx: Context) -> "Answer":
        readings = await readings_for(case, ctx)

        def parse() -> Answer:
            found = documents(case)
            reading = None if found else Reading.of(case.answer, readings.question).parsed()
            return cls(case, settings, ctx.models, readings, found, validate(case, found), reading)

        answer = await off_loop(parse)
        return replace(answer, intent=await answer._intents.of_answer(answer.reading)) if answer.reading else answer

    @property
    def _intents(self) -> Intents:
        return Intents(self.models if self.settings.reads_intent else None)

    async def compare(self, samples: list[Reply], reflection: Awaitable[Reflection] | None = None) -> Consistency:
        """The reflection is awaited last, for its view on whether the request is open."""
        relate = Relate(self.settings.similarity, self.models)
        texts = await off_loop(list, map(text_of, samples))
        if self.reading is None or self.intent is None:
            openness = partial(self._openness, reflection)
            found = await fields(self.documents, samples, self.case.tools or [], relate, openness)
        elif self.settings.profile == "paper":
            found = await published(self.case.answer, texts, self.settings.alpha, relate)
        elif all(text.strip() == self.case.answer.strip() for text in texts):
            found = Consistency(1, [1.0] * len(texts), tally([1.0] * len(texts)))
        else:
            evidence = await gather(self.reading, self.intent, texts, self.readings, relate)
            found = await off_loop(self._prose, self.reading, evidence, 0)
            if fmean(found.agreement) < _AGREED:
                found = await off_loop(self._prose, self.reading, evidence, await self._openness(reflection))
        return replace(found, complete=not relate.unread)

    def _prose(self, reading: Reading, evidence: Evidence, openness: float) -> Consistency:
        found = prose(reading.statements, evidence, openness)
        return replace(found, spans=list(map(self.placed, found.spans)))

    async def compare_ahead(self, samples: list[Reply], start: int) -> None:
        """Have the models read the statements that end after `start`, in an answer that is not complete yet."""
        if not self.reading or not self.intent or self.reading.working:
            return
        statements, kinds = self.reading.stated, self.intent.sentences
        lead = await off_loop(lead_of, self.reading, self.intent, self.readings.question)
        kept = [at for at, one in enumerate(statements) if one is lead or one.end > start]
        part, intent = Reading([], [statements[at] for at in kept]), Intent([kinds[at] for at in kept])
        relate = Relate(self.settings.similarity, self.models)
        await gather(part, intent, await off_loop(list, map(text_of, samples)), self.readings, relate)

    def placed(self, span: Span) -> Span:
        """A span of the answer as one of the content, which may begin with a `<think>` block."""
        shift = self.case.answer_start
        return span.model_copy(update={"start": span.start + shift, "end": span.end + shift})

    async def is_known_to(self, samples: list[Reply]) -> bool:
        """Whether most samples answer the request without declining."""
        readings = await off_loop(lambda: [self.readings(s.text).parsed() for s in samples])
        intents = await self._intents.of([reading.statements for reading in readings])
        knowing = sum(
            bool(sample.tool_calls) or (not sample.refusal and not intent.states_nothing and intent.declining < 0.5)
            for sample, intent in zip(samples, intents, strict=True)
        )
        return 2 * knowing > len(samples)

    async def _openness(self, reflection: Awaitable[Reflection] | None) -> float:
        views = [
            await self._intents.openness(self.readings.question),
            (await reflection).openness if reflection else None,
        ]
        return fmean([view for view in views if view is not None] or [0])
