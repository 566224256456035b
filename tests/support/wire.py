"""Replies as OpenAI and Anthropic write them, for each route that generate text."""

import hashlib
import json
import re
from dataclasses import dataclass, field

USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}


@dataclass
class Say:
    """One choice. `tool_calls` holds (name, arguments) pairs; `pieces` overrides how a stream splits the text."""

    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list = field(default_factory=list)
    finish_reason: str | None = None
    logprobs: bool = False
    pieces: list | None = None
    commentary: str | None = None
    """A message before the answer, in Responses."""

    @property
    def finish(self):
        return self.finish_reason or ("tool_calls" if self.tool_calls else "stop")

    def split(self):
        return self.pieces or words(self.text)


def words(text):
    return re.findall(r"\s*[\u3000-\uffff]{1,3}|\s*[^\s\u3000-\uffff]+|\s+", text or "")


def thirds(text):
    step = len(text) // 3 + 1
    return [text[at : at + step] for at in range(0, len(text), step)]


def event(payload, name=None):
    return f"{f'event: {name}' + chr(10) if name else ''}data: {json.dumps(payload, ensure_ascii=False)}\n\n".encode()


def _envelope(kind, model):
    return {"id": "chatcmpl-1", "object": kind, "created": 1700000000, "model": model}


def _logprobs(say, pieces):
    entries = [{"token": piece, "logprob": -0.1, "bytes": None, "top_logprobs": []} for piece in pieces]
    return {"content": entries} if say.logprobs else None


def _call(at, name, arguments):
    return {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": arguments}}


def chat_body(says, model="m"):
    choices = []
    for index, say in enumerate(says):
        message = {"role": "assistant", "content": say.text, "refusal": say.refusal}
        if say.reasoning:
            message["reasoning_content"] = say.reasoning
        if say.tool_calls:
            message["tool_calls"] = [_call(at, *call) for at, call in enumerate(say.tool_calls)]
        logprobs = _logprobs(say, say.split())
        choices.append({"index": index, "message": message, "logprobs": logprobs, "finish_reason": say.finish})
    return _envelope("chat.completion", model) | {"choices": choices, "usage": USAGE}


def chunk(delta, finish_reason=None, index=0, model="m", logprobs=None):
    choice = {"index": index, "delta": delta, "logprobs": logprobs, "finish_reason": finish_reason}
    return event(_envelope("chat.completion.chunk", model) | {"choices": [choice]})


def chat_events(says, model="m", usage=False):
    """With several choices, their chunks take turns."""
    streams = []
    for index, say in enumerate(says):
        deltas = [{"role": "assistant", "content": ""}]
        deltas += [{"reasoning_content": piece} for piece in words(say.reasoning)]
        deltas += [{"content": piece} for piece in say.split()]
        deltas += [{"refusal": piece} for piece in words(say.refusal)]
        for at, (name, arguments) in enumerate(say.tool_calls):
            deltas.append({"tool_calls": [{"index": at, **_call(at, name, "")}]})
            deltas += [{"tool_calls": [{"index": at, "function": {"arguments": part}}]} for part in thirds(arguments)]
        chunks = [
            chunk(d, None, index, model, (d.get("content") and _logprobs(say, [d["content"]])) or None) for d in deltas
        ]
        streams.append([*chunks, chunk({}, say.finish, index, model)])
    events = [stream[at] for at in range(max(map(len, streams))) for stream in streams if at < len(stream)]
    if usage:
        events.append(event(_envelope("chat.completion.chunk", model) | {"choices": [], "usage": USAGE}))
    return [*events, b"data: [DONE]\n\n"]


def _completion(model, choices):
    listed = [{"index": index, "text": text, "logprobs": None, "finish_reason": end} for index, text, end in choices]
    return _envelope("text_completion", model) | {"choices": listed}


def completions_body(says, model="m"):
    return _completion(model, [(index, say.text, say.finish) for index, say in enumerate(says)]) | {"usage": USAGE}


def completions_events(says, model="m", usage=False):
    steps = [(index, piece, None) for index, say in enumerate(says) for piece in say.split()]
    steps += [(index, "", say.finish) for index, say in enumerate(says)]
    return [*(event(_completion(model, [step])) for step in steps), b"data: [DONE]\n\n"]


def _items(say):
    items = []
    if say.reasoning:
        items.append({"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": say.reasoning}]})
    for name, phase, text in (("msg_0", "commentary", say.commentary), ("msg_1", "final_answer", say.text)):
        if text:
            part = {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
            message = {"type": "message", "id": name, "role": "assistant", "status": "completed", "content": [part]}
            items.append(message | {"phase": phase} if say.commentary else message)
    for at, (name, arguments) in enumerate(say.tool_calls):
        call = {"id": f"fc_{at}", "call_id": f"call_{at}", "name": name, "arguments": arguments}
        items.append({"type": "function_call", "status": "completed", **call})
    return items


def responses_body(says, model="m"):
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    fixed = {"id": "resp_1", "object": "response", "created_at": 1700000000, "tools": [], "tool_choice": "auto"}
    return fixed | {"model": model, "status": "completed", "error": None, "output": _items(says[0]), "usage": usage}


def responses_events(says, model="m", usage=False):
    whole = responses_body(says, model)
    begun = whole | {"status": "in_progress", "output": [], "usage": None}
    events = [("created", {"response": begun}), ("in_progress", {"response": begun})]
    for at, item in enumerate(whole["output"]):
        place = {"output_index": at, "item_id": item["id"]}
        empty = {key: type(item[key])() for key in ("summary", "content", "arguments") if key in item}
        events.append(("output_item.added", {"output_index": at, "item": item | empty}))
        if item["type"] == "function_call":
            events += [("function_call_arguments.delta", place | {"delta": d}) for d in thirds(item["arguments"])]
            events.append(("function_call_arguments.done", place | {"arguments": item["arguments"]}))
        else:
            spoken = item["type"] == "message"
            shelf = "content" if spoken else "summary"
            kind, text = (
                ("content_part", "output_text") if spoken else ("reasoning_summary_part", "reasoning_summary_text")
            )
            part, place = item[shelf][0], place | {f"{shelf}_index": 0}
            events.append((f"{kind}.added", place | {"part": part | {"text": ""}}))
            pieces = says[0].split() if item["id"] == "msg_1" else words(part["text"])
            events += [(f"{text}.delta", place | {"delta": piece, "logprobs": []}) for piece in pieces]
            events.append((f"{text}.done", place | {"text": part["text"], "logprobs": []}))
            events.append((f"{kind}.done", place | {"part": part}))
        events.append(("output_item.done", {"output_index": at, "item": item}))
    events.append(("completed", {"response": whole}))
    return [
        event({"type": f"response.{name}", "sequence_number": number, **fields}, f"response.{name}")
        for number, (name, fields) in enumerate(events)
    ]


def signature(thought):
    return hashlib.sha256(thought.encode()).hexdigest()


def _blocks(say):
    blocks = []
    if say.reasoning:
        blocks.append({"type": "thinking", "thinking": say.reasoning, "signature": signature(say.reasoning)})
    if text := say.text or say.refusal or "".join(say.pieces or ()):
        blocks.append({"type": "text", "text": text})
    for at, (name, arguments) in enumerate(say.tool_calls):
        blocks.append({"type": "tool_use", "id": f"toolu_{at}", "name": name, "input": json.loads(arguments)})
    return blocks


def messages_body(says, model="m"):
    say, reasons = says[0], {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 4, "output_tokens": 7}
    ending = {"stop_reason": "refusal" if say.refusal else reasons.get(say.finish, say.finish), "stop_sequence": None}
    fixed = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
    return fixed | {"content": _blocks(say), **ending, "usage": usage}


def messages_events(says, model="m", usage=False):
    whole = messages_body(says, model)
    begun = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    events = [("message_start", {"message": begun}), ("ping", {})]
    for at, block in enumerate(whole["content"]):
        if block["type"] == "tool_use":
            deltas = [("input_json", "partial_json", piece) for piece in ("", *thirds(json.dumps(block["input"])))]
        elif block["type"] == "thinking":
            deltas = [("thinking", "thinking", piece) for piece in words(block["thinking"])]
            deltas.append(("signature", "signature", block["signature"]))
        else:
            deltas = [("text", "text", piece) for piece in says[0].pieces or words(block["text"])]
        empty = {key: type(block[key])() for key in ("text", "thinking", "signature", "input") if key in block}
        events.append(("content_block_start", {"index": at, "content_block": block | empty}))
        for kind, key, piece in deltas:
            events.append(("content_block_delta", {"index": at, "delta": {"type": f"{kind}_delta", key: piece}}))
        events.append(("content_block_stop", {"index": at}))
    ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    events += [("message_delta", {"delta": ending, "usage": {"output_tokens": 7}}), ("message_stop", {})]
    return [event({"type": name, **fields}, name) for name, fields in events]


WRITERS = {
    "chat/completions": (chat_body, chat_events),
    "completions": (completions_body, completions_events),
    "responses": (responses_body, responses_events),
    "messages": (messages_body, messages_events),
}


def payloads(stream: bytes):
    """The JSON events of a stream."""
    lines = (line.removeprefix(b"data:").strip() for line in stream.splitlines() if line.startswith(b"data:"))
    return [json.loads(line) for line in lines if line != b"[DONE]"]


def streamed_text(stream: bytes, index=0, key="content"):
    choices = (choice for payload in payloads(stream) for choice in payload.get("choices", ()))
    return "".join(choice["delta"].get(key) or "" for choice in choices if choice["index"] == index)


def streamed_verdict(stream: bytes):
    (verdict,) = (payload["guard"] for payload in payloads(stream) if "guard" in payload)
    return verdict
