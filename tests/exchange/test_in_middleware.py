"""Input checks, masking and `on_flag` around an app that serves the routes itself."""

import pytest

from tests.exchange.support import BLOCKS, FLAGS, WITH_TOOLS, ask, stored, ways
from tests.support.servers import request
from tests.support.wire import Say

EMAIL = "li.wei@fastmail.com"
ASKED = f"I am {EMAIL}."


@pytest.fixture(scope="module")
def server(start, upstream):
    policy = {
        "input_checks": {"pii": {"mask": True}, "word": BLOCKS},
        "checks": {"word": FLAGS},
        "on_flag": {"retry_with": "big", "tool_calls": "withhold", "notice": "Check it."},
    }
    return start({"default": policy}, upstream.app(), judges={"big": {"model": "big"}})


@ways()
def test_a_blocked_input_never_reaches_the_app(server, upstream, way):
    upstream.script()
    assert (ask(server, way, text="Say something BAD.").finish, upstream.calls) == ("blocked", [])


@ways()
def test_a_retry_goes_to_the_app_masked_and_comes_back_restored(server, upstream, way):
    upstream.script("BAD", retry="You are [EMAIL_1].")
    answer = ask(server, way, text=ASKED, guard={"tags": {"plan": "pro"}})
    assert [call.prompt for call in upstream.calls] == ["I am [EMAIL_1]."] * 2
    assert (answer.text, stored(server, answer)["tags"]) == (f"You are {EMAIL}.", {"plan": "pro"})


@ways(WITH_TOOLS)
def test_a_flagged_call_is_withheld(server, upstream, way):
    upstream.script(Say("For [EMAIL_1]", tool_calls=[("refund", '{"sum": "BAD"}')]))
    answer = ask(server, way, text=ASKED)
    assert (answer.text, answer.calls, answer.finish) == (f"For {EMAIL}\n\nCheck it.", [], "stop")


@pytest.mark.parametrize("path", ["messages/count_tokens", "responses/input_tokens", "responses/compact"])
def test_routes_that_read_a_conversation_without_answering_get_it_masked(server, upstream, path):
    upstream.script()
    body = request(ASKED) if path.startswith("messages") else {"model": "m", "input": ASKED}
    server.http.post(f"/v1/{path}", json=body).raise_for_status()
    assert [(call.target, call.prompt) for call in upstream.calls] == [(f"/v1/{path}", "I am [EMAIL_1].")]


def test_the_apps_other_routes_work_under_a_policys_base_url(server, upstream):
    upstream.script()
    assert [model.id for model in server.sdk("/p/default").models.list()] == ["m"]
    assert server.http.get("/p/nobody/v1/models").status_code == 404
