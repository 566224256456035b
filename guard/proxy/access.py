"""Who is calling, and which policy applies to them."""

import hmac
from collections.abc import Mapping, Sequence

from guard.config import Config, ServedPolicy
from guard.core.case import Case
from guard.llm.settings import secret
from guard.proxy.errors import HttpError


class Access:
    def __init__(self, config: Config) -> None:
        self._clients = [(secret(client.key_env).encode(), client.policies) for client in config.clients]
        self._holds_key = config.upstream.api_key_env is not None
        self._spends_own = bool(config.key_variables())
        self._origins = {origin.encode() for origin in config.cors_origins}

    def grants(self, headers: Mapping[bytes, bytes]) -> Sequence[str]:
        """The policies granted to the caller. With `clients` configured, a stranger is refused.

        Without them the guard listens on loopback if it holds a key, but any page in a browser can reach that.
        """
        if not self._clients:
            origin = headers.get(b"origin")
            if self._spends_own and origin is not None and self._origins.isdisjoint((origin, b"*")):
                raise HttpError(403, "origin_not_allowed", "This guard holds a key: list the page in cors_origins.")
            return ()
        offered = headers.get(b"x-guard-key", b"")
        if not offered and self._holds_key:
            bearer = headers.get(b"authorization", b"").partition(b" ")[2]
            offered = headers.get(b"api-key") or headers.get(b"x-api-key") or bearer
        for key, policies in self._clients:
            if hmac.compare_digest(key, offered.strip()):
                return policies
        place = "X-Guard-Key, Authorization or X-Api-Key" if self._holds_key else "X-Guard-Key"
        raise HttpError(401, "invalid_guard_key", f"This guard needs one of its client keys, in {place}.")


def choose_policy(
    policies: Mapping[str, ServedPolicy], asked: str | None, grants: Sequence[str], prompt: Case
) -> ServedPolicy:
    """The first policy whose `match` holds, else `default`. Asking for any other takes permission."""
    rules = ((served, served.settings.match) for served in policies.values() if not served.settings.offline)
    matched = next((served for served, match in rules if match and match.holds(prompt)), policies["default"])
    if asked is None:
        return matched
    if asked not in policies:
        raise HttpError(400, "unknown_policy", f"No policy is named {asked[:100]!r}.")
    served = policies[asked]
    if served is not matched and not served.settings.selectable and asked not in grants:
        raise HttpError(403, "policy_not_allowed", f"The policy {asked} is not selectable, nor granted to this client.")
    return served
