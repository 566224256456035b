"""One configured server: the upstream, or a judge with its own base URL."""

import asyncio
import urllib.request
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy

import aiohttp
import httpx
from cachetools import LRUCache
from httpx_aiohttp import AiohttpTransport

from guard.core.errors import Failed
from guard.llm.providers import PROVIDERS
from guard.llm.quirks import Quirks
from guard.llm.quota import Quota
from guard.llm.settings import EndpointSettings, secret

Headers = Sequence[tuple[bytes, bytes]]

KEY_HEADERS = (b"authorization", b"api-key", b"x-api-key")
NETWORK_ERRORS = (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
"""The transport passes some of aiohttp's errors through as they are."""

_WAITING_PER_SLOT = 16


class Endpoint:
    """Follows no redirect and keeps no cookie, so it reaches only its own host and no caller sees another's state."""

    def __init__(
        self,
        settings: EndpointSettings,
        *,
        timeout_s: float,
        reserve: float,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        assert settings.base_url is not None
        self.base = httpx.URL(settings.base_url)
        self.provider_name = settings.provider_name
        self.provider = PROVIDERS[self.provider_name]
        self.extra_body = self.provider.extra_body | settings.extra_body
        self.key = secret(settings.api_key_env) if settings.api_key_env else None
        self.proxy = _proxy_for(self.base)
        self._client = _client_for(transport or _network(self.proxy))
        self._timeout_s = timeout_s
        self._extensions = {"timeout": {"connect": min(timeout_s, 30), "read": timeout_s}}
        self._urls: LRUCache[tuple[str, str], httpx.URL] = LRUCache(64)
        self._reserve = reserve
        self._quotas: LRUCache[int, Quota] = LRUCache(4096)
        self._quirks: LRUCache[tuple[str, str], Quirks] = LRUCache(512)
        slots = settings.max_extra_calls or self.provider.max_extra_calls
        self._slots = asyncio.Semaphore(slots)
        self._places = slots * (1 + _WAITING_PER_SLOT)

    def url(self, path: str, query: str = "") -> httpx.URL:
        """`path` and `query` are percent-encoded already. They cannot change the host."""
        if (path, query) not in self._urls:
            base_path, _, base_query = self.base.raw_path.decode().partition("?")
            joined = "&".join(filter(None, (base_query, query)))
            target = f"{base_path.rstrip('/')}/{path}{'?' if joined else ''}{joined}"
            self._urls[path, query] = self.base.copy_with(raw_path=target.encode())
        return self._urls[path, query]

    def signed(self, headers: Headers, key: str | None = None) -> Headers:
        """The headers with `key`, or the key that the guard holds, in place of the caller's."""
        key = key or self.key
        if key is None:
            return headers
        name = self.provider.key_header
        own = (name.encode(), (f"Bearer {key}" if name == "authorization" else key).encode())
        return [*(header for header in headers if header[0] not in KEY_HEADERS), own]

    async def send(
        self, method: str, url: httpx.URL, headers: Headers, content: bytes | AsyncIterable[bytes]
    ) -> httpx.Response:
        request = httpx.Request(method, url, headers=headers, content=content, extensions=self._extensions)
        response = await self._client.send(request, stream=True)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _TimedStream(response.stream, self._timeout_s)
        return response

    def quota(self, headers: Headers, model: str | None) -> Quota:
        key = hash((model, *(header for header in headers if header[0] in KEY_HEADERS)))
        if key not in self._quotas:
            self._quotas[key] = Quota(self._reserve)
        return self._quotas[key]

    def quirks(self, url: httpx.URL, model: str | None) -> Quirks:
        preset = Quirks(self.provider.rejects, stream=self.provider.stream, reasons=self.provider.reasons)
        return self._quirks.get((url.path, model or ""), preset)

    def learn(self, url: httpx.URL, model: str | None, quirks: Quirks) -> None:
        self._quirks[url.path, model or ""] = self.quirks(url, model).merged(quirks)

    @asynccontextmanager
    async def extra_slot(self) -> AsyncIterator[None]:
        """Extra calls have their own cap, and a bounded line behind it. Users' calls wait for neither."""
        if self._places == 0:
            raise Failed("Too many extra calls are waiting.")
        self._places -= 1
        try:
            async with self._slots:
                yield
        finally:
            self._places += 1

    async def aclose(self) -> None:
        await self._client.aclose()


class _TimedStream(httpx.AsyncByteStream):
    """After a chunk with bad framing aiohttp stops its own timer, and would wait for the next one for ever."""

    def __init__(self, stream: httpx.AsyncByteStream, timeout_s: float) -> None:
        self._stream, self._timeout_s = stream, timeout_s

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._stream)
        while True:
            async with asyncio.timeout(self._timeout_s):
                chunk = await anext(chunks, None)
            if chunk is None:
                return
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _client_for(transport: httpx.AsyncBaseTransport) -> httpx.AsyncClient:
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=()))
    return httpx.AsyncClient(transport=transport, cookies=no_cookies, trust_env=False)


def _network(proxy: str | None) -> httpx.AsyncBaseTransport:
    """The guard's own limits bound the connections.

    Idle ones close before a server's usual 5 s, because a user's call that meets a closing one is never retried.
    """
    limits = httpx.Limits(max_connections=None, keepalive_expiry=4)
    return AiohttpTransport(limits=limits, proxy=httpx.Proxy(proxy) if proxy else None)


def _proxy_for(url: httpx.URL) -> str | None:
    """HTTPS_PROXY and NO_PROXY apply as they did to the app's SDK."""
    if urllib.request.proxy_bypass(url.netloc.decode()) or url.host in ("localhost", "127.0.0.1", "::1"):
        return None
    return urllib.request.getproxies().get(url.scheme)
