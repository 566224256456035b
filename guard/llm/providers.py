"""Provider presets: the differences between servers, as data."""

import re
from fnmatch import fnmatchcase
from importlib.resources import files
from typing import Any, Literal

import httpx
import yaml
from pydantic import BaseModel, ConfigDict

from guard.formats import CHAT, MESSAGES
from guard.formats.chat import Chat
from guard.formats.messages import Messages

Sampling = Literal["parallel", "cached", "after", "off"]


def has_version(path: str) -> bool:
    """OpenAI's clients take a base URL with the API's version in it. Anthropic's take one without, and add `/v1`."""
    return re.search(r"(^|/)v\d[^/]*(/|$)", path) is not None


class Provider(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    hosts: list[str] = []
    """Patterns for `host` or `host:port` that select this preset when none is named."""
    root: str = ""
    """Where it takes OpenAI's own form of call, if a base URL may stop short of that."""
    key_header: str = "authorization"
    headers: dict[str, str] = {}
    """What it demands of every call. The guard's own calls get those that the client did not send."""
    messages: bool = False
    """Its own API is Anthropic's Messages."""
    sampling: Sampling = "parallel"
    cache: Literal["prefix", "breakpoints", "opt-in"] = "prefix"
    """Whether its prompt cache matches any shared start, only at breakpoints, or only where the app asked for it."""
    asks: bool = True
    """Whether reflection and judge calls may go to it while it is the upstream."""
    max_extra_calls: int = 512
    token_field: str | None = None
    """The name of the cap on tokens; None follows the request."""
    max_n: int = 1
    stream: bool = False
    """Extra calls stream, because some of its models answer in no other way."""
    reasons: bool = False
    """Its models think by default, so caps leave room for that from the first call."""
    rejects: frozenset[str] = frozenset()
    """Parameters that extra calls leave out from the first."""
    extra_body: dict[str, Any] = {}

    @property
    def format(self) -> Chat | Messages:
        """The one for a call that has no client's request to follow."""
        return MESSAGES if self.messages else CHAT

    def path(self, route: str, base: httpx.URL) -> str:
        """A route's path under a base URL, for a call that has no client's path to follow."""
        if self.messages and not has_version(base.path):
            return f"v1/{route}"
        root, given = f"{self.root}/", f"{base.path.rstrip('/')}/"
        return root.removeprefix(given) + route if root.startswith(given) else route


_PRESETS = yaml.safe_load(files(__package__).joinpath("providers.yaml").read_text(encoding="utf-8"))
PROVIDERS = {name: Provider.model_validate(preset) for name, preset in _PRESETS.items()}


def provider_for(base_url: str) -> str:
    url = httpx.URL(base_url)
    addresses = (url.host, f"{url.host}:{url.port}")
    matching = (n for n, p in PROVIDERS.items() if any(fnmatchcase(a, host) for a in addresses for host in p.hosts))
    return next(matching, "generic")
