"""The JSON routes. They take the admin token as a bearer and never a cookie, so no other site can call them."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, StrictBool, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from guard.core.errors import GuardError, explain
from guard.review.archive import Row
from guard.review.filters import Filters, cursor_after
from guard.review.identity import ATTRIBUTION
from guard.review.store import Store
from guard.review.web.access import CLOSED, Access
from guard.review.web.common import PRIVATE, delete_matching, download, fault, found, small_body, verdict_id

Handler = Callable[[Request], Awaitable[Response]]

_SHOWN = ("model", "keep_probability", "answer_correct", "from_queue", "question", "answer", "modified", *ATTRIBUTION)


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    answer_correct: StrictBool | None
    from_queue: StrictBool = False


class Api:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._access = access

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "/guard/scores/{id}", self._scores, admin=False),
            self._route("GET", "/guard/verdicts", self._list),
            self._route("DELETE", "/guard/verdicts", self._delete_matching),
            self._route("GET", "/guard/verdicts/export", self._export),
            self._route("GET", "/guard/verdicts/queue", self._queue),
            self._route("GET", "/guard/verdicts/{id}", self._get),
            self._route("DELETE", "/guard/verdicts/{id}", self._delete),
            self._route("POST", "/guard/verdicts/{id}/feedback", self._feedback),
        ]

    def _route(self, method: str, path: str, handler: Handler, *, admin: bool = True) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                if admin and self._access.closed:
                    raise HTTPException(403, CLOSED)
                if admin and not self._access.has_bearer(request):
                    raise HTTPException(401, "send the admin token as Authorization: Bearer TOKEN")
                return await handler(request)
            except (GuardError, HTTPException) as error:
                status, message = fault(error)
                if status == 503 and not admin:
                    message = "the store is unavailable"
                response = _json({"error": {"message": message, "type": "guard_error"}}, status)
                if status == 401:
                    response.headers["WWW-Authenticate"] = "Bearer"
                return response

        return Route(path, endpoint, methods=[method])

    async def _scores(self, request: Request) -> Response:
        scores = await self._store.scores(verdict_id(request))
        if scores is None:
            raise HTTPException(404, "no recent verdict has this id")
        return _json(scores, 200 if "action" in scores else 202)

    async def _list(self, request: Request) -> Response:
        filters = Filters.parse(request.query_params)
        page = await self._store.read(lambda archive: archive.page(filters))
        more = len(page) == filters.limit
        return _json({"verdicts": [_summary(row) for row in page], "cursor": cursor_after(page[-1]) if more else None})

    async def _export(self, request: Request) -> Response:
        return await download(self._store, dict(request.query_params))

    async def _queue(self, request: Request) -> Response:
        filters = Filters.parse(request.query_params).for_queue()
        row = await self._store.read(lambda archive: archive.next_in_queue(filters))
        return _json(_whole(row)) if row else Response(status_code=204)

    async def _get(self, request: Request) -> Response:
        id = verdict_id(request)
        return _json(_whole(await found(self._store, lambda archive: archive.get(id))))

    async def _delete(self, request: Request) -> Response:
        id = verdict_id(request)
        await found(self._store, lambda archive: archive.delete(id))
        return Response(status_code=204)

    async def _delete_matching(self, request: Request) -> Response:
        filters = Filters.for_deleting(request.query_params.multi_items())
        return _json({"deleted": await delete_matching(self._store, filters)})

    async def _feedback(self, request: Request) -> Response:
        id = verdict_id(request)
        try:
            given = Feedback.model_validate_json(await small_body(request))
        except ValidationError as error:
            raise GuardError(explain(error)) from None
        await found(self._store, lambda archive: archive.label(id, given.answer_correct, from_queue=given.from_queue))
        return _json({"id": id, "answer_correct": given.answer_correct})


def _json(body: Any, status: int = 200) -> Response:
    return JSONResponse(body, status, PRIVATE)


def _summary(row: Row) -> Row:
    return {
        **{name: row[name] for name in ("id", "action", "cause", "mode", "policy", "confidence", *_SHOWN)},
        "reasons": row["reasons"].split(", ") if row["reasons"] else [],
        "created_at": row["created_at"].isoformat(),
    }


def _whole(row: Row) -> Row:
    return {**_summary(row), **row["verdict"], "cases": row["cases"], "original": row["original"]}
