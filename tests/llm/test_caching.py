"""How much of a sample's prompt a provider's cache can serve, by that provider's documented rules."""

import asyncio
import json
import threading
from statistics import fmean

import pytest

from tests.support.servers import QUESTION, request, until
from tests.support.upstream import SSE, Raw, error
from tests.support.wire import Say, chunk, streamed_verdict

CONFIDENCE = {"confidence": {"similarity": "jaccard"}}
RULES, RESULT = "Answer in plain words. " * 260, "Paris is the capital. " * 270
MARKS = ("prompt_cache_breakpoint", "cache_control")
USER = {"role": "user", "content": QUESTION}
CALL = {"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}
CHAT = [{"role": "system", "content": RULES + RESULT}, USER]
LOOP = [
    {"role": "system", "content": RULES},
    USER,
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": RESULT},
]
ITEMS = [
    *LOOP[:2],
    {"type": "function_call", "call_id": "c", "name": "find", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "c", "output": RESULT},
]
MARK = {"cache_control": {"type": "ephemeral"}}
TURNS = [
    USER,
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "find", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": RESULT, **MARK}]},
]
REQUESTS = {
    "messages": {
        "chat": {"system": RULES + RESULT, "messages": [USER], **MARK},
        "loop": {"system": RULES, "messages": TURNS},
    },
    "chat/completions": {"chat": {"messages": CHAT}, "loop": {"messages": LOOP}},
    "responses": {"chat": {"input": CHAT}, "loop": {"input": ITEMS}},
}


def blocks(body):
    """The prompt as the model reads it: each block's text, and whether the request marks its end."""
    yield body.get("system", ""), False
    for turn in body.get("messages") or body["input"]:
        content = turn.get("content") or turn.get("output") or []
        yield json.dumps({key: value for key, value in turn.items() if key not in ("content", "output")}), False
        for part in [{"text": content}] if isinstance(content, str) else content:
            text = part.get("text") or json.dumps({key: part[key] for key in part if key not in MARKS})
            yield text, any(mark in part for mark in MARKS)


class Cache:
    """A token is four characters. A prompt's entries can be read only once its reply has begun."""

    def __init__(self, rule):
        self.rule, self.entries, self.shares = rule, set(), []

    def places(self, body):
        """The prompt, the lengths at which it is looked up, and those at which it is written."""
        prompt, ends, marked = "", [], []
        for text, mark in blocks(body):
            prompt += text
            ends.append(len(prompt))
            marked += [len(prompt)] * mark
        if self.rule == "prefix":
            steps = range(4096, len(prompt) + 1, 4 * 128)
            return prompt, steps, steps
        if self.rule == "breakpoints":
            return prompt, [*marked, len(prompt)], [*marked, len(prompt)]
        marked += [len(prompt)] * ("cache_control" in body)
        return prompt, [end for mark in marked for end in [end for end in ends if end <= mark][-20:]], marked

    async def __call__(self, call):
        if call.purpose == "reflection":
            return None
        if self.rule == "prefix" and b"prompt_cache_breakpoint" in call.raw:
            return error(400, "prompt_cache_breakpoint is not supported on this model.")
        prompt, read, written = self.places(call.body)
        if call.purpose == "sample":
            self.shares.append(max((end for end in read if prompt[:end] in self.entries), default=0) / len(prompt))
        await asyncio.sleep(0.05)
        self.entries |= {prompt[:end] for end in written if end >= 4096}
        return None


@pytest.mark.parametrize(
    ("provider", "rule", "route"),
    [
        ("openai", "prefix", "chat/completions"),
        ("openai", "breakpoints", "chat/completions"),
        ("openai", "breakpoints", "responses"),
        ("anthropic", "opt-in", "messages"),
    ],
)
def test_samples_read_the_users_prompt_from_the_cache(upstream, serve, provider, rule, route):
    server = serve({"upstream": {"provider": provider, "sampling": "cached"}}, checks=CONFIDENCE)
    for name, asked in REQUESTS[route].items():
        upstream.script(before=(cache := Cache(rule)))
        assert server.http.post(f"/v1/{route}", json={"model": "m", **asked}).headers["x-guard-coverage"] == "full"
        print(f"{provider}, {rule}, {route}, {name}: {fmean(cache.shares):.0%}")
        assert len(cache.shares) == 5
        assert min(cache.shares) > 0.85
    assert len(upstream.calls) == 8


@pytest.mark.parametrize(
    ("settings", "messages"),
    [
        ({"provider": "openai"}, CHAT),
        ({"provider": "azure"}, CHAT),
        ({"provider": "openai", "sampling": "cached"}, [USER]),
    ],
)
def test_samples_wait_and_pay_to_write_the_cache_only_if_asked_to_and_able_to_read_it(
    upstream, serve, settings, messages
):
    async def answer(call):
        while len(upstream.made("sample")) < 5:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return "Paris."

    upstream.script(answer, samples=["Paris."])
    serve({"upstream": settings}, checks=CONFIDENCE).chat(messages)
    assert not any(b"breakpoint" in call.raw for call in upstream.calls)


@pytest.mark.parametrize("mode", ["hold", "gated", "live"])
def test_a_streams_first_text_lets_waiting_samples_go(upstream, serve, mode):
    speak, finish = threading.Event(), threading.Event()
    chunks = [chunk({"role": "assistant"}), speak, chunk({"content": "Paris."}), finish, chunk({}, "stop")]
    upstream.script(Raw(chunks, headers=SSE), samples=["Paris."])
    server = serve({"upstream": {"sampling": "cached"}}, checks=CONFIDENCE, stream=mode, keepalive_s=0.05)
    with server.http.stream("POST", "/v1/chat/completions", json=request(CHAT, stream=True)) as reply:
        pieces = reply.iter_bytes()
        next(piece for piece in pieces if b": keep-alive" in piece)
        assert not upstream.made("sample")
        speak.set()
        until(lambda: len(upstream.made("sample")) == 5, timeout=10)
        finish.set()
        assert streamed_verdict(b"".join(pieces))["coverage"] == "full"


def test_the_instruction_follows_a_tools_result_unless_the_template_refuses_that(upstream, serve):
    def strict(call):
        refused = call.body["model"] == "strict" and len(call.body["messages"]) > len(LOOP)
        return error(400, "Unexpected role 'user' after role 'tool'") if refused else None

    server = serve(checks=CONFIDENCE)
    for model, added in [("m", [1] * 5), ("strict", [0] * 5 + [1] * 5), ("strict", [0] * 5)]:
        upstream.script(before=strict)
        assert server.verdict(LOOP, model=model)["coverage"] == "full"
        sent = [call.body["messages"] for call in upstream.made("sample")]
        assert all(messages[: len(LOOP)] == LOOP for messages in sent)
        assert sorted(len(messages) - len(LOOP) for messages in sent) == added


def test_a_turn_that_holds_reasoning_or_is_to_be_continued_is_repeated_as_it_is(upstream, serve):
    signed = {"reasoning_details": [{"type": "reasoning.text", "text": "Look it up.", "signature": "c2ln"}]}
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}
    server = serve(checks=CONFIDENCE)
    for route, key, turns in [
        ("chat/completions", "messages", [*LOOP[:2], LOOP[2] | signed, LOOP[3]]),
        ("chat/completions", "messages", [USER, {"role": "assistant", "content": "The capital is"}]),
        ("responses", "input", [*ITEMS[:2], thought, *ITEMS[2:]]),
    ]:
        upstream.script(Say("Paris."))
        server.http.post(f"/v1/{route}", json={"model": "m", key: turns})
        assert [call.body[key] for call in upstream.made("sample")] == [turns] * 5
