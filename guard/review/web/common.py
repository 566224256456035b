"""What the API and the page share."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from guard.core.errors import GuardError
from guard.review import export
from guard.review.archive import DETAILS, Archive, following
from guard.review.database import Unavailable
from guard.review.filters import Filters
from guard.review.store import IN_TRANSIT_S, Store

T = TypeVar("T")

PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
NOT_STORED = "no stored answer has this id: it expired, was deleted, or passed and was not sampled"
SMALL_BODY_BYTES = 16_384
_EXPORT_PAGE = 100


def fault(error: GuardError | HTTPException) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    return 503 if isinstance(error, Unavailable) else 400, str(error)


def verdict_id(request: Request) -> str:
    id: str = request.path_params["id"]
    if not re.fullmatch(r"[\w-]{1,100}", id, re.ASCII):
        raise HTTPException(404, "this is not a verdict's id")
    return id


async def small_body(request: Request, most: int = SMALL_BODY_BYTES) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise HTTPException(413, f"the body is over {most:,} bytes")
    return body


async def found(store: Store, query: Callable[[Archive], T | None]) -> T:
    """The result of a query about one id. A miss is tried again, as another worker may be about to write it."""
    for pause_s in (0, IN_TRANSIT_S / 5, IN_TRANSIT_S):
        await asyncio.sleep(pause_s)
        if result := await store.read(query):
            return result
    raise HTTPException(404, NOT_STORED)


async def delete_matching(store: Store, filters: Filters) -> int:
    """A batch at a time, so that writes are not held up."""
    deleted = 0
    while batch := await store.read(lambda archive: archive.delete_some(filters)):
        deleted += batch
    return deleted


async def download(store: Store, query: dict[str, str]) -> Response:
    """Every answer that the filters match, streamed a page at a time."""
    form = query.pop("format", "jsonl")
    if form not in export.FORMATS:
        raise GuardError("format: must be jsonl or csv")
    filters = Filters.parse({**query, "limit": str(_EXPORT_PAGE)})
    populations = export.populations(await store.read(lambda archive: archive.tally(filters.scope())))
    media_type, head, line = export.FORMATS[form]

    def chunk(archive: Archive) -> str | None:
        nonlocal filters
        if not (page := archive.page(filters, *DETAILS)):
            return None
        filters = following(filters, page)
        return "".join(line(export.record(row, populations)) for row in page)

    async def chunks() -> AsyncIterator[str]:
        yield head
        while (text := await store.read(chunk)) is not None:
            yield text

    headers = {**PRIVATE, "Content-Disposition": f'attachment; filename="guard-answers.{form}"'}
    return StreamingResponse(chunks(), media_type=media_type, headers=headers)
