"""The demo model behind OpenAI's chat API, as an httpx transport, so that the proxy treats it like any upstream."""

import asyncio
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

import httpx
import orjson
from pydantic import ValidationError

from guard.core.errors import Failed, GuardError, explain
from guard.demo.request import ChatRequest
from guard.inference import DEMO_MODEL, InferenceSettings
from guard.inference.hub import first_line

if TYPE_CHECKING:
    from guard.inference.generator import Delta, Generator


class DemoTransport(httpx.AsyncBaseTransport):
    """Any model name is accepted. With no temperature the answer is the likeliest one."""

    def __init__(self, settings: InferenceSettings) -> None:
        self._settings = settings
        self._loading: asyncio.Future[Generator] | None = None

    async def warm(self) -> None:
        await self._generator()

    async def aclose(self) -> None:
        if self._loading and self._loading.done() and not self._loading.cancelled() and not self._loading.exception():
            await asyncio.to_thread(self._loading.result().close)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        path = request.url.path.rstrip("/")
        if request.method == "GET" and path.endswith("/models"):
            model = {"id": DEMO_MODEL, "object": "model", "created": 0, "owned_by": "guard-demo"}
            return _json(200, {"object": "list", "data": [model]})
        if request.method != "POST" or not path.endswith("/chat/completions"):
            return _error(404, "The demo serves only chat completions. Start guard with --upstream for the rest.")
        try:
            return await self._chat(ChatRequest.model_validate_json(await request.aread()))
        except ValidationError as error:
            place = error.errors()[0]["loc"]
            return _error(400, explain(error), param=str(place[0]) if place else None)
        except Failed as error:
            return _error(503, str(error))

    async def _generator(self) -> "Generator":
        if self._loading is None:
            self._loading = asyncio.ensure_future(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    def _load(self) -> "Generator":
        from guard.inference.generator import Generator

        try:
            return Generator(DEMO_MODEL, self._settings)
        except GuardError:
            raise
        except Exception as error:
            raise GuardError(f"model {DEMO_MODEL}: {first_line(error)}") from error

    async def _chat(self, chat: ChatRequest) -> httpx.Response:
        try:
            generator = await self._generator()
        except GuardError as error:
            return _error(503, str(error))
        try:
            prompt = generator.encode(chat.chat())
        except GuardError as error:
            return _error(400, str(error), param="messages", code="context_length_exceeded")
        pieces = generator.generate(
            prompt, choices=chat.n or 1, temperature=chat.temperature or 0, max_tokens=chat.token_limit, seed=chat.seed
        )
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": DEMO_MODEL}
        if chat.stream:
            with_usage = bool(chat.stream_options and chat.stream_options.include_usage)
            events = _events(head | {"object": "chat.completion.chunk"}, pieces, len(prompt), with_usage)
            return httpx.Response(200, headers={"content-type": "text/event-stream"}, stream=_Body(events))
        async with aclosing(pieces):
            made = [piece async for piece in pieces]
        choices = [_choice([piece for piece in made if piece.choice == index]) for index in range(chat.n or 1)]
        usage = _usage(len(prompt), len(made))
        return _json(200, head | {"object": "chat.completion", "choices": choices, "usage": usage})


class _Body(httpx.AsyncByteStream):
    def __init__(self, chunks: AsyncGenerator[bytes, None]) -> None:
        self._chunks = chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        await self._chunks.aclose()


def _choice(pieces: "list[Delta]") -> dict[str, Any]:
    message = {"role": "assistant", "content": "".join(piece.text for piece in pieces)}
    return {"index": pieces[0].choice, "message": message, "logprobs": None, "finish_reason": pieces[-1].finish_reason}


async def _events(
    head: dict[str, Any], pieces: "AsyncGenerator[Delta, None]", prompt_tokens: int, with_usage: bool
) -> AsyncGenerator[bytes, None]:
    def chunk(index: int, delta: dict[str, str], finish_reason: str | None = None) -> bytes:
        return _event(head | {"choices": [{"index": index, "delta": delta, "finish_reason": finish_reason}]})

    begun, tokens = set(), 0
    try:
        async with aclosing(pieces):
            async for index, text, finish_reason in pieces:
                tokens += 1
                if index not in begun:
                    begun.add(index)
                    yield chunk(index, {"role": "assistant", "content": ""})
                if text:
                    yield chunk(index, {"content": text})
                if finish_reason:
                    yield chunk(index, {}, finish_reason)
    except Failed as error:
        yield _event({"error": {"message": str(error), "type": "server_error", "param": None, "code": None}})
        return
    if with_usage:
        yield _event(head | {"choices": [], "usage": _usage(prompt_tokens, tokens)})
    yield b"data: [DONE]\n\n"


def _event(data: dict[str, Any]) -> bytes:
    return b"data: " + orjson.dumps(data) + b"\n\n"


def _usage(prompt: int, completion: int) -> dict[str, int]:
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _error(status: int, message: str, param: str | None = None, code: str | None = None) -> httpx.Response:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return _json(status, {"error": {"message": message, "type": kind, "param": param, "code": code}})


def _json(status: int, body: dict[str, Any]) -> httpx.Response:
    """Left unread, as a reply from the network is, so that a relay can stream it."""
    stream = httpx.ByteStream(orjson.dumps(body))
    return httpx.Response(status, headers={"content-type": "application/json"}, stream=stream)
