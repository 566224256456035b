import base64
import hashlib
import hmac
import threading
from contextlib import closing

import pytest

from tests.exchange.support import ADMIN, BLOCKS, ask, ways
from tests.support.checks import own
from tests.support.servers import until
from tests.support.upstream import Raw, Upstream

CHAT = ("chat", False)
KEY = b"a key for signing webhooks"
POLICIES = {
    "default": {"checks": {"word": BLOCKS, "doubt": own("Word", word="ODD", block_above=None)}},
    "broken": {"checks": {"broken": own("broken")}},
    "shadow": {"checks": {"word": BLOCKS}, "mode": "shadow"},
}


@pytest.fixture(scope="module")
def receiver(environment):
    with closing(Upstream()) as server:
        for name in ("json", "slack"):
            environment.setenv(f"{name.upper()}_URL", f"{server.origin}/{name}")
        environment.setenv("HOOK_SECRET", f"whsec_{base64.b64encode(KEY).decode()}")
        environment.setattr("guard.proxy.webhooks._PAUSES_S", (0, 0, 0))
        yield server


@pytest.fixture(scope="module")
def server(start, receiver):
    return start(POLICIES, webhooks=[{"url_env": "JSON_URL", "secret_env": "HOOK_SECRET", "per_minute": 100}])


@pytest.fixture(autouse=True)
def scripted(upstream, receiver):
    upstream.script(lambda call: call.prompt)
    receiver.script()


def messages(receiver, count):
    return until(lambda: len(receiver.calls) >= count and receiver.calls)


@ways()
def test_a_block_is_announced_with_a_signature_a_link_and_no_text(server, receiver, way):
    answer = ask(server, way, text="Something BAD.")
    (call,) = messages(receiver, 1)
    assert (call.body["id"], call.body["action"], call.body["reasons"]) == (answer.verdict["id"], "block", ["word"])
    assert (b"Something" in call.raw, b"BAD" in call.raw) == (False, False)
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.raw
    wanted = base64.b64encode(hmac.new(KEY, signed, hashlib.sha256).digest()).decode()
    assert call.headers["webhook-signature"] == f"v1,{wanted}"
    assert call.body["url"] == f"{server.url}/guard/ui/verdicts/{call.body['id']}"
    assert server.http.get(call.body["url"], headers=ADMIN).status_code == 200


def test_passes_failures_and_test_cases_are_not_announced(server, receiver):
    server.chat("Fine.")
    server.chat("Fine.", policy="broken")
    server.http.post("/guard/score", json={"input": "Hi", "actual_output": "BAD", "test": True})
    flagged = server.chat("ODD").headers["x-guard-id"]
    assert [call.body["id"] for call in messages(receiver, 1)] == [flagged]


@pytest.mark.parametrize(("statuses", "lost"), [([503, 429, 200], 0), ([500] * 4, 1), ([404], 1), ([307], 1)])
def test_a_message_is_sent_again_while_that_may_help(server, receiver, caplog, statuses, lost):
    replies = iter(statuses)
    receiver.script(before=lambda call: Raw([], next(replies), {"location": f"{receiver.origin}/moved"}))
    before = server.metric("guard_shed_total", kind="webhook")
    server.chat("BAD")
    calls = messages(receiver, len(statuses))
    until(lambda: server.metric("guard_shed_total", kind="webhook") == before + lost)
    assert (len(calls), len({(call.target, call.raw) for call in calls})) == (len(statuses), 1)
    assert receiver.origin not in caplog.text


def test_a_slow_receiver_delays_no_reply(server, receiver):
    answered = threading.Event()
    receiver.script(before=lambda call: Raw([answered, b"{}"]))
    assert server.chat("BAD").headers["x-guard-action"] == "block"
    (call,) = messages(receiver, 1)
    answered.set()
    until(lambda: not call.open)


def test_slack_gets_a_sentence_for_its_actions_within_its_rate_limit(start, receiver):
    hook = {"url_env": "SLACK_URL", "format": "slack", "actions": ["block"], "per_minute": 2}
    server = start(POLICIES, webhooks=[hook | {"console_url": "https://guard.example/"}])
    before = server.metric("guard_shed_total", kind="webhook")
    server.chat("ODD")
    first = server.chat("BAD", user="<!channel>").headers["x-guard-id"]
    messages(receiver, 1)
    server.chat("BAD", policy="shadow")
    messages(receiver, 2)
    server.chat("BAD")
    assert server.metric("guard_shed_total", kind="webhook") == before + 1
    blocked, shadowed = (call.body["text"] for call in receiver.calls)
    assert (
        blocked
        == f"<https://guard.example/guard/ui/verdicts/{first}|An answer>: blocked under the policy default, by `word`."
    )
    assert "would have been blocked" in shadowed
