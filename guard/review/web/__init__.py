"""The routes of the store: the look-up of scores, the review API and the review page."""

from starlette.routing import BaseRoute

from guard.review.store import Store
from guard.review.web.access import Access
from guard.review.web.api import Api
from guard.review.web.pages import Pages


def routes(store: Store, admin_token: str | None) -> list[BaseRoute]:
    """Without a token, everything but `/guard/scores/{id}` is closed."""
    access = Access(admin_token)
    return [*Api(store, access).routes(), *Pages(store, access).routes()]
