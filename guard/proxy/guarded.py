"""A request for generated text: from the client's body to the upstream's call."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Annotated

import httpx
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from guard import telemetry
from guard.core.errors import GuardError, explain
from guard.formats.wire import dumps
from guard.llm.endpoint import Endpoint, Headers
from guard.llm.extra_calls import Origin
from guard.proxy.access import choose_policy
from guard.proxy.connection import Connection
from guard.proxy.delivery import deliver
from guard.proxy.errors import HttpError, redirected
from guard.proxy.exchange import Exchange
from guard.proxy.headers import relayed
from guard.proxy.paths import Destination
from guard.proxy.relay import unchanged
from guard.proxy.response import Response
from guard.proxy.service import Service
from guard.proxy.upstream_reply import UpstreamReply


class _Options(BaseModel):
    """A body's `guard` key."""

    model_config = ConfigDict(extra="forbid")

    retrieval_context: Annotated[list[str] | None, BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = None
    details: bool = False


_NO_OPTIONS = _Options()


def require_coverage(service: Service) -> None:
    if service.config.unguarded == "refuse":
        raise HttpError(
            403, "unguarded_route", "This route produces text that the guard cannot check, so it is refused."
        )


def forwarded(connection: Connection) -> Headers:
    """The caller's headers for a call whose body and reply the guard reads."""
    headers = relayed(connection.scope["headers"], b"content-length", b"content-encoding", b"accept-encoding")
    return [*headers, (b"accept-encoding", b"identity")]


async def answer(
    connection: Connection,
    service: Service,
    where: Destination,
    query: str,
    grants: Sequence[str],
    cleanup: AsyncExitStack,
) -> Response:
    form = connection.format
    raw, body = await connection.json()
    await service.load.turn()
    options = _NO_OPTIONS
    if "guard" in body:
        try:
            options = _Options.model_validate(body.pop("guard") or {})
        except ValidationError as error:
            raise GuardError(explain(error, "guard")) from None
        raw = dumps(body)
    prompt = form.prompt(body).model_copy(update={"retrieval_context": options.retrieval_context})
    asked = where.policy or connection.header(b"x-guard-policy") or None
    served = choose_policy(service.guard.policies, asked, grants, prompt)
    if served.settings.offline:
        raise HttpError(400, "offline_policy", f"The policy {served.policy.name} is offline, so it serves no traffic.")
    if out_of_sight := body.get("background") is True and not body.get("stream"):
        require_coverage(service)

    origin = Origin(form, body, prompt, where.path, query, forwarded(connection))
    exchange = Exchange(service, served, origin, size=len(raw), details=options.details)
    cleanup.callback(exchange.close)
    if served.policy.mode == "enforce" and not out_of_sight:
        exchange.start()
    reply = await _call(service.upstream, connection.scope["method"], origin, raw)
    cleanup.push_async_callback(reply.aclose)
    if reply.has_redirect_location:
        raise redirected()
    if out_of_sight or not reply.is_success:
        exchange.close()
        return unchanged(reply, covered=not reply.is_success)
    return await deliver(exchange, UpstreamReply(reply, service.config.limits.reply_bytes), cleanup)


async def _call(upstream: Endpoint, method: str, origin: Origin, raw: bytes) -> httpx.Response:
    """The user's own call."""
    headers, result = upstream.signed(origin.headers), "cancelled"
    try:
        reply = await upstream.send(method, upstream.url(origin.path, origin.query), headers, raw)
        result = "ok" if reply.is_success else "error"
    except Exception:
        result = "error"
        raise
    finally:
        telemetry.UPSTREAM_CALLS.labels("primary", result).inc()
    upstream.quota(headers, origin.prompt.model).observe(reply.status_code, reply.headers)
    return reply
