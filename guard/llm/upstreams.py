"""The configured servers, shared by all requests."""

from collections.abc import Mapping

import httpx
from cachetools import TTLCache

from guard.core.case import Reply
from guard.llm.budget import Budget
from guard.llm.endpoint import Endpoint
from guard.llm.settings import JudgeSettings, UpstreamSettings, secret

_CACHED_CHARACTERS = 50_000_000


class Upstreams:
    def __init__(
        self,
        upstream: UpstreamSettings,
        judges: Mapping[str, JudgeSettings],
        budget: Budget,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        timeout_s, reserve = upstream.timeout_s, upstream.rate_limit_reserve
        self.settings, self.budget = upstream, budget
        self.main: Endpoint | None = None
        if upstream.base_url:
            self.main = Endpoint(upstream, timeout_s=timeout_s, reserve=reserve, transport=transport)
        self.sampling = upstream.effective_sampling
        preset = self.main is not None and self.main.provider.messages
        self.guards_messages = preset if upstream.messages is None else upstream.messages
        self.extra_key = secret(upstream.extra_api_key_env) if upstream.extra_api_key_env else None
        self.judges = {"default": JudgeSettings(), **judges}
        self.judge_keys = {name: secret(judge.api_key_env) for name, judge in judges.items() if judge.api_key_env}
        self.judge_endpoints = {
            name: Endpoint(judge, timeout_s=timeout_s, reserve=0) for name, judge in judges.items() if judge.base_url
        }
        self.sample_cache: TTLCache[bytes, Reply] | None = None
        if upstream.sample_cache_s:
            self.sample_cache = TTLCache(
                _CACHED_CHARACTERS, upstream.sample_cache_s, getsizeof=lambda reply: 500 + len(repr(reply))
            )

    async def aclose(self) -> None:
        for endpoint in (self.main, *self.judge_endpoints.values()):
            if endpoint:
                await endpoint.aclose()
