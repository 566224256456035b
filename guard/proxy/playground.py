"""The playground's runs. They take the routes that apps call, but their verdicts go to the page alone."""

import asyncio
import copy
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace

from starlette.types import ASGIApp, Message

from guard.core.attribution import Attribution
from guard.core.engine import Outcome
from guard.core.errors import GuardError
from guard.core.policy import Rule
from guard.core.verdict import Verdict
from guard.formats import CHAT, sse
from guard.formats.wire import Json, dumps, loads, obj
from guard.proxy.access import Access
from guard.proxy.headers import JSON
from guard.proxy.routes import ApiRoute, ScoreRoute
from guard.proxy.service import Service
from guard.review import Store, StoreSettings
from guard.review.running import Result, Trial

_GRACE_S = 5


class _TrialService(Service):
    """The worker's own models, connections and limits, for an admin: any policy, no client key, and no record."""

    def __init__(self, service: Service, store: Store) -> None:
        service.start()
        vars(self).update(vars(service))
        self.store = store
        self.access = Access(service.config.model_copy(update={"clients": []}))
        self.guard = copy.copy(service.guard)
        self.guard.policies = {
            name: replace(served, settings=served.settings.model_copy(update={"selectable": True}))
            for name, served in service.guard.policies.items()
        }
        self.results: asyncio.Queue[Result] = asyncio.Queue()

    def record(self, verdict: Verdict, outcomes: Sequence[Outcome], attribution: Attribution) -> None:
        self.results.put_nowait(Result(verdict, outcomes[0].judged, outcomes[0].original))


class Playground:
    def __init__(self, service: Service, *, demo: bool) -> None:
        self._service = service
        self._no_store = Store(StoreSettings(enabled=False, url="sqlite://", queue_size=1))
        upstream = service.config.upstream
        self.needs_key = not demo and upstream.base_url is not None and upstream.api_key_env is None
        self.default_model = upstream.model

    def rules(self) -> Mapping[str, Mapping[str, Rule]]:
        return {
            name: {**served.policy.rules, **(served.inputs.policy.rules if served.inputs else {})}
            for name, served in self._service.guard.policies.items()
            if not served.settings.offline
        }

    async def run(self, trial: Trial) -> AsyncGenerator[str | Result]:
        service = _TrialService(self._service, self._no_store)
        headers = [JSON, (b"x-guard-policy", trial.policy.encode())]
        if trial.key and self.needs_key:
            headers = list(service.upstream.signed(headers, trial.key))
        if trial.ask:
            body = CHAT.request_for(trial.case) | {"stream": True}
            body["guard"] = {"retrieval_context": trial.case.retrieval_context}
            reply = _Reply(ApiRoute(service), "/v1/chat/completions", headers, body)
        else:
            body = trial.case.model_dump(exclude_none=True) | {"checks": self._checks(trial)}
            reply = _Reply(ScoreRoute(service), "/guard/score", headers, body)
        async with aclosing(reply.text()) as pieces:
            async for piece in pieces:
                yield piece
        if b"x-guard-id" not in reply.headers:
            raise GuardError(reply.error)
        try:
            # In shadow mode the verdict comes after the reply.
            async with asyncio.timeout(service.guard.policy(trial.policy).deadline_s + _GRACE_S):
                result = await service.results.get()
        except TimeoutError:
            raise GuardError("The reply broke off before its verdict.") from None
        yield result

    def _checks(self, trial: Trial) -> list[str] | None:
        """None runs the whole policy. A list also leaves out its input checks."""
        if not (trial.local_only and any(rule.check.planned_calls() for rule in self.rules()[trial.policy].values())):
            return None
        rules = self._service.guard.policy(trial.policy).rules
        if local := [name for name, rule in rules.items() if not rule.check.planned_calls()]:
            return local
        raise GuardError(f"Every check of the policy {trial.policy} calls a model, so none is left to run.")


class _Reply:
    """One call of a route, within this process."""

    def __init__(self, route: ASGIApp, path: str, headers: list[tuple[bytes, bytes]], body: Json) -> None:
        self._route = route
        self._scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}
        self._request: asyncio.Queue[Message] = asyncio.Queue()
        self._request.put_nowait({"type": "http.request", "body": dumps(body)})
        self._status, self._whole = 500, bytearray()
        self.headers: dict[bytes, bytes] = {}

    @property
    def error(self) -> str:
        error = obj(loads(bytes(self._whole))).get("error")
        message = obj(error).get("message") or error or "The reply holds no answer."
        return f"HTTP {self._status}: {str(message)[:1000]}"

    async def text(self) -> AsyncGenerator[str]:
        reader, splitter, shown = CHAT.reader(), sse.Splitter(), 0

        def unshown() -> str:
            nonlocal shown
            text = choice.text("content") if (choice := reader.transcript.choices.get(0)) else ""
            piece, shown = text[shown:], len(text)
            return piece

        async with aclosing(self._chunks()) as chunks:
            async for chunk in chunks:
                if b"event-stream" not in self.headers.get(b"content-type", b""):
                    self._whole += chunk
                    continue
                for event in splitter.feed(chunk):
                    reader.read_event(event)
                if piece := unshown():
                    yield piece
        if self._whole:
            reader.read_body(bytes(self._whole))
            if piece := unshown() or str(obj(loads(bytes(self._whole))).get("output") or ""):
                yield piece

    async def _chunks(self) -> AsyncGenerator[bytes]:
        """Leaving early hangs up, as an app would."""
        sent: asyncio.Queue[Message | None] = asyncio.Queue()
        call = asyncio.ensure_future(self._route(self._scope, self._request.get, sent.put))
        call.add_done_callback(lambda _: sent.put_nowait(None))
        try:
            while message := await sent.get():
                if message["type"] == "http.response.start":
                    self._status, self.headers = message["status"], dict(message["headers"])
                else:
                    yield message["body"]
        finally:
            self._request.put_nowait({"type": "http.disconnect"})
