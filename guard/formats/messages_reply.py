"""Replies of Anthropic's Messages API: a list of blocks, which clients address by their place in it."""

from collections.abc import Collection

from guard.formats import sse
from guard.formats.base import Reader, model_of, only
from guard.formats.transcript import Encoded, Fragment, Step
from guard.formats.wire import Json, integer, obj, objects, string

MESSAGE_STOP = sse.encode({"type": "message_stop"}, b"message_stop")

THOUGHTS = ("thinking", "redacted_thinking")
_FIELDS = {"text": "content", "thinking": "reasoning"}
"""By the type of a block, which is also the key of its text."""
_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "content_filter",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ENVELOPE = ("id", "type", "role", "model")
_OWN_KEYS = (*_ENVELOPE, "content", "stop_reason", "stop_sequence", "stop_details", "container", "usage")
_REFUSED = {"stop_reason": "refusal", "stop_sequence": None}


class MessagesReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._envelope: Json = {"id": "msg_guard", "type": "message", "role": "assistant", "model": ""}
        self._usage: Json = {"input_tokens": 0, "output_tokens": 0}
        self._fields: dict[int, str | None] = {}
        """The field that each block writes, by its index."""
        self._signed: dict[int, frozenset[tuple[int, str]]] = {}
        self._dropped: set[int] = set()
        self._unopened: dict[int, Json] = {}
        """The start of each block of text that waits for some, by its index."""
        self._sent = _SentBlocks()

    def read(self, payload: Json) -> Step:
        kind, at = payload.get("type"), integer(payload.get("index"))
        if kind == "content_block_delta":
            fragments = self._read_delta(at, obj(payload.get("delta")))
        elif kind == "content_block_start":
            fragments = self._read_block(at, obj(payload.get("content_block")))
        elif kind == "content_block_stop":
            if self._fields.get(at) == "content":  # it may yet grow, as a citation ends a block in mid-sentence
                return Step(closes_text=True)
            fragments = []
            self.transcript.choice(0).growing -= {self._fields.get(at)}
        elif kind == "message_delta":
            return Step(finishing=self._read_state(obj(payload.get("delta")), obj(payload.get("usage"))))
        elif kind == "message_stop":
            self.transcript.ended = True
            return Step(last=True)
        elif kind == "message_start" or isinstance(payload.get("content"), list):
            return self._read_message(obj(payload.get("message", payload)))
        else:
            return Step(known=kind == "ping")
        return Step(fragments, signed=self._signed.get(at, frozenset()))

    def _read_message(self, message: Json) -> Step:
        self._envelope |= only(message, ("id", "model"))
        self.transcript.identify(message)
        blocks = objects(message.get("content"))
        self.transcript.garbled |= blocks != (message.get("content") or [])
        fragments = [fragment for at, block in enumerate(blocks) for fragment in self._read_block(at, block)]
        finishing = self._read_state(message, obj(message.get("usage")))
        return Step(fragments, finishing, signed=frozenset().union(*self._signed.values()))

    def _read_state(self, state: Json, usage: Json) -> bool:
        """Counts are running totals, and the input's comes in three parts. True if there is a stop reason."""
        self._usage |= {key: value for key, value in usage.items() if value is not None}
        self.transcript.usage = {
            "input_tokens": sum(integer(self._usage.get(key)) for key in _INPUT_COUNTS),
            "output_tokens": self._usage["output_tokens"],
        }
        choice = self.transcript.choice(0)
        if reason := string(state.get("stop_reason")):
            choice.finish_reason, choice.growing = _FINISH_REASONS.get(reason, reason), set()
        return bool(reason)

    def _read_block(self, at: int, block: Json) -> list[Fragment]:
        choice, kind = self.transcript.choice(0), string(block.get("type"))
        choice.growing -= {"reasoning"} if kind in ("text", *THOUGHTS) else {"reasoning", "content"}
        self._fields[at] = _FIELDS.get(kind)
        if kind in THOUGHTS:
            self.transcript.thought = True
            # A signature also covers all that comes before its block.
            written = (field for field, length in choice.lengths.items() if length)
            self._signed[at] = frozenset((0, field) for field in ("reasoning", *written))
        if kind == "tool_use":
            field = self._fields[at] = choice.tool_field(at)
            choice.tool_names[field] = string(block.get("name"))
            choice.growing.add(field)
            return [choice.append(field, Encoded(block, "input") if block.get("input") else {"input": ""}, "input")]
        if kind in _FIELDS:
            return self._append(_FIELDS[kind], block, kind)
        self.transcript.unknown |= kind not in THOUGHTS
        return []

    def _read_delta(self, at: int, delta: Json) -> list[Fragment]:
        kind = string(delta.get("type")).removesuffix("_delta")
        if kind in _FIELDS:
            return self._append(_FIELDS[kind], delta, kind)
        if kind == "input_json" and (field := self._fields.get(at)):
            return self._append(field, delta, "partial_json")
        self.transcript.unknown |= kind not in ("signature", "citations")
        return []

    def _append(self, field: str, holder: Json, key: str) -> list[Fragment]:
        choice = self.transcript.choice(0)
        choice.growing.add(field)
        if string(holder.get(key)):
            return [choice.append(field, holder, key)]
        self.transcript.garbled |= bool(holder.get(key))
        return []

    def without_signed(self, payload: Json, choices: Collection[int]) -> Json | None:
        if "index" not in payload:
            message = obj(payload.get("message", payload))
            message["content"] = [b for b in objects(message.get("content")) if b.get("type") not in THOUGHTS]
            return payload
        at = integer(payload["index"])
        if payload.get("type") == "content_block_start":
            self._dropped.add(at)
        return None if at in self._dropped or "signature" in obj(payload.get("delta")) else payload

    def without_calls(self, payload: Json, choices: Collection[int]) -> Json | None:
        if "index" in payload:
            if obj(payload.get("content_block")).get("type") == "tool_use":
                self._dropped.add(integer(payload["index"]))
            return None if integer(payload["index"]) in self._dropped else payload
        message = obj(payload.get("message") or payload.get("delta") or payload)
        if "content" in message:
            message["content"] = [block for block in objects(message["content"]) if block.get("type") != "tool_use"]
        if message.get("stop_reason") == "tool_use":
            message["stop_reason"] = "end_turn"
        return payload

    def add_text(self, payload: Json, choice: int, text: str) -> None:
        if not self.streamed:
            kept = [block for block in objects(payload.get("content")) if block.get("type") != "text"]
            payload["content"] = [*kept, {"type": "text", "text": text}]

    def text_events(self, choice: int, text: str) -> list[tuple[bytes, Json]]:
        goes_on = self._sent.open.get(self._sent.count - 1) == "text"
        place = {"index": self._sent.count - 1 if goes_on else self._sent.count}
        said = ("content_block_delta", place | {"delta": {"type": "text_delta", "text": text}})
        start = ("content_block_start", place | {"content_block": {"type": "text", "text": ""}})
        return _named([said] if goes_on else [start, said, ("content_block_stop", place)])

    def scrub(self, payload: Json, choices: Collection[int]) -> None:
        """Citations go, as they quote the same text."""
        if obj(payload.get("delta")).get("type") == "citations_delta":
            payload["delta"] = {"type": "text_delta", "text": ""}
        for block in (obj(payload.get("content_block")), *objects(payload.get("content"))):
            block.pop("citations", None)
        if "content" in payload:
            for key in payload.keys() - _OWN_KEYS:
                del payload[key]
            # The API refuses an empty block of text when the app sends the turn back.
            payload["content"] = [block for block in objects(payload["content"]) if block.get("text") != ""]

    def edited_events(self, name: bytes, payload: Json) -> list[tuple[bytes, Json]]:
        """A block of text opens only once it has some. Blocks move up into the places of those that were dropped."""
        if "index" not in payload:
            return [(name, payload)]
        at, events = integer(payload["index"]), [(name, payload)]
        if obj(payload.get("content_block")).get("text") == "":
            self._unopened[at] = payload
            return []
        if at in self._unopened:
            if payload.get("type") == "content_block_stop":
                self._dropped.add(at)
            if not obj(payload.get("delta")).get("text"):
                return []
            events.insert(0, (b"content_block_start", self._unopened.pop(at)))
        place = {"index": at - sum(dropped < at for dropped in self._dropped)}
        return [(name, event | place) for name, event in events]

    def stand_in(self, request: Json) -> None:
        self._envelope["model"] = model_of(request) or ""

    def blocked_body(self, payload: Json | None, choices: Collection[int], message: str) -> Json:
        return self._envelope | _REFUSED | {"content": [{"type": "text", "text": message}], "usage": self._usage}

    def without(self, payload: Json, choices: Collection[int]) -> Json | None:
        return None

    def sent(self, payload: Json) -> None:
        self._sent.note(payload)

    def blocked_events(self, choice: int, message: str) -> list[tuple[bytes, Json]]:
        """The message goes on in the last block if that is open text, so that no block is left empty."""
        sent = self._sent
        events: list[tuple[str, Json]] = []
        if not sent.started:
            begun: Json = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": self._usage}
            events.append(("message_start", {"message": self._envelope | begun}))
        ending: list[tuple[str, Json]] = []
        for at, kind in sent.open.items():
            (ending if (at, kind) == (sent.count - 1, "text") else events).append(("content_block_stop", {"index": at}))
        ending.append(("message_delta", {"delta": _REFUSED, "usage": self._usage}))
        return _named(events) + self.text_events(choice, f"\n\n{message}" if sent.spoken else message) + _named(ending)

    def verdict_event(self, verdict: Json) -> bytes:
        return sse.encode({"type": "ping", "guard": verdict}, b"ping")


def _named(events: list[tuple[str, Json]]) -> list[tuple[bytes, Json]]:
    return [(name.encode(), {"type": name, **event}) for name, event in events]


class _SentBlocks:
    """The message as the client has it so far."""

    def __init__(self) -> None:
        self.started = self.spoken = False
        self.count = 0
        self.open: dict[int, str] = {}
        """The type of each block that has not stopped, by its index."""

    def note(self, event: Json) -> None:
        kind, at = event.get("type"), integer(event.get("index"))
        self.spoken |= bool(obj(event.get("delta") or event.get("content_block")).get("text"))
        if kind == "message_start":
            self.started, self.count = True, len(objects(obj(event.get("message")).get("content")))
        elif kind == "content_block_start":
            self.open[at], self.count = string(obj(event.get("content_block")).get("type")), self.count + 1
        elif kind == "content_block_stop":
            self.open.pop(at, None)
