"""One way to ask in every wire format, through the official SDKs and their stream helpers."""

import json
from dataclasses import dataclass
from functools import cache

import anthropic
import openai
import pytest

from tests.support.checks import own
from tests.support.servers import QUESTION, until
from tests.support.wire import payloads

ADMIN_TOKEN = "an-admin-token-for-the-tests"
ADMIN = {"Authorization": f"Bearer {ADMIN_TOKEN}"}

BLOCKS = own("Word")
FLAGS = own("Word", block_above=None)
"""Flags a text that holds BAD."""

WITH_TOOLS = ("chat", "responses", "messages")
ROUTES = (*WITH_TOOLS, "completions")


def ways(routes=ROUTES):
    """Runs a test in each format, plain and streamed."""
    pairs = [(route, stream) for route in routes for stream in (False, True)]
    return pytest.mark.parametrize("way", pairs, ids=lambda way: f"{way[0]}-{'stream' if way[1] else 'plain'}")


@dataclass
class Answer:
    text: str
    calls: list
    finish: str
    """`stop`, `tool_calls` or `blocked`, however the format says it."""
    verdict: dict
    headers: dict
    raw: bytes
    reasoning: str = ""


_FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "refusal": "blocked", "content_filter": "blocked"}


@cache
def _sdk(is_anthropic, url):
    """The client, and the replies that it has had."""
    replies = []

    def keep(reply):
        reply.read()
        replies.append(reply)

    sdk = anthropic if is_anthropic else openai
    http = sdk.DefaultHttpxClient(verify=False, event_hooks={"response": [keep]})
    options = {"api_key": "sk-client", "max_retries": 0, "http_client": http}
    client = (
        anthropic.Anthropic(base_url=url, **options) if is_anthropic else openai.OpenAI(base_url=f"{url}/v1", **options)
    )
    return client, replies


def ask(server, way, policy=None, text=QUESTION, *, tool_result=None, headers=None, guard=None, **fields):
    """With a `tool_result`, the model has called a tool after the user's `text`."""
    route, stream = way
    client, replies = _sdk(route == "messages", server.url)
    fields |= {
        "model": "m",
        "extra_headers": ({"X-Guard-Policy": policy} if policy else {}) | (headers or {}),
        "extra_body": {"guard": {"details": True} | (guard or {})},
    }
    said, calls, finish, reasoning = _ASKERS[route](client, stream, text, tool_result, fields)
    reply = replies.pop()
    verdicts = [one["guard"] for one in (payloads(reply.content) if stream else [reply.json()]) if "guard" in one]
    verdict = verdicts[0] if verdicts else {}
    return Answer(said, calls, _FINISH.get(finish, finish), verdict, reply.headers, reply.content, reasoning)


def _chat(client, stream, text, tool_result, fields):
    messages = [{"role": "user", "content": text}]
    if tool_result:
        call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
        messages += [{"role": "assistant", "tool_calls": [call]}]
        messages += [{"role": "tool", "tool_call_id": "c", "content": tool_result}]
    if stream:
        with client.chat.completions.stream(messages=messages, **fields) as helper:
            reply = helper.until_done().current_completion_snapshot
    else:
        reply = client.chat.completions.create(messages=messages, **fields)
    (choice,) = reply.choices
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in choice.message.tool_calls or ()]
    return choice.message.content or "", calls, choice.finish_reason, getattr(choice.message, "reasoning_content", "")


def _completions(client, stream, text, tool_result, fields):
    reply = client.completions.create(prompt=text, stream=stream, **fields)
    choices = [choice for chunk in (reply if stream else [reply]) for choice in chunk.choices]
    return "".join(choice.text for choice in choices), [], choices[-1].finish_reason, ""


def _responses(client, stream, text, tool_result, fields):
    items = [{"role": "user", "content": text}]
    if tool_result:
        items += [{"type": "function_call", "call_id": "c", "name": "look", "arguments": "{}"}]
        items += [{"type": "function_call_output", "call_id": "c", "output": tool_result}]
    if stream:
        with client.responses.stream(input=items, **fields) as helper:
            events, reply = list(helper), helper.get_final_response()
        of = lambda kind: [event for event in events if event.type == f"response.{kind}"]  # noqa: E731
        assert [event.sequence_number for event in events] == list(range(len(events)))
        assert "".join(event.delta for event in of("output_text.delta")) == reply.output_text
        assert "".join(event.text for event in of("output_text.done")) == reply.output_text or reply.incomplete_details
        for stage in ("added", "done"):
            listed = [(event.output_index, event.item.id) for event in of(f"output_item.{stage}")]
            assert listed == list(enumerate(item.id for item in reply.output))
    else:
        reply = client.responses.create(input=items, **fields)
    calls = [(item.name, json.loads(item.arguments)) for item in reply.output if item.type == "function_call"]
    parts = [part for item in reply.output if item.type == "message" for part in item.content]
    said = "".join(part.refusal if part.type == "refusal" else part.text for part in parts)
    thought = "".join(part.text for item in reply.output if item.type == "reasoning" for part in item.summary)
    finish = reply.incomplete_details.reason if reply.incomplete_details else "tool_calls" if calls else "stop"
    return said, calls, finish, thought


def _messages(client, stream, text, tool_result, fields):
    messages = [{"role": "user", "content": text}]
    if tool_result:
        messages += [{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "look", "input": {}}]}]
        messages += [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": tool_result}]}]
    fields = {"max_tokens": 100, "messages": messages} | fields
    if stream:
        with client.messages.stream(**fields) as helper:
            events, reply = list(helper), helper.get_final_message()
        for kind in ("content_block_start", "content_block_stop"):
            assert [event.index for event in events if event.type == kind] == list(range(len(reply.content)))
    else:
        reply = client.messages.create(**fields)
    texts = [block.text for block in reply.content if block.type == "text"]
    assert len(texts) <= 1
    assert all(texts)
    calls = [(block.name, block.input) for block in reply.content if block.type == "tool_use"]
    thought = "".join(block.thinking for block in reply.content if block.type == "thinking")
    return "".join(texts), calls, reply.stop_reason, thought


_ASKERS = {"chat": _chat, "completions": _completions, "responses": _responses, "messages": _messages}


def stored(server, answer):
    """The store's record of an answer, once it is there."""
    path = f"/guard/verdicts/{answer.headers['x-guard-id']}"
    return until(lambda: "cases" in (record := server.http.get(path, headers=ADMIN).json()) and record)
