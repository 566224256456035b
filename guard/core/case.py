"""What is judged, free of any wire format."""

import json
import re
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from guard.text.content import answer_start, well_formed

Message = dict[str, Any]
"""A chat message, as Chat Completions spells it."""

_ESCAPE = re.compile(r"\\(.)")
_BLANKS = {"n": " \n", "r": "  ", "t": "  "}
_ARGUMENT_KEYS = ("arguments", "inputparameters", "args", "input", "toolinput", "parameters", "params")
_KEY_STYLE = str.maketrans("", "", "_- ")


def message_text(message: Message) -> str:
    """A message's text, whether its content is a string, a list of parts or null."""
    content = message.get("content")
    if isinstance(content, list):
        texts = (part.get("text") or part.get("refusal") if isinstance(part, dict) else part for part in content)
        content = "\n".join(text for text in texts if isinstance(text, str))
    return well_formed(content) if isinstance(content, str) else ""


class ToolCall(BaseModel):
    """One call of a tool. A bare name is accepted too, and the shapes of OpenAI, Anthropic, LangChain and DeepEval."""

    model_config = ConfigDict(frozen=True)

    name: str
    input_parameters: dict[str, Any] | str | None = None
    """The arguments. They stay a string where the model did not write a JSON object."""
    output: Any = None

    @model_validator(mode="before")
    @classmethod
    def _other_shapes(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"name": value}
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("function"), dict):
            value = value["function"]
        given = {str(key).lower().translate(_KEY_STYLE): item for key, item in value.items()}
        arguments = next((given[key] for key in _ARGUMENT_KEYS if given.get(key) is not None), None)
        # Arguments that were overlooked would go unread, and would match any others.
        strays = (key for key, item in value.items() if item and isinstance(item, dict) and item != given.get("output"))
        if arguments is None and (stray := next(strays, None)) is not None:
            raise ValueError(f"unknown key {str(stray)[:40]!r}; a call's arguments go under input_parameters")
        return given | {"input_parameters": arguments}

    @field_validator("input_parameters")
    @classmethod
    def _parse(cls, value: dict[str, Any] | str | None) -> dict[str, Any] | str | None:
        if not isinstance(value, str):
            return value
        try:
            parsed = json.loads(value.strip() or "{}")
        except (ValueError, RecursionError):
            return value
        return parsed if isinstance(parsed, dict) else value

    @property
    def arguments(self) -> str:
        """The arguments as JSON, one value a line, with no character escaped that need not be."""
        if isinstance(self.input_parameters, dict):
            return json.dumps(self.input_parameters, ensure_ascii=False, indent=0)
        return self.input_parameters or ""


class Token(BaseModel):
    """One generated token, with the log-probabilities of the likeliest tokens at its place."""

    token: str
    top: dict[str, float]


class Reply(BaseModel):
    """What a model said to one of our own calls. `text` holds no reasoning."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str = ""
    refusal: str | None = None
    tool_calls: list[ToolCall] = []
    logprobs: list[Token] = []
    """Empty unless asked for and given. It may begin with the tokens of a `<think>` block."""

    @classmethod
    def of(cls, given: "str | Reply") -> "Reply":
        return cls(text=given[answer_start(given) :]) if isinstance(given, str) else given


class Contestant(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    actual_output: str


class Case(BaseModel):
    """A request and its answer. Where DeepEval has a field, the name is DeepEval's."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    input: str | list[Message]
    actual_output: str = ""
    """The content as the client gets it, any `<think>` block included. Most checks want `answer`."""
    reasoning: str | None = None
    refusal: str | None = None
    expected_output: str | None = None
    retrieval_context: list[str] | None = None
    context: list[str] | None = None
    tools: list[dict[str, Any]] | None = None
    """The tools on offer, as Chat Completions spells them."""
    tools_called: list[ToolCall] | None = None
    expected_tools: list[ToolCall] | None = None
    response_format: dict[str, Any] | None = None
    contestants: list[Contestant] | None = None
    samples: list[str | Reply] | None = None
    reflections: list[str] | None = None
    model: str | None = None

    @field_validator("actual_output", mode="before")
    @classmethod
    def _null_is_empty(cls, value: Any) -> Any:
        return "" if value is None else value

    @field_validator("retrieval_context", "context", mode="before")
    @classmethod
    def _one_passage(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @property
    def messages(self) -> list[Message]:
        return [{"role": "user", "content": self.input}] if isinstance(self.input, str) else self.input

    @property
    def question(self) -> str:
        """The text of the last user turn."""
        return next((message_text(m) for m in reversed(self.messages) if m.get("role") == "user"), "")

    @property
    def system_prompt(self) -> str:
        return "\n".join(message_text(m) for m in self.messages if m.get("role") in ("system", "developer"))

    @property
    def attachments(self) -> list[dict[str, Any]]:
        """The content parts of user turns that are not text, such as images."""
        turns = (m["content"] for m in self.messages if m.get("role") == "user" and isinstance(m.get("content"), list))
        return [part for parts in turns for part in parts if isinstance(part, dict) and part.get("type") != "text"]

    @property
    def structured(self) -> bool:
        """Whether the request demands JSON or another fixed form."""
        return self.response_format is not None and self.response_format.get("type") != "text"

    @property
    def answer_start(self) -> int:
        """Add this to an offset in `answer` to get a span of the `content` field."""
        return answer_start(self.actual_output)

    @property
    def answer(self) -> str:
        return self.actual_output[self.answer_start :]

    def texts(self) -> dict[str, str]:
        """All that the model wrote and the client gets, by the field name that spans use. Empty fields are left out.

        `tool_calls.N` is that call's `arguments`, with escaped line breaks turned into as many blanks.
        """
        fields = {"content": self.actual_output, "reasoning": self.reasoning, "refusal": self.refusal}
        for index, call in enumerate(self.tools_called or ()):
            fields[f"tool_calls.{index}"] = _ESCAPE.sub(lambda m: _BLANKS.get(m[1], m[0]), call.arguments)
        return {name: text for name, text in fields.items() if text and not text.isspace()}
