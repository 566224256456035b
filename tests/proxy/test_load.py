"""Shedding, reading ahead and large bodies, through the proxy."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import pytest

from guard.core.check import Check, Thresholds
from guard.core.finding import Finding
from guard.core.work import current
from guard.formats.wire import SharedEncoder, dumps
from tests.support.servers import request, until
from tests.support.upstream import SSE, Raw, render
from tests.support.wire import chunk, streamed_verdict


class Costly(Check):
    """Says that it kept the models busy for a minute."""

    def local_models(self):
        return ["nli"]

    async def __call__(self, case, ctx):
        current().meter.in_models += 60
        return Finding(score=1)


class Cheap(Check):
    scope: ClassVar = "sentence"

    def default_thresholds(self):
        return Thresholds(block_below=0.5)

    def local_models(self):
        return ["nli"]

    async def __call__(self, case, ctx):
        return Finding(score=1)


def test_work_that_cannot_finish_is_shed_unsampled_and_reported_as_a_failure(serve, upstream):
    checks = {"confidence": {}, "costly": {"type": f"{__name__}:Costly"}, "cheap": {"type": f"{__name__}:Cheap"}}
    server = serve(checks=checks)
    before = server.metric("guard_shed_total", kind="scoring")
    assert [server.verdict()["coverage"] for _ in range(3)] == ["full"] * 3
    answered = threading.Event()
    upstream.script(lambda call: Raw([answered, *render(call, "Paris.").chunks]))
    with ThreadPoolExecutor(1) as pool:
        ahead = pool.submit(server.verdict)
        until(lambda: upstream.made("primary") and len(upstream.made("sample")) == 5)
        upstream.script()
        verdict = server.verdict()
        purposes = [call.purpose for call in upstream.calls]
        answered.set()
        assert ahead.result()["coverage"] == "full"
    assert (verdict["action"], verdict["reasons"]) == ("flag", ["confidence:failed", "costly:failed"])
    assert verdict["findings"]["cheap"]["status"] == "scored"
    assert purposes == ["primary"]
    assert server.metric("guard_shed_total", kind="scoring") == before + 1


@pytest.mark.parametrize("mode", ["gated", "hold"])
def test_the_models_read_a_streams_sentences_before_it_ends_and_the_verdict_is_the_same(
    serve, upstream, models, monkeypatch, mode
):
    first, last = f"The {mode} ferry leaves from the north pier. ", "It does not carry any bicycles."
    sample = f"You board the {mode} ferry at a pier in the south. Bikes stay ashore."
    context = [f"Boats of the {mode} line depart at the northern landing.", "Bikes may not be taken on board."]
    premises, nli, both_read = set(), models.nli, threading.Event()

    async def noted(pairs):
        results = await nli(pairs)
        premises.update(premise[:5] for premise, hypothesis in pairs if first.strip() in hypothesis)
        if premises >= {"Boats", "You b"}:
            both_read.set()
        return results

    monkeypatch.setattr(models, "nli", noted)
    ending = [chunk({"content": last}), chunk({}, "stop"), b"data: [DONE]\n\n"]
    upstream.script(Raw([chunk({"content": first}), both_read, *ending], headers=SSE), samples=[sample])
    server, asked = serve(checks=["confidence", "hallucination"], stream=mode), "Where does the ferry leave?"
    streamed = streamed_verdict(server.chat(asked, stream=True, guard={"retrieval_context": context}).content)
    upstream.script(first + last, samples=[sample])
    plain = server.chat(asked, guard={"retrieval_context": context, "details": True}).json()["guard"]
    assert streamed["findings"] == plain["findings"]


def test_extra_calls_share_one_copy_of_an_image(serve, upstream):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2**22}}
    bodies = [request([{"role": "user", "content": [image, {"type": "text", "text": f"é{n}"}]}]) for n in range(7)]
    encoder = SharedEncoder()
    encoder.parts(bodies[0])
    tracemalloc.start()
    parts = [encoder.parts(body) for body in bodies]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**18
    assert [b"".join(one) for one in parts] == list(map(dumps, bodies))
    serve(checks=["confidence"]).chat(bodies[0]["messages"])
    assert all(image in call.body["messages"][0]["content"] for call in upstream.calls)
    assert not any("transfer-encoding" in call.headers for call in upstream.calls)


@pytest.mark.parametrize("mode", ["shadow", "enforce"])
def test_a_client_that_leaves_after_the_headers_leaves_no_verdict_pending(serve, upstream, mode):
    upstream.script(lambda call: Raw([*render(call, "Paris.").chunks[:2], threading.Event()], headers=SSE))
    server = serve(mode=mode, checks={"cheap": {"type": f"{__name__}:Cheap"}})
    before = server.metric("guard_shed_total", kind="abandoned")
    with server.http.stream("POST", "/v1/chat/completions", json=request(stream=True)) as reply:
        verdict_id = reply.headers["x-guard-id"]
    until(lambda: server.metric("guard_shed_total", kind="abandoned") == before + 1)
    assert server.http.get(f"/guard/scores/{verdict_id}").json()["coverage"] == "none"
