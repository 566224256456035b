"""Processes and signals. These policies load no model."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.servers import request, until
from tests.support.upstream import SSE, Raw
from tests.support.wire import chunk, streamed_text, streamed_verdict

PII = {"policies": {"default": {"checks": ["pii"]}}}


def fresh(server, method, path, **options):
    """A new connection each time, so that requests spread over the workers."""
    return httpx.request(method, server.url + path, trust_env=False, verify=False, timeout=60, **options)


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
    upstream.script("Mail jane.doe@example-corp.com.")
    server = serve_process(PII, workers=workers)

    def actions():
        return {
            fresh(server, "POST", "/v1/chat/completions", json=request()).headers["x-guard-action"] for _ in range(6)
        }

    assert actions() == {"flag"}
    server.configure({"policies": {"default": {"checks": {"pii": {"block_above": 0.5}}}}})
    server.process.send_signal(signal.SIGHUP)
    until(lambda: server.log.count("Policies reloaded.") == workers)
    assert actions() == {"block"}
    server.configure("policies: {default: {cheks: []}}")
    server.process.send_signal(signal.SIGHUP)
    until(lambda: server.log.count("policies.default.cheks: unknown key") == workers)
    assert actions() == {"block"}

    go_on = threading.Event()
    upstream.script(Raw([chunk({"content": "One."}), go_on, chunk({"content": " Two."}, "stop")], headers=SSE))
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        server.process.terminate()
        threading.Timer(1, go_on.set).start()
        stream = reply.read()
    assert (streamed_text(stream), streamed_verdict(stream)["coverage"]) == ("One. Two.", "full")
    assert server.process.wait(60) in (0, -signal.SIGTERM)
    assert "Traceback" not in server.log
