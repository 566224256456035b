"""`guard serve`: processes, signals and what is printed at start-up."""

import asyncio
import gc
import ipaddress
import json
import logging
import math
import os
import secrets
import shlex
import signal
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import uvicorn
from prometheus_client import disable_created_metrics
from starlette.applications import Starlette
from uvicorn.config import STARTUP_FAILURE

from guard import demo, telemetry
from guard.config import Config, load_config
from guard.config.loading import ConfigFile
from guard.config.policies import require_online
from guard.core.errors import GuardError
from guard.inference import DEMO_MODEL, available_cpus
from guard.llm.settings import secret
from guard.proxy.access import Access
from guard.proxy.app import ADMIN_TOKEN, PLAYGROUND, app_for
from guard.proxy.service import Service
from guard.proxy.webhooks import Webhooks
from guard.proxy.workers import SharedConfig, Supervisor, stop_with_supervisor
from guard.runtime import Guard

log = logging.getLogger(__name__)

_GIL_TURN_S = 0.0005
"""The event loop waits this long for a busy thread after each of its system calls. Python's default is 5 ms."""
_DEMO_URL = "http://demo.invalid/v1"


@dataclass(frozen=True)
class Launch:
    """The command's flags."""

    config: str | None
    upstream: str | None
    host: str
    port: int
    workers: int

    @property
    def address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


class _Reader:
    """Reads the configuration, at the start and at each reload. The first reading decides whether this is the demo."""

    def __init__(self, launch: Launch) -> None:
        self._workers = launch.workers
        self._load: Callable[[], Config] = partial(load_config, upstream=launch.upstream)
        if launch.config:
            self._load = ConfigFile(Path(launch.config), launch.upstream).load
        self._is_demo: bool | None = None

    def __call__(self) -> Config:
        config = self._load()
        if config.inference.threads is None and self._workers > 1:
            share = config.inference.model_copy(update={"threads": max(1, available_cpus() // self._workers)})
            config = config.model_copy(update={"inference": share})
        if self._is_demo is None:
            self._is_demo = not config.upstream.base_url
        return _for_demo(config) if self._is_demo else config


def _for_demo(config: Config) -> Config:
    """The demo model is the upstream, and confidence checks default to prompts that it can follow."""
    policies = {}
    for name, policy in config.policies.items():
        checks = {
            check: demo.CONFIDENCE | (entry or {}) if (entry or {}).get("type", check) == "confidence" else entry
            for check, entry in policy.checks.items()
        }
        policies[name] = policy.model_copy(update={"checks": checks})
    upstream = config.upstream.model_copy(update={"base_url": config.upstream.base_url or _DEMO_URL})
    return config.model_copy(update={"upstream": upstream, "policies": policies})


def _set_up_logging() -> None:
    """Verdicts go to standard output as JSON lines, and all else to standard error."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("guard").setLevel(logging.INFO)
    telemetry.verdict_log.propagate = False
    telemetry.verdict_log.handlers = [logging.StreamHandler(sys.stdout)]
    logging.getLogger("uvicorn.error").addFilter(_is_unexpected)


def _is_unexpected(record: logging.LogRecord) -> bool:
    """An unfinished reply passes on an upstream's broken stream, and a cancelled one was cut at `limits.drain_s`."""
    cancelled = record.exc_info and record.exc_info[0] is asyncio.CancelledError
    return not cancelled and "without completing response" not in str(record.msg)


def _supervised_app(launch: Launch, shared: SharedConfig) -> Starlette:
    stop_with_supervisor()
    _set_up_logging()
    config = shared.accepted()
    if shared.has_other_policies(config):
        os.kill(os.getpid(), signal.SIGHUP)
    return _app(launch, config, shared.offered, shared.accept)


def _app(
    launch: Launch, config: Config, read: Callable[[], Config], accept: Callable[[Config], None] | None = None
) -> Starlette:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    model = demo.transport(config.inference) if config.upstream.base_url == _DEMO_URL else None
    guard = Guard(config, transport=model, workers=launch.workers)
    service = Service(guard, model.warm if model else None)
    app = app_for(service, demo=model is not None)
    serving = app.router.lifespan_context
    reloads: set[asyncio.Task[None]] = set()

    def reload() -> None:
        reloads.add(task := asyncio.create_task(service.reload(read, accept)))
        task.add_done_callback(reloads.discard)

    def warmed(startup: asyncio.Task[None]) -> None:
        if startup.cancelled():
            return
        if error := startup.exception():
            log.error("guard: %s", error, exc_info=None if isinstance(error, GuardError) else error)
            os._exit(STARTUP_FAILURE)  # the one exit code after which uvicorn starts no other worker
        gc.freeze()  # a full collection would walk everything that was imported, and stall the loop
        sys.setswitchinterval(_GIL_TURN_S)
        log.info("Ready.")
        if model:
            body = json.dumps({"model": "demo", "messages": [{"role": "user", "content": demo.QUESTION}]})
            log.info(
                "Try it:\n  curl -i %s/v1/chat/completions -H 'Content-Type: application/json' -d %s",
                launch.address,
                shlex.quote(body),
            )

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        if hasattr(signal, "SIGHUP"):
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, reload)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGHUP})
        service.start().add_done_callback(warmed)
        async with serving(app):
            yield

    app.router.lifespan_context = lifespan
    return app


def _listen(launch: Launch, config: Config) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(launch.host, launch.port, type=socket.SOCK_STREAM)[0]
        if config.key_variables() and not config.clients and not ipaddress.ip_address(address[0]).is_loopback:
            raise GuardError(
                f"the guard holds a key, so listening on {launch.host} needs `clients` in the configuration"
            )
        listener = socket.create_server(address, family=family, backlog=4096)
    except OSError as error:
        raise GuardError(f"cannot listen on {launch.host}:{launch.port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.set_inheritable(True)
    return listener


def _announce(launch: Launch, config: Config) -> None:
    base_url = config.upstream.base_url or ""
    playground = launch.address + PLAYGROUND
    if base_url == _DEMO_URL:
        log.info("Demo: with no --upstream, %s answers. It is tiny, and often wrong.", DEMO_MODEL)
        if not os.environ.get(ADMIN_TOKEN):
            os.environ[ADMIN_TOKEN] = secrets.token_urlsafe(16)
            playground += f"#token={os.environ[ADMIN_TOKEN]}"
            log.info("Console: %s/guard/ui, with the token %s", launch.address, os.environ[ADMIN_TOKEN])
    else:
        log.info("Guarding %s (provider: %s).", base_url.partition("?")[0], config.upstream.provider_name)
    if os.environ.get(ADMIN_TOKEN):
        log.info("Playground: %s", playground)
    log.info("Set your app's base URL to %s/v1", launch.address)


def _settings(app: Callable[[], Starlette], launch: Launch, config: Config) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=True,
        workers=launch.workers,
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=4096,
        timeout_keep_alive=75,  # longer than a load balancer keeps an idle connection
        timeout_graceful_shutdown=math.ceil(config.limits.drain_s),
        timeout_worker_healthcheck=60,
    )


def serve(launch: Launch) -> int:
    """Whatever is wrong with the configuration is found here, once, before any worker starts.

    The caller has blocked SIGHUP. A worker unblocks it once it can reload.
    """
    _set_up_logging()
    read = _Reader(launch)
    config = read()
    policies = config.build_policies()
    require_online(policies)
    Access(config)
    Webhooks(config.webhooks)
    for variable in config.key_variables():
        secret(variable)
    listener = _listen(launch, config)
    launch = replace(launch, port=listener.getsockname()[1])
    _announce(launch, config)
    for served in policies.values():
        log.info("Policy %s", served.summary())
    with suppress(ImportError, ValueError, OSError):  # each request holds up to eight connections
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    if launch.workers == 1:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(_settings(partial(_app, launch, config, read), launch, config)).run([listener])
        return 0
    with tempfile.TemporaryDirectory(prefix="guard-workers-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        shared = SharedConfig(Path(folder), Path(launch.config or "").parent)
        shared.offer(lambda: config)
        shared.accept(shared.offered())
        settings = _settings(partial(_supervised_app, launch, shared), launch, config)
        supervisor = Supervisor(settings, listener, partial(shared.offer, read))
        supervisor.run()
    return STARTUP_FAILURE if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes) else 0
