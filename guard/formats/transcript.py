"""What a reply says, gathered from a body or from a stream's events, with a way back to where each fragment stood."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from guard.core.case import Case, Reply, Token, ToolCall
from guard.core.finding import Finding
from guard.formats.wire import Json, integer, obj, string
from guard.text.content import answer_start, well_formed

TOOL = "tool_calls."
"""A tool call's field is this, then its place among the choice's calls."""


@dataclass(slots=True)
class Fragment:
    """`holder[key]`, in a parsed payload, is characters `start` to `end` of a choice's field."""

    choice: int
    field: str
    start: int
    end: int
    holder: Json
    key: str


class Encoded(Json):
    """A holder for a value that came as an object, not as a string: it shows JSON text, and writes edits back."""

    def __init__(self, holder: Json, key: str, *, sort_keys: bool = True) -> None:
        super().__init__({key: json.dumps(holder[key], ensure_ascii=False, sort_keys=sort_keys)})
        self._holder = holder

    def __setitem__(self, key: str, text: str) -> None:
        super().__setitem__(key, text)
        try:
            self._holder[key] = json.loads(text)
        except ValueError:  # the call came in several objects, and another holds its new text
            self._holder[key] = text


@dataclass(slots=True)
class Step:
    """What one event added."""

    fragments: list[Fragment] = field(default_factory=list)
    finishing: bool = False
    """It gives a finish reason, so it may be the event that carries the verdict."""
    last: bool = False
    """Clients read no answer after it."""
    known: bool = True
    signed: frozenset[tuple[int, str]] = frozenset()
    """If it holds part of a signed block of reasoning: the choices' fields in which an edit voids the signature."""
    closes_text: bool = False
    """After it, clients take no more text for the part of the answer that was being written."""


class Choice:
    def __init__(self, index: int) -> None:
        self.index = index
        self.lengths: dict[str, int] = defaultdict(int)
        self.tool_names: dict[str, str] = {}
        self.growing: set[str] = set()
        """The fields that may be in mid-sentence or mid-call."""
        self.finish_reason: str | None = None
        self.logprobs: list[Token] = []
        self._texts: dict[str, io.StringIO] = defaultdict(lambda: io.StringIO(newline=""))
        self._tool_fields: dict[Hashable, str] = {}

    def append(self, name: str, holder: Json, key: str) -> Fragment:
        start, text = self.lengths[name], self._texts[name]
        text.seek(start)
        end = self.lengths[name] = start + text.write(holder[key])
        return Fragment(self.index, name, start, end, holder, key)

    def text(self, name: str, start: int = 0, end: int | None = None) -> str:
        text = self._texts[name]
        text.seek(start)
        return text.read(None if end is None else end - start)

    def tool_field(self, key: Hashable) -> str:
        """The field of the call that the wire format knows by `key`."""
        if key not in self._tool_fields:
            name = self._tool_fields[key] = f"{TOOL}{len(self._tool_fields)}"
            self.tool_names[name] = ""
        return self._tool_fields[key]

    def tool_call(self, name: str) -> ToolCall:
        return ToolCall(name=well_formed(self.tool_names[name]), input_parameters=well_formed(self.text(name)))

    def case(self, prompt: Case) -> Case:
        return prompt.model_copy(
            update={
                "actual_output": well_formed(self.text("content")),
                "reasoning": well_formed(self.text("reasoning")) or None,
                "refusal": well_formed(self.text("refusal")) or None,
                "tools_called": [self.tool_call(name) for name in self.tool_names] or None,
            }
        )

    def reply(self) -> Reply:
        content = well_formed(self.text("content"))
        return Reply(
            text=content[answer_start(content) :],
            refusal=well_formed(self.text("refusal")) or None,
            tool_calls=[self.tool_call(name) for name in self.tool_names],
            logprobs=self.logprobs,
        )


class Transcript:
    def __init__(self) -> None:
        self.choices: dict[int, Choice] = {}
        self.response_id: str | None = None
        """The upstream's name for the reply."""
        self.usage: Json = {}
        self.on_text: Callable[[], None] | None = None
        """Called whenever more of the answer has been read."""
        self.ended = False
        """The body was whole, or the stream's closing event came."""
        self.thought = False
        """It holds a block of thinking, though perhaps none of its text."""
        self.error = False
        self.garbled = False
        """Something that is not JSON was relayed."""
        self.unknown = False
        """JSON of an unknown shape was relayed."""

    def choice(self, index: int) -> Choice:
        if index not in self.choices:
            self.choices[index] = Choice(index)
        return self.choices[index]

    def identify(self, reply: Json) -> None:
        self.response_id = self.response_id or well_formed(string(reply.get("id"))) or None

    @property
    def only_error(self) -> bool:
        return self.error and not any(any(choice.lengths.values()) for choice in self.choices.values())

    def complete(self, choice: Choice) -> bool:
        """Some servers give no finish reason and others no closing event, so either will do."""
        return not self.error and (self.ended or choice.finish_reason is not None)

    def _counts(self) -> tuple[int, int, int]:
        """The prompt's tokens, the completion's, and those of thinking that shows only in the total."""
        prompt = max(0, integer(self.usage.get("prompt_tokens", self.usage.get("input_tokens"))))
        completion = max(0, integer(self.usage.get("completion_tokens", self.usage.get("output_tokens"))))
        hidden = max(0, integer(self.usage.get("total_tokens")) - prompt - completion) if prompt else 0
        return prompt, completion, hidden

    def tokens(self) -> tuple[int, int]:
        """The prompt and completion tokens that the upstream reported."""
        prompt, completion, hidden = self._counts()
        return prompt, completion + hidden

    def reasoned(self) -> bool:
        details = obj(self.usage.get("completion_tokens_details") or self.usage.get("output_tokens_details"))
        return bool(self.thought or details.get("reasoning_tokens") or self._counts()[2]) or any(
            choice.text("reasoning") or answer_start(choice.text("content")) for choice in self.choices.values()
        )

    def trouble(self, choice: Choice) -> dict[str, Finding]:
        """A finding named `reply`, if there was more to the reply than the checks are shown."""
        if not self.complete(choice):
            return {"reply": Finding(status="failed", reason="The answer was cut off before its end.")}
        if self.garbled:
            return {"reply": Finding(status="failed", reason="Part of the reply could not be read.")}
        if self.unknown:
            return {"reply": Finding(status="partial", reason="Parts of an unknown kind were relayed unread.")}
        return {}
