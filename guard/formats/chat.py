"""Chat Completions."""

from collections.abc import Collection, Hashable, Iterator, Sequence

from guard.core.case import Case
from guard.core.errors import GuardError
from guard.formats.base import RUNS_HOSTED, Format, Reader, model_of, tokens
from guard.formats.choices import ChoicesReader, indexed
from guard.formats.transcript import Choice, Encoded, Fragment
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
from guard.formats.wire import Json, integer, obj, objects, string

_REASONING = ("reasoning_content", "reasoning", "reasoning_text", "thinking")
_PART_FIELDS = {"text": "content", "refusal": "refusal", "thinking": "reasoning"}
_REWRITTEN = {"role", "content", "refusal", "tool_calls", "function_call", "audio", "reasoning_details"}
_SIGNED_SHELVES = ("reasoning_details", "thinking_blocks", "content")
_GRAMMARS = ("guided_choice", "guided_regex", "guided_grammar", "structured_outputs", "grammar")


def _deduplicated(choice: Choice, field: str, places: list[tuple[Json, str]], closing: bool) -> list[Fragment]:
    """Servers and gateways repeat the same text under several keys, or whole in a `closing` event; it counts once."""
    fragments: list[Fragment] = []
    for holder, key in places:
        if not string(holder.get(key)):
            continue
        if fragments and holder[key] == fragments[0].holder[fragments[0].key]:
            fragments.append(Fragment(choice.index, field, fragments[0].start, fragments[0].end, holder, key))
        elif closing and holder[key] == choice.text(field):
            fragments.append(Fragment(choice.index, field, 0, len(holder[key]), holder, key))
        else:
            fragments.append(choice.append(field, holder, key))
    return fragments


def _is_signed(block: Json) -> bool:
    """A stream gives the signature after the text, so a block counts if it is of a kind that gets one."""
    signable = block.get("type") == "reasoning.text" and block.get("format") != "unknown"
    return signable or "signature" in block or isinstance(block.get("thinking"), str)


def _has_signed(message: Json) -> bool:
    shelves = (message[key] for key in _SIGNED_SHELVES if isinstance(message.get(key), list))
    return any(_is_signed(block) for shelf in shelves for block in objects(shelf))


def _thinks(message: Json) -> bool:
    """Gemini keeps its reasoning in the `extra_content` of a call."""
    in_calls = any(call.get("extra_content") for call in objects(message.get("tool_calls")))
    return in_calls or _has_signed(message) or any(message.get(key) for key in (*_REASONING, "reasoning_details"))


def _texts(message: Json) -> Iterator[Place]:
    yield from content_texts(message, "content", "text", "refusal")
    yield from strings(message, "refusal", *(() if _has_signed(message) else _REASONING))
    calls = [obj(call.get("function") or call.get("custom")) for call in objects(message.get("tool_calls"))]
    for call in (*calls, obj(message.get("function_call"))):
        yield from arguments(call, "arguments", "input")


class ChatReader(ChoicesReader):
    body_object = "chat.completion"
    chunk_object = "chat.completion.chunk"

    def __init__(self) -> None:
        super().__init__()
        self._last_index: dict[int, int] = {}
        self._calls: dict[tuple[int, int, str], int] = {}
        """Each streamed call's number, by its choice, index and id."""
        self._current: dict[tuple[int, int], int] = {}
        self._begun: set[int] = set()

    def read_choice(self, choice: Choice, entry: Json) -> list[Fragment]:
        message = self._message(entry)
        closing = self.streamed and bool(entry.get("finish_reason")) and message is entry.get("message")
        details = objects(message.get("reasoning_details"))
        thoughts = [(message, key) for key in _REASONING] + [(d, key) for d in details for key in ("text", "summary")]
        thoughts.append((obj(message.get("thinking")), "content"))
        said = [(message, "content"), (entry, "text"), (obj(message.get("audio")), "transcript")]
        fragments = _deduplicated(choice, "reasoning", thoughts, closing) + _deduplicated(
            choice, "content", said, closing
        )
        fragments += _deduplicated(choice, "refusal", [(message, "refusal")], closing)
        if (content := message.get("content")) and not isinstance(content, str):
            fragments += self._read_parts(choice, content)
        for at, call in enumerate(objects(message.get("tool_calls"))):
            key = self._call_key(choice, call) if self.streamed and "delta" in entry else at
            fragments += self._read_call(choice, key, obj(call.get("function") or call.get("custom")))
        if call := obj(message.get("function_call")):
            fragments += self._read_call(choice, "function_call", call)
        if logprobs := entry.get("logprobs"):
            choice.logprobs += tokens(obj(logprobs).get("content"))
        return fragments

    def _message(self, entry: Json) -> Json:
        """Some servers send both a `message` and a `delta`. The one that clients read comes first."""
        delta, message = obj(entry.get("delta")), obj(entry.get("message"))
        return delta or message if self.streamed else message or delta

    def _read_parts(self, choice: Choice, content: object) -> list[Fragment]:
        """A part of another kind is unknown, as a picture is. If it has a string of its own, that is text unread."""
        fragments = []
        for part in content if isinstance(content, list) else [None]:
            if not isinstance(part, dict):
                self.transcript.garbled = True
            elif part.keys().isdisjoint(_PART_FIELDS):
                self.transcript.unknown = True
                self.transcript.garbled |= any(string(part[key]) for key in part.keys() - {"type", "id"})
            else:
                thoughts = objects(part.get("thinking"))
                places = [(name, part, key) for key, name in _PART_FIELDS.items() if key != "thinking" or not thoughts]
                for field, holder, key in places + [("reasoning", thought, "text") for thought in thoughts]:
                    if string(holder.get(key)):
                        fragments.append(choice.append(field, holder, key))
                    elif holder.get(key):
                        self.transcript.garbled = True
        return fragments

    def _call_key(self, choice: Choice, call: Json) -> Hashable:
        """A new id starts a new call, even under an index that is in use. Without one, the index's last call goes on.

        Some servers make up an id for each piece of a call's arguments, so a piece with no name never starts one.
        """
        index = self._last_index[choice.index] = integer(call.get("index"), self._last_index.get(choice.index, 0))
        function, given = obj(call.get("function") or call.get("custom")), string(call.get("id"))
        slot = choice.index, index
        only_arguments = not function.get("name") and (function.get("arguments") or function.get("input"))
        if (*slot, given) not in self._calls:
            goes_on = slot in self._current and (not given or only_arguments)
            self._calls[*slot, given] = self._current[slot] if goes_on else len(self._calls)
        if given or slot not in self._current:
            self._current[slot] = self._calls[*slot, given]
        return "call", self._current[slot]

    @staticmethod
    def _read_call(choice: Choice, key: Hashable, function: Json) -> list[Fragment]:
        field = choice.tool_field(key)
        if (name := string(function.get("name"))) != choice.tool_names[field]:
            choice.tool_names[field] += name
        slot = "input" if "input" in function else "arguments"
        if not isinstance(given := function.get(slot), str):
            return [choice.append(field, Encoded(function, slot) if given else {slot: ""}, slot)]
        return [choice.append(field, function, slot)]

    def scrub(self, payload: Json, choices: Collection[int]) -> None:
        super().scrub(payload, choices)
        read, spare = ("delta", "message") if self.streamed else ("message", "delta")
        for entry in (entry for index, entry in indexed(payload) if index in choices):
            if entry.get(read):
                entry.pop(spare, None)
            message = self._message(entry)
            for key in message.keys() - _REWRITTEN:
                if not (key in _REASONING and isinstance(message[key], str)):
                    del message[key]
            obj(message.get("audio")).pop("data", None)

    def holds_signed(self, entry: Json) -> bool:
        return _has_signed(self._message(entry))

    def without_signed(self, payload: Json, choices: Collection[int]) -> Json | None:
        for message in (self._message(entry) for index, entry in indexed(payload) if index in choices):
            for key in _SIGNED_SHELVES:
                if isinstance(message.get(key), list):
                    message[key] = [block for block in message[key] if not _is_signed(obj(block))]
        return payload

    def sent(self, payload: Json) -> None:
        for index, entry in indexed(payload):
            delta = self._message(entry)
            if delta.get("role"):
                self._begun.add(index)
            if delta.get("content"):
                self._spoken.add(index)

    def saying(self, choice: int, text: str, streamed: bool) -> Json:
        if not streamed:
            return {"message": {"role": "assistant", "content": text}}
        if not text:
            return {"delta": {}}
        role = {} if choice in self._begun else {"role": "assistant"}
        return {"delta": {**role, "content": text}}


class Chat(Format):
    route = "chat/completions"

    def reader(self) -> Reader:
        return ChatReader()

    def prompt(self, body: Json, choice: int = 0) -> Case:
        messages = body.get("messages")
        if not isinstance(messages, list) or len(objects(messages)) < len(messages):
            raise GuardError("`messages` is required, as a list of message objects.")
        legacy = [{"type": "function", "function": function} for function in objects(body.get("functions"))]
        return Case.model_construct(
            input=messages,
            tools=objects(body.get("tools")) + legacy or None,
            response_format=demanded_format(body),
            model=model_of(body),
        )

    def texts(self, body: Json) -> Iterator[Place]:
        for message in objects(body.get("messages")):
            yield from in_turn(message, _texts(message))
        yield from content_texts(obj(body.get("prediction")), "content", "text")

    def unrepeatable(self, body: Json) -> str | None:
        tools = (tool for holder in (body, *objects(body.get("messages"))) for tool in objects(holder.get("tools")))
        return (
            RUNS_HOSTED if any(tool.get("type", "function") not in ("function", "custom") for tool in tools) else None
        )

    def sample(self, body: Json, instruction: str, *, marked: bool = False) -> Json:
        sample = {key: value for key, value in body.items() if key != "stop"}
        if instruction and takes_instruction(body["messages"], from_user, _thinks):
            sample["messages"] = instructed(body["messages"], instruction, "text", marked=marked)
        return sample

    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        content = [*attachments, {"type": "text", "text": text}] if attachments else text
        asked: Json = {"messages": [{"role": "user", "content": content}]}
        return asked | {"logprobs": True, "top_logprobs": 10} if logprobs else asked

    def history_hidden(self, body: Json) -> bool:
        return bool(body.get("chatId") or body.get("conversation_id"))

    @staticmethod
    def request_for(case: Case) -> Json:
        """The request that a case stands for, where no real one is at hand."""
        request = {"model": case.model, "tools": case.tools, "response_format": case.response_format}
        return {key: value for key, value in request.items() if value} | {"messages": case.messages}


def demanded_format(body: Json) -> Json | None:
    """`response_format`, or what vLLM's and llama.cpp's own constraints amount to."""
    if given := obj(body.get("response_format")):
        return given
    own = body.get("guided_json") or body.get("json_schema") or obj(body.get("structured_outputs")).get("json")
    if schema := obj(own):
        return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    return {"type": "grammar"} if any(body.get(key) for key in _GRAMMARS) else None
