"""The routes of the store: the look-up of scores, the review API and the console."""

from starlette.routing import BaseRoute

from guard.review.running import RunningGuard
from guard.review.store import Store
from guard.review.web.access import Access
from guard.review.web.api import Api
from guard.review.web.pages import answers, login, overview, playground, queue
from guard.review.web.site import Site


def routes(store: Store, admin_token: str | None, guard: RunningGuard | None = None) -> list[BaseRoute]:
    """Without a token, everything but `/guard/scores/{id}` is closed. The sliders and the playground need `guard`."""
    access = Access(admin_token, store)
    site = Site(store, access, guard)
    pages = (route for module in (login, answers, queue, overview, playground) for route in module.routes(site))
    return [*Api(store, access).routes(), *pages, *site.static_files()]
