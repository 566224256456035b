"""Requests to the Responses API."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from guard.core.case import Case, Message
from guard.core.errors import GuardError
from guard.formats.base import ONLY_WARMS, RUNS_HOSTED, Format, Reader, model_of, only
from guard.formats.responses_reply import OWN_ID, ResponsesReader
from guard.formats.turns import (
    Place,
    arguments,
    content_texts,
    from_user,
    in_turn,
    instructed,
    strings,
    takes_instruction,
)
from guard.formats.wire import Json, obj, objects, string

_CLIENT_TOOLS = ("function", "custom", "apply_patch", "local_shell", "computer", "computer_use_preview")
_CLIENT_CALLS = ("function", "custom_tool", "apply_patch", "local_shell", "shell", "computer")
_HIDDEN_ITEMS = ("item_reference", "compaction")
# None of these makes the upstream act. The calls of hosted tools among them are records of earlier turns.
_INERT_ITEMS = frozenset(
    {
        "message", "reasoning", "additional_tools", "tool_search_call", "tool_search_output", *_HIDDEN_ITEMS,
        *(f"{name}_call{end}" for name in _CLIENT_CALLS for end in ("", "_output")),
        "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call",
    }
)  # fmt: skip


def _chat_part(part: Json) -> Json:
    if "text" in part or "refusal" in part:
        return {"type": "text", "text": part.get("text") or part.get("refusal")}
    if printed := [string(part[key]) for key in ("stdout", "stderr") if key in part]:
        return {"type": "text", "text": "\n".join(printed)}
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


def _kind(item: Json) -> str:
    """A message and a reference may both leave their type out."""
    return string(item.get("type")) or ("message" if "role" in item else "item_reference" if "id" in item else "")


def _tools(body: Json) -> Iterator[Json]:
    """All that are on offer: the request's own, those that its items add, and those inside a namespace."""
    for holder in (body, *_items(body)):
        for tool in objects(holder.get("tools")):
            yield from objects(tool.get("tools")) if tool.get("type") == "namespace" else [tool]


def _client_runs(tool: Json) -> bool:
    kind = tool.get("type", "function")
    if kind == "shell":
        return obj(tool.get("environment")).get("type") == "local"
    return tool.get("execution") == "client" if kind == "tool_search" else kind in _CLIENT_TOOLS


def _variables(body: Json) -> Iterator[Place]:
    variables = obj(obj(body.get("prompt")).get("variables"))
    for name, value in variables.items():
        yield from strings(value, "text") if isinstance(value, dict) else strings(variables, name)


def _texts(item: Json) -> Iterator[Place]:
    for key in ("content", "output", "results"):
        yield from content_texts(item, key, "text", "refusal", "stdout", "stderr")
    yield from arguments(item, "arguments", "input", "code", "queries")
    for action in (obj(item.get("action")), obj(item.get("operation")), *objects(item.get("actions"))):
        yield from arguments(action, "command", "commands", "diff", "query", "queries", "text")


class Responses(Format):
    route = "responses"
    end_of_stream = b""
    closing_marks = (b"response.completed", b"response.incomplete")
    token_field = "max_output_tokens"
    stop_field = None
    takes_n = False
    streaming: ClassVar[Json] = {"stream": True}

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
            tools=[_chat_tool(tool) for tool in _tools(body)] or None,
            response_format=form or None,
            model=model_of(body),
        )

    def skip_stand_in(self, body: Json) -> bool:
        if not string(body.get("previous_response_id")).startswith(OWN_ID):
            return False
        if before := body.pop("previous_response_id").removeprefix(OWN_ID):
            body["previous_response_id"] = before
        return True

    def turns(self, body: Json) -> list[Message]:
        """An app fills a stored prompt's variables with its user's words."""
        filled = [{"role": "user", "content": place.holder[place.key]} for place in _variables(body)]
        return super().turns(body) + filled

    def texts(self, body: Json) -> Iterator[Place]:
        yield from strings(body, "instructions", "input")
        yield from _variables(body)
        for item in objects(body.get("input")):
            if _kind(item) not in ("reasoning", *_HIDDEN_ITEMS):
                yield from in_turn(item, _texts(item))

    def unrepeatable(self, body: Json) -> str | None:
        if body.get("prompt"):
            return "a stored prompt may run hosted tools"
        if obj(body.get("prompt_cache_options")).get("prewarm") or body.get("generate") is False:
            return ONLY_WARMS
        inert = all(_kind(item) in _INERT_ITEMS for item in _items(body))
        return None if inert and all(map(_client_runs, _tools(body))) else RUNS_HOSTED

    def sample(self, body: Json, instruction: str, *, marked: bool = False) -> Json:
        sample, items = body | {"store": False}, _items(body)
        if instruction and takes_instruction(items, from_user, lambda item: _kind(item) == "reasoning"):
            items = instructed(items, instruction, "input_text", marked=marked)
            sample["input"] = items[0]["content"] if isinstance(body.get("input"), str) and not marked else items
        return sample

    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        parts = [*map(_own_part, attachments), {"type": "input_text", "text": text}]
        asked: Json = {"input": [{"role": "user", "content": parts}] if attachments else text, "store": False}
        return asked | {"include": ["message.output_text.logprobs"], "top_logprobs": 10} if logprobs else asked

    def history_hidden(self, body: Json) -> bool:
        referred = any(_kind(item) in _HIDDEN_ITEMS for item in _items(body))
        return referred or any(body.get(key) for key in ("previous_response_id", "conversation", "prompt"))
