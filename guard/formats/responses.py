"""Requests to the Responses API."""

from collections.abc import Sequence
from typing import Any

from guard.core.case import Case, Message
from guard.core.errors import GuardError
from guard.formats.base import Format, Reader, instructed, model_of, only
from guard.formats.responses_reply import ResponsesReader
from guard.formats.wire import Json, obj, objects, string


def _chat_part(part: Json) -> Json:
    if "text" in part or "refusal" in part:
        return {"type": "text", "text": part.get("text") or part.get("refusal")}
    if part.get("type") == "input_image" and part.get("image_url"):
        return {"type": "image_url", "image_url": {"url": part["image_url"]}}
    return part


def _own_part(part: Json) -> Json:
    if part.get("type") == "image_url":
        return {"type": "input_image", "image_url": obj(part.get("image_url")).get("url")}
    return part


def _chat_content(content: Any) -> Any:
    return [_chat_part(part) for part in objects(content)] if isinstance(content, list) else content


def _chat_message(item: Json) -> Message | None:
    kind = string(item.get("type"))
    if "role" in item:
        return {"role": item["role"], "content": _chat_content(item.get("content"))}
    if kind in ("function_call", "custom_tool_call"):
        function = {"name": item.get("name"), "arguments": item.get("arguments", item.get("input"))}
        call = {"id": item.get("call_id"), "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}
    if kind.endswith("_call_output"):
        return {"role": "tool", "tool_call_id": item.get("call_id"), "content": _chat_content(item.get("output"))}
    return None


def _chat_tool(tool: Json) -> Json:
    kind = tool.get("type")
    if kind not in ("function", "custom"):
        return only(tool, ("type", "name"))  # a hosted tool's entry may hold credentials
    return {"type": kind, kind: {key: value for key, value in tool.items() if key != "type"}}


def _items(body: Json) -> list[Json]:
    given = body.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects(given)


class Responses(Format):
    route = "responses"
    end_of_stream = b""
    closing_marks = (b"response.completed", b"response.incomplete")
    token_field = "max_output_tokens"
    takes_n = False

    def reader(self) -> Reader:
        return ResponsesReader()

    def prompt(self, body: Json, choice: int = 0) -> Case:
        if not isinstance(body.get("input"), str | list) and not (self.history_hidden(body) or "instructions" in body):
            raise GuardError("`input` is required, as text or a list of items.")
        system = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
        form = obj(obj(body.get("text")).get("format"))
        if form.get("type") == "json_schema":
            form = {"type": "json_schema", "json_schema": only(form, ("name", "schema", "strict"))}
        return Case.model_construct(
            input=system + [message for item in _items(body) if (message := _chat_message(item))],
            tools=[_chat_tool(tool) for tool in objects(body.get("tools"))] or None,
            response_format=form or None,
            model=model_of(body),
        )

    def sample(self, body: Json, instruction: str) -> Json:
        given, items = body.get("input"), instructed(_items(body), instruction, "input_text")
        return body | {"input": items[0]["content"] if isinstance(given, str) else items, "store": False}

    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        parts = [*map(_own_part, attachments), {"type": "input_text", "text": text}]
        asked: Json = {"input": [{"role": "user", "content": parts}] if attachments else text, "store": False}
        return asked | {"include": ["message.output_text.logprobs"], "top_logprobs": 10} if logprobs else asked

    def history_hidden(self, body: Json) -> bool:
        referred = any(item.get("type") == "item_reference" for item in _items(body))
        return referred or any(body.get(key) for key in ("previous_response_id", "conversation", "prompt"))
