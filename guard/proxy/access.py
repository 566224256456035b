"""Who is calling, and which policy applies to them."""

import hmac
from collections.abc import Mapping

from guard.config import Client, Config, ServedPolicy
from guard.core.case import Case
from guard.llm.settings import secret
from guard.proxy.errors import HttpError


class Access:
    def __init__(self, config: Config) -> None:
        self._clients = [(secret(client.key_env).encode(), client) for client in config.clients]
        self._holds_key = config.upstream.api_key_env is not None
        self._spends_own = bool(config.key_variables())
        self._origins = {origin.encode() for origin in config.cors_origins}

    def client(self, headers: Mapping[bytes, bytes]) -> Client | None:
        """Who is calling. With `clients` configured, a stranger is refused.

        Without them the guard listens on loopback if it holds a key, but any page in a browser can reach that.
        """
        if not self._clients:
            origin = headers.get(b"origin")
            if self._spends_own and origin is not None and self._origins.isdisjoint((origin, b"*")):
                raise HttpError(403, "origin_not_allowed", "This guard holds a key: list the page in cors_origins.")
            return None
        offered = headers.get(b"x-guard-key", b"")
        if not offered and self._holds_key:
            bearer = headers.get(b"authorization", b"").partition(b" ")[2]
            offered = headers.get(b"api-key") or headers.get(b"x-api-key") or bearer
        for key, client in self._clients:
            if hmac.compare_digest(key, offered.strip()):
                return client
        place = "X-Guard-Key, Authorization or X-Api-Key" if self._holds_key else "X-Guard-Key"
        raise HttpError(401, "invalid_guard_key", f"This guard needs one of its client keys, in {place}.")


def choose_policy(
    policies: Mapping[str, ServedPolicy],
    asked: str | None,
    client: Client | None,
    prompt: Case,
    headers: Mapping[bytes, bytes],
) -> ServedPolicy:
    """The first policy whose `match` holds, else the client's own. Asking for any other takes permission."""
    rules = ((served, served.settings.match) for served in policies.values() if not served.settings.offline)
    own, grants = (client.policy, client.policies) if client else ("default", [])
    matched = next((served for served, match in rules if match and match.holds(prompt, headers)), policies[own])
    if asked is None:
        return matched
    if asked not in policies:
        raise HttpError(400, "unknown_policy", f"No policy is named {asked[:100]!r}.")
    served = policies[asked]
    if served is not matched and not served.settings.selectable and asked not in grants:
        raise HttpError(403, "policy_not_allowed", f"The policy {asked} is not selectable, nor granted to this client.")
    return served
