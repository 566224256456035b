"""The errors that the guard answers with itself."""

import httpx


class HttpError(Exception):
    """The route's wire format spells it."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def unreachable(error: Exception) -> HttpError:
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return HttpError(504, "upstream_timeout", "The upstream did not answer in time (upstream.timeout_s).")
    return HttpError(502, "upstream_unreachable", f"The call to the upstream broke off ({type(error).__name__}).")


def redirected() -> HttpError:
    """The client would follow a redirect, around the guard."""
    return HttpError(502, "upstream_redirect", "The upstream redirects; set its base URL to the final address.")
