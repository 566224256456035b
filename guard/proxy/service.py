"""What one worker keeps between requests."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any

from guard import telemetry
from guard.config import Config, ServedPolicy
from guard.config.policies import require_online
from guard.core import tracing
from guard.core.admission import Admission
from guard.core.attribution import Attribution
from guard.core.engine import Outcome
from guard.core.errors import GuardError
from guard.core.verdict import Verdict
from guard.llm.endpoint import Endpoint
from guard.proxy.access import Access
from guard.proxy.connection import Load
from guard.proxy.errors import HttpError
from guard.proxy.webhooks import Webhooks
from guard.review import Store
from guard.runtime import Guard, local_models

log = logging.getLogger(__name__)


def _trace_if_asked() -> None:
    """A cluster may give OpenTelemetry's variables to all of its programs, so a missing package is no error."""
    if type(tracing.tracer) is not tracing.Tracer or not (tracing.exports("TRACES") or tracing.exports("LOGS")):
        return
    try:
        from guard.otel import OpenTelemetry
    except ImportError:
        log.warning("OTEL_* variables are set, but nothing is traced without: pip install 'bsguard[otel]'")
        return
    if os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc":
        log.warning("OTEL_EXPORTER_OTLP_PROTOCOL is grpc, but the guard exports by http/protobuf (usually port 4318).")
    tracing.tracer = OpenTelemetry()


class Service:
    """`prepare` is further work that readiness waits for, such as loading the demo model."""

    def __init__(self, guard: Guard, prepare: Callable[[], Coroutine[Any, Any, None]] | None = None) -> None:
        require_online(guard.policies)
        self.guard, self.config = guard, guard.config
        self.access = Access(guard.config)
        self.load = Load(guard.config.limits)
        self.admission = Admission()
        self.store = Store(guard.config.store)
        self.address = ""
        """Where the worker listens. It is known from the first request on."""
        self._webhooks = Webhooks(guard.config.webhooks)
        _trace_if_asked()
        self._prepare = prepare
        self._startup: asyncio.Task[None] | None = None
        self._store_startup: asyncio.Task[None] | None = None
        self._background: set[asyncio.Task[None]] = set()
        self._reloading = asyncio.Lock()
        self._warned_of_messages = False

    @property
    def upstream(self) -> Endpoint:
        if (endpoint := self.guard.upstreams.main) is None:
            raise HttpError(404, "no_upstream", "This guard has no upstream; set upstream.base_url.")
        return endpoint

    def warn_of_unguarded_messages(self) -> None:
        if not self._warned_of_messages:
            self._warned_of_messages = True
            log.warning("Calls to /v1/messages are not guarded. Set `upstream.messages: true` to guard them.")

    def start(self) -> asyncio.Task[None]:
        """Begin to warm up, once. Requests call it too, because a mounted app gets no lifespan events."""
        if self._startup is None:
            self._startup = asyncio.create_task(self._warm_up())
            self._store_startup = asyncio.create_task(self.store.start())
        return self._startup

    async def _warm_up(self) -> None:
        await self._warm(self.guard.policies)
        if self._prepare:
            await self._prepare()

    async def _warm(self, policies: Mapping[str, ServedPolicy]) -> None:
        online = [served for served in policies.values() if not served.settings.offline]
        await self.guard.models.warm(local_models(side for served in online for side in served.sides))

    @property
    def ready(self) -> bool:
        startup = self.start()
        return startup.done() and not startup.cancelled() and startup.exception() is None

    async def reload(self, read: Callable[[], Config], accept: Callable[[Config], None] | None = None) -> None:
        """Swap in new policies once they are valid and warm. Requests under way keep the old ones.

        `accept` is given the configuration that is then in force. Reloads take turns, so the last one asked for wins.
        """
        async with self._reloading:
            try:
                fresh = await asyncio.to_thread(read)
                config = self.config.model_copy(update={"policies": fresh.policies})
                policies = await asyncio.to_thread(config.build_policies)
                require_online(policies)
                await self._warm(policies)
                if accept:
                    accept(config)
            except Exception as error:
                telemetry.CONFIG_RELOADS.labels("error").inc()
                crashed = not isinstance(error, GuardError)
                log.error("Reload failed, so the old policies stay: %s", error, exc_info=crashed)
                return
            self.guard.policies = policies
        telemetry.CONFIG_RELOADS.labels("ok").inc()
        changed = [key for key, value in fresh if key != "policies" and value != getattr(self.config, key)]
        log.info("Policies reloaded.%s", f" Changes to {', '.join(changed)} need a restart." if changed else "")

    def record(self, verdict: Verdict, outcomes: Sequence[Outcome], attribution: Attribution) -> None:
        """Count, log, trace, store and announce a verdict."""
        cases = [outcome.judged for outcome in outcomes]
        telemetry.record(verdict, cases[0].model, attribution)
        tracing.tracer.report(verdict, attribution)
        self.store.submit(verdict, cases, attribution, outcomes[0].original if len(outcomes) == 1 else None)
        self._webhooks.notify(verdict, attribution, self.address)

    def has_room(self) -> bool:
        """Whether one more reply can be scored after it has left."""
        if len(self._background) < self.config.limits.background_scorings:
            return True
        telemetry.SHED.labels("background").inc()
        return False

    def in_background(self, work: Coroutine[Any, Any, None], size: int) -> None:
        """`size` is that of the request's body, which counts against `limits.buffered_bytes` meanwhile."""
        task = asyncio.create_task(work)
        self._background.add(task)
        self.load.buffered += size
        telemetry.BACKGROUND.inc()
        task.add_done_callback(partial(self._finished, size))

    def _finished(self, size: int, task: asyncio.Task[None]) -> None:
        self._background.discard(task)
        self.load.buffered -= size
        telemetry.BACKGROUND.dec()
        if not task.cancelled() and (error := task.exception()):
            log.error("Background scoring crashed", exc_info=error)

    async def aclose(self) -> None:
        """Background scorings end by their policy's deadline, so waiting for them is bounded."""
        if self._background:
            await asyncio.wait(self._background)
        for task in (self._startup, self._store_startup):
            if task:
                task.cancel()
        await self._webhooks.aclose()
        await asyncio.to_thread(tracing.tracer.flush)
        await self.store.aclose()
        await self.guard.aclose()
