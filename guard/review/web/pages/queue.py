"""The review queue: one answer at a time, in random order."""

from starlette.responses import Response
from starlette.routing import Route

from guard.core.errors import GuardError
from guard.review.archive import Row
from guard.review.filters import SCOPE
from guard.review.web.common import found, verdict_id
from guard.review.web.site import Site, Visit
from guard.review.web.stored import Views, save_label


def routes(site: Site) -> list[Route]:
    return [
        site.route("GET", "/queue", _next),
        site.route("GET", "/queue/{id}", _again),
        site.route("POST", "/queue/{id}", _label),
    ]


async def _next(visit: Visit) -> Response:
    filters = visit.filters().for_queue()
    try:
        after = float(visit.request.query_params.get("after") or -1)
    except ValueError:
        raise GuardError("after: must be a number") from None
    return await _page(visit, await visit.store.read(lambda a: a.next_in_queue(filters, after, visit.login)))


async def _again(visit: Visit) -> Response:
    """An answer that has a label, which is shown and can be changed."""
    id = verdict_id(visit.request)
    return await _page(visit, await found(visit.store, lambda archive: archive.get(id)), again=True)


async def _page(visit: Visit, row: Row | None, *, again: bool = False) -> Response:
    scope = visit.filters(SCOPE)
    done, facets = await visit.store.query(lambda a: (a.count(scope, from_queue=True), a.facets()))
    view = row and Views.of(row, visit.site).labelled
    return await visit.page("queue", row=row, view=view, again=again, done=done, facets=facets)


async def _label(visit: Visit) -> Response:
    id, after = verdict_id(visit.request), visit.request.query_params.get("after")
    saved = await save_label(visit, from_queue=True)
    if saved and "again" not in visit.request.query_params:
        return visit.go(visit.link("/queue", after=after, last=id))
    return visit.go(visit.link(f"/queue/{id}", after=after, conflict=None if saved else 1))
