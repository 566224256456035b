"""The review page: server-rendered, with no script or style but its own two files."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from guard.core.errors import GuardError
from guard.review.archive import following
from guard.review.filters import Filters, cursor_after
from guard.review.store import Store
from guard.review.web import views
from guard.review.web.access import CLOSED, COOKIE, LOGIN_S, Access
from guard.review.web.common import PRIVATE, download, fault, found, small_body, verdict_id

Form = dict[str, str]
Handler = Callable[[Request, Form], Awaitable[Response]]

_ROOT = "/guard/ui"
_HEADERS = {
    **PRIVATE,
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
_LABELS = {"right": True, "wrong": False, "none": None}


class Pages:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._access = access
        self._templates = Environment(
            loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )

    def routes(self) -> list[BaseRoute]:
        return [
            self._route("GET", "", self._list),
            self._route("GET", "/", self._list),
            self._route("GET", "/queue", self._queue),
            self._route("GET", "/export", self._export),
            self._route("GET", "/verdicts/{id}", self._answer),
            self._route("POST", "/verdicts/{id}/label", self._label),
            self._route("POST", "/verdicts/{id}/delete", self._delete),
            self._route("POST", "/login", self._login, admin=False),
            self._route("POST", "/logout", self._logout),
            Mount(f"{_ROOT}/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]

    def _route(self, method: str, path: str, handler: Handler, *, admin: bool = True) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                if self._access.closed:
                    raise HTTPException(403, CLOSED)
                bearer = self._access.has_bearer(request)
                if admin and not bearer and not self._access.has_cookie(request):
                    here = path.format(id=quote(request.path_params.get("id", ""))) + _query(request)
                    return await self._page(request, "login", 401, then=here if method == "GET" else "", wrong=False)
                form = dict(parse_qsl((await small_body(request)).decode(errors="replace")))
                forged = not bearer and not self._access.is_form_key(request, form.get("key", ""))
                if admin and method == "POST" and forged:
                    raise HTTPException(403, "this form is out of date: go back and reload the page")
                return await handler(request, form)
            except (GuardError, HTTPException) as error:
                status, message = fault(error)
                return await self._page(request, "problem", status, message=message)

        return Route(_ROOT + path, endpoint, methods=[method])

    async def _page(self, request: Request, name: str, status: int = 200, **values: Any) -> Response:
        key = self._access.form_key(request) if self._access.has_cookie(request) else None
        values |= {"base": _base(request), "key": key, "page": name, "query": request.query_params}
        values["link"] = lambda path, **changes: _base(request) + path + _query(request, **changes)
        text = await asyncio.to_thread(self._templates.get_template(f"{name}.html").render, values)
        return HTMLResponse(text.encode(errors="replace"), status, _HEADERS)

    async def _login(self, request: Request, form: Form) -> Response:
        then = form.get("then", "")
        if not self._access.is_token(form.get("token", "").encode()):
            return await self._page(request, "login", 401, then=then, wrong=True)
        response = _go(request, then if then.startswith(("/", "?")) else "")
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(
            COOKIE, self._access.new_cookie(), LOGIN_S, path=_base(request), secure=secure, httponly=True
        )
        return response

    async def _logout(self, request: Request, _form: Form) -> Response:
        response = _go(request, "")
        response.delete_cookie(COOKIE, _base(request))
        return response

    async def _list(self, request: Request, _form: Form) -> Response:
        filters = Filters.parse(request.query_params)
        period = filters.scope()
        rows, tally, facets = await self._store.read(lambda a: (a.page(filters), a.tally(period), a.facets()))
        older = cursor_after(rows[-1]) if len(rows) == filters.limit else None
        return await self._page(request, "list", rows=rows, totals=views.totals(tally), facets=facets, older=older)

    async def _export(self, request: Request, _form: Form) -> Response:
        return await download(self._store, dict(request.query_params))

    async def _answer(self, request: Request, _form: Form) -> Response:
        id, filters = verdict_id(request), Filters.parse({**request.query_params, "limit": "1"})
        row = await found(self._store, lambda archive: archive.get(id))
        older = await self._store.read(lambda archive: archive.page(following(filters, [row])))
        return await self._page(request, "answer", row=row, choices=views.choices(row), older=older)

    async def _queue(self, request: Request, _form: Form) -> Response:
        query = dict(request.query_params)
        skipped, _ = query.pop("after", ""), query.pop("last", "")
        filters = Filters.parse(query).for_queue()
        row, tally = await self._store.read(lambda a: (a.next_in_queue(filters, _draw(skipped)), a.tally(filters)))
        choices = views.choices(row) if row else []
        return await self._page(request, "queue", row=row, choices=choices, totals=views.totals(tally))

    async def _label(self, request: Request, form: Form) -> Response:
        id, from_queue = verdict_id(request), "queue" in form
        if form.get("label") not in _LABELS:
            raise GuardError("label: must be right, wrong or none")
        await found(self._store, lambda archive: archive.label(id, _LABELS[form["label"]], from_queue=from_queue))
        return _go(request, f"/queue{_query(request, last=id)}" if from_queue else f"/verdicts/{id}{_query(request)}")

    async def _delete(self, request: Request, _form: Form) -> Response:
        id = verdict_id(request)
        await found(self._store, lambda archive: archive.delete(id))
        return _go(request, _query(request))


def _base(request: Request) -> str:
    return quote(request.scope.get("root_path", "").rstrip("/")) + _ROOT


def _query(request: Request, **changes: Any) -> str:
    """The request's own query with some changes. None takes a key out."""
    query = urlencode({key: value for key, value in {**request.query_params, **changes}.items() if value})
    return query and f"?{query}"


def _go(request: Request, path: str) -> Response:
    return RedirectResponse(_base(request) + path, 303, _HEADERS)


def _draw(text: str) -> float:
    try:
        return float(text or -1)
    except ValueError:
        raise GuardError("after: must be a number") from None
