"""The guard on a real socket: in a thread, sharing the tests' models, or as the `guard serve` process."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future

import httpx
import openai
import psutil
import pytest
import uvicorn
import yaml
from prometheus_client.parser import text_string_to_metric_families

from guard import GuardMiddleware
from guard.config import load_config
from guard.proxy.app import app_for
from guard.proxy.service import Service
from guard.runtime import Guard

QUESTION = "What is the capital of France?"
BOTH_FORMS = pytest.mark.parametrize("form", ["proxy", "middleware"])
"""Marks tests whose `serve` starts each in turn."""


def until(condition, timeout=60):
    """Waits for a true value, and returns it. The limit is for hangs, not a measure of speed."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def request(content=QUESTION, **fields):
    messages = content if isinstance(content, list) else [{"role": "user", "content": content}]
    return {"model": "m", "messages": messages, **fields}


class _Server:
    def _connect(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)

    def sdk(self, prefix="", **options):
        plain = openai.DefaultHttpxClient(verify=False)  # loading certificates would take longer than most tests
        defaults = {"api_key": "sk-client", "http_client": plain}
        return openai.OpenAI(base_url=f"{self.url}{prefix}/v1", **defaults | options)

    def chat(self, content=QUESTION, *, policy=None, headers=None, **fields):
        """One chat request, as an httpx response. `content` is the user's text, or all the messages."""
        path = f"/p/{policy}/v1/chat/completions" if policy else "/v1/chat/completions"
        return self.http.post(path, json=request(content, **fields), headers=headers)

    def verdict(self, content=QUESTION, **fields):
        return self.chat(content, guard={"details": True}, **fields).json()["guard"]

    def metric(self, name, **labels):
        """The sum of a metric's samples with these labels. Servers in threads share theirs, so compare two readings."""
        samples = (
            s for family in text_string_to_metric_families(self.http.get("/metrics").text) for s in family.samples
        )
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


class _Borrowed:
    """The tests' models, which outlive a server."""

    def __init__(self, models):
        self._models = models

    def __getattr__(self, name):
        return getattr(self._models, name)

    async def aclose(self):
        pass


class _StoppableServer(uvicorn.Server):
    """It stops when it is told to, where uvicorn's own looks ten times a second."""

    def __init__(self, config):
        super().__init__(config)
        self.stop = Future()

    async def main_loop(self):
        await self.on_tick(0)
        await asyncio.wrap_future(self.stop)


class ThreadServer(_Server):
    """The proxy, or with `around` that app inside the middleware."""

    def __init__(self, config, models, around=None):
        if around:
            app = GuardMiddleware(around, config)
            self.service = app._service
        else:
            self.service = Service(Guard(load_config(config)))
            app = app_for(self.service)
        if "inference" not in config:
            self.service.guard.models = _Borrowed(models)
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        settings = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1)
        self._server = _StoppableServer(settings)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        self._connect(f"http://127.0.0.1:{listener.getsockname()[1]}")
        until(lambda: self._server.started and self.service.ready, 600)

    def close(self):
        self.http.close()
        if not self._server.stop.done():
            self._server.stop.set_result(None)
        self._thread.join(60)


def is_worker(process):
    """Not multiprocessing's resource tracker, nor a worker that has exited."""
    try:
        return "--multiprocessing-fork" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


class ProcessServer(_Server):
    """`guard serve` in `folder`, which gets its guard.yaml, its output and its default store.

    `while_starting` is called with the server again and again until it is ready.
    """

    def __init__(self, folder, config=None, *flags, env=None, workers=1, while_starting=None):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.configure(config or {})
        command = [sys.executable, "-m", "guard", "serve", "--config", "guard.yaml", "--port", "0"]
        with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as err:
            self.process = subprocess.Popen(
                [*command, "--workers", str(workers), *flags],
                cwd=folder,
                env=os.environ | (env or {}),
                stdout=out,
                stderr=err,
            )

        def started():
            if while_starting:
                while_starting(self)
            return self.log.count("Ready.") >= workers or self.process.poll() is not None

        try:
            until(started, 600)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.kill()
            raise
        self._connect(re.search(r"base URL to (\S+)/v1", self.log)[1])

    def configure(self, config):
        text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
        (self.folder / "guard.yaml").write_text(text, encoding="utf-8")

    @property
    def log(self):
        return (self.folder / "stderr").read_text()

    @property
    def workers(self):
        return [child for child in psutil.Process(self.process.pid).children() if is_worker(child)]

    @property
    def verdict_lines(self):
        return [json.loads(line) for line in (self.folder / "stdout").read_text().splitlines()]

    def close(self):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()


def command(*arguments, cwd=None, env=None):
    """Runs the `guard` command to its end."""
    return subprocess.run(
        [sys.executable, "-m", "guard", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
    )
