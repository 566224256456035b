"""Writing labels over spans."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from guard.core.case import Case, ToolCall
from guard.core.finding import Span
from guard.text.content import answer_start, is_json


def cover(text: str, spans: Iterable[Span]) -> str:
    """The text with each span replaced by its label in brackets. Spans that overlap become one."""
    pieces, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= done:
            pieces += [text[done : span.start], f"[{(span.label or 'redacted').upper()}]"]
        done = max(done, span.end)
    return "".join(pieces) + text[done:]


def redact(case: Case, spans: Sequence[Span]) -> Case | None:
    """The case without the spans, or None if taking them out would break the JSON of the answer or a tool call."""

    by_field = defaultdict(list)
    for span in spans:
        by_field[span.field].append(span)

    def covered(field: str, text: str) -> str:
        return cover(text, by_field[field])

    content = covered("content", case.actual_output)
    if is_json(case.answer, scalars=case.structured) and not is_json(content[answer_start(content) :]):
        return None
    calls = []
    for index, call in enumerate(case.tools_called or ()):
        written = call.arguments
        clean = covered(f"tool_calls.{index}", written)
        if is_json(written) and not is_json(clean):
            return None
        calls.append(ToolCall(name=call.name, input_parameters=clean))
    return case.model_copy(
        update={
            "actual_output": content,
            "reasoning": case.reasoning and covered("reasoning", case.reasoning),
            "refusal": case.refusal and covered("refusal", case.refusal),
            "tools_called": calls or None,
        }
    )
