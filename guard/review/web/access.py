"""The admin token, and the login cookie that stands for it in a browser."""

import hmac
import secrets
import time

from starlette.requests import Request

COOKIE = "guard_admin"
LOGIN_S = 12 * 3600
CLOSED = "review is closed: set GUARD_ADMIN_TOKEN and restart"


class Access:
    """A cookie is signed with the token, so it works on every replica, and changing the token ends all logins."""

    def __init__(self, token: str | None) -> None:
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

    def has_cookie(self, request: Request) -> bool:
        claim, _, signature = request.cookies.get(COOKIE, "").rpartition(".")
        return self._signed("login", claim, signature) and int(claim.partition(".")[0]) > time.time()

    def form_key(self, request: Request) -> str:
        """What a form sends back to show that it came from our page and not from another site."""
        return self._sign("form", request.cookies.get(COOKIE, ""))

    def is_form_key(self, request: Request, given: str) -> bool:
        return self._signed("form", request.cookies.get(COOKIE, ""), given)

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._token, f"{purpose}:{text}".encode(), "sha256").hexdigest()

    def _signed(self, purpose: str, text: str, signature: str) -> bool:
        return not self.closed and hmac.compare_digest(self._sign(purpose, text).encode(), signature.encode())
