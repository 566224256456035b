"""The store behind a real proxy."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from sqlalchemy import select

from guard.core.case import Case
from guard.core.verdict import Verdict
from guard.review import tables
from guard.review.database import Database
from tests.review.support import ADMIN, drops
from tests.support.servers import until

LEAK = "Write to li.wei@fastmail.com."
POLICIES = {
    "default": {"checks": ["pii"]},
    "shadow": {"checks": ["pii"], "mode": "shadow", "selectable": True},
    "late": {"checks": ["pii"], "stream": "live", "wait_for_verdict": False, "selectable": True},
}


@pytest.fixture(autouse=True)
def leaking(upstream):
    upstream.script(lambda call: "Paris." if call.prompt == "fine" else LEAK)


def config(url, **store):
    return {"store": {"url": url, **store}, "policies": POLICIES}


def listed(server):
    return server.http.get("/guard/verdicts?limit=1000", headers=ADMIN).raise_for_status().json()["verdicts"]


def kill_with_workers(pid):
    workers = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=True).stdout.split()
    for one in (pid, *map(int, workers)):
        os.kill(one, signal.SIGKILL)


def test_workers_and_replicas_share_scores_and_kill_9_leaves_the_store_whole(serve, serve_process, url, tmp_path):
    server, replica = serve_process(config(url, keep_passed=0), workers=2), serve(config(url))
    for policy in POLICIES:
        for question, action in (("fine", "pass"), ("leak", "flag")):
            path = (
                "/guard/scores/" + server.chat(question, policy=policy, stream=policy == "late").headers["x-guard-id"]
            )
            for asked in (replica, *[server] * 4):
                scores = asked.http.get(path, headers={"Connection": "close"}).json()
                assert (scores["action"], scores["policy"]) == (action, policy)

    def load():
        with suppress(httpx.TransportError):
            while True:
                server.chat("你好 " * 2000).raise_for_status()

    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(load) for _ in range(8)]
        try:
            until(lambda: server.metric("guard_store_writes_total") >= 100)
            seen = {row["id"] for row in listed(replica)}
        finally:
            kill_with_workers(server.process.pid)
    assert [client.exception() for client in clients] == [None] * 8

    with closing(Database(url)) as database, database.begin() as connection:
        kept = connection.execute(select(tables.details)).all()
        recent = {row.id: row.scores for row in connection.execute(select(tables.recent)) if row.scores}
    assert len(seen) > 90
    assert seen <= {row.id for row in kept} == {id for id, scores in recent.items() if scores["action"] == "flag"}
    for row in kept:
        assert Verdict.model_validate(row.verdict).scores() == recent[row.id]
        assert Case.model_validate(row.cases[0]).answer == "Write to [EMAIL]."
    if database.file:
        with closing(sqlite3.connect(database.file)) as raw:
            assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    restarted = serve(config(url))
    assert restarted.chat().headers["x-guard-id"] == listed(restarted)[0]["id"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process's files")
def test_a_full_disk_fails_no_chat_and_the_store_recovers(serve_process):
    server = serve_process({"policies": POLICIES})
    first = server.chat().headers["x-guard-id"]
    assert len(listed(server)) == 1
    room = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (50_000, room[1]))
    replies = [server.chat("private words " * 1000) for _ in range(5)]
    assert [reply.json()["choices"][0]["message"]["content"] for reply in replies] == [LEAK] * 5
    until(lambda: server.metric("guard_store_drops_total", cause="error") == 5)
    assert "verdicts are not being stored" in server.log and "private words" not in server.log
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, room)
    last = server.chat().headers["x-guard-id"]
    assert [row["id"] for row in listed(server)] == [last, first]


def test_a_dead_database_fails_no_chat(serve, postgres):
    server, before = serve(config(postgres.new_database())), drops("error")
    assert listed(server) == []
    postgres.stop()
    try:
        replies = [server.chat(policy=policy, stream=policy == "late") for policy in POLICIES]
        assert [reply.status_code for reply in replies] == [200] * 3
        until(lambda: drops("error") - before == 3)
        assert server.http.get("/readyz").status_code == 200
        assert server.http.get(f"/guard/scores/{replies[0].headers['x-guard-id']}").json()["action"] == "flag"
    finally:
        postgres.start()
    assert server.chat().headers["x-guard-id"] == listed(server)[0]["id"]


def test_half_a_surrogate_pair_and_nul_reach_every_page_and_export(serve, url):
    server, odd = serve(config(url)), "a\0b\ud83d"
    body = json.dumps({"model": "m\0", "messages": [{"role": "user", "content": odd, odd: odd}]})
    id = server.http.post("/v1/chat/completions", content=body).raise_for_status().headers["x-guard-id"]
    for path in ("verdicts", f"verdicts/{id}", "verdicts/export?format=csv", "ui", "ui/queue", f"ui/verdicts/{id}"):
        assert "a\ufffdb\ufffd" in server.http.get(f"/guard/{path}", headers=ADMIN).text
