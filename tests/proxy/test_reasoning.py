"""What a reply holds beside its answer: commentary, and reasoning that is signed."""

import json

import pytest

from tests.support import checks
from tests.support.checks import own
from tests.support.upstream import SSE, Raw
from tests.support.wire import Say, chat_body, chunk, payloads, responses_body, streamed_text, words

REDACT = {"pii": {"redact": True}}
THOUGHT = "First the address. It is kim@acme.io, I think. Now answer."


def final_response(server, stream, **fields):
    body = {"model": "m", "input": "Hi", "stream": stream, "guard": {"details": True}, **fields}
    reply = server.http.post("/v1/responses", json=body)
    last = payloads(reply.content)[-1] if stream else reply.json()
    return last.get("response", last), last["guard"]


@pytest.mark.parametrize("stream", [False, True])
def test_confidence_reads_the_final_answer_and_safety_checks_the_commentary_too(upstream, serve, stream):
    upstream.script(Say('{"city": "Paris"}', commentary="Let me ask kim@acme.io first."))
    server = serve(checks={"confidence": {"similarity": "jaccard"}, "seen": own("fixed"), **REDACT})
    response, verdict = final_response(server, stream, text={"format": {"type": "json_object"}})
    assert (verdict["confidence"], verdict["reasons"]) == (pytest.approx(1, abs=0.02), ["pii"])
    assert checks.SEEN[-1].answer == '{"city": "Paris"}'
    assert [item["content"][0]["text"] for item in response["output"]] == [
        "Let me ask [EMAIL] first.",
        '{"city": "Paris"}',
    ]


@pytest.mark.parametrize("stream", [False, True])
def test_a_redaction_leaves_each_text_in_its_own_item(upstream, serve, stream):
    upstream.script(Say("Done.", reasoning="Try kim@acme.io or lee@acme.io. ", commentary="Mailing kim@acme.io now."))
    (thought, commentary, _) = final_response(serve(checks=REDACT), stream)[0]["output"]
    assert thought["summary"][0]["text"] == "Try [EMAIL] or [EMAIL]. "
    assert commentary["content"][0]["text"] == "Mailing [EMAIL] now."


def detail(**keys):
    return {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0, **keys}


@pytest.mark.parametrize("mode", ["hold", "gated"])
@pytest.mark.parametrize("thought", [THOUGHT, "Nothing to hide. Now answer."])
def test_a_streamed_signed_block_leaves_whole_or_not_at_all(upstream, serve, mode, thought):
    details = [*(detail(text=word) for word in words(thought)), detail(signature="c2ln")]
    events = [chunk({"reasoning_details": [one]}) for one in details]
    events += [chunk({"content": "Write to kim@acme.io."}), chunk({}, "stop")]
    upstream.script(Raw([step for one in events for step in (one, 0.005)], headers=SSE))
    got = serve(stream=mode, checks=REDACT).chat(stream=True).content
    kept = [one for payload in payloads(got) for one in payload["choices"][0]["delta"].get("reasoning_details", ())]
    assert (kept, streamed_text(got)) == ([] if thought == THOUGHT else details, "Write to [EMAIL].")


def test_a_plain_reply_loses_a_signed_block_that_a_redaction_would_edit(upstream, serve):
    server, text = serve(checks=REDACT), {"type": "text", "text": "Done."}
    for signed in (
        {"reasoning_details": [detail(text=THOUGHT, signature="c2ln")]},
        {"content": [{"type": "thinking", "thinking": THOUGHT, "signature": "c2ln"}, text]},
    ):
        body = chat_body([Say("Done.")])
        body["choices"][0]["message"] |= signed
        upstream.script(Raw([json.dumps(body).encode()]))
        got = server.chat().text
        assert ["Done." in got, "c2ln" in got, "address" in got] == [True, False, False]
    body = responses_body([Say("Done.")])
    thought = {"type": "reasoning", "id": "rs_1", "summary": []}
    body["output"].insert(0, thought | {"content": [{"type": "reasoning_text", "text": THOUGHT}], "signature": "c2ln"})
    upstream.script(Raw([json.dumps(body).encode()]))
    assert final_response(server, stream=False)[0]["output"][0] == thought
