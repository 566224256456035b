"""`guard serve`: processes, signals and what is printed at start-up."""

import asyncio
import gc
import ipaddress
import json
import logging
import os
import secrets
import shlex
import signal
import socket
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace

import uvicorn
from prometheus_client import disable_created_metrics, multiprocess
from starlette.applications import Starlette
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from guard import demo, telemetry
from guard.config import Config, load_config
from guard.config.policies import require_online
from guard.core.errors import GuardError
from guard.inference import DEMO_MODEL, available_cpus
from guard.llm.endpoint import client_for
from guard.llm.providers import provider_for
from guard.llm.settings import secret
from guard.proxy.access import Access
from guard.proxy.app import ADMIN_TOKEN, app_for
from guard.proxy.service import Service
from guard.runtime import Guard

log = logging.getLogger(__name__)

_LAUNCH = "BSGUARD_LAUNCH"
_GIL_TURN_S = 0.0005
"""The event loop waits this long for a busy thread after each of its system calls. Python's default is 5 ms."""
_DEMO_URL = "http://demo.invalid/v1"


@dataclass(frozen=True)
class Launch:
    """The command's flags, which workers get through the environment."""

    config: str | None
    upstream: str | None
    host: str
    port: int
    workers: int

    @property
    def address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def read(self) -> Config:
        config = load_config(self.config, upstream=self.upstream)
        if config.inference.threads is None and self.workers > 1:
            share = config.inference.model_copy(update={"threads": max(1, available_cpus() // self.workers)})
            config = config.model_copy(update={"inference": share})
        return config if config.upstream.base_url else _for_demo(config)


def _for_demo(config: Config) -> Config:
    """The demo model is the upstream, and confidence checks default to prompts that it can follow."""
    policies = {}
    for name, policy in config.policies.items():
        checks = {
            check: demo.CONFIDENCE | (entry or {}) if (entry or {}).get("type", check) == "confidence" else entry
            for check, entry in policy.checks.items()
        }
        policies[name] = policy.model_copy(update={"checks": checks})
    upstream = config.upstream.model_copy(update={"base_url": _DEMO_URL})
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


def worker_app() -> Starlette:
    launch = Launch(**json.loads(os.environ[_LAUNCH]))
    _set_up_logging()
    disable_created_metrics()  # type: ignore[no-untyped-call]
    config = launch.read()
    model = demo.transport(config.inference) if config.upstream.base_url == _DEMO_URL else None
    guard = Guard(config, client=client_for(model) if model else None, workers=launch.workers)
    service = Service(guard, model.warm if model else None)
    app = app_for(service)
    serving = app.router.lifespan_context
    reloads: list[asyncio.Task[None]] = []

    def reload() -> None:
        reloads[:] = [*(task for task in reloads if not task.done()), asyncio.create_task(service.reload(launch.read))]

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
        service.start().add_done_callback(warmed)
        async with serving(app):
            yield

    app.router.lifespan_context = lifespan
    return app


class _Supervisor(Multiprocess):
    def handle_hup(self) -> None:
        """Workers reload their policies, where uvicorn would restart them."""
        for process in self.processes:
            if process.pid:
                os.kill(process.pid, signal.SIGHUP)

    def keep_subprocess_alive(self) -> None:
        before = {process.pid for process in self.processes}
        super().keep_subprocess_alive()
        for pid in before - {process.pid for process in self.processes}:
            multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]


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
    if base_url == _DEMO_URL:
        log.info("Demo: with no --upstream, %s answers. It is tiny, and often wrong.", DEMO_MODEL)
        if not os.environ.get(ADMIN_TOKEN):
            os.environ[ADMIN_TOKEN] = secrets.token_urlsafe(16)
            log.info("Review page: %s/guard/ui, with the token %s", launch.address, os.environ[ADMIN_TOKEN])
    else:
        provider = config.upstream.provider or provider_for(base_url)
        log.info("Guarding %s (provider: %s).", base_url.partition("?")[0], provider)
    log.info("Set your app's base URL to %s/v1", launch.address)


def serve(launch: Launch) -> int:
    """Whatever is wrong with the configuration is found here, once, before any worker starts."""
    _set_up_logging()
    config = launch.read()
    policies = config.build_policies()
    require_online(policies)
    Access(config)
    for variable in config.key_variables():
        secret(variable)
    listener = _listen(launch, config)
    launch = replace(launch, port=listener.getsockname()[1])
    _announce(launch, config)
    for served in policies.values():
        log.info("Policy %s", served.summary())
    os.environ[_LAUNCH] = json.dumps(asdict(launch))
    with suppress(ImportError, ValueError, OSError):  # each request holds up to eight connections
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    settings = uvicorn.Config(
        f"{__name__}:worker_app",
        factory=True,
        workers=launch.workers,
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=4096,
        timeout_keep_alive=75,  # longer than a load balancer keeps an idle connection
        timeout_graceful_shutdown=round(config.limits.drain_s),
        timeout_worker_healthcheck=60,
    )
    if launch.workers == 1:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])
        return 0
    with tempfile.TemporaryDirectory(prefix="guard-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        supervisor = _Supervisor(settings, [listener])
        supervisor.run()
    return STARTUP_FAILURE if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes) else 0
