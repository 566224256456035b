"""What every page of the console has in common: the login, forms, errors and rendering."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from guard.core.errors import GuardError
from guard.core.policy import Rule
from guard.review import display
from guard.review.filters import Filters
from guard.review.running import RunningGuard
from guard.review.store import Store
from guard.review.web.access import CLOSED, Access
from guard.review.web.common import PRIVATE, SMALL_BODY_BYTES, fault, small_body

ROOT = "/guard/ui"
_HEADERS = {
    **PRIVATE,
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


class Site:
    def __init__(self, store: Store, access: Access, guard: RunningGuard | None) -> None:
        self.store, self.access, self.guard = store, access, guard
        self.templates = display.environment(__package__)

    def rules(self, policy: str) -> Mapping[str, Rule]:
        return self.guard.rules().get(policy, {}) if self.guard else {}

    def static_files(self) -> list[Mount]:
        folders = {"static": Path(__file__).with_name("static"), "shared": display.STATIC}
        return [Mount(f"{ROOT}/{name}", StaticFiles(directory=folder)) for name, folder in folders.items()]

    def route(
        self,
        method: str,
        path: str,
        handler: Callable[["Visit"], Awaitable[Response]],
        *,
        admin: bool = True,
        most_bytes: int = SMALL_BODY_BYTES,
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            visit = Visit(self, request)
            try:
                if self.access.closed:
                    raise HTTPException(403, CLOSED)
                visit.login, bearer = await self.access.login_of(request), self.access.has_bearer(request)
                visit.form = dict(parse_qsl((await small_body(request, most_bytes)).decode(errors="replace")))
                if admin and not bearer and not visit.login:
                    then = visit.here if method == "GET" else visit.form.get("back", "")
                    return await visit.page("login", 401, then=then, wrong=False, unsaved=method == "POST")
                forged = not bearer and not self.access.is_form_key(request, visit.form.get("key", ""))
                if admin and method == "POST" and forged:
                    raise HTTPException(
                        403, "this form is out of date, so nothing was done: go back and reload the page"
                    )
                return await handler(visit)
            except (GuardError, HTTPException) as error:
                status, message = fault(error)
                return await visit.page("problem", status, message=message)

        return Route(ROOT + path, endpoint, methods=[method])


@dataclass
class Visit:
    """One request for a page. Paths are relative to the console's root."""

    site: Site
    request: Request
    login: str | None = None
    form: dict[str, str] = field(default_factory=dict)

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def base(self) -> str:
        return quote(self.request.scope.get("root_path", "").rstrip("/")) + ROOT

    @property
    def here(self) -> str:
        path = quote(self.request.scope["path"]).partition(ROOT)[2]
        return path + _query(self.request.query_params)

    def asked(self, names: Collection[str] = Filters.model_fields) -> dict[str, str]:
        """The filters in the address. Other keys are ignored, as mail and chat apps add their own to links."""
        return {name: value for name, value in self.request.query_params.items() if name in names and value.strip()}

    def filters(self, names: Collection[str] = Filters.model_fields) -> Filters:
        return Filters.parse(self.asked(names))

    def link(self, path: str, **changes: Any) -> str:
        """The path with this page's filters and some changes. None takes a key out."""
        return self.base + path + _query({**self.asked(), **changes})

    def go(self, address: str) -> Response:
        return RedirectResponse(address, 303, _HEADERS)

    async def render(self, name: str, **values: Any) -> str:
        key = self.site.access.form_key(self.request) if self.login else None
        values |= {"visit": self, "base": self.base, "link": self.link, "key": key, "page": name}
        values["query"] = self.request.query_params
        return await asyncio.to_thread(self.site.templates.get_template(f"{name}.html").render, values)

    async def page(self, name: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse((await self.render(name, **values)).encode(errors="replace"), status, _HEADERS)


def _query(values: Mapping[str, Any]) -> str:
    query = urlencode({key: value for key, value in values.items() if value is not None})
    return query and f"?{query}"
