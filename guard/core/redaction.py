"""Writing labels over spans."""

from collections.abc import Iterable, Sequence

from guard.core.case import Case, ToolCall
from guard.core.finding import Span


def cover(text: str, spans: Iterable[Span]) -> str:
    """The text with each span replaced by its label in brackets. Spans that overlap become one."""
    pieces, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= done:
            pieces += [text[done : span.start], f"[{(span.label or 'redacted').upper()}]"]
        done = max(done, span.end)
    return "".join(pieces) + text[done:]


def redact(case: Case, spans: Sequence[Span]) -> Case | None:
    """The case without the spans, or None if taking them out would break a tool call's JSON."""

    def covered(field: str, text: str) -> str:
        return cover(text, (span for span in spans if span.field == field))

    calls = []
    for index, call in enumerate(case.tools_called or ()):
        clean = ToolCall(name=call.name, input_parameters=covered(f"tool_calls.{index}", call.arguments))
        if isinstance(call.input_parameters, dict) and not isinstance(clean.input_parameters, dict):
            return None
        calls.append(clean)
    return case.model_copy(
        update={
            "actual_output": covered("content", case.actual_output),
            "reasoning": case.reasoning and covered("reasoning", case.reasoning),
            "refusal": case.refusal and covered("refusal", case.refusal),
            "tools_called": calls or None,
        }
    )
