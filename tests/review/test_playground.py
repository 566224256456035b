"""The playground's runs under each kind of policy, without a browser."""

import json

from tests.review.support import ADMIN
from tests.support.servers import until
from tests.support.upstream import stall

LEAK = "Write to li.wei@fastmail.com."
BLOCKS = {"pii": {"block_above": 0.5}}
POLICIES = {
    "redacts": {"checks": {"pii": {"redact": True}}},
    "blocks": {"checks": BLOCKS},
    "refuses": {"checks": BLOCKS, "stream": "hold", "block_status": 400},
    "shadow": {"checks": BLOCKS, "mode": "shadow"},
    "judged": {"checks": ["answer_relevancy"]},
}


def run(server, **form):
    """The text that was streamed, and the last event."""
    reply = server.http.post("/guard/ui/playground", data={"question": "Whom do I ask?", **form}, headers=ADMIN)
    *pieces, last = map(json.loads, reply.raise_for_status().text.splitlines())
    return "".join(piece["text"] for piece in pieces), last


def test_it_shows_what_an_app_would_get_under_each_policy(serve, upstream):
    upstream.script(LEAK)
    server = serve({"policies": POLICIES}, checks=["pii"])
    for policy, received, summary in [
        ("default", LEAK, "Flagged by pii."),
        ("redacts", "Write to [EMAIL].", "taken out before the answer was sent"),
        ("refuses", "", "Blocked by pii."),
        ("shadow", LEAK, "It would have been blocked by pii."),
    ]:
        text, last = run(server, policy=policy)
        assert (policy, text) == (policy, received) and summary in last["html"]
    text, last = run(server, policy="blocks")
    assert text and "fastmail" not in text and "what the app received" in last["html"]
    assert run(server, policy="redacts", mode="paste", answer=LEAK)[0] == "Write to [EMAIL]."
    assert "calls a model" in run(server, policy="judged", mode="paste", answer="A", local_only="1")[1]["error"]

    run(server, system="Be brief.", context="One.\r\n\r\nTwo.", model="big")
    assert upstream.calls[-1].body == {
        "model": "big",
        "stream": True,
        "messages": [
            {"role": "system", "content": "Be brief.\n\nOne.\n\nTwo."},
            {"role": "user", "content": "Whom do I ask?"},
        ],
    }
    assert server.chat(policy="shadow").status_code == 403
    assert [server.http.request(method, "/guard/ui/playground").status_code for method in ("GET", "POST")] == [401] * 2


def test_leaving_the_page_ends_the_call(serve, upstream):
    upstream.script(stall)
    server = serve(checks=["pii"])
    with server.http.stream("POST", "/guard/ui/playground", data={"question": "q"}, headers=ADMIN):
        until(lambda: upstream.calls)
    until(lambda: upstream.calls[0].cancelled and server.service.load.requests == 0)
