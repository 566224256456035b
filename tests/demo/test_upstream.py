import asyncio
import json

import httpx
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from guard import demo
from guard.inference import DEMO_MODEL, InferenceSettings

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def transport():
    async with demo.transport(InferenceSettings(threads=1)) as transport:
        await transport.warm()
        yield transport


@pytest.fixture
def client(transport):
    return httpx.AsyncClient(transport=transport, base_url="http://demo/v1")


@pytest.fixture
async def steps(transport):
    """The number of rows in each forward pass of the real model."""
    rows = []
    model = (await transport._generator())._model
    hook = model.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    yield rows
    hook.remove()


def ask(text, **options):
    return {"model": "any", "messages": [{"role": "user", "content": text}], **options}


async def test_requests_that_arrive_together_share_a_batch_and_keep_their_own_answers(client, steps):
    bodies = [ask(demo.QUESTION), ask([{"type": "text", "text": "Tell me, please: what is the capital of Italy?"}])]
    bodies.append(ask("Tell me a story.", max_tokens=3, n=2, temperature=1))
    replies = await asyncio.gather(*(client.post("/chat/completions", json=body) for body in bodies))
    france, italy, story = (ChatCompletion.model_validate(reply.json()) for reply in replies)
    assert steps[0] == 4
    assert "Paris" in france.choices[0].message.content
    assert "Rome" in italy.choices[0].message.content
    assert france.choices[0].finish_reason == "stop"
    assert [(choice.index, choice.finish_reason) for choice in story.choices] == [(0, "length"), (1, "length")]
    assert story.usage.completion_tokens == 6


async def test_a_stream_has_a_role_text_a_finish_reason_and_usage(client):
    body = ask(demo.QUESTION, stream=True, stream_options={"include_usage": True})
    *events, done = (await client.post("/chat/completions", json=body)).text.strip().split("\n\n")
    *chunks, last = (ChatCompletionChunk.model_validate(json.loads(event[6:])) for event in events)
    assert (chunks[0].choices[0].delta.role, chunks[-1].choices[0].finish_reason) == ("assistant", "stop")
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "The capital of France is Paris."
    assert (last.choices, last.usage.completion_tokens, done) == ([], 8, "data: [DONE]")


async def test_a_client_that_leaves_stops_the_model(client, steps):
    call = asyncio.ensure_future(client.post("/chat/completions", json=ask("Write a long essay.", max_tokens=500)))
    while not steps:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    call.cancel()
    await client.post("/chat/completions", json=ask("Hello", max_tokens=1))
    assert len(steps) < 8


@pytest.mark.parametrize(
    ("path", "body", "status", "param"),
    [
        ("/chat/completions", {}, 400, "messages"),
        ("/chat/completions", ask("Hi", temperature=9), 400, "temperature"),
        ("/chat/completions", ask("word " * 3000), 400, "messages"),
        ("/embeddings", {}, 404, None),
    ],
)
async def test_errors_have_the_openai_shape(client, path, body, status, param):
    reply = await client.post(path, json=body)
    assert (reply.status_code, reply.json()["error"]["param"]) == (status, param)
    assert reply.json()["error"].keys() == {"message", "type", "param", "code"}


async def test_it_lists_its_model(client):
    assert [model["id"] for model in (await client.get("/models")).json()["data"]] == [DEMO_MODEL]
