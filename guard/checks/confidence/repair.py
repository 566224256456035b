"""The sample that could take a doubted answer's place."""

import asyncio
from collections.abc import Iterator

from guard.checks.confidence.calls import sample
from guard.checks.confidence.comparison import Answer
from guard.checks.confidence.documents import Document, documents
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, final_answer
from guard.checks.confidence.settings import Settings
from guard.core.case import Case, Reply
from guard.core.protocols import Context
from guard.core.work import off_loop

_LEAST_CONSISTENCY = 0.15
_LEAST_GAIN = 0.1


async def best_candidate(settings: Settings, case: Case, consistency: float, ctx: Context) -> Case | None:
    """The sample that the others support best, if they support it clearly better than the answer."""
    total = settings.sample_count(case)
    # A brief sample was asked to be terse, so it votes but is not shown to the client.
    brief = min(settings.brief_samples, total - 1) if case.samples is None and settings.answer_format is None else 0
    voters, rest = await asyncio.gather(
        *(sample(settings, case, ctx, at) for at in (range(brief), range(brief, total)))
    )
    if len(voters.got + rest.got) < 2:
        return None
    scaffolded = case.samples is None and settings.answer_format != ""
    best, to_beat = None, max(_LEAST_CONSISTENCY, consistency + _LEAST_GAIN)
    for candidate, others in await off_loop(list, _candidates(case, rest.got, voters.got, scaffolded)):
        answer = await Answer.read(candidate, settings, ctx)
        if answer.validity.faults or (answer.intent and answer.intent.kind in ("unknown", "refusal")):
            continue
        if (score := (await answer.compare(others)).score) > to_beat:
            best, to_beat = candidate, score
    return best


def _candidates(
    case: Case, samples: list[Reply], voters: list[Reply], scaffolded: bool
) -> Iterator[tuple[Case, list[Reply]]]:
    """Each sample as the answer, to be judged against the other samples and the answer that it replaces.

    A `scaffolded` sample was asked to reason first and to label its answer, and the client sees neither.
    """
    replaced = Reply(text=case.answer, tool_calls=case.tools_called or [])
    called = [call.name for call in replaced.tool_calls]
    as_json = not called and bool(documents(case))
    question = Question.read(case.question)
    seen = set()
    for at, one in enumerate(samples):
        text = case.answer if called else _shown(one.text, question, scaffolded)
        key = (text, *(call.arguments for call in one.tool_calls))
        if key in seen or one.refusal or [call.name for call in one.tool_calls] != called or not (text or called):
            continue
        seen.add(key)
        if as_json:
            document = Document.of_text(text)
            if not document.parsed:
                continue
            text = document.text.strip()
        others = [*voters, *samples[:at], *samples[at + 1 :], replaced]
        update = {
            "actual_output": text,
            "reasoning": None,
            "tools_called": one.tool_calls or None,
            "samples": others,
            "reflections": None if case.reflections is None else [],
        }
        yield case.model_copy(update=update), others


def _shown(text: str, question: Question, scaffolded: bool) -> str:
    """Without its label, all that can be told from our scaffolding is what follows the working."""
    if final := final_answer(text):
        return final
    reading = Reading.of(text, question)
    if not scaffolded or len(reading.statements) < 2 or Document.of_text(text).parsed:
        return text.strip()
    return text[reading.stated[0].start :].strip() if reading.working else ""
