"""Replies of the Responses API, whose closing events repeat the text."""

import secrets
import time
from collections.abc import Collection
from typing import Any

from guard.formats.base import Reader, model_of, only, tokens
from guard.formats.transcript import TOOL, Encoded, Fragment, Step
from guard.formats.wire import Json, dumps, integer, obj, objects, string
from guard.text.content import well_formed

OWN_ID = "resp_guard"
"""The id of a response that the upstream never made. That of the response before it follows, if there is one."""

# An event's family: the field that it writes, the key of its `.done` text, and the list that holds its part.
_FAMILIES = {
    "output_text": ("content", "text", "content"),
    "refusal": ("refusal", "refusal", "content"),
    "reasoning_text": ("reasoning", "text", "content"),
    "reasoning": ("reasoning", "text", "content"),
    "reasoning_summary_text": ("reasoning", "text", "summary"),
    "function_call_arguments": (TOOL, "arguments", ""),
    "custom_tool_call_input": (TOOL, "input", ""),
}
_CALLS = {"function_call": "arguments", "custom_tool_call": "input", "mcp_approval_request": "arguments"}
# Built-in tools that the client runs. Their arguments are an object, which is read once it is whole.
_BUILT_IN = ("shell_call", "local_shell_call", "apply_patch_call", "computer_call")
_ARGUMENTS = ("action", "actions", "operation")
_DRAFTS = ("response.shell_call_command.", "response.apply_patch_call_operation_diff.")
_CALL_EVENTS = ("response.function_call_arguments.", "response.custom_tool_call_input.", *_DRAFTS)
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_ENVELOPE = (
    "id", "created_at", "model", "instructions", "metadata", "parallel_tool_calls", "previous_response_id",
    "temperature", "text", "tool_choice", "tools", "top_p", "usage",
)  # fmt: skip

Place = tuple[int, str, int]
"""An item's index, the list in it, and a part's index in that."""


def _place(event: Json, shelf: str) -> Place:
    return integer(event.get("output_index")), shelf, integer(event.get(f"{shelf}_index"))


def _items(payload: Json) -> list[Json]:
    """The whole items in a body or an event."""
    return [obj(payload["item"])] if "item" in payload else objects(obj(payload.get("response", payload)).get("output"))


def _is_call(item: Json) -> bool:
    """Whether it is for the client to run, or to approve."""
    return item.get("type") in (*_CALLS, *_BUILT_IN)


def _is_signed(item: Json) -> bool:
    """OpenAI's `encrypted_content` stands by itself beside a summary. Beside the thoughts themselves, it signs them."""
    sealed = item.get("signature") or (item.get("encrypted_content") and item.get("content"))
    return item.get("type") == "reasoning" and bool(sealed)


class ResponsesReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._ranges: dict[tuple[str, Place], tuple[int, int]] = {}
        self._envelope: Json = {}
        self._sent = _SentItems()
        self._asides: dict[int, bool] = {}
        """By an item's index: whether it is commentary, a message on the way to the answer."""
        self._dropped: set[int] = set()
        self._added: Json | None = None
        """A message of the guard's own."""

    def read(self, payload: Json) -> Step:
        step = self._read(payload)
        if any(map(_is_signed, _items(payload))):
            step.signed = frozenset({(0, "reasoning")})
        if step.fragments and string(payload.get("type")).endswith(".done"):
            step.closes_text = any(fragment.field == "content" for fragment in step.fragments)
        return step

    def _read(self, payload: Json) -> Step:
        kind = string(payload.get("type"))
        if not kind.startswith("response."):
            whole = isinstance(payload.get("output"), list)
            return Step(self._read_response(payload, ending=True)) if whole else Step(known=kind == "keepalive")
        if "response" in payload:
            ending = kind in _ENDINGS
            self.transcript.ended |= ending
            return Step(self._read_response(obj(payload["response"]), ending), finishing=ending, last=ending)
        family, _, stage = kind.removeprefix("response.").rpartition(".")
        if family == "output_item":
            return Step(
                self._read_item(integer(payload.get("output_index")), obj(payload.get("item")), stage == "done")
            )
        if family in ("content_part", "reasoning_summary_part"):
            place = _place(payload, "content" if family == "content_part" else "summary")
            return Step(self._read_part(place, obj(payload.get("part"))))
        if family not in _FAMILIES:
            return Step(known=family == "output_text.annotation" or kind.startswith(_DRAFTS))
        field, key, shelf = _FAMILIES[family]
        if stage == "delta":
            return Step(self._grow(field, _place(payload, shelf), payload, "delta"))
        return Step(self._repeat(field, _place(payload, shelf), payload, key))

    def _read_response(self, response: Json, ending: bool) -> list[Fragment]:
        self._envelope |= only(response, _ENVELOPE)
        self.transcript.identify(response)
        self.transcript.usage = obj(response.get("usage"))
        fragments = [
            p for at, item in enumerate(objects(response.get("output"))) for p in self._read_item(at, item, True)
        ]
        if ending:
            choice = self.transcript.choice(0)
            cause = string(obj(response.get("incomplete_details")).get("reason"))
            choice.finish_reason = "length" if cause == "max_output_tokens" else cause or "stop"
            self.transcript.error |= response.get("status") == "failed"
            if joined := string(response.get("output_text")):  # an SDK's field, which some gateways send too
                fragments += self._read_joined(response, joined)
        return fragments

    def _read_joined(self, response: Json, joined: str) -> list[Fragment]:
        choice = self.transcript.choice(0)
        messages = (item for item in objects(response.get("output")) if item.get("type") == "message")
        parts = (part for item in messages for part in objects(item.get("content")))
        if any(self._asides.values()) and joined == "".join(string(part.get("text")) for part in parts):
            return []  # it spans two fields, so an edited reply goes without it
        if _repeats(response, "output_text", choice.text("content")):
            return [Fragment(0, "content", 0, choice.lengths["content"], response, "output_text")]
        return [choice.append("content", response, "output_text")]

    def _read_item(self, at: int, item: Json, done: bool) -> list[Fragment]:
        kind = string(item.get("type"))
        if kind in _CALLS or kind in _BUILT_IN:
            choice = self.transcript.choice(0)
            choice.tool_names[choice.tool_field(at)] = string(item.get("name")) or kind.removesuffix("_call")
            if kind in _CALLS:
                holder, key = item, _CALLS[kind]
            else:
                key = next((key for key in _ARGUMENTS if item.get(key)), "")
                holder = Encoded(item, key) if key and done else {key: ""}
            return (self._repeat if done else self._grow)(TOOL, (at, "", 0), holder, key)
        self.transcript.unknown |= kind not in ("message", "reasoning")
        if phase := item.get("phase"):
            self._asides[at] = phase == "commentary"
        shelves = (((at, s, n), part) for s in ("summary", "content") for n, part in enumerate(objects(item.get(s))))
        return [fragment for place, part in shelves for fragment in self._read_part(place, part)]

    def _read_part(self, place: Place, part: Json) -> list[Fragment]:
        if part.get("type") == "refusal":
            return self._repeat("refusal", place, part, "refusal")
        if not self._asides.get(place[0]) and (logprobs := tokens(part.get("logprobs"))):
            self.transcript.choice(0).logprobs = logprobs
        thought = part.get("type") in ("summary_text", "reasoning_text")
        return self._repeat("reasoning" if thought else "content", place, part, "text")

    def _field(self, field: str, place: Place) -> str:
        if field == TOOL:
            return self.transcript.choice(0).tool_field(place[0])
        return self.commentary_field if field == "content" and self._asides.get(place[0]) else field

    def _grow(self, field: str, place: Place, holder: Json, key: str) -> list[Fragment]:
        if not isinstance(holder.get(key), str):
            return []
        choice, field = self.transcript.choice(0), self._field(field, place)
        fragment = choice.append(field, holder, key)
        self._ranges[field, place] = self._ranges.get((field, place), (fragment.start,))[0], fragment.end
        choice.growing.add(field)
        return [fragment]

    def _repeat(self, field: str, place: Place, holder: Json, key: str) -> list[Fragment]:
        """A part's whole text. Unless it is what was already streamed, it is new text and is checked as such."""
        text = string(holder.get(key))
        if not text:
            return []
        choice, field = self.transcript.choice(0), self._field(field, place)
        choice.growing.discard(field)
        # Gateways renumber items in the closing event, so any part of this field may be the one repeated.
        likely = [(field, self._ranges[field, place])] if (field, place) in self._ranges else []
        # And a message's phase may be known only once it is whole.
        fields = (field, "content") if self._asides.get(place[0]) and field == self.commentary_field else (field,)
        for name, (start, end) in (*likely, *((n, span) for (n, _), span in self._ranges.items() if n in fields)):
            if len(text) <= end - start <= 2 * len(text) and _repeats(holder, key, choice.text(name, start, end)):
                choice.growing.discard(name)
                return [Fragment(0, name, start, end, holder, key)]
        fragment = choice.append(field, holder, key)
        self._ranges[field, place] = fragment.start, fragment.end
        return [fragment]

    def scrub(self, payload: Json, choices: Collection[int]) -> None:
        if string(payload.get("type")).startswith(_DRAFTS):
            payload |= dict.fromkeys(payload.keys() & {"command", "delta", "diff"}, "")
        if payload.get("type") == "response.output_item.added" and obj(payload.get("item")).get("type") in _BUILT_IN:
            item = payload["item"]
            item |= {key: _blank(item[key]) for key in _ARGUMENTS if key in item}
        if any(self._asides.values()):
            obj(payload.get("response", payload)).pop("output_text", None)
        pending: list[Any] = [payload]
        while pending:
            node = pending.pop()
            if isinstance(node, dict):
                node.update({key: [] for key in ("logprobs", "annotations") if isinstance(node.get(key), list)})
                pending += (node.get(key) for key in ("response", "output", "item", "content", "part"))
            elif isinstance(node, list):
                pending += node

    def without_signed(self, payload: Json, choices: Collection[int]) -> Json | None:
        """An empty item keeps the place, since later events count on it."""
        for item in filter(_is_signed, _items(payload)):
            for key in item.keys() - {"type", "id", "status"}:
                del item[key]
            item["summary"] = []
        return payload

    def without_calls(self, payload: Json, choices: Collection[int]) -> Json | None:
        if "output_index" not in payload:
            if "output" in (response := obj(payload.get("response", payload))):
                response["output"] = [item for item in objects(response["output"]) if not _is_call(item)]
            return payload
        at, kind = integer(payload["output_index"]), string(payload.get("type"))
        if _is_call(obj(payload.get("item"))) or kind.startswith(_CALL_EVENTS):
            self._dropped.add(at)
        return None if at in self._dropped else payload

    def edited_events(self, name: bytes, payload: Json) -> list[tuple[bytes, Json]]:
        """Items move up into the places of those that were dropped, and the events' numbers keep no gap."""
        if "output_index" in payload:
            at = integer(payload["output_index"])
            payload["output_index"] = at - sum(dropped < at for dropped in self._dropped)
        if "sequence_number" in payload and self._sent.created:
            payload["sequence_number"] = self._sent.next_number
        return [(name, payload)]

    def add_text(self, payload: Json, choice: int, text: str) -> None:
        response = obj(payload.get("response", payload))
        response["output"] = [*objects(response.get("output")), self._added or _message(_text_part(text))]

    def text_events(self, choice: int, text: str) -> list[tuple[bytes, Json]]:
        if self._sent.writing and self.transcript.choice(0).lengths.get("content"):
            return self._numbered([("output_text.delta", self._sent.writing | {"delta": text, "logprobs": []})])
        self._added = _message(_text_part(text))
        return self._numbered(_message_events(self._added, len(self._sent.items)))

    def _numbered(self, events: list[tuple[str, Json]]) -> list[tuple[bytes, Json]]:
        return [
            (f"response.{name}".encode(), {"type": f"response.{name}", "sequence_number": number, **event})
            for number, (name, event) in enumerate(events, self._sent.next_number)
        ]

    def stand_in(self, request: Json) -> None:
        usage: Json = dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0)
        usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        own_id = OWN_ID + string(request.get("previous_response_id"))
        self._envelope = {"id": own_id, "model": model_of(request) or "", "usage": usage}

    def blocked_body(self, payload: Json | None, choices: Collection[int], message: str) -> Json:
        return self._blocked([_refusal(message)])

    def _blocked(self, output: list[Json]) -> Json:
        defaults = {"id": OWN_ID, "created_at": int(time.time()), "model": "", "tools": []}
        filtered = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}, "error": None}
        return defaults | self._envelope | filtered | {"object": "response", "output": output}

    def without(self, payload: Json, choices: Collection[int]) -> Json | None:
        return None

    def sent(self, payload: Json) -> None:
        self._sent.note(payload)

    def blocked_events(self, choice: int, message: str) -> list[tuple[bytes, Json]]:
        """The last event is `response.completed`, which SDK helpers insist on, holding an incomplete response."""
        sent, refusal = self._sent, _refusal(message)
        events: list[tuple[str, Json]] = []
        if not sent.created:
            begun = {"status": "in_progress", "incomplete_details": None, "usage": None}
            events.append(("created", {"response": self._blocked([]) | begun}))
        events += sent.closing()
        events += _message_events(refusal, len(sent.items))
        events.append(("completed", {"response": self._blocked([*sent.items.values(), refusal])}))
        return self._numbered(events)

    def verdict_event(self, verdict: Json) -> bytes:
        return b": guard " + dumps(verdict) + b"\n\n"


def _repeats(holder: Json, key: str, streamed: str) -> bool:
    """Deltas may split a character into its surrogate halves. The holder gets that spelling, so that offsets agree."""
    same = holder[key] == streamed or well_formed(holder[key]) == well_formed(streamed)
    if same:
        holder[key] = streamed
    return same


def _blank(value: Any) -> Any:
    """A call's arguments with their shape and none of their text."""
    if isinstance(value, dict):
        return {key: inner if key == "type" else _blank(inner) for key, inner in value.items()}
    return type(value)() if isinstance(value, str | list) else value


def _message(part: Json) -> Json:
    item = {"type": "message", "id": f"msg_{secrets.token_hex(12)}", "role": "assistant", "status": "completed"}
    return item | {"content": [part]}


def _text_part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _refusal(message: str) -> Json:
    """A refusal part, because `responses.parse()` would try to parse a text part."""
    return _message({"type": "refusal", "refusal": message})


def _message_events(message: Json, at: int) -> list[tuple[str, Json]]:
    """The events that write a message of one part."""
    (part,) = message["content"]
    family, item = part["type"], {"output_index": at}
    key, place = _FAMILIES[family][1], item | {"item_id": message["id"], "content_index": 0}
    logprobs: Json = {"logprobs": []} if family == "output_text" else {}
    return [
        ("output_item.added", item | {"item": message | {"status": "in_progress", "content": []}}),
        ("content_part.added", place | {"part": part | {key: ""}}),
        (f"{family}.delta", place | {"delta": part[key]} | logprobs),
        (f"{family}.done", place | {key: part[key]} | logprobs),
        ("content_part.done", place | {"part": part}),
        ("output_item.done", item | {"item": message}),
    ]


class _SentItems:
    """The output as the client has it so far."""

    def __init__(self) -> None:
        self.created = False
        self.next_number = 0
        self.items: dict[int, Json] = {}
        self._last_text: Json = {}
        self._open: dict[int, dict[int, list[str]]] = {}

    @property
    def writing(self) -> Json:
        """The place of the last piece of text."""
        return only(self._last_text, ("output_index", "item_id", "content_index"))

    def note(self, event: Json) -> None:
        kind, at = event.get("type"), integer(event.get("output_index"))
        self.next_number = integer(event.get("sequence_number"), self.next_number) + 1
        self.created |= kind == "response.created"
        if kind in ("response.output_item.added", "response.output_item.done"):
            self.items[at] = obj(event.get("item"))
            self._open[at] = {}
            if kind == "response.output_item.done":
                del self._open[at]
        elif kind == "response.output_text.delta":
            self._last_text = event
            if at in self._open:
                self._open[at].setdefault(integer(event.get("content_index")), []).append(string(event.get("delta")))

    def closing(self) -> list[tuple[str, Json]]:
        """Ends each open item with the text that was sent of it."""
        events: list[tuple[str, Json]] = []
        for at, parts in self._open.items():
            item = self.items[at] = self.items[at] | {"status": "incomplete"}
            if parts:
                item["content"] = [_text_part("".join(pieces)) for pieces in parts.values()]
            for number, part in zip(parts, item.get("content") or (), strict=False):
                place = {"output_index": at, "item_id": item.get("id"), "content_index": number}
                events.append(("content_part.done", place | {"part": part}))
            events.append(("output_item.done", {"output_index": at, "item": item}))
        return events
