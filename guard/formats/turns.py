"""What the formats' requests share: a list of turns, whose content is a string or a list of parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from guard.formats.transcript import Encoded
from guard.formats.wire import Json, objects, string

_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


class Place(NamedTuple):
    """A string in a request, as the object or list that holds it and its key or index there."""

    holder: Any
    key: Any
    by_model: bool = False
    """It is part of an earlier reply."""


def strings(holder: Json, *keys: str) -> Iterator[Place]:
    return (Place(holder, key) for key in keys if isinstance(holder.get(key), str))


def arguments(holder: Json, *keys: str) -> Iterator[Place]:
    """An object or a list is one JSON text, so that its keys and numbers are read too, and a key labels its value."""
    yield from strings(holder, *keys)
    for key in keys:
        if isinstance(holder.get(key), dict | list):
            yield Place(Encoded(holder, key, sort_keys=False), key)


def content_texts(holder: Json, key: str, *part_keys: str) -> Iterator[Place]:
    yield from strings(holder, key)
    if isinstance(parts := holder.get(key), list):
        for at, part in enumerate(parts):
            if isinstance(part, str):
                yield Place(parts, at)
            elif isinstance(part, dict):
                yield from strings(part, *part_keys)


def in_turn(turn: Json, places: Iterable[Place]) -> Iterator[Place]:
    """The places, marked as the model's if the turn is an answer or, in Responses, a call."""
    by_model = turn.get("role") == "assistant" or string(turn.get("type")).endswith("_call")
    return (place._replace(by_model=by_model) for place in places)


def as_parts(content: Any, part_type: str) -> list[Any]:
    return content if isinstance(content, list) else [{"type": part_type, "text": string(content)}]


def takes_instruction(turns: Sequence[Json], from_user: Callable[[Json], bool], thinks: Callable[[Json], bool]) -> bool:
    """Whether words can follow these turns and leave what the model reads of them as it is.

    A last turn of the assistant's may be continued. And servers drop the reasoning of a tool loop once the user speaks.
    """
    if turns and turns[-1].get("role") == "assistant":
        return False
    for turn in reversed(turns):
        if from_user(turn):
            break
        if thinks(turn):
            return False
    return True


def instructed(turns: Sequence[Json], instruction: str, part_type: str, *, marked: bool) -> list[Json]:
    """The instruction goes after all else. It extends a last user turn, since strict templates refuse two in a row.

    If `marked`, the last turn instead stays whole and ends in a breakpoint, where OpenAI has cached the user's call.
    """
    *earlier, last = turns or [{}]
    own = {"role": "user", "content": instruction}
    key = "content" if "role" in last else "output"
    if marked and last.get(key) and string(last.get("type")) in ("", "message", "function_call_output"):
        *parts, end = objects(as_parts(last[key], part_type)) or [{}]
        return [*earlier, last | {key: [*parts, _BREAKPOINT | end]}, own]
    if last.get("role") != "user":
        return [*turns, own]
    content = last.get("content")
    if isinstance(content, list):
        return [*earlier, last | {"content": [*content, {"type": part_type, "text": f"\n\n{instruction}"}]}]
    return [*earlier, last | {"content": f"{string(content)}\n\n{instruction}"}]


def from_user(turn: Json) -> bool:
    return turn.get("role") == "user"
