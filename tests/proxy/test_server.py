"""Processes and signals. These policies load no model."""

import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import openai
import psutil
import pytest

from guard.config import load_config
from guard.proxy.workers import SharedConfig
from tests.support.servers import is_worker, request, until
from tests.support.upstream import SSE, Raw, stall
from tests.support.wire import chunk, payloads, streamed_text, streamed_verdict

PII = {"policies": {"default": {"checks": ["pii"]}}}
BLOCKING = {"policies": {"default": {"checks": {"pii": {"block_above": 0.5}}}}}
LEAK = "Mail jane.doe@example-corp.com."


def fresh(server, method, path, **options):
    """A new connection each time, so that requests spread over the workers."""
    return httpx.request(method, server.url + path, trust_env=False, verify=False, timeout=60, **options)


def actions(server):
    return {fresh(server, "POST", "/v1/chat/completions", json=request()).headers["x-guard-action"] for _ in range(6)}


def reload(server, config, outcome, workers):
    before = server.log.count(outcome)
    server.configure(config)
    server.process.send_signal(signal.SIGHUP)
    until(lambda: server.log.count(outcome) == before + workers)


def refuses_connections(server):
    url = httpx.URL(server.url)
    with socket.socket() as probe:
        probe.settimeout(5)
        return probe.connect_ex((url.host, url.port)) != 0


def test_metrics_are_right_with_four_workers_and_a_second_instance(serve_process):
    server = serve_process(PII, workers=4)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: fresh(server, "POST", "/v1/chat/completions", json=request()), range(100))
        assert {reply.status_code for reply in replies} == {200}
    server.http.headers["connection"] = "close"
    assert [server.metric("guard_responses_total") for _ in range(10)] == [100] * 10
    second = serve_process(PII, workers=2)
    assert (server.metric("guard_responses_total"), second.metric("guard_responses_total")) == (100, 0)


@pytest.mark.parametrize("workers", [1, 2])
def test_sighup_reloads_and_sigterm_drains(upstream, serve_process, workers):
    upstream.script(LEAK)
    server = serve_process(PII, workers=workers)
    assert actions(server) == {"flag"}
    reload(server, BLOCKING, "Policies reloaded.", workers)
    assert actions(server) == {"block"}
    refused = {
        "policies: {default: {cheks: []}}": "policies.default.cheks: unknown key",
        "": "guard.yaml is empty",
        "limits: {drain_s: 60}\npolicies:\n": "guard.yaml names no policy",
    }
    for text, cause in refused.items():
        reload(server, text, cause, workers)
        assert actions(server) == {"block"}
    assert server.metric("guard_config_reloads_total", result="error") == len(refused) * workers

    go_on = threading.Event()
    upstream.script(Raw([chunk({"content": "One."}), go_on, chunk({"content": " Two."}, "stop")], headers=SSE))
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        server.process.terminate()
        until(lambda: refuses_connections(server))
        go_on.set()
        stream = reply.read()
    assert (streamed_text(stream), streamed_verdict(stream)["coverage"]) == ("One. Two.", "full")
    assert server.process.wait(60) in (0, -signal.SIGTERM)
    assert "Traceback" not in server.log


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs /proc to see how far the start has come")
@pytest.mark.parametrize("workers", [1, 2])
def test_sighup_during_the_start_is_deferred(upstream, serve_process, workers):
    """From the first heavy import on, the guard and each of its workers get one every few milliseconds."""
    seen = set()

    def hang_up(server):
        if "aiohttp" in Path(f"/proc/{server.process.pid}/maps").read_text():
            if "Policy default" in server.log and server.process.pid not in seen:
                server.configure(BLOCKING)
                seen.add(server.process.pid)
            seen.update(worker.pid for worker in server.workers)
            for process in (server.process, *server.workers):
                process.send_signal(signal.SIGHUP)

    upstream.script(LEAK)
    server = serve_process(PII, workers=workers, while_starting=hang_up)
    until(lambda: actions(server) == {"block"})
    assert seen == {server.process.pid, *(worker.pid for worker in server.workers)}


def test_a_replacement_worker_starts_with_what_is_in_force(upstream, serve_process, tmp_path):
    (calibration := tmp_path / "calibration.json").write_text('{"flag_below": 0.5, "curve": [[0, 1], [1, 0]]}')
    checks = {"pii": {"block_above": 0.5, "calibration": str(calibration)}}
    unloadable = {"toxicity": {"model": "./absent"}}
    upstream.script(LEAK)
    server = serve_process(PII, workers=2)
    needs_a_restart = {"limits": {"request_bytes": 1}}
    reload(server, {"policies": {"default": {"checks": checks}}, **needs_a_restart}, "Policies reloaded.", 2)
    calibration.unlink()
    reload(server, {"policies": {"default": {"checks": unloadable}}}, "Reload failed", 2)
    server.configure("policies: {default: {cheks: []}}")
    for worker in server.workers:
        worker.kill()
    until(lambda: server.log.count("Ready.") == 4)
    assert actions(server) == {"block"}
    assert "Traceback" not in server.log

    # The supervisor's health check has a minute's patience, which it must not spend on a worker that died under it.
    victim, _ = server.workers
    victim.suspend()
    time.sleep(1)  # checks come twice a second, and nothing shows that one has begun
    victim.kill()
    server.process.terminate()
    assert server.process.wait(45) == 0


def test_a_worker_that_starts_during_a_reload_learns_of_it(tmp_path):
    shared, old, new = SharedConfig(tmp_path, tmp_path), load_config(PII), load_config(BLOCKING)
    shared.accept(old)
    shared.offer(lambda: new)
    assert (shared.has_other_policies(shared.accepted()), shared.offered()) == (True, new)
    shared.accept(new)
    assert not shared.has_other_policies(shared.accepted())


def test_workers_drain_and_exit_when_the_supervisor_is_killed(upstream, serve_process, tmp_path):
    go_on = threading.Event()
    upstream.script(Raw([chunk({"content": "One."}), go_on, chunk({"content": " Two."}, "stop")], headers=SSE))
    server = serve_process(PII, workers=2, env={"TMPDIR": str(tmp_path)})
    workers = server.workers
    try:
        with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
            server.process.kill()
            until(lambda: refuses_connections(server))
            go_on.set()
            assert streamed_text(reply.read()) == "One. Two."
        until(lambda: not any(map(is_worker, workers)))
    finally:
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    assert len(workers) == 2


def test_requests_that_outlast_the_drain_get_an_error_in_the_apis_shape(upstream, serve_process):
    def never_ends(call):
        first = [chunk({"content": "One. Two"})] if call.route == "/chat/completions" else [b": started\n\n"]
        return Raw([*first, threading.Event()], headers=SSE) if call.body.get("stream") else stall()

    held = {"checks": ["pii"], "stream": "hold", "selectable": True}
    policies = {**PII["policies"], "held": held, "pinged": held | {"keepalive_s": 0.05}}
    upstream.script(before=never_ends)
    server = serve_process({"policies": policies, "limits": {"drain_s": 0.5}})
    whole = [
        lambda: server.chat(),
        lambda: server.chat(policy="held", stream=True),
        lambda: server.http.get("/v1/models"),
    ]
    begun = [
        lambda: server.chat(stream=True),
        lambda: server.chat(policy="pinged", stream=True),
        lambda: server.http.post("/v1/responses", json={"model": "m", "input": "Hi", "stream": True}),
    ]
    stream = server.sdk(max_retries=0).chat.completions.create(**request(stream=True))
    with ThreadPoolExecutor(8) as pool:
        whole, begun = ([pool.submit(call) for call in calls] for calls in (whole, begun))
        until(lambda: len(upstream.calls) == 7)
        server.process.terminate()
        with pytest.raises(openai.APIError, match="shutting down"):
            list(stream)
    for reply in (call.result() for call in whole):
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "guard_shutting_down")
        assert reply.headers["retry-after"] == "1"
    for reply in (call.result() for call in begun):
        last = payloads(reply.content)[-1]
        assert (reply.status_code, last.get("error", last)["code"]) == (200, "guard_shutting_down")
    server.process.wait(60)
    assert "Traceback" not in server.log
