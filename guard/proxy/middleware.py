"""The guard around an ASGI app that serves a model's routes itself."""

import os
import re
from urllib.parse import quote

from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from guard.config import Source, load_config
from guard.core.errors import GuardError
from guard.formats import CHAT, FORMATS, MESSAGES
from guard.proxy.app import app_for
from guard.proxy.in_process import BASE_URL, VISIT, InProcess, Visit
from guard.proxy.paths import READS_CONVERSATION
from guard.proxy.service import Service
from guard.runtime import Guard


class GuardMiddleware:
    """Guards the app's routes that generate text, and leaves all others alone.

    `config` is a YAML file or a dict; by default, the file that `GUARD_CONFIG` names. The app is the upstream.
    """

    def __init__(self, app: ASGIApp, config: Source = None) -> None:
        source = (os.environ.get("GUARD_CONFIG") or None) if config is None else config
        self.app = app
        self._service = Service(Guard(load_config(source, upstream=BASE_URL), transport=InProcess(app)))
        self._proxy = app_for(self._service)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        elif scope["type"] != "http":
            await self.app(scope, receive, send)
        elif guarded := self._guarded(scope):
            await self._visit(*guarded, receive, send)
        elif any(route.matches(scope)[0] == Match.FULL for route in self._proxy.routes):
            await self._unless_the_app_has_it(scope, receive, send)
        else:
            await self.app(self._without_policy(scope), receive, send)

    def _guarded(self, scope: Scope) -> tuple[Visit, Scope] | None:
        """Where the app serves the route, and the request as the proxy would get it.

        An app may have `/responses` or `/messages` of its own, so only chat completions are known without `/v1`.
        A route that reads a conversation without answering it is the guard's only where a policy masks.
        """
        if scope["method"] != "POST":
            return None
        root = scope.get("root_path", "")
        segments = [segment for segment in scope["path"].removeprefix(root).split("/") if segment]
        policy = segments[:2] if segments[:1] == ["p"] and segments[2:3] == ["v1"] else []
        own = "".join(f"/{segment}" for segment in segments[len(policy) :])
        parent, _, last = own.rpartition("/")
        masked = last.lower() in READS_CONVERSATION and self._service.guard.masks
        own, action = (parent, [last]) if masked else (own, [])
        for form in FORMATS:
            if own.lower().endswith(f"/{form.route}" if form is CHAT else f"/v1/{form.route}"):
                if form is MESSAGES and not masked and self._leaves_messages():
                    self._service.warn_of_unguarded_messages()
                    return None
                path = "/".join(("", *policy, "v1", form.route, *action))
                visit = Visit(scope, root * scope["path"].startswith(root) + own[: -1 - len(form.route)])
                return visit, {**scope, "root_path": "", "path": path, "raw_path": quote(path).encode()}
        return None

    def _without_policy(self, scope: Scope) -> Scope:
        """A client whose base URL is `/p/NAME/v1` also lists models and asks for embeddings there."""
        root = re.escape(scope.get("root_path", ""))
        named = re.match(rf"({root})?/p/([^/]+)(?=/v1/)", scope["path"])
        if not named or named[2] not in self._service.guard.policies:
            return scope
        path = (named[1] or "") + scope["path"][named.end() :]
        return {**scope, "path": path, "raw_path": quote(path).encode()}

    def _leaves_messages(self) -> bool:
        """Under `unguarded: refuse` a route that is not guarded goes to the proxy, which refuses it."""
        return not self._service.guard.upstreams.guards_messages and self._service.config.unguarded == "relay"

    async def _visit(self, visit: Visit, scope: Scope, receive: Receive, send: Send) -> None:
        """What the app raises reaches its own error handlers, as it would without the guard."""

        async def unless_it_raised(message: Message) -> None:
            if visit.replied or not visit.error:
                await send(message)

        token = VISIT.set(visit)
        try:
            await self._proxy(scope, receive, unless_it_raised)
        finally:
            VISIT.reset(token)
        if visit.error:
            raise visit.error

    async def _unless_the_app_has_it(self, scope: Scope, receive: Receive, send: Send) -> None:
        """One of the guard's own routes answers only where the app says 404."""
        unchanged, read, status = dict(scope), list[Message](), 0
        room = self._service.config.limits.request_bytes

        async def noting() -> Message:
            nonlocal room
            message = await receive()
            if room >= 0 and message["type"] == "http.request":
                read.append(message)
                room -= len(message.get("body", b""))
            return message

        async def unless_not_found(message: Message) -> None:
            nonlocal status
            status = status or message["status"]
            if status != 404:
                await send(message)

        async def again() -> Message:
            return read.pop(0) if read else await receive()

        await self.app(scope, noting, unless_not_found)
        if status == 404:
            await self._visit(Visit(unchanged, f"{unchanged.get('root_path', '')}/v1"), dict(unchanged), again, send)

    async def _lifespan(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Start-up ends once the models are warm. Scoring that is under way ends before the app shuts down."""

        async def closing_first() -> Message:
            message = await receive()
            if message["type"] == "lifespan.shutdown":
                await self._service.aclose()
            return message

        async def once_warm(message: Message) -> None:
            if message["type"] == "lifespan.startup.complete":
                try:
                    await self._service.start()
                except GuardError as error:
                    message = {"type": "lifespan.startup.failed", "message": f"guard: {error}"}
            await send(message)

        await self.app(scope, closing_first, once_warm)
