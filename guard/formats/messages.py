"""Requests to Anthropic's Messages API."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from guard.core.case import Case, Message, ToolCall, message_text
from guard.core.errors import GuardError
from guard.formats import sse
from guard.formats.base import ONLY_WARMS, RUNS_HOSTED, Format, Reader, model_of, only
from guard.formats.messages_reply import MESSAGE_STOP, THOUGHTS, MessagesReader
from guard.formats.turns import Place, arguments, as_parts, from_user, in_turn, strings, takes_instruction
from guard.formats.wire import Json, dumps, obj, objects, string
from guard.text.content import well_formed

_CLIENT_TOOLS = ("custom", "bash_", "computer_", "memory_", "text_editor_")
_INERT_BLOCKS = ("text", "image", "document", "search_result", "tool_use", "tool_result", "compaction", *THOUGHTS)
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    503: "overloaded_error",
    504: "timeout_error",
}


def _blocks(turn: Json) -> list[Json]:
    return objects(as_parts(turn.get("content"), "text"))


def _all_blocks(body: Json) -> Iterator[Json]:
    return (block for turn in objects(body.get("messages")) for block in _blocks(turn))


def _text(text: Any) -> Json:
    return {"type": "text", "text": string(text)}


def _chat_part(block: Json) -> Json:
    """A document goes between tags, as a chat request would give it."""
    kind, source = block.get("type"), obj(block.get("source"))
    if kind == "text":
        return _text(block.get("text"))
    if kind == "search_result" or source.get("type") in ("text", "content"):
        said = string(source.get("data")) or message_text(source or block)
        lines = filter(None, (string(block.get("title")), string(block.get("context")), said))
        return _text("\n".join(("<document>", *lines, "</document>")))
    url = source.get("url")
    if source.get("type") == "base64":
        url = f"data:{source.get('media_type')};base64,{source.get('data')}"
        if kind == "document":
            return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}}
    if kind == "image" and url:
        return {"type": "image_url", "image_url": {"url": url}}
    return only(block, ("type", "source"))


def _own_part(part: Json) -> Json:
    url = string(obj(part.get("image_url")).get("url") or obj(part.get("file")).get("file_data"))
    if not url:
        return part
    kind = "image" if "image_url" in part else "document"
    if not url.startswith("data:"):
        return {"type": kind, "source": {"type": "url", "url": url}}
    header, _, data = url.partition(";base64,")
    return {"type": kind, "source": {"type": "base64", "media_type": header.removeprefix("data:"), "data": data}}


def _chat_messages(turn: Json) -> Iterator[Message]:
    """Each tool's result is a message of its own. Thinking and what hosted tools did are left out."""
    if isinstance(turn.get("content"), str):
        yield only(turn, ("role", "content"))
        return
    parts, calls = [], []
    for block in _blocks(turn):
        kind = block.get("type")
        if kind == "tool_result":
            result = [_chat_part(part) for part in _blocks(block)]
            yield {"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": result}
        elif kind == "tool_use":
            function = {"name": block.get("name"), "arguments": dumps(block.get("input", {})).decode()}
            calls.append({"id": block.get("id"), "type": "function", "function": function})
        elif kind in ("text", "image", "document", "search_result"):
            parts.append(_chat_part(block))
    if parts or calls:
        yield {"role": turn.get("role"), "content": parts or None} | ({"tool_calls": calls} if calls else {})


def _own_turn(message: Message) -> Json:
    parts = [_own_part(part) for part in _blocks(message) if part.get("text") != ""]
    if message.get("role") == "tool":
        result = {"type": "tool_result", "tool_use_id": message.get("tool_call_id"), "content": parts}
        return {"role": "user", "content": [result]}
    for call in objects(message.get("tool_calls")):
        function = obj(call.get("function"))
        given = function.get("arguments")
        made = ToolCall(name=string(function.get("name")), input_parameters=obj(given) or string(given))
        parts.append({"type": "tool_use", "id": call.get("id"), "name": made.name, "input": obj(made.input_parameters)})
    return {"role": message.get("role"), "content": parts}


def _chat_tool(tool: Json) -> Json:
    if tool.get("type") not in (None, "custom"):
        return only(tool, ("type", "name"))
    function = only(tool, ("name", "description")) | {"parameters": tool.get("input_schema")}
    return {"type": "function", "function": function}


def _own_tool(tool: Json) -> Json:
    if not (function := obj(tool.get("function"))):
        return tool
    return only(function, ("name", "description")) | {"input_schema": function.get("parameters") or {"type": "object"}}


def _texts(holder: Json, key: str) -> Iterator[Place]:
    """Content is a string or a list of blocks, and a block may have content of its own."""
    yield from strings(holder, key)
    for block in objects(holder.get(key)):
        kind, source = block.get("type"), obj(block.get("source"))
        if kind == "text":
            yield from strings(block, "text")
            for citation in objects(block.get("citations")):
                yield from strings(citation, "cited_text", "document_title", "title")
        elif kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
            yield from arguments(block, "input")
        elif kind in ("tool_result", "mcp_tool_result", "search_result", "document"):
            yield from strings(block, "title", "context")
            yield from strings(source, "data") if source.get("type") == "text" else _texts(source or block, "content")


def _speaks(turn: Json) -> bool:
    """A turn that holds a tool's result is the user's in name only."""
    return from_user(turn) and not all(block.get("type") == "tool_result" for block in _blocks(turn))


def _thinks(turn: Json) -> bool:
    return any(block.get("type") in THOUGHTS for block in _blocks(turn))


class Messages(Format):
    route = "messages"
    end_of_stream = MESSAGE_STOP
    closing_marks = (b"message_stop",)
    token_field = "max_tokens"
    stop_field = "stop_sequences"
    needs_cap = True
    takes_n = False
    streaming: ClassVar[Json] = {"stream": True}

    def reader(self) -> Reader:
        return MessagesReader()

    def prompt(self, body: Json, choice: int = 0) -> Case:
        turns = body.get("messages")
        if not isinstance(turns, list) or len(objects(turns)) < len(turns):
            raise GuardError("`messages` is required, as a list of message objects.")
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        schema = obj(obj(body.get("output_config")).get("format") or body.get("output_format")).get("schema")
        demanded = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return Case.model_construct(
            input=[message for turn in (*system, *turns) for message in _chat_messages(turn)],
            tools=[_chat_tool(tool) for tool in objects(body.get("tools"))] or None,
            response_format=demanded if schema else None,
            model=model_of(body),
        )

    @staticmethod
    def request_for(case: Case) -> Json:
        """The request that a case stands for, less its cap on tokens."""
        schema = obj(obj(case.response_format).get("json_schema")).get("schema")
        request = {
            "model": case.model,
            "system": case.system_prompt,
            "tools": [_own_tool(tool) for tool in case.tools or ()],
            "output_config": schema and {"format": {"type": "json_schema", "schema": schema}},
            "messages": [_own_turn(m) for m in case.messages if m.get("role") not in ("system", "developer")],
        }
        return {key: value for key, value in request.items() if value}

    def texts(self, body: Json) -> Iterator[Place]:
        yield from _texts(body, "system")
        for turn in objects(body.get("messages")):
            yield from in_turn(turn, _texts(turn, "content"))

    def unrepeatable(self, body: Json) -> str | None:
        if body.get("max_tokens") == 0:
            return ONLY_WARMS
        if body.get("compaction"):
            return "the request only compacts the conversation"
        kinds = (string(tool.get("type") or "custom") for tool in objects(body.get("tools")))
        inert = all(block.get("type") in _INERT_BLOCKS for block in _all_blocks(body)) and not body.get("container")
        return None if inert and all(kind.startswith(_CLIENT_TOOLS) for kind in kinds) else RUNS_HOSTED

    def sample(self, body: Json, instruction: str, *, marked: bool = False) -> Json:
        """The instruction is a block of its own. The cache looks back from there by itself, so it needs no mark."""
        sample, turns = {key: value for key, value in body.items() if key != "stop_sequences"}, body.get("messages")
        if instruction and turns and from_user(turns[-1]) and takes_instruction(turns, _speaks, _thinks):
            sample["messages"] = [*turns[:-1], turns[-1] | {"content": [*_blocks(turns[-1]), _text(instruction)]}]
        return sample

    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        content = [*map(_own_part, attachments), _text(text)] if attachments else text
        return {"messages": [{"role": "user", "content": content}]}

    def error(self, status: int, code: str, message: str) -> Json:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message, "code": code}}

    def error_event(self, status: int, code: str, message: str) -> bytes:
        return sse.encode(self.error(status, code, message), b"error")

    def user(self, body: Json) -> str | None:
        return well_formed(string(obj(body.get("metadata")).get("user_id"))) or None

    def identity(self, body: Json) -> Json:
        return {"metadata": {"user_id": user}} if (user := self.user(body)) else {}

    def thinking(self, body: Json) -> Json:
        effort = only(obj(body.get("output_config")), ("effort",))
        return super().thinking(body) | ({"output_config": effort} if effort else {})

    def choice_count(self, body: Json) -> int:
        return 1

    def history_hidden(self, body: Json) -> bool:
        compacted = any(block.get("type") == "compaction" for block in _all_blocks(body))
        return compacted or bool(obj(body.get("thread")).get("previous_message_id"))
