"""When a sample can read the user's prompt from the provider's cache."""

from typing import Any

from guard.formats.wire import Json, obj
from guard.llm.budget import estimate_tokens
from guard.llm.providers import Provider

SHORTEST_CACHED = 1024
"""OpenAI and Anthropic cache no prompt of fewer tokens."""


def is_cached(request: Json, provider: Provider) -> bool:
    """Whether the provider will have cached this request by the time that its answer begins."""
    return estimate_tokens(request) >= SHORTEST_CACHED and (provider.cache != "opt-in" or _opts_in(request))


def needs_breakpoint(request: Json, provider: Provider) -> bool:
    """In explicit mode the app has placed every breakpoint that it wants, and samples keep those."""
    explicit = obj(request.get("prompt_cache_options")).get("mode") == "explicit"
    return provider.cache == "breakpoints" and not explicit


def _opts_in(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value.get("cache_control")) or any(map(_opts_in, value.values()))
    return isinstance(value, list) and any(map(_opts_in, value))
