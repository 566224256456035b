"""Making one of the guard's own calls, and reading its reply."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import httpx

from guard import telemetry
from guard.core import tracing
from guard.core.case import Reply
from guard.core.errors import Failed, Unchecked
from guard.core.verdict import Usage
from guard.formats import sse
from guard.formats.base import Format, model_of
from guard.formats.transcript import Choice, Transcript
from guard.formats.wire import Json, SharedEncoder, integer, obj
from guard.llm.budget import EXPECTED_COMPLETION, Allowance, charged, estimate_tokens
from guard.llm.endpoint import NETWORK_ERRORS, Endpoint, Headers

Purpose = Literal["sample", "reflection", "judge", "retry"]

_MOST_TRIES = 5
_MOST_REPLY_BYTES = 16 * 2**20
_SLICE = 2**18
_UNFINISHED = ("length", "content_filter", "error", "abort", "aborted", "insufficient_system_resource")


@dataclass(frozen=True)
class Target:
    """Where a call goes, and as whom."""

    endpoint: Endpoint
    format: Format
    url: httpx.URL
    headers: Headers
    private: Json = field(default_factory=dict)
    """The privacy and routing keys of the user's request. No call goes without them."""

    @property
    def all_headers(self) -> Headers:
        given = dict(self.headers)
        demanded = ((name.encode(), value.encode()) for name, value in self.endpoint.provider.headers.items())
        return [*self.headers, *(header for header in demanded if header[0] not in given)]

    def with_private(self, body: Json) -> Json:
        """An object among them, such as OpenRouter's `provider`, is merged with one that the operator has set."""
        merged = {k: obj(body.get(k)) | v if isinstance(v, dict) else v for k, v in self.private.items()}
        return body | merged

    def token_field(self, request: Json) -> str:
        followed = "max_completion_tokens" if "max_completion_tokens" in request else "max_tokens"
        return self.format.token_field or self.endpoint.provider.token_field or followed


class CallRejected(Failed):
    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"The model's server answered {status}.")  # its own words may quote a key or a prompt
        self.status, self.body = status, body


class _Reserved(Failed):
    """The call was not made, to spare the users' quota."""


class Caller:
    """Makes one request's extra calls, and adds up what they cost."""

    def __init__(self, allowances: Sequence[Allowance]) -> None:
        self.usage = Usage()
        self._allowances = allowances
        self._encoder = SharedEncoder()

    async def call(self, target: Target, body: Json, purpose: Purpose, simpler: Json | None = None) -> Transcript:
        """Tries again only with something changed: once for each rejected parameter, and once with room to reason.

        `simpler` is another form of the call, for a server that refuses this one and names no parameter.
        What was changed is remembered only if it helped, so one bad request cannot teach a wrong quirk.
        """
        endpoint, model = target.endpoint, model_of(body)
        known = quirks = endpoint.quirks(target.url, model)
        for _ in range(_MOST_TRIES):
            chosen = simpler if simpler and quirks.simple else body
            sent = quirks.shape(target.with_private(chosen), target.format, target.private)
            try:
                transcript = await self._metered(target, sent, purpose)
            except CallRejected as refusal:
                changed = None
                if refusal.status in (400, 403, 422):
                    changed = quirks.after_refusal(sent, refusal.body, target.private)
                # llama.cpp reports a chat template's complaint about the order of roles as its own failure.
                malformed = refusal.status in (400, 422) or (refusal.status == 500 and b"role" in refusal.body)
                if changed is None and malformed and simpler and not quirks.simple:
                    changed = replace(quirks, simple=True)
                if changed is None:
                    raise
                quirks = changed
                continue
            if not quirks.reasons and transcript.reasoned():
                quirks = replace(quirks, reasons=True)
                if any(choice.finish_reason == "length" for choice in transcript.choices.values()):
                    continue
            if quirks != known:
                endpoint.learn(target.url, model, quirks)
            return transcript
        raise Failed("The model's server rejected every form of the call.")

    async def post(self, target: Target, body: Json) -> bytes:
        """A call that generates nothing, and so spends no tokens."""
        async with self._counted(target, body, "judge"):
            self.usage.calls += 1
            return (await self._exchange(target, target.with_private(body), "judge"))[1]

    @asynccontextmanager
    async def _counted(self, target: Target, body: Json, purpose: Purpose) -> AsyncIterator[tracing.Attributes]:
        result = "shed"
        try:
            with tracing.tracer.span(f"call {purpose}", "client") as span:
                span |= {"guard.purpose": purpose, "server.address": target.url.host}
                span["gen_ai.request.model"] = (model_of(body) or "")[:100] or None
                async with target.endpoint.extra_slot():
                    result = "error"
                    yield span
                    result = "ok"
        except (Unchecked, _Reserved):
            result = "shed"
            raise
        except asyncio.CancelledError:
            result = "cancelled"
            raise
        finally:
            telemetry.UPSTREAM_CALLS.labels(purpose, result).inc()

    async def _metered(self, target: Target, body: Json, purpose: Purpose) -> Transcript:
        prompt_estimate = estimate_tokens(body)
        estimate = prompt_estimate + EXPECTED_COMPLETION * integer(body.get("n"), 1)
        async with self._counted(target, body, purpose) as span:
            with charged(self._allowances, estimate) as charge:
                try:
                    if not target.endpoint.quota(target.headers, model_of(body)).take(estimate):
                        raise _Reserved("The upstream's rate limit is nearly used up, and is kept for users.")
                    self.usage.calls += 1
                    content_type, raw = await self._exchange(target, body, purpose)
                except Failed:
                    charge.tokens = 0
                    raise
                reader = target.format.reader()
                reader.read_all(raw, sse.is_stream(content_type, body, raw))
                prompt, completion = reader.transcript.tokens()
                said = sum(sum(choice.lengths.values()) for choice in reader.transcript.choices.values())
                charge.tokens = prompt + completion if prompt > 1 else prompt_estimate + said // 3
                span |= {"gen_ai.usage.input_tokens": prompt, "gen_ai.usage.output_tokens": completion}
        self.usage.prompt_tokens += prompt
        self.usage.completion_tokens += completion
        telemetry.count_tokens(purpose, prompt, completion)
        return reader.transcript

    async def _exchange(self, target: Target, body: Json, purpose: Purpose) -> tuple[str, bytes]:
        """The reply's content type and body."""
        own = [(b"content-type", b"application/json"), (b"x-guard-purpose", purpose.encode())]
        parts, raw = self._encoder.parts(body), bytearray()
        own.append((b"content-length", b"%d" % sum(map(len, parts))))
        try:
            response = await target.endpoint.send(
                "POST", target.url, [*target.all_headers, *own], _in_slices(parts) if parts[1:] else parts[0]
            )
            try:
                target.endpoint.quota(target.headers, model_of(body)).observe(response.status_code, response.headers)
                async for chunk in response.aiter_bytes():
                    raw += chunk
                    if len(raw) > _MOST_REPLY_BYTES:
                        raise Failed("The model's reply is too large.")
            finally:
                await response.aclose()
        except NETWORK_ERRORS as error:
            raise Failed(f"The call to the model broke off ({type(error).__name__}).") from None
        if not response.is_success:
            raise CallRejected(response.status_code, bytes(raw))
        return response.headers.get("content-type", ""), bytes(raw)


async def _in_slices(parts: list[bytes]) -> AsyncIterator[bytes]:
    """So that the connection's buffer never holds a copy of a long part."""
    for part in parts:
        for start in range(0, len(part), _SLICE):
            yield part[start : start + _SLICE]


def usable(transcript: Transcript, choice: Choice | None) -> Reply:
    """A choice that is whole and says something. Anything less is no vote."""
    if choice is None or transcript.garbled:
        raise Failed("The model's reply could not be read.")
    if not transcript.complete(choice) or choice.finish_reason in _UNFINISHED:
        raise Failed("The model's reply was cut off.")
    reply = choice.reply()
    if not (reply.text.strip() or reply.tool_calls or reply.refusal):
        raise Failed("The model's reply was empty.")
    return reply
