"""The routes that clients call: the upstream's API, and `/guard/score`."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from urllib.parse import quote

from pydantic import BaseModel, StrictBool, ValidationError
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from guard.config import Client
from guard.core import tracing
from guard.core.errors import GuardError, explain
from guard.formats import CHAT, MESSAGES
from guard.formats.wire import dumps
from guard.llm.endpoint import NETWORK_ERRORS
from guard.proxy.access import choose_policy
from guard.proxy.attributing import attribution_of
from guard.proxy.connection import Connection
from guard.proxy.errors import HttpError, unreachable
from guard.proxy.guarded import answer, forwarded, masked_body, require_coverage
from guard.proxy.headers import JSON, relayed, verdict_headers
from guard.proxy.paths import Destination, destination
from guard.proxy.relay import relay, relay_websocket, unchanged
from guard.proxy.response import Response
from guard.proxy.service import Service
from guard.runtime import Requester, as_case

log = logging.getLogger(__name__)

_NO_ANSWER = ("GET", "HEAD", "OPTIONS", "DELETE")


class _Route:
    """Admits a client, stops work when it leaves, and turns every error into the API's shape."""

    def __init__(self, service: Service) -> None:
        self.service = service

    async def respond(self, connection: Connection, cleanup: AsyncExitStack) -> Response:
        """`cleanup` is unwound once the response has been sent, or the client has left."""
        raise NotImplementedError

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.service.start()
        connection = Connection(scope, receive, send, self.service.load)
        self.service.address = self.service.address or connection.own_address()
        try:
            await connection.until_it_leaves(self._serve(connection))
        except HttpError as error:
            await connection.fail(error)
        except GuardError as error:
            await connection.fail(HttpError(400, "invalid_request", str(error)))
        except NETWORK_ERRORS as error:
            await connection.fail(unreachable(error))
        except Exception:
            log.exception("The guard crashed on a request")
            await connection.fail(HttpError(500, "guard_error", "The guard failed; its log has the cause."))
        except asyncio.CancelledError:
            await connection.fail(HttpError(503, "guard_shutting_down", "The guard is shutting down. Try again."))
            raise

    async def _serve(self, connection: Connection) -> None:
        async with AsyncExitStack() as cleanup:
            await connection.send(await self.respond(connection, cleanup))

    def _admit(self, connection: Connection, cleanup: AsyncExitStack) -> Client | None:
        client = self.service.access.client(connection.headers)
        cleanup.enter_context(connection.admitted())
        return client

    @staticmethod
    def _trace(connection: Connection, route: str, cleanup: AsyncExitStack) -> None:
        span = cleanup.enter_context(tracing.tracer.span(f"POST {route}", "server", connection.headers))
        span |= {"http.request.method": "POST", "http.route": route}
        cleanup.callback(lambda: span.update({"http.response.status_code": connection.status}))


class _ScoreOptions(BaseModel):
    """The keys of a body that are not the case's."""

    policy: str | None = None
    checks: list[str] | None = None
    user: str | None = None
    tags: object = None
    test: StrictBool = False


class ScoreRoute(_Route):
    async def respond(self, connection: Connection, cleanup: AsyncExitStack) -> Response:
        client = self._admit(connection, cleanup)
        connection.route = "score"
        self._trace(connection, "/guard/score", cleanup)
        guard = self.service.guard
        _, body = await connection.json()
        try:
            options = _ScoreOptions(**{key: body.pop(key) for key in _ScoreOptions.model_fields if key in body})
        except ValidationError as error:
            raise GuardError(explain(error)) from None
        attribution = attribution_of(connection, client, options.user, options.tags)
        case, asked = as_case(body), options.policy or connection.header(b"x-guard-policy") or None
        served = choose_policy(guard.policies, asked, client, case, connection.headers)
        policy = guard.policy(served.policy, options.checks)
        if served.settings.offline or not policy.rules.keys() <= served.policy.rules.keys():
            with suppress(GuardError):  # loading is not part of the deadline; a check reports a model that is missing
                await guard.warm(policy)
        outcome = await guard.judge(case, policy, Requester(forwarded(connection), client, self.service.admission))
        self.service.record(outcome.verdict, [outcome], replace(attribution, source="score", test=options.test))
        headers = [JSON, *verdict_headers(outcome.verdict, policy)]
        return Response(200, headers, dumps(outcome.with_output().for_admin()), "guard")


class ApiRoute(_Route):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._websocket(WebSocket(scope, receive, send))
        else:
            await super().__call__(scope, receive, send)

    def _locate(self, scope: Scope) -> tuple[Destination, str]:
        path = (scope.get("raw_path") or quote(scope["path"]).encode()).decode("latin-1").partition("?")[0]
        path = path.removeprefix(scope.get("root_path", ""))
        if path.startswith("/guard/"):  # never relayed: the request may carry the admin token
            raise HttpError(404, "not_found", "The guard has no such route.")
        query = quote(scope["query_string"], safe="%&=+/:;,@!$'()*?[]")
        return destination(path, self.service.upstream.base.path, self.service.guard.upstreams.guards_messages), query

    async def respond(self, connection: Connection, cleanup: AsyncExitStack) -> Response:
        if b"anthropic-version" in connection.headers:
            connection.format = MESSAGES
        where, query = self._locate(connection.scope)
        connection.format = where.format or connection.format
        client = self._admit(connection, cleanup)
        if where.format and connection.scope["method"] not in _NO_ANSWER:
            connection.route = where.format.route
            self._trace(connection, f"/v1/{where.format.route}", cleanup)
            return await answer(connection, self.service, where, query, client, cleanup)
        if where.opted_out:
            self.service.warn_of_unguarded_messages()
        if not where.textless:
            require_coverage(self.service)
        upstream = self.service.upstream
        body = await masked_body(connection, self.service, where, client)
        reply = await relay(connection, upstream, upstream.url(where.path, query), body, cleanup)
        return unchanged(reply, covered=where.textless)

    async def _websocket(self, client: WebSocket) -> None:
        try:
            self.service.access.client(dict(client["headers"]))
            require_coverage(self.service)
            where, query = self._locate(client.scope)
            upstream, limit = self.service.upstream, self.service.config.limits.reply_bytes
            headers = upstream.signed(relayed(client["headers"]))
            await relay_websocket(client, upstream, upstream.url(where.path, query), headers, limit)
        except HttpError as error:
            await client.send_denial_response(
                JSONResponse(CHAT.error(error.status, error.code, str(error)), error.status)
            )
