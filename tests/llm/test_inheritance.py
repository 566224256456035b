"""Which requests are repeated, and what extra calls take over from them."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from guard.core.case import Case
from guard.core.errors import Unchecked
from guard.formats import CHAT, FORMATS
from guard.llm.budget import Allowance, Budget
from guard.llm.extra_calls import ExtraCalls, Origin
from guard.llm.quota import Quota
from guard.llm.resampling import harmless_copy
from guard.llm.settings import BudgetSettings, UpstreamSettings
from guard.llm.upstreams import Upstreams
from tests.support.checks import own
from tests.support.servers import QUESTION, request
from tests.support.upstream import Raw, Upstream, error
from tests.support.wire import Say, chat_body

CONFIDENCE = {"confidence": {"similarity": "jaccard"}}
RESPONSES = next(form for form in FORMATS if form.route == "responses")
USER = {"role": "user", "content": QUESTION}
MCP = {"type": "mcp", "server_label": "crm"}
FIND = {"type": "function", "name": "find", "parameters": {"type": "object", "required": ["city"]}}
PRIVATE = {"provider": {"zdr": True}, "prompt_cache_retention": "in_memory", "cache_salt": "s", "no-log": True}


def ask(server, **fields):
    body = {"model": "m", "input": QUESTION, "guard": {"details": True}, **fields}
    return server.http.post("/v1/responses", json=body).json()["guard"]


@pytest.mark.parametrize(
    ("form", "fields"),
    [
        (RESPONSES, {"input": [{"type": "additional_tools", "role": "developer", "tools": [MCP]}, USER]}),
        (RESPONSES, {"input": [USER, {"type": "tool_search_output", "tools": [MCP]}]}),
        (RESPONSES, {"input": [USER, {"type": "mcp_approval_response", "approve": True}]}),
        (RESPONSES, {"input": [USER, {"type": "not_yet_invented"}]}),
        (RESPONSES, {"tools": [{"type": "namespace", "name": "crm", "tools": [FIND, MCP]}]}),
        (RESPONSES, {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
        (RESPONSES, {"tools": [{"type": "not_yet_invented"}]}),
        (RESPONSES, {"prompt_cache_options": {"prewarm": True}}),
        (CHAT, request(model="groq/compound")),
        (CHAT, request(model="compound-beta-mini")),
        (CHAT, request(models=["openai/gpt-5:online"])),
        (CHAT, request([{"role": "system", "tools": [{"type": "builtin_function"}]}, USER])),
    ],
)
def test_what_may_act_upstream_or_is_unknown_is_not_repeated(form, fields):
    with pytest.raises(Unchecked, match="Not sampled"):
        harmless_copy(fields, form)


def test_tools_that_the_client_runs_are_sampled_and_their_calls_validated(upstream, serve):
    server = serve(checks=CONFIDENCE)
    local = [{"type": "apply_patch"}, {"type": "shell", "environment": {"type": "local"}}]
    for fields in (
        {"tools": [{"type": "namespace", "name": "maps", "tools": [FIND]}, *local]},
        {"tools": [FIND | {"name": "other"}], "input": [{"type": "additional_tools", "tools": [FIND]}, USER]},
    ):
        upstream.script(Say(tool_calls=[("find", '{"city": "Paris"}')]))
        assert (ask(server, **fields)["confidence"], len(upstream.made("sample"))) == (pytest.approx(1, abs=0.02), 5)
        upstream.script(Say(tool_calls=[("find", "{}")]))
        assert "breaks its schema" in ask(server, **fields)["findings"]["confidence"]["reason"]


def test_privacy_keys_go_on_every_call_to_the_upstream_and_on_no_other(upstream, serve):
    upstream.script(judge="1")
    with closing(Upstream()) as other:
        other.script(judge="1")
        config = {
            "upstream": {"privacy_keys": ["data_region"], "extra_body": {"provider": {"sort": "price"}}},
            "judges": {"cheap": {"model": "small"}, "same": {"base_url": upstream.url}, "far": {"base_url": other.url}},
        }
        checks = CONFIDENCE | {name: own("judged", judge=name) for name in config["judges"]}
        private = PRIVATE | {"data_region": "eu", "store": False}
        assert serve(config, checks=checks).verdict(**private)["coverage"] == "full"
        assert [private.keys() & call.body.keys() for call in other.calls] == [set()]
    assert len(upstream.calls) == 10
    for call in upstream.calls:
        assert call.body["provider"].pop("zdr") is True
        assert all(call.body[key] == private[key] for key in private.keys() - {"provider"})
    assert upstream.made("sample")[0].body["provider"] == {"sort": "price"}


def test_a_refused_privacy_key_is_not_left_out_of_a_retry(upstream, serve):
    refusal = error(400, "Unknown parameter.", param="cache_salt")
    upstream.script(samples=[refusal], reflection=refusal)
    assert serve(checks=CONFIDENCE).verdict(**PRIVATE)["findings"]["confidence"]["status"] == "failed"
    assert all(call.body["cache_salt"] == "s" for call in upstream.calls)


@pytest.mark.parametrize(
    "refusal",
    [error(403, "You are not allowed to request logprobs from this model"), error(400, "Logprobs is not enabled")],
)
def test_refused_logprobs_are_left_out_once_and_then_for_good(upstream, serve, refusal):
    server = serve(checks=CONFIDENCE)
    for verdict in (server.verdict, lambda: ask(server)):
        for calls in (4, 2):
            upstream.script(before=lambda call: refusal if "top_logprobs" in call.body else None)
            assert (verdict()["coverage"], len(upstream.made("reflection"))) == ("full", calls)


def test_a_403_for_the_key_is_not_tried_again(upstream, serve):
    upstream.script(reflection=error(403, "This key may not use the model."))
    assert (serve(checks=CONFIDENCE).verdict()["coverage"], len(upstream.made("reflection"))) == ("partial", 2)


def test_thinking_that_shows_only_in_the_total_is_given_room_and_counted(upstream, serve):
    def thinker(call):
        cut = call.body.get("max_tokens", 8000) < 8000
        say = Say("Par", finish_reason="length") if cut else Say("A" if call.purpose == "reflection" else "Paris.")
        usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 1010}
        return Raw([json.dumps(chat_body([say]) | {"usage": usage}).encode()])

    upstream.script(before=thinker)
    verdict = serve(checks=CONFIDENCE).verdict()
    assert (verdict["coverage"], verdict["usage"]["completion_tokens"]) == ("full", 1000 * verdict["usage"]["calls"])


def test_reflections_think_as_the_request_does_and_caps_leave_room_for_a_budget(upstream, serve):
    server = serve(checks=CONFIDENCE)
    ask(server, reasoning={"effort": "none"})
    assert [call.body["reasoning"] for call in upstream.calls] == [{"effort": "none"}] * 8
    for budget in ({"thinking": {"type": "enabled", "budget_tokens": 20000}}, {"reasoning": {"max_tokens": 20000}}):
        upstream.script(before=lambda call: error(400) if call.body["max_tokens"] <= 20000 else None)
        assert (server.verdict(max_tokens=30000, **budget)["coverage"], len(upstream.calls)) == ("full", 8)


@pytest.mark.parametrize(
    "name",
    [
        "x-ratelimit-{}-req-minute",
        "x-ratelimit-{}-tokens-minute",
        "x-ratelimit-{}-project-tokens",
        "anthropic-ratelimit-requests-{}",
        "anthropic-ratelimit-input-tokens-{}",
        "anthropic-ratelimit-output-tokens-{}",
    ],
)
def test_each_providers_limits_feed_the_reserve(name):
    reset = {name.format("reset"): (datetime.now(UTC) + timedelta(seconds=30)).isoformat()}
    for left, allowed in (("2000", False), ("3000", True)):
        quota = Quota(0.2)
        quota.observe(200, {name.format("limit"): "10000", name.format("remaining"): left, **reset})
        assert quota.take(500) is allowed


def test_any_seed_is_dropped():
    assert harmless_copy(request(seed=1, random_seed=1), CHAT) == request()


@pytest.mark.parametrize("item", [{"type": "compaction", "encrypted_content": "c2ln"}, {"id": "msg_1"}])
def test_an_item_that_stands_for_earlier_turns_hides_them(upstream, serve, item):
    verdict = ask(serve(checks=CONFIDENCE), input=[item, USER])
    assert (verdict["coverage"], len(upstream.made("sample")), upstream.made("reflection")) == ("partial", 5, [])


@pytest.mark.anyio
async def test_an_extra_allowance_is_charged_and_enforced(upstream):
    upstreams = Upstreams(UpstreamSettings(base_url=upstream.url), {}, Budget(BudgetSettings()))
    allowance = Allowance("client", 280)
    llm = ExtraCalls(upstreams, Origin(CHAT, request(), Case(input=QUESTION)), [allowance]).llm("default")
    await llm.ask("Rate it.")
    assert allowance.left() == 280 - 18
    with pytest.raises(Unchecked, match="client"):
        await llm.ask("Rate it. " * 10)
    await upstreams.aclose()
