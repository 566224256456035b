"""A case's fields as a judge is shown them."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from guard.checks.hallucination.context import find_context
from guard.core.case import Case, Message, ToolCall, message_text
from guard.core.finding import Finding

FieldName = Literal[
    "input", "actual_output", "expected_output", "retrieval_context", "context", "tools_called", "expected_tools"
]
FieldNames = Annotated[list[FieldName], Field(min_length=1)]

_REFERENCES = ("expected_output", "expected_tools")
_MAY_BE_EMPTY = ("input", "tools_called", "expected_tools")


def show(case: Case, names: Iterable[FieldName]) -> dict[str, Any]:
    """Passages are numbered from 1. Only a list that is absent has a stand-in: an empty one stays empty."""
    return {name: _value(case, name) for name in names}


def lacking(case: Case, shown: dict[str, Any]) -> str | None:
    """Why there is nothing to judge, if so. A reply that only calls tools is an answer where the calls are shown."""
    for name, value in shown.items():
        if name == "actual_output" and shown.get("tools_called"):
            continue
        if (not value and name not in _MAY_BE_EMPTY) or (name == "expected_tools" and case.expected_tools is None):
            return "The answer has no text." if name == "actual_output" else f"The case has no {name}."
    return None


def references(names: Collection[str]) -> list[str]:
    """Those of the fields that live traffic lacks."""
    return [name for name in _REFERENCES if name in names]


def mind_attachments(finding: Finding, case: Case, shown: Collection[str]) -> Finding:
    """Judges get text alone, so a score that rests on an input with images or files is `partial`."""
    unseen = finding.status == "scored" and "input" in shown and case.attachments
    return finding.model_copy(update={"status": "partial"}) if unseen else finding


def _value(case: Case, name: FieldName) -> Any:
    match name:
        case "input":
            alone = len(case.messages) == 1 and case.messages[0].get("role") == "user" and not case.attachments
            return case.question if alone else [_turn(message) for message in case.messages]
        case "actual_output":
            return case.answer.strip() or (case.refusal or "").strip()
        case "expected_output":
            return (case.expected_output or "").strip()
        case "retrieval_context" | "context":
            given = getattr(case, name)
            passages = find_context(case) if given is None else [text for text in given if text.strip()]
            return [{"passage": number, "text": text} for number, text in enumerate(passages, 1)]
        case "tools_called" | "expected_tools":
            calls: list[ToolCall] = getattr(case, name) or []
            return [call.model_dump(exclude_none=True) for call in calls]


def _turn(message: Message) -> dict[str, Any]:
    turn = {"role": message.get("role"), "content": message_text(message)}
    turn |= {key: message[key] for key in ("name", "tool_calls", "function_call", "tool_call_id") if message.get(key)}
    if isinstance(parts := message.get("content"), list):
        kinds = [part.get("type") for part in parts if isinstance(part, dict) and part.get("type") != "text"]
        turn |= {"attachments_not_shown": kinds} if kinds else {}
    return turn
