"""Reading from a request whose it is."""

import re
from typing import Annotated

from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from guard.config import Client
from guard.core import tracing
from guard.core.attribution import Attribution
from guard.core.errors import GuardError, explain
from guard.proxy.connection import Connection
from guard.text.content import well_formed

_LONGEST = 256
_TRACEPARENT = re.compile(r"[\da-f]{2}-(?!0{32})([\da-f]{32})-[\da-f]{16}-[\da-f]{2}")
_Key = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
_Value = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=_LONGEST), Field(coerce_numbers_to_str=True)
]
_TAGS: TypeAdapter[dict[str, str]] = TypeAdapter(Annotated[dict[_Key, _Value], Field(max_length=16)])


def attribution_of(connection: Connection, client: Client | None, user: str | None, tags: object) -> Attribution:
    """`tags` are the body's, which override those of `X-Guard-Tags: k=v, k=v`."""
    written = connection.headers.get(b"x-guard-tags", b"").decode(errors="replace")
    pairs = (pair.partition("=") for pair in written.split(",") if pair.strip())
    traced = _TRACEPARENT.match(connection.header(b"traceparent"))
    return Attribution(
        client=client.name if client else None,
        user=well_formed(user[:_LONGEST]) if user else None,
        tags=_valid({key: value for key, _, value in pairs}, "X-Guard-Tags") | _valid(tags, "tags"),
        trace_id=tracing.tracer.trace_id() or (traced[1] if traced else None),
    )


def _valid(tags: object, where: str) -> dict[str, str]:
    try:
        return _TAGS.validate_python(tags) if tags else {}
    except ValidationError as error:
        raise GuardError(explain(error, where)) from None
