"""The sample that could take a doubted answer's place."""

from collections.abc import Iterator

from guard.checks.confidence.documents import Document, documents
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, final_answer
from guard.core.case import Case, Reply
from guard.text.sentences import sentences


def candidates(case: Case, samples: list[Reply], scaffolded: bool) -> Iterator[Case]:
    """Each sample as the answer, to be judged against the other samples and the answer that it replaces.

    A `scaffolded` sample was asked to reason first and to label its answer, and the client sees neither.
    """
    replaced = Reply(text=case.answer, tool_calls=case.tools_called or [])
    called = [call.name for call in replaced.tool_calls]
    as_json = not called and bool(documents(case))
    question = Question.read(case.question)
    seen = set()
    for at, sample in enumerate(samples):
        text = case.answer if called else _shown(sample.text, question, scaffolded)
        key = (text, *(call.arguments for call in sample.tool_calls))
        if key in seen or sample.refusal or [call.name for call in sample.tool_calls] != called or not (text or called):
            continue
        seen.add(key)
        if as_json:
            document = Document.of_text(text)
            if not document.parsed:
                continue
            text = document.text.strip()
        yield case.model_copy(
            update={
                "actual_output": text,
                "reasoning": None,
                "tools_called": sample.tool_calls or None,
                "samples": [*samples[:at], *samples[at + 1 :], replaced],
                "reflections": None if case.reflections is None else [],
            }
        )


def _shown(text: str, question: Question, scaffolded: bool) -> str:
    """Without its label, all that can be told from our scaffolding is the sentence that concludes."""
    if final := final_answer(text):
        return final
    parts = sentences(text)
    if not scaffolded or len(parts) < 2 or Document.of_text(text).parsed:
        return text.strip()
    reading = Reading.of(text, question)
    return next((part.text for part in parts if reading.derived and part.end > reading.conclusion.start), "")
