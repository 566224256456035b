"""Passing a request or a reply on as it is."""

import asyncio
from contextlib import AsyncExitStack, suppress

import aiohttp
import httpx
import yarl
from starlette.websockets import WebSocket, WebSocketDisconnect

from guard.llm.endpoint import NETWORK_ERRORS, Endpoint, Headers
from guard.proxy.connection import Connection
from guard.proxy.errors import HttpError, redirected, unreachable
from guard.proxy.headers import UNCOVERED, relayed
from guard.proxy.response import Response


def unchanged(reply: httpx.Response, *, covered: bool) -> Response:
    """`covered` says that it holds no generated text."""
    headers = relayed(reply.headers.raw)
    return Response(reply.status_code, headers if covered else [*headers, UNCOVERED], reply.aiter_raw())


async def relay(
    connection: Connection, upstream: Endpoint, url: httpx.URL, body: bytes | None, cleanup: AsyncExitStack
) -> httpx.Response:
    """Both bodies are streamed, so an upload of any size costs no memory, unless a `body` replaces the client's."""
    has_body = b"content-length" in connection.headers or b"transfer-encoding" in connection.headers
    content = body or (connection.chunks() if has_body else b"".join([chunk async for chunk in connection.chunks()]))
    stale = (b"content-length", b"content-encoding") if body else ()
    headers = upstream.signed(relayed(connection.scope["headers"], *stale))
    reply = await upstream.send(connection.scope["method"], url, headers, content)
    cleanup.push_async_callback(reply.aclose)
    return reply


async def relay_websocket(client: WebSocket, upstream: Endpoint, url: httpx.URL, headers: Headers, limit: int) -> None:
    kept = [(n.decode("latin-1"), v.decode("latin-1")) for n, v in headers if not n.startswith(b"sec-websocket-")]
    no_redirects = aiohttp.TraceConfig()
    no_redirects.on_request_redirect.append(_refuse_redirect)
    async with aiohttp.ClientSession(trace_configs=[no_redirects], proxy=upstream.proxy) as session:
        try:
            server = await session.ws_connect(
                yarl.URL(str(url), encoded=True), headers=kept, protocols=client["subprotocols"], max_msg_size=limit
            )
        except aiohttp.WSServerHandshakeError as error:
            status = error.status if error.status >= 400 else 502
            raise HttpError(status, "upstream_refused", "The upstream refused the WebSocket.") from None
        except NETWORK_ERRORS as error:
            raise unreachable(error) from None
        await client.accept(server.protocol, [UNCOVERED])
        outbound = asyncio.create_task(_to_server(client, server))
        try:
            with suppress(WebSocketDisconnect, RuntimeError):  # the client has gone
                async for message in server:
                    if isinstance(message.data, str | bytes):
                        kind = "text" if isinstance(message.data, str) else "bytes"
                        await client.send({"type": "websocket.send", kind: message.data})
                await client.close(1011 if server.close_code in (None, 1006) else server.close_code or 1000)
        finally:
            outbound.cancel()


async def _to_server(client: WebSocket, server: "aiohttp.ClientWebSocketResponse[bool]") -> None:
    with suppress(*NETWORK_ERRORS):
        while (message := await client.receive())["type"] == "websocket.receive":
            text = message.get("text")
            await (server.send_bytes(message["bytes"]) if text is None else server.send_str(text))
        await server.close()


async def _refuse_redirect(*_: object) -> None:
    raise redirected()
