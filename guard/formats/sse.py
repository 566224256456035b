"""Server-sent events, split so that the original bytes can be relayed."""

import re
from typing import NamedTuple

from guard.formats.wire import Json, dumps

DONE = b"[DONE]"
PING = b": keep-alive\n\n"

_BOM = b"\xef\xbb\xbf"
_BLANK_LINE = re.compile(rb"(?:\r\n|\n|\r(?!\n)){2}")


class Event(NamedTuple):
    raw: bytes
    """Joined in order, the events' `raw` is the stream, byte for byte."""
    data: bytes
    """Empty for a comment. A line that is no SSE field counts as data, so that nothing in it goes unnoticed."""
    name: bytes = b""


def _parse(raw: bytes) -> Event:
    data, name = [], b""
    for line in raw.removeprefix(_BOM).splitlines():  # bytes split on CR and LF alone, unlike str
        field, _, value = line.partition(b":")
        if field == b"data":
            data.append(value.strip())
        elif field == b"event":
            name = value.strip()
        elif field not in (b"", b"id", b"retry"):
            data.append(line.strip())
    return Event(raw, b"\n".join(data).strip(), name)


class Splitter:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> list[Event]:
        buffer = self._buffer
        searched = max(0, len(buffer) - 3)
        buffer += chunk
        events, start = [], 0
        for blank in _BLANK_LINE.finditer(buffer, searched):
            if blank.end() == len(buffer) and buffer.endswith(b"\n\r"):
                break  # the LF of a CRLF is still to come, and belongs to this event
            events.append(_parse(bytes(buffer[start : blank.end()])))
            start = blank.end()
        del buffer[:start]
        return events

    def close(self) -> list[Event]:
        """The last event, if the stream ended without its blank line."""
        rest = bytes(self._buffer)
        self._buffer.clear()
        return [_parse(rest)] if rest else []


def encode(payload: Json, name: bytes = b"") -> bytes:
    return (b"event: " + name + b"\n" if name else b"") + b"data: " + dumps(payload) + b"\n\n"


def in_doubt(content_type: str, request: Json) -> bool:
    """Whether the reply's type goes against the request. Servers ignore `stream`, and they mislabel replies."""
    labelled = "event-stream" in content_type.lower()
    return "json" in content_type.lower() and not labelled if request.get("stream") else labelled


def is_stream(content_type: str, request: Json, start: bytes) -> bool:
    """In doubt, the `start` of the body decides."""
    if in_doubt(content_type, request):
        return start.removeprefix(_BOM).lstrip().startswith((b"d", b"e", b"i", b"r", b":"))  # SSE's fields
    return bool(request.get("stream"))
