"""Logging in and out."""

from starlette.responses import Response
from starlette.routing import Route

from guard.review.web.access import COOKIE, LOGIN_S
from guard.review.web.site import Site, Visit


def routes(site: Site) -> list[Route]:
    return [
        site.route("GET", "/login", _form, admin=False),
        site.route("POST", "/login", _log_in, admin=False),
        site.route("POST", "/logout", _log_out),
    ]


async def _form(visit: Visit) -> Response:
    return visit.go(visit.base) if visit.login else await visit.page("login", then="", wrong=False, unsaved=False)


async def _log_in(visit: Visit) -> Response:
    access, request, then = visit.site.access, visit.request, visit.form.get("then", "")
    if not access.is_token(visit.form.get("token", "").encode()):
        return await visit.page("login", 401, then=then, wrong=True, unsaved=False)
    response = visit.go(visit.base + (then if then.startswith(("/", "?")) else ""))
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, access.new_cookie(), LOGIN_S, path=visit.base, secure=secure, httponly=True)
    return response


async def _log_out(visit: Visit) -> Response:
    if visit.login:
        await visit.site.access.end(visit.login)
    response = visit.go(visit.base)
    response.delete_cookie(COOKIE, visit.base)
    return response
