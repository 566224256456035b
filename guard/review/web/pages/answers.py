"""The list of stored answers with its search, and the page of one answer."""

import re
from datetime import UTC, datetime

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from guard.core.verdict import Verdict
from guard.review.archive import following
from guard.review.display import AnswerView
from guard.review.filters import Filters, cursor_after
from guard.review.search import as_phrase
from guard.review.web.common import NOT_STORED, delete_matching, download, found, verdict_id
from guard.review.web.site import Site, Visit
from guard.review.web.stored import Views, save_label

_ID = re.compile(r"(?:x-guard-id\W*)?\W?([0-9a-f]{32})\W?")
_MATCHING = Filters.model_fields.keys() - {"cursor", "limit"}


def routes(site: Site) -> list[Route]:
    return [
        site.route("GET", "", _list),
        site.route("GET", "/", _list),
        site.route("GET", "/export", _export),
        site.route("GET", "/delete", _confirm_deleting),
        site.route("POST", "/delete", _delete_matching),
        site.route("GET", "/verdicts/{id}", _answer),
        site.route("POST", "/verdicts/{id}/label", _label),
        site.route("POST", "/verdicts/{id}/delete", _delete),
    ]


async def _list(visit: Visit) -> Response:
    filters = visit.filters()
    if named := _ID.fullmatch((filters.q or "").strip().lower()):
        known, scores = await visit.store.read(lambda archive: archive.scores(named[1]))
        if known or scores:
            return visit.go(f"{visit.base}/verdicts/{named[1]}")
    rows, facets = await visit.store.read(lambda archive: (archive.page(filters), archive.facets()))
    older = cursor_after(rows[-1]) if len(rows) == filters.limit else None
    filtered = bool(visit.asked(_MATCHING))
    return await visit.page("list", rows=rows, facets=facets, older=older, filtered=filtered, sought_id=bool(named))


async def _export(visit: Visit) -> Response:
    return await download(visit.store, visit.asked({*_MATCHING, "format"}))


async def _confirm_deleting(visit: Visit) -> Response:
    """The form fixes the period, so that it deletes no answer that arrives later."""
    asked = visit.asked(_MATCHING)
    filters, now = Filters.for_deleting(list(asked.items())), datetime.now(UTC)
    filters = filters.model_copy(update={"until": min(filters.until or now, now), "limit": 5})
    count, rows = await visit.store.read(lambda archive: (archive.count(filters), archive.page(filters)))
    period = {name: time and time.isoformat() for name, time in (("since", filters.since), ("until", filters.until))}
    action = visit.link("/delete", cursor=None, limit=None, **period)
    return await visit.page("delete", count=count, rows=rows, asked=asked, action=action)


async def _delete_matching(visit: Visit) -> Response:
    deleted = await delete_matching(visit.store, Filters.for_deleting(visit.request.query_params.multi_items()))
    return visit.go(f"{visit.base}?deleted={deleted}")


async def _answer(visit: Visit) -> Response:
    id, filters = verdict_id(visit.request), visit.filters()
    # This waits for a verdict that another worker is about to write.
    scores = await visit.store.scores(id, wait_s=0)
    if row := await visit.store.read(lambda archive: archive.get(id)):
        after = following(filters, [row]).model_copy(update={"limit": 1})
        older = await visit.store.query(lambda archive: archive.page(after))
        repeats = as_phrase(row["question"] or "")
        return await visit.page("answer", row=row, views=Views.of(row, visit.site), older=older, repeats=repeats)
    if scores is None:
        raise HTTPException(404, NOT_STORED)
    if "action" not in scores:
        raise HTTPException(202, "this answer is still being scored: reload in a moment")
    verdict = Verdict.model_validate(scores)
    return await visit.page("scores", view=AnswerView(verdict, None, visit.site.rules(verdict.policy)))


async def _label(visit: Visit) -> Response:
    saved = await save_label(visit, from_queue=False)
    return visit.go(visit.link(f"/verdicts/{verdict_id(visit.request)}", conflict=None if saved else 1))


async def _delete(visit: Visit) -> Response:
    id = verdict_id(visit.request)
    await found(visit.store, lambda archive: archive.delete(id))
    return visit.go(visit.link("", deleted=1))
