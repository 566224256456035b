"""What every wire format tells of a request and a reply."""

import json

import pytest

from guard.formats import FORMATS
from tests.support.wire import WRITERS, Say

TEXT, KEPT = "<text>", "<kept>"
REQUESTS = {
    "chat/completions": {
        "user": KEPT,
        "messages": [
            {"role": "system", "content": TEXT},
            {"role": "user", "content": [{"type": "text", "text": TEXT}, {"image_url": {"url": KEPT}}]},
            {"reasoning_content": TEXT, "tool_calls": [{"id": KEPT, "function": {"name": KEPT, "arguments": TEXT}}]},
            {"role": "tool", "tool_call_id": KEPT, "content": TEXT},
            {"reasoning": KEPT, "reasoning_details": [{"text": KEPT, "signature": KEPT}], "refusal": TEXT},
            {"function_call": {"arguments": {"to": [TEXT]}}},
        ],
    },
    "messages": {
        "metadata": {"user_id": KEPT},
        "system": [{"type": "text", "text": TEXT}],
        "messages": [
            {"role": "user", "content": TEXT},
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": KEPT, "signature": KEPT},
                    {"type": "text", "text": TEXT, "citations": [{"cited_text": TEXT, "url": KEPT}]},
                    {"type": "tool_use", "id": KEPT, "name": KEPT, "input": {"to": [TEXT], "count": 1}},
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": KEPT, "content": [{"type": "text", "text": TEXT}]},
                    {"type": "search_result", "source": KEPT, "content": [{"type": "text", "text": TEXT}]},
                    {"type": "document", "title": TEXT, "source": {"type": "text", "data": TEXT}},
                    {"type": "document", "source": {"type": "content", "content": TEXT}},
                    {"type": "document", "source": {"type": "base64", "data": KEPT}},
                    {"type": "image", "source": {"type": "url", "url": KEPT}},
                ],
            },
        ],
    },
    "completions": {"user": KEPT, "prompt": [TEXT, TEXT], "suffix": TEXT},
    "responses": {
        "safety_identifier": KEPT,
        "instructions": TEXT,
        "prompt": {"id": KEPT, "variables": {"a": TEXT, "b": {"type": "input_text", "text": TEXT}}},
        "input": [
            {"role": "user", "content": [{"text": TEXT}, {"image_url": KEPT}, {"file_data": KEPT}]},
            {"type": "reasoning", "content": [{"text": KEPT}], "encrypted_content": KEPT},
            {"type": "function_call", "call_id": KEPT, "arguments": TEXT},
            {"type": "function_call_output", "call_id": KEPT, "output": TEXT},
            {"type": "shell_call", "action": {"commands": [TEXT]}},
            {"type": "shell_call_output", "output": [{"stdout": TEXT}]},
        ],
    },
}

pytestmark = pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.route)


def test_all_text_of_the_conversation_and_nothing_else_can_be_rewritten(form):
    before = json.dumps(REQUESTS[form.route])
    body = json.loads(before)
    for holder, key, _ in form.texts(body):
        holder[key] = holder[key].replace(TEXT, f"{TEXT}!").replace(KEPT, f"{KEPT}!")
    assert json.dumps(body) == before.replace(TEXT, f"{TEXT}!")


def test_a_request_of_the_wrong_shape_has_no_texts_and_no_user(form):
    body = dict.fromkeys(("messages", "input", "prompt", "system", "metadata", "user"), 7)
    assert (list(form.texts(body)), form.user(body)) == ([], None)


def test_the_end_user_is_named(form):
    assert form.user(REQUESTS[form.route]) == KEPT


def test_the_replys_id_is_kept(form):
    body, events = (write([Say("Hi.")]) for write in WRITERS[form.route])
    for raw, streamed in ((json.dumps(body).encode(), False), (b"".join(events), True)):
        reader = form.reader()
        reader.read_all(raw, streamed)
        assert reader.transcript.response_id == body["id"]
