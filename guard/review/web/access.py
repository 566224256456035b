"""The admin token, and the login cookie that stands for it in a browser."""

import hmac
import secrets
import time
from datetime import UTC, datetime

from cachetools import TTLCache
from starlette.requests import Request

from guard.review.store import Store

COOKIE = "guard_admin"
LOGIN_S = 12 * 3600
CLOSED = "review is closed: set GUARD_ADMIN_TOKEN and restart"


class Access:
    """A cookie is signed with the token, so it works on every replica, and changing the token ends all logins.

    Logouts are shared through the store. Without one, only the worker that saw a logout knows of it.
    """

    def __init__(self, token: str | None, store: Store) -> None:
        self._store = store
        self._ended: TTLCache[str, None] = TTLCache(10_000, LOGIN_S)
        self._token = (token or "").strip().encode(errors="replace")

    @property
    def closed(self) -> bool:
        return not self._token

    def is_token(self, given: bytes) -> bool:
        return not self.closed and hmac.compare_digest(given.strip(), self._token)

    def has_bearer(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
        return scheme.lower() == b"bearer" and self.is_token(given)

    def new_cookie(self) -> str:
        claim = f"{int(time.time()) + LOGIN_S}.{secrets.token_hex(8)}"
        return f"{claim}.{self._sign('login', claim)}"

    async def login_of(self, request: Request) -> str | None:
        """The id of the request's login, if that is valid."""
        claim, _, signature = request.cookies.get(COOKIE, "").rpartition(".")
        if not self._signed("login", claim, signature) or _expiry(claim) <= time.time() or claim in self._ended:
            return None
        ended = self._store.settings.enabled and await self._store.query(lambda a: a.login_has_ended(claim))
        return None if ended else claim

    async def end(self, login: str) -> None:
        self._ended[login] = None
        if self._store.settings.enabled:
            await self._store.query(lambda a: a.end_login(login, datetime.fromtimestamp(_expiry(login), UTC)))

    def form_key(self, request: Request) -> str:
        """What a form sends back to show that it came from our page and not from another site."""
        return self._sign("form", request.cookies.get(COOKIE, ""))

    def is_form_key(self, request: Request, given: str) -> bool:
        return self._signed("form", request.cookies.get(COOKIE, ""), given)

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._token, f"{purpose}:{text}".encode(), "sha256").hexdigest()

    def _signed(self, purpose: str, text: str, signature: str) -> bool:
        return not self.closed and hmac.compare_digest(self._sign(purpose, text).encode(), signature.encode())


def _expiry(claim: str) -> int:
    return int(claim.partition(".")[0])
