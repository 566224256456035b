"""Chat messages as OpenAI, Ragas, LangChain and DeepEval save them."""

from collections import deque
from typing import Any

from guard.core.case import Message, ToolCall, message_text
from guard.records.cells import structure
from guard.records.row import column_name

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_TYPES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_WIRE_KEYS = ("role", "content", "name", "tool_calls", "tool_call_id", "function_call", "refusal")


def _role(turn: Any) -> str | None:
    """Ragas and LangChain give a message a `type` in place of a role."""
    if not isinstance(turn, dict):
        return None
    role = str(turn.get("role") or "").strip().lower()
    return _TYPES.get(role, role) or _TYPES.get(str(turn.get("type")))


def turns_in(value: Any) -> list[Message] | None:
    """The messages of a list, or of a request's body. None if the value is anything else."""
    value = structure(value)
    turns = value.get("messages") if isinstance(value, dict) else value
    if not (isinstance(turns, list) and turns and all(map(_role, turns))):
        return None
    if all("role" in turn for turn in turns):
        return [turn | {"role": _role(turn)} for turn in turns]
    return _with_roles(turns)


def _with_roles(turns: list[Message]) -> list[Message]:
    """Ragas gives calls no ids, so each result is tied to the earliest call that has none yet."""
    messages = []
    unanswered: deque[str] = deque()
    for number, turn in enumerate(turns):
        message: Message = {"role": _role(turn), "content": turn.get("content")}
        if calls := turn.get("tool_calls"):
            if not isinstance(calls, list):
                raise ValueError("has tool_calls that are not a list")
            message["tool_calls"] = [_wire_call(call, f"call_{number}_{n}") for n, call in enumerate(calls)]
            unanswered = deque(call["id"] for call in message["tool_calls"])
        if message["role"] == "tool":
            message["tool_call_id"] = turn.get("tool_call_id") or (unanswered.popleft() if unanswered else "")
        messages.append(message)
    return messages


def _wire_call(given: Any, spare_id: str) -> dict[str, Any]:
    call = ToolCall.model_validate(given)
    own_id = given.get("id") if isinstance(given, dict) else None
    function = {"name": call.name, "arguments": call.arguments or "{}"}
    return {"id": own_id or spare_id, "type": "function", "function": function}


def as_sent(turn: Message) -> Message:
    """Without the keys of the file's own, such as a fine-tuning `weight`, which an upstream would refuse."""
    return {key: value for key, value in turn.items() if key in _WIRE_KEYS and (value is not None or key == "content")}


def reply_in(value: Any) -> Message | None:
    """An assistant's message: alone, or as the first choice of a chat completion."""
    match structure(value):
        case {"choices": [{"message": dict(message)}, *_]} | [dict(message)] | dict(message):
            return message if _role(message) == "assistant" else None
    return None


def answer_fields(turn: Message) -> dict[str, Any]:
    """The fields of a case that an assistant's message gives."""
    given = {column_name(key): value for key, value in turn.items()}
    fields = {
        "refusal": given.get("refusal"),
        "reasoning": given.get("reasoning_content"),
        "tools_called": calls_in(turn),
        "retrieval_context": given.get("retrieval_context"),
    }
    return {"actual_output": message_text(turn)} | {name: value for name, value in fields.items() if value}


def calls_in(turn: Message) -> list[Any]:
    given = {column_name(key): value for key, value in turn.items()}
    calls = given.get("tool_calls") or given.get("tools_called") or given.get("function_call") or []
    return calls if isinstance(calls, list) else [calls]
