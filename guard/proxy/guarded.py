"""A request for generated text: from the client's body to the upstream's call."""

from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from typing import Annotated

import httpx
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from guard import telemetry
from guard.config import Client, ServedPolicy
from guard.core.case import Case
from guard.core.errors import GuardError, explain
from guard.core.work import CURRENT, Priority, Work, off_loop
from guard.formats.base import Format
from guard.formats.turns import Place
from guard.formats.wire import Json, dumps
from guard.llm.endpoint import Endpoint, Headers
from guard.llm.extra_calls import Origin
from guard.masking import Masks, Restorer
from guard.proxy.access import choose_policy
from guard.proxy.attributing import attribution_of
from guard.proxy.connection import Connection
from guard.proxy.delivery import deliver, unanswered
from guard.proxy.errors import HttpError, redirected
from guard.proxy.exchange import Exchange, Request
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
    tags: object = None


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
    client: Client | None,
    cleanup: AsyncExitStack,
) -> Response:
    request = await _read(connection, service, where, query, client)
    origin, enforces = request.origin, request.served.policy.mode == "enforce"
    if out_of_sight := origin.body.get("background") is True and not origin.body.get("stream"):
        require_coverage(service)
    exchange = Exchange(service, request)
    cleanup.callback(exchange.close)
    if verdict := await exchange.blocked_input():
        return unanswered(exchange, verdict)
    if enforces and not out_of_sight:
        exchange.start()
    reply = await _call(service.upstream, connection.scope["method"], origin, request.raw)
    cleanup.push_async_callback(reply.aclose)
    if reply.has_redirect_location:
        raise redirected()
    if out_of_sight or not reply.is_success:
        exchange.close()
        return unchanged(reply, covered=not reply.is_success)
    response = await deliver(exchange, UpstreamReply(reply, service.config.limits.reply_bytes), cleanup)
    if not (request.masks and request.masks.values):
        return response
    restorer, body = Restorer(request.masks, origin.format, structured=origin.prompt.structured), response.body
    if isinstance(body, bytes):
        return replace(response, body=await restorer.body(body))
    return replace(response, body=await cleanup.enter_async_context(aclosing(restorer.stream(body))))


async def masked_body(
    connection: Connection, service: Service, where: Destination, client: Client | None
) -> bytes | None:
    """For a route that takes a conversation and does not answer it. None where the body is to be relayed unread."""
    form = where.conversation
    if not form or connection.scope["method"] != "POST" or not service.guard.masks:
        return None
    raw, body = await connection.json()
    served = _policy(connection, service, where, client, form.prompt(body))
    options = body.pop("guard", None)  # its passages would go upstream unmasked
    masks = await _masked(served, form, body, len(raw), [])
    return dumps(body) if options or (masks and masks.values) else raw


async def _read(
    connection: Connection, service: Service, where: Destination, query: str, client: Client | None
) -> Request:
    form = connection.format
    raw, body = await connection.json()
    await service.load.turn()
    options = _NO_OPTIONS
    if has_options := "guard" in body:
        try:
            options = _Options.model_validate(body.pop("guard") or {})
        except ValidationError as error:
            raise GuardError(explain(error, "guard")) from None
    skipped = form.skip_stand_in(body)
    prompt, passages = form.prompt(body), options.retrieval_context
    served = _policy(connection, service, where, client, prompt)
    if served.inputs and served.policy.mode == "enforce" and not form.is_text(body):
        raise GuardError(f"The policy {served.policy.name} has input_checks, so the prompt must be text.")
    if masks := await _masked(served, form, body, len(raw), passages or []):
        prompt = form.prompt(body)
    if has_options or skipped or (masks and masks.values):
        raw = dumps(body)
    prompt = prompt.model_copy(update={"retrieval_context": passages})
    origin = Origin(form, body, prompt, where.path, query, forwarded(connection))
    attribution = attribution_of(connection, client, form.user(body), options.tags)
    return Request(served, origin, raw, client, attribution, masks, options.details)


def _policy(
    connection: Connection, service: Service, where: Destination, client: Client | None, prompt: Case
) -> ServedPolicy:
    asked = where.policy or connection.header(b"x-guard-policy") or None
    served = choose_policy(service.guard.policies, asked, client, prompt, connection.headers)
    if served.settings.offline:
        raise HttpError(400, "offline_policy", f"The policy {served.policy.name} is offline, so it serves no traffic.")
    return served


async def _masked(served: ServedPolicy, form: Format, body: Json, size: int, passages: list[str]) -> Masks | None:
    """Where the policy masks, the body and the passages are changed in place."""
    if not served.masking or served.policy.mode == "shadow":
        return None
    masks = Masks(served.masking, history_hidden=form.history_hidden(body))
    CURRENT.set(Work(Priority.BLOCKING, size))
    await off_loop(masks.hide, [*form.texts(body), *(Place(passages, at) for at in range(len(passages)))])
    return masks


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
