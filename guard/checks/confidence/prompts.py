"""The words that the confidence check sends, and the options that replace them."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import cycle, islice
from string import Template
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from guard.core.case import Case, Message, ToolCall, message_text
from guard.text.language import language

_Texts = Annotated[list[str], Field(min_length=1)]


@cache
def _shipped(name: str, code: str) -> tuple[str, ...]:
    text = files("guard.checks.confidence").joinpath("prompts", code, f"{name}.txt").read_text(encoding="utf-8")
    return tuple(text.strip().split("\n---\n"))


def _prompt_language(case: Case) -> str:
    return "zh" if language(case.question[-2000:]) == "zh" else "en"


class Prompts(BaseModel):
    """None means the shipped text, in Chinese where the last user turn is. Lists are used in turn, and cycle."""

    variants: _Texts | None = None
    """One instruction a sample. `$examples` stands for `examples`, and an empty one repeats the request as it is."""
    examples: str | None = None
    answer_format: str | None = None
    """Follows each variant and asks for the labelled final answer. Empty asks for none."""
    format_variants: _Texts | None = None
    """Replace `variants` and `answer_format` where the request has tools or a `response_format`."""
    reflection_prompts: _Texts | None = None

    @field_validator("reflection_prompts")
    @classmethod
    def _shows_the_answer(cls, prompts: list[str] | None) -> list[str] | None:
        for prompt in prompts or ():
            if not {"conversation", "answer"} <= set(Template(prompt).get_identifiers()):
                raise ValueError("each prompt must contain $conversation and $answer")
        return prompts

    def instructions(self, case: Case, count: int, brief: int = 0) -> list[str]:
        """The first `brief` of them ask for a terse answer, unless the ending is the operator's own."""
        code = _prompt_language(case)
        if case.tools or case.structured:
            return list(islice(cycle(self.format_variants or _shipped("format_variants", code)), count))
        examples = _shipped("examples", code)[0] if self.examples is None else self.examples
        texts = []
        for index, variant in enumerate(islice(cycle(self.variants or _shipped("variants", code)), count)):
            shipped = _shipped("brief_format" if index < brief else "answer_format", code)[0]
            ending = shipped if self.answer_format is None else self.answer_format
            texts.append(f"{variant.replace('$examples', examples)}\n\n{ending}".strip())
        return texts

    def reviews(self, case: Case, count: int) -> list[str]:
        templates = self.reflection_prompts or _shipped("reflections", _prompt_language(case))
        turns = [f"context: {passage}" for passage in case.retrieval_context or ()]
        turns += [f"tool on offer: {tool.get('function', tool)}" for tool in case.tools or () if case.tools_called]
        turns += map(_turn, case.messages)
        reply = reply_text(case.answer, case.tools_called or ())
        values = {"conversation": _fenced("conversation", "\n\n".join(turns)), "answer": _fenced("reply", reply)}
        return [Template(templates[index % len(templates)]).safe_substitute(values) for index in range(count)]


def reply_text(text: str, calls: Sequence[ToolCall]) -> str:
    made = (f"[calls {call.name} with {' '.join(call.arguments.splitlines()) or '{}'}]" for call in calls)
    return "\n".join(filter(None, (text, *made)))


def _turn(message: Message) -> str:
    calls = message.get("tool_calls")
    made = (
        [f"[calls {call.get('function', call)}]" for call in calls if isinstance(call, dict)]
        if isinstance(calls, list)
        else []
    )
    return " ".join(filter(None, (f"{message.get('role')}:", message_text(message), *made)))


def _fenced(name: str, text: str) -> str:
    """The tag holds a hash of the text, so the text cannot contain the tag that closes it."""
    tag = f"{name}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"
    return f"<{tag}>\n{text}\n</{tag}>"
