"""What Chat Completions and legacy completions share: a reply is a list of choices."""

import time
from abc import abstractmethod
from collections.abc import Collection
from typing import ClassVar

from guard.formats import sse
from guard.formats.base import Reader, model_of, only
from guard.formats.transcript import TOOL, Choice, Fragment, Step
from guard.formats.wire import Json, integer, obj, objects

_ENVELOPE = ("id", "object", "created", "model", "system_fingerprint", "service_tier")


def indexed(payload: Json) -> list[tuple[int, Json]]:
    return [(integer(entry.get("index"), at), entry) for at, entry in enumerate(objects(payload.get("choices")))]


class ChoicesReader(Reader):
    body_object: ClassVar[str]
    chunk_object: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self._envelope: Json = {}
        self._own_usage: Json = {}
        self._spoken: set[int] = set()
        """The choices of which the client has a text, from which a block's message must be set apart."""

    @abstractmethod
    def read_choice(self, choice: Choice, entry: Json) -> list[Fragment]: ...

    def holds_signed(self, entry: Json) -> bool:
        """Whether the choice holds reasoning that has a signature, or may yet get one."""
        return False

    @abstractmethod
    def saying(self, choice: int, text: str, streamed: bool) -> Json:
        """The keys with which a choice holds this text."""

    def read(self, payload: Json) -> Step:
        if usage := obj(payload.get("usage")):
            self.transcript.usage = usage
        if not isinstance(payload.get("choices"), list):
            return Step(known="usage" in payload or payload.get("type") == "ping")
        if not self._envelope.get("id"):  # Azure's first chunk has empty fields
            self._envelope = only(payload, _ENVELOPE)
            self.transcript.identify(payload)
        step = Step()
        entries = indexed(payload)
        self.transcript.garbled |= len(entries) < len(payload["choices"])
        for index, entry in entries:
            choice = self.transcript.choice(index)
            if fragments := self.read_choice(choice, entry):
                step.fragments += fragments
                fields = {fragment.field for fragment in fragments}
                resumes = (TOOL, "content") if fields == {"reasoning"} else (TOOL,)  # a thought may split a sentence
                choice.growing = fields | {name for name in choice.growing if name.startswith(resumes)}
            if self.holds_signed(entry):
                step.signed |= {(index, "reasoning")}
            if reason := entry.get("finish_reason"):
                choice.finish_reason, choice.growing, step.finishing = str(reason), set(), True
        return step

    def scrub(self, payload: Json, choices: Collection[int]) -> None:
        for index, entry in indexed(payload):
            if index in choices:
                for key in payload.keys() - {*_ENVELOPE, "choices", "usage", "error"}:
                    del payload[key]
                for key in entry.keys() - {"index", "message", "delta", "text", "finish_reason"}:
                    entry[key] = None

    def without_calls(self, payload: Json, choices: Collection[int]) -> Json | None:
        for entry in (entry for index, entry in indexed(payload) if index in choices):
            for message in (obj(entry.get("message")), obj(entry.get("delta"))):
                message.pop("tool_calls", None)
                message.pop("function_call", None)
            if entry.get("finish_reason") in ("tool_calls", "function_call"):
                entry["finish_reason"] = "stop"
        return payload

    def add_text(self, payload: Json, choice: int, text: str) -> None:
        for index, entry in indexed(payload):
            if index == choice and not self.streamed:
                obj(entry.get("message"))["content"] = text

    def text_events(self, choice: int, text: str) -> list[tuple[bytes, Json]]:
        said = {"index": choice, **self.saying(choice, text, streamed=True), "finish_reason": None}
        return [(b"", self._wrap(self.chunk_object, [said]))]

    def stand_in(self, request: Json) -> None:
        self._envelope = {"model": model_of(request) or ""}
        self._own_usage = {"usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}}

    def blocked_body(self, payload: Json | None, choices: Collection[int], message: str) -> Json:
        kept = {index: entry for index, entry in indexed(payload or {}) if index not in choices}
        for index in choices:
            notice = self.saying(index, message, streamed=False)
            kept[index] = {"index": index, **notice, "logprobs": None, "finish_reason": "content_filter"}
        usage = only(payload or self._own_usage, ("usage",))
        return self._wrap(self.body_object, [kept[index] for index in sorted(kept)]) | usage

    def without(self, payload: Json, choices: Collection[int]) -> Json | None:
        kept = [entry for index, entry in indexed(payload) if index not in choices]
        usage_alone = payload.get("usage") and not payload.get("choices")
        return only(payload, (*_ENVELOPE, "usage")) | {"choices": kept} if kept or usage_alone else None

    def blocked_events(self, choice: int, message: str) -> list[tuple[bytes, Json]]:
        ending = {"index": choice, **self.saying(choice, "", streamed=True), "finish_reason": "content_filter"}
        said = self.text_events(choice, f"\n\n{message}" if message and choice in self._spoken else message)
        return [*said, (b"", self._wrap(self.chunk_object, [ending]))]

    def verdict_event(self, verdict: Json) -> bytes:
        silent = {"index": 0, **self.saying(0, "", streamed=True), "finish_reason": None}
        return sse.encode(self._wrap(self.chunk_object, [silent]) | {"guard": verdict})

    def _wrap(self, kind: str, choices: list[Json]) -> Json:
        defaults = {"id": "guard", "created": int(time.time()), "model": ""}
        return defaults | self._envelope | {"object": kind, "choices": choices}
