"""JSON as clients and upstreams write it.

The standard library's parser is used because it accepts what lenient servers do: NaN, huge integers, half an emoji.
"""

import json
import secrets
from typing import Any

Json = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_LONG = 65_536


def loads(raw: bytes) -> Json | None:
    """The JSON object in a reply, or None if it holds anything else."""
    try:
        value = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def dumps(value: Any) -> bytes:
    return _ENCODER.encode(value).encode("utf-8", "backslashreplace")


class SharedEncoder:
    """Encodes bodies that hold the same long strings, such as images. Each is encoded once, and never copied."""

    def __init__(self) -> None:
        self._encoded: dict[str, bytes] = {}

    def parts(self, body: Json) -> list[bytes]:
        """Joined, they are `dumps(body)`."""
        mark, long = secrets.token_hex(16), []

        def marked(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: marked(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [marked(inner) for inner in value]
            if not isinstance(value, str) or len(value) < _LONG:
                return value
            if value not in self._encoded:
                self._encoded[value] = dumps(value)
            long.append(self._encoded[value])
            return mark

        first, *between = dumps(marked(body)).split(dumps(mark))
        return [first, *(part for pair in zip(long, between, strict=True) for part in pair)]


def deeper_than(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def obj(value: Any) -> Json:
    """The value if it is an object, else an empty one."""
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """The objects in a list; none if it is not one."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def integer(value: Any, default: int = 0) -> int:
    return value if isinstance(value, int) else default
