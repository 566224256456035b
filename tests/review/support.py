"""Verdicts to store, a client for the routes, and a PostgreSQL cluster."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx
import psycopg
from prometheus_client import REGISTRY
from starlette.applications import Starlette
from starlette.routing import Mount

from guard.core.case import Case
from guard.core.finding import Finding
from guard.core.verdict import Verdict
from guard.review import Store, StoreSettings, routes
from tests.support.programs import program

TOKEN = "an-admin-token"
ADMIN = {"Authorization": f"Bearer {TOKEN}"}
FIXTURES = Path(__file__).with_name("fixtures")
CASE = Case(input="When did the bridge open?", actual_output="It opened in 1975.", model="small")


def verdict(action="flag", score=0.3, *, check="confidence", policy="default", **finding) -> Verdict:
    failed = finding.get("status") == "failed"
    return Verdict(
        action=action,
        coverage="none" if failed else "full",
        confidence=score if check == "confidence" else None,
        policy=policy,
        reasons=[] if action == "pass" else [f"{check}:failed" if failed else check],
        cause="failure" if failed else "none" if action == "pass" else "content",
        findings={check: Finding(score=score, action=action, **finding)},
    )


@asynccontextmanager
async def opened(url, **settings):
    store = Store(StoreSettings(url=url, **settings))
    await store.start()
    try:
        yield store
    finally:
        await store.aclose()


def client_of(store, token=TOKEN, prefix="", headers=ADMIN) -> httpx.AsyncClient:
    app = Starlette(routes=routes(store, token))
    transport = httpx.ASGITransport(Starlette(routes=[Mount(prefix, app)]) if prefix else app)
    return httpx.AsyncClient(transport=transport, base_url="http://guard.test", headers=headers)


async def ids(client, /, **query):
    reply = await client.get("/guard/verdicts", params=query)
    return [row["id"] for row in reply.raise_for_status().json()["verdicts"]]


def drops(cause: str) -> float:
    return REGISTRY.get_sample_value("guard_store_drops_total", {"cause": cause}) or 0


class Postgres:
    """A cluster of our own, which only a socket in its private folder reaches."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._user = "postgres" if os.geteuid() == 0 else None
        self._databases = 0
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=guard", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self) -> None:
        options = f"-k {self._folder} -c listen_addresses='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", str(self._folder / "log"), "-o", options)

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self) -> str:
        self._databases += 1
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test{self._databases}")
        return self._url(f"test{self._databases}")

    def _url(self, name: str) -> str:
        return f"postgresql://guard@/{name}?host={self._folder}"

    def _run(self, name: str, *arguments: str) -> None:
        debian = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
        command = [debian or program(name), "-D", str(self._folder / "data"), *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        cluster = Postgres(Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
