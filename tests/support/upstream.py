"""A scripted model server on loopback, and the same script as a FastAPI app."""

import asyncio
import inspect
import itertools
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from aiohttp import web
from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse

from tests.support.wire import WRITERS, Say

SSE = {"content-type": "text/event-stream"}


@dataclass
class Call:
    method: str
    target: str
    """The path and query, as they were sent."""
    headers: dict
    raw: bytes
    body: dict
    open: bool = True
    cancelled: bool = False

    @property
    def purpose(self):
        return self.headers.get("x-guard-purpose", "primary")

    @property
    def route(self):
        return next((route for route in WRITERS if self.target.partition("?")[0].endswith(route)), None)

    @property
    def prompt(self):
        """The text of the last turn."""
        given = self.body.get("messages") or self.body.get("input") or self.body.get("prompt") or ""
        content = given if isinstance(given, str) else given[-1].get("content") or ""
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@dataclass
class Raw:
    """A reply as bytes. Among `chunks`, a number is a pause, and a `threading.Event` is waited for."""

    chunks: list
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})
    cut: bool = False
    """Drop the connection rather than end the reply."""


def error(status, message="no", param=None, headers=None):
    body = {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": None}}
    return Raw([json.dumps(body).encode()], status, {"content-type": "application/json", **(headers or {})})


def render(call, said):
    """A text, a `Say` or a list of either, in the form that the call asks for."""
    if isinstance(said, Raw):
        return said
    says = [Say(one) if isinstance(one, str) else one for one in (said if isinstance(said, list) else [said])]
    body, events = WRITERS[call.route]
    model = call.body.get("model", "m")
    if call.body.get("stream"):
        return Raw(events(says, model, bool(call.body.get("stream_options"))), headers=dict(SSE))
    return Raw([json.dumps(body(says, model), ensure_ascii=False).encode()])


async def stall(call=None):
    await asyncio.Event().wait()


class Upstream:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.script()
        self.on_websocket = None
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        self.loop.run_until_complete(self._runner.setup())
        self.loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start())
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()

    def script(self, answer="Paris.", *, samples=None, reflection="A", judge="{}", retry=None, before=None):
        """Each is a text, a `Say`, a `Raw`, or a function (async or not) from the `Call` to one of those.

        A list as `answer` is several choices; as any other, replies in turn. Samples and retries default to the answer.
        `before` sees every call first, and takes it over by returning a reply.
        """
        turns = {"sample": samples or [answer], "reflection": reflection, "judge": judge, "retry": retry or answer}
        self._turns = {purpose: itertools.cycle(t if isinstance(t, list) else [t]) for purpose, t in turns.items()}
        self._turns["primary"] = itertools.repeat(answer)
        self._before = before
        self.calls = []

    def made(self, purpose):
        return [call for call in self.calls if call.purpose == purpose]

    def primary_first(self):
        """Calls that leave together go on separate connections, so they may arrive in any order."""
        return sorted(self.calls, key=lambda call: call.purpose != "primary")

    async def _reply(self, call):
        if (said := await _resolve(self._before, call)) is not None:
            return render(call, said)
        if call.route is None:
            return Raw([json.dumps({"object": "list", "data": [{"id": "m", "object": "model"}]}).encode()])
        count = call.body.get("n", 1) if call.purpose == "sample" else 1
        said = [await _resolve(next(self._turns[call.purpose]), call) for _ in range(count)]
        return render(call, said if count > 1 else said[0])

    async def _handle(self, request):
        if request.headers.get("upgrade", "").lower() == "websocket":
            return await self.on_websocket(request)
        with self._noted(request.method, request.raw_path, request.headers, await request.read()) as call:
            return await _send(request, await self._reply(call))

    def app(self):
        """A model server that a middleware can wrap. It follows the script, and its calls are among `calls`."""
        app = FastAPI(openapi_url=None)

        @app.api_route("/v1/{route:path}", methods=["GET", "POST"])
        async def generate(request: Request):
            async def reply_then_chunks():
                target = f"{request.url.path}?{request.url.query}".removesuffix("?")
                with self._noted(request.method, target, request.headers, await request.body()) as call:
                    yield (reply := await self._reply(call))
                    async for chunk in _paced(reply):
                        yield chunk
                if reply.cut:
                    raise RuntimeError("The engine died.")

            reply = await anext(chunks := reply_then_chunks())
            return StreamingResponse(chunks, reply.status, reply.headers)

        return app

    @contextmanager
    def _noted(self, method, target, headers, raw):
        body = {}
        with suppress(ValueError):
            body = json.loads(raw)
        self.calls.append(call := Call(method, target, {name.lower(): v for name, v in headers.items()}, raw, body))
        try:
            yield call
        except (asyncio.CancelledError, ConnectionError, GeneratorExit):
            call.cancelled = True
            raise
        finally:
            call.open = False

    def close(self):
        if not self._thread.is_alive():
            return
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()


async def _resolve(given, call):
    said = given(call) if callable(given) else given
    return await said if inspect.isawaitable(said) else said


async def _paced(reply):
    for chunk in reply.chunks:
        if isinstance(chunk, bytes):
            yield chunk
        elif isinstance(chunk, threading.Event):
            while not chunk.is_set():  # noqa: ASYNC110  (another thread sets it)
                await asyncio.sleep(0.005)
        else:
            await asyncio.sleep(chunk)


async def _send(request, reply):
    response = web.StreamResponse(status=reply.status, headers=reply.headers)
    await response.prepare(request)
    async for chunk in _paced(reply):
        await response.write(chunk)
    if reply.cut:
        await asyncio.sleep(0.05)
        request.transport.abort()
    return response
