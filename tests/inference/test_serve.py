import itertools
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from guard.inference import InferenceSettings, download
from guard.inference.serve import app
from tests.inference.ray_tier import tier
from tests.support.servers import until

ENGLISH_ONLY = {"multilingual_nli_model": None}
CHECKS = {"confidence": {"profile": "paper", "k": 2, "reflection_rounds": 1, "flag_below": 0.6}}


@pytest.mark.parametrize("languages", ["en,no", "[en, no]", ["en", "no"]])
def test_arguments_may_be_text_as_the_command_line_gives_them(languages):
    given = {
        "multilingual_nli_model": "null",
        "multilingual_languages": languages,
        "threads": "2",
        "needs": "nli,embed",
        "device": "cpu",
    }
    expected = InferenceSettings(
        multilingual_nli_model=None, multilingual_languages=("en", "no"), threads=2, device="cpu"
    )
    assert app(given)._bound_deployment.init_args == (expected, ["nli", "embed"])


@pytest.mark.parametrize(
    ("args", "cluster", "torch_has_gpu", "device"),
    [
        ({}, None, True, "cuda"),
        ({}, None, False, "cpu"),
        ({}, {"CPU": 8, "GPU": 1}, True, "cuda"),
        ({}, {"CPU": 8, "GPU": 1}, False, "cpu"),
        ({}, {"CPU": 8}, True, "cpu"),
        ({"backend": "int8"}, {"CPU": 8, "GPU": 1}, True, "cpu"),
        ({"device": "cpu"}, {"CPU": 8, "GPU": 1}, True, "cpu"),
        ({"device": "cuda:1"}, {"CPU": 8}, False, "cuda"),
    ],
)
def test_a_replica_reserves_a_gpu_exactly_when_it_will_use_one(monkeypatch, args, cluster, torch_has_gpu, device):
    """The hardware is simulated. `cluster` is None where the application is built before Ray starts."""
    monkeypatch.setattr("ray.is_initialized", lambda: cluster is not None)
    monkeypatch.setattr("ray.cluster_resources", lambda: cluster)
    monkeypatch.setattr("guard.inference.backend._GPU_DEVICES", [__file__])
    monkeypatch.setattr("torch.cuda.is_available", lambda: torch_has_gpu and cluster is None)
    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: torch_has_gpu)
    deployment = app(args)._bound_deployment
    assert (deployment.init_args[0].device, deployment.ray_actor_options["num_gpus"]) == (device, device == "cuda")


def test_two_proxies_lose_no_answer_when_a_replica_is_killed_or_the_tier_dies(upstream, serve_process):
    def number(call):
        return int(call.prompt.split()[1])

    upstream.script(
        lambda call: f"Gate {number(call)} is open.",
        samples=lambda call: f"Gate {number(call)} is {'shut' if number(call) % 2 else 'open now'}.",
    )
    download(InferenceSettings(**ENGLISH_ONLY), ["nli"])
    with tier(needs="nli", min_replicas=2, max_replicas=2, **ENGLISH_ONLY) as ray:
        victim, survivor = ray.replicas()
        config = {
            "inference": {"url": ray.url, "timeout_s": 100},
            "store": {"enabled": False},
            "policies": {"default": {"checks": CHECKS, "deadline_s": 100}},
        }
        proxies = [serve_process(config) for _ in range(2)]
        numbers, replies, enough = itertools.count(), {}, threading.Event()

        def ask(proxy):
            while not enough.is_set():
                gate = next(numbers)
                replies[gate] = proxy.chat(f"Gate {gate} is what?")

        with ThreadPoolExecutor(8) as pool:
            callers = [pool.submit(ask, proxy) for proxy in proxies * 4]
            try:
                until(lambda: len(replies) >= 16)
                os.kill(victim, signal.SIGKILL)
                before = len(replies)
                until(lambda: len(replies) >= before + 32, 200)
            finally:
                enough.set()
        for caller in callers:
            caller.result()
        for gate, reply in replies.items():
            assert reply.json()["choices"][0]["message"]["content"] == f"Gate {gate} is open."
            verdict = reply.headers["x-guard-coverage"], reply.headers["x-guard-action"]
            assert verdict == ("full", "flag" if gate % 2 else "pass")
        until(lambda: time.sleep(0.25) or len({*ray.replicas(), survivor} - {victim}) == 2, 200)

        ray.stop()
        for proxy in proxies:
            reply = proxy.chat("Gate 0 is what?")
            assert reply.json()["choices"][0]["message"]["content"] == "Gate 0 is open."
            assert reply.headers["x-guard-reasons"] == "confidence:failed"
            if (maps := Path(f"/proc/{proxy.process.pid}/maps")).exists():
                assert "onnxruntime" not in maps.read_text()
