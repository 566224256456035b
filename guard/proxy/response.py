"""What a route answers with. Only the connection writes it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

from guard.formats.base import Format
from guard.formats.wire import Json, dumps
from guard.llm.endpoint import Headers
from guard.proxy.errors import HttpError
from guard.proxy.headers import JSON


@dataclass(frozen=True)
class Response:
    status: int
    headers: Headers
    body: bytes | AsyncIterator[bytes]
    """If it raises a network error the reply is left unfinished, which passes on an upstream's broken stream."""
    source: Literal["upstream", "guard"] = "upstream"
    """Whose doing the status is."""
    whole_events: bool = False
    """Whether the body comes in whole server-sent events, so that a comment or an error can go between any two."""
    ping_s: float | None = None
    """How long such a body may be silent before a comment is sent."""


def error_response(error: HttpError, form: Format, extra: Json | None = None, headers: Headers = ()) -> Response:
    retry = [(b"retry-after", b"1")] if error.status == 503 else []
    is_ours = not error.code.startswith("upstream_") and error.code != "content_filter"
    body = form.error(error.status, error.code, str(error)) | (extra or {})
    return Response(error.status, [JSON, *retry, *headers], dumps(body), "guard" if is_ours else "upstream")
