"""What the rest of the guard needs to know about a route's wire format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from guard.core.case import Case, Message, Token
from guard.formats import sse
from guard.formats.transcript import Step, Transcript
from guard.formats.turns import Place
from guard.formats.wire import Json, integer, loads, objects, string
from guard.text.content import well_formed

RUNS_HOSTED = "another call could run a hosted tool again"
ONLY_WARMS = "the request only warms the prompt cache"

_THINKING = (
    "chat_template_kwargs", "enable_thinking", "think", "thinking", "thinking_budget", "thinking_token_budget",
    "reasoning", "reasoning_effort",
)  # fmt: skip
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error"}


class Reader(ABC):
    """Reads one reply, plain or streamed, and writes the events with which the guard ends a stream."""

    def __init__(self) -> None:
        self.transcript = Transcript()
        self.streamed = True
        self.commentary_field = "reasoning"
        """Where a message on the way to the answer goes. The checks read it as they do reasoning."""

    def read_body(self, raw: bytes) -> tuple[Json | None, Step]:
        payload = loads(raw)
        self.transcript.ended, self.streamed = True, False
        return payload, self._read_any(payload)

    def read_event(self, event: sse.Event) -> tuple[Json | None, Step]:
        if not event.data:
            return None, Step()
        if event.data == sse.DONE:
            self.transcript.ended = True
            return None, Step(last=True)
        payload = loads(event.data)
        return payload, self._read_any(payload)

    def read_all(self, raw: bytes, streamed: bool) -> None:
        """Read a reply that has already arrived."""
        if not streamed:
            self.read_body(raw)
            return
        splitter = sse.Splitter()
        for event in (*splitter.feed(raw), *splitter.close()):
            if self.read_event(event)[1].last:
                break

    def _read_any(self, payload: Json | None) -> Step:
        if payload is None:
            self.transcript.garbled = True
            return Step(known=False)
        step = self.read(payload)
        if payload.get("error") or payload.get("type") == "error":
            self.transcript.error = step.last = True
        elif not step.known:
            self.transcript.unknown = True
        if step.fragments and self.transcript.on_text:
            self.transcript.on_text()
        return step

    @abstractmethod
    def read(self, payload: Json) -> Step:
        """Add a body or an event to the transcript."""

    @abstractmethod
    def scrub(self, payload: Json, choices: Collection[int]) -> None:
        """Remove what else gives away these choices' edited text, such as logprobs."""

    def without_signed(self, payload: Json, choices: Collection[int]) -> Json | None:
        """What may still be sent of a body or an event once an edit has voided these choices' signed reasoning."""
        return payload

    def edited_events(self, name: bytes, payload: Json) -> list[tuple[bytes, Json]]:
        """The named events to send for one of a stream that has been edited."""
        return [(name, payload)]

    @abstractmethod
    def without_calls(self, payload: Json, choices: Collection[int]) -> Json | None:
        """What may still be sent of a body or an event once these choices' tool calls are withheld."""

    @abstractmethod
    def add_text(self, payload: Json, choice: int, text: str) -> None:
        """Give a text to a choice that has none, in a body or in an event that repeats the whole reply."""

    @abstractmethod
    def text_events(self, choice: int, text: str) -> list[tuple[bytes, Json]]:
        """The named events that add to the text which the client has so far, or begin one."""

    @abstractmethod
    def stand_in(self, request: Json) -> None:
        """No reply will be read, so a block names the request's model, and reports that no tokens were used."""

    @abstractmethod
    def blocked_body(self, payload: Json | None, choices: Collection[int], message: str) -> Json:
        """A body with the message in place of these choices, and nothing else of them."""

    @abstractmethod
    def without(self, payload: Json, choices: Collection[int]) -> Json | None:
        """What may still be sent of an event once these choices are blocked."""

    @abstractmethod
    def sent(self, payload: Json) -> None:
        """Note an event that the client has, so that a block can continue from it."""

    @abstractmethod
    def blocked_events(self, choice: int, message: str) -> list[tuple[bytes, Json]]:
        """The named events that end a blocked choice. The last one is a finishing event."""

    @abstractmethod
    def verdict_event(self, verdict: Json) -> bytes:
        """Carries the verdict where the stream has no finishing event, without claiming that it finished."""


class Format(ABC):
    route: ClassVar[str]
    end_of_stream: ClassVar[bytes] = b"data: [DONE]\n\n"
    closing_marks: ClassVar[tuple[bytes, ...]] = (sse.DONE,)
    """Bytes by which a stream shows, unparsed, that its answer is complete."""
    token_field: ClassVar[str | None] = None
    """The name of the cap on tokens, where the format leaves providers no choice."""
    stop_field: ClassVar[str | None] = "stop"
    needs_cap: ClassVar[bool] = False
    takes_n: ClassVar[bool] = True
    streaming: ClassVar[Json] = {"stream": True, "stream_options": {"include_usage": True}}
    """The keys that ask for a stream which reports its usage."""

    @abstractmethod
    def reader(self) -> Reader: ...

    @abstractmethod
    def prompt(self, body: Json, choice: int = 0) -> Case:
        """The request as a case with no answer. Raises `GuardError` only for what no upstream would take."""

    def skip_stand_in(self, body: Json) -> bool:
        """Where the request continues a reply that the upstream never made, lead it past that. True if it did."""
        return False

    def turns(self, body: Json) -> list[Message]:
        """The whole input, whichever choice it is for."""
        return self.prompt(body).messages

    def is_text(self, body: Json) -> bool:
        """False where the input is given as token ids or embeddings."""
        return True

    @abstractmethod
    def texts(self, body: Json) -> Iterator[Place]:
        """Every string of the conversation that may be rewritten: never signed reasoning, ids, URLs or binary data.

        An earlier call's arguments are one JSON text.
        """

    @abstractmethod
    def unrepeatable(self, body: Json) -> str | None:
        """Why the request must not be sent again, if so. A tool or an item of an unknown kind is reason enough."""

    @abstractmethod
    def sample(self, body: Json, instruction: str, *, marked: bool = False) -> Json:
        """The request with the instruction after all else, or without it where it would change what comes before.

        `marked` asks for a cache breakpoint between the two.
        """

    @abstractmethod
    def question(self, text: str, attachments: Sequence[Json], logprobs: bool) -> Json:
        """A request of one user message."""

    def error(self, status: int, code: str, message: str) -> Json:
        """An error of the guard's own."""
        kind = _ERROR_TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def error_event(self, status: int, code: str, message: str) -> bytes:
        """The same, in a stream that has begun."""
        return sse.encode(self.error(status, code, message))

    def user(self, body: Json) -> str | None:
        """The app's name for its end user."""
        return well_formed(string(body.get("safety_identifier")) or string(body.get("user"))) or None

    def identity(self, body: Json) -> Json:
        """The keys that say on whose behalf a call is made."""
        return only(body, ("user", "safety_identifier", "prompt_cache_key", "appId"))

    def thinking(self, body: Json) -> Json:
        """The keys that say whether the model thinks, and how hard."""
        return only(body, _THINKING)

    def choice_count(self, body: Json) -> int:
        """How many choices the request asks for."""
        return max(1, integer(body.get("n")))

    def history_hidden(self, body: Json) -> bool:
        """Whether the upstream holds a part of the conversation that the request does not show."""
        return False


def model_of(body: Json) -> str | None:
    return well_formed(string(body.get("model"))) or None


def only(source: Mapping[str, Any], keys: Collection[str]) -> Json:
    return {key: value for key, value in source.items() if key in keys}


def tokens(entries: Any) -> list[Token]:
    """Logprobs as Chat Completions and Responses both list them."""
    found = []
    for entry in objects(entries):
        rivals = (*objects(entry.get("top_logprobs")), entry)
        top = {string(r.get("token")): r["logprob"] for r in rivals if isinstance(r.get("logprob"), int | float)}
        found.append(Token.model_construct(token=string(entry.get("token")), top=top))
    return found
