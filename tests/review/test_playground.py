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


def test_input_checks_and_the_actions_on_a_flag_are_shown_and_input_checks_have_sliders(serve, upstream, sqlite_url):
    upstream.script(LEAK)
    policies = {
        "inputs": {"checks": ["pii"], "input_checks": BLOCKS, "selectable": True},
        "masks": {"checks": ["pii"], "input_checks": {"pii": {"mask": True}}},
        "notice": {"checks": ["pii"], "on_flag": {"notice": "Take care."}},
    }
    server = serve({"policies": policies, "store": {"url": sqlite_url}}, checks=["pii"])
    for form in ({}, {"mode": "paste", "answer": "Done.", "local_only": "1"}):
        shown = run(server, policy="inputs", question=LEAK, **form)[1]["html"]
        assert "Blocked by pii (input)" in shown and "blocks above 0.5" in shown and "li.wei@fastmail.com<" in shown
    assert not upstream.calls

    upstream.script(lambda call: call.prompt)
    assert run(server, policy="masks", question=LEAK)[0] == LEAK and "fastmail" not in upstream.calls[-1].prompt
    upstream.script(LEAK)
    text, last = run(server, policy="notice")
    assert text.endswith("Take care.") and "A caution was added" in last["html"]

    server.chat(LEAK, policy="inputs")
    overview = server.http.get("/guard/ui/overview", headers=ADMIN).text
    assert 'aria-label="input:pii"' in overview and "input_checks:\n      pii:\n        flag_above: 0.5<" in overview
