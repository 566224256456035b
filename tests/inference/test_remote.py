"""The client of the inference tier against the tier's own service, over a socket."""

import asyncio
from contextlib import aclosing

import numpy as np
import pytest
from starlette.requests import Request

from guard.core.errors import Failed, GuardError
from guard.inference import InferenceSettings, open_models
from guard.inference.service import Service
from tests.support.upstream import Raw, stall

pytestmark = pytest.mark.anyio

PAIRS = [("The shop is open.", "The shop is shut."), ("大桥于1932年通车。", "大桥已经通车。")]


@pytest.fixture
def tier(models):
    async def answer(call):
        async def receive():
            return {"type": "http.request", "body": call.raw}

        reply = await Service(models, ["nli"]).answer(Request({"type": "http"}, receive))
        return Raw([reply.body], reply.status_code)

    return answer


@pytest.fixture
async def remote(upstream, tier):
    upstream.script(before=tier)
    async with aclosing(open_models(InferenceSettings(url=upstream.origin, timeout_s=300))) as opened:
        yield opened


async def test_results_equal_the_local_ones(remote, models):
    texts = ["A cat sleeps.", "", "half a pair: \ud83d"]
    assert await remote.nli(PAIRS) == await models.nli(PAIRS)
    assert await remote.classify(texts[:1]) == await models.classify(texts[:1])
    np.testing.assert_array_equal(await remote.embed(texts), await models.embed(texts))
    assert [vectors.shape for vectors in await remote.embed_tokens(texts[:2])] == [(5, 384), (0, 384)]


async def test_a_call_that_is_dropped_or_crashes_is_sent_again(remote, upstream, tier):
    faults = [Raw([b'{"res'], cut=True), Raw([b"replica died"], 500)]
    upstream.script(before=lambda call: faults.pop() if faults else tier(call))
    assert (await remote.nli(PAIRS[:1]))[0].contradiction > 0.9
    assert len(upstream.calls) == 3


async def test_a_refusal_keeps_its_reason_and_is_not_sent_again(remote, upstream):
    with pytest.raises(Failed, match=r"language \(he\)"):
        await remote.nli([("טוקיו היא בירת יפן.", "Yes.")])
    assert len(upstream.calls) == 1


async def test_a_caller_cannot_make_the_tier_load_a_model_of_its_choice(remote):
    with pytest.raises(Failed, match="needs"):
        await remote.ground([("a context", "a claim")], "./a-grounder")
    with pytest.raises(GuardError, match="does not list classify:some/model"):
        await remote.warm(["nli", "classify:some/model"])
    with pytest.raises(Failed, match="does not list"):
        await remote.classify(["text"], "some/model")


@pytest.mark.parametrize("body", [b"<html>", b'{"results": []}', b'{"results": [[1], [2]]}', b"[]"])
async def test_a_reply_from_something_else_is_a_failure(remote, upstream, body):
    upstream.script(before=Raw([body]))
    with pytest.raises(Failed, match="no usable reply"):
        await remote.nli(PAIRS)


async def test_a_tier_that_hangs_fails_calls_but_not_start_up(upstream):
    upstream.script(before=stall)
    async with aclosing(open_models(InferenceSettings(url=upstream.origin, timeout_s=0.05))) as remote:
        await remote.warm(["nli"])
        with pytest.raises(Failed, match="in time"):
            await asyncio.wait_for(remote.nli(PAIRS), 60)
