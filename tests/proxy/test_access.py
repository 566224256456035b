"""Keys, and who may choose a policy."""

import re
from contextlib import closing

import pytest

from tests.support.checks import own
from tests.support.servers import QUESTION
from tests.support.upstream import Raw, Upstream, render

POLICIES = {
    "open": {"selectable": True, "checks": {}},
    "granted": {"checks": {}},
    "internal": {"match": {"model": "small-*", "system_prompt": ["Classify the question"]}, "checks": {}},
}
CLIENTS = [{"key_env": "TEAM_A", "policies": ["granted"]}, {"key_env": "TEAM_B"}]


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("TEAM_A", "TEAM_B", "HELD", "EXTRA", "JUDGE"):
        monkeypatch.setenv(name, name.lower())


def score(server, headers=None, **fields):
    return server.http.post(
        "/guard/score", json={"input": QUESTION, "actual_output": "Paris.", **fields}, headers=headers
    )


def test_a_request_may_choose_only_a_selectable_or_granted_policy(serve):
    server = serve({"policies": POLICIES, "clients": CLIENTS}, checks={})
    for key, policy, status in [
        ("team_a", "open", 200),
        ("team_a", "granted", 200),
        ("team_b", "open", 200),
        ("team_b", "granted", 403),
        ("team_b", "internal", 403),
        ("team_c", "open", 401),
        ("", "default", 401),
    ]:
        headers = {"X-Guard-Key": key}
        replies = [
            server.chat(policy=policy, headers=headers),
            server.chat(headers=headers | {"X-Guard-Policy": policy}),
            score(server, headers, policy=policy),
        ]
        assert [reply.status_code for reply in replies] == [status] * 3, (key, policy)
    assert server.http.get("/v1/models").status_code == 401


def test_a_match_rule_chooses_the_policy(serve):
    server = serve({"policies": POLICIES}, checks={})
    system = [{"role": "system", "content": "Task: Classify the question below."}]
    chosen = [
        server.verdict(messages, model=model)["policy"] for messages in (system, "Hi") for model in ("small-1", "big")
    ]
    assert chosen == ["internal", "default", "default", "default"]


def test_a_held_key_replaces_the_clients(upstream, serve):
    config = {"upstream": {"api_key_env": "HELD", "extra_api_key_env": "EXTRA"}, "clients": [{"key_env": "TEAM_A"}]}
    server = serve(config, checks=["confidence"])
    assert server.chat(headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert server.chat(headers={"Authorization": "Bearer team_a"}).status_code == 200
    keys = [call.headers["authorization"] for call in upstream.primary_first()]
    assert keys == ["Bearer held"] + ["Bearer extra"] * 7
    assert "team_a" not in str([call.headers for call in upstream.calls])


@pytest.mark.parametrize(("own_key", "sent"), [({}, None), ({"api_key_env": "JUDGE"}, "Bearer judge")])
def test_a_judge_with_its_own_address_never_gets_the_clients_key(upstream, serve, own_key, sent):
    with closing(Upstream()) as judge:
        judge.script(judge="1")
        judges = {"strong": {"base_url": judge.url, "model": "big", **own_key}}
        checks = {"rated": own("judged", judge="strong"), "confidence": {"judge": "strong", "sample_from": "strong"}}
        headers = {"Authorization": "Bearer private", "api-key": "private", "Cookie": "a=private"}
        assert serve({"judges": judges}, checks=checks).chat(headers=headers).headers["x-guard-coverage"] == "full"
        assert [(call.headers.get("authorization"), call.body["model"]) for call in judge.calls] == [(sent, "big")] * 8
        assert "private" not in str([call.headers for call in judge.calls])
    assert len(upstream.calls) == 1


def test_neither_side_can_forge_our_headers_or_leave_a_cookie_for_others(upstream, serve):
    forged = {"content-type": "application/json", "x-guard-confidence": "1.0", "set-cookie": "session=first"}
    upstream.script(lambda call: Raw(render(call, "Hi.").chunks, headers=forged))
    server = serve(checks={})
    reply = server.chat(headers={"X-Guard-Purpose": "judge", "X-Guard-Key": "mine"})
    assert "x-guard-confidence" not in reply.headers
    server.http.cookies.clear()
    server.chat()
    assert not [name for call in upstream.calls for name in call.headers if name.startswith(("x-guard", "cookie"))]


def test_a_models_name_cannot_grow_labels_without_bound(serve, monkeypatch):
    monkeypatch.setattr("guard.telemetry._model_labels", set())
    server = serve(checks={})
    for model in ("my password is hunter2\r\nX-Evil: 1", *(f"invented-{n}" for n in range(80))):
        assert "x-evil" not in server.chat(model=model).headers
    metrics = server.http.get("/metrics").text
    assert ("hunter2" in metrics, len(set(re.findall(r"invented-\d+", metrics)))) == (False, 50)


def test_cors_exposes_our_headers_once_it_is_on(serve):
    origin = {"Origin": "https://app.example"}
    assert "access-control-allow-origin" not in serve(checks={}).chat(headers=origin).headers
    server = serve({"cors_origins": ["https://app.example"], "clients": CLIENTS[1:]}, checks={})
    preflight = {**origin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-guard-key"}
    assert server.http.options("/v1/chat/completions", headers=preflight).status_code == 200
    exposed = server.chat(headers=origin).headers["access-control-expose-headers"].split(", ")
    assert {"X-Guard-Confidence", "X-Request-Id", "Request-Id"} <= set(exposed)


def test_given_samples_and_reflections_the_score_route_calls_nobody(upstream, serve):
    server = serve()
    verdict = score(server, samples=["Paris."] * 5, reflections=["A", "B"], checks=["confidence", "pii"]).json()
    assert (verdict["confidence"], list(verdict["findings"])) == (pytest.approx(0.7 + 0.3 * 0.5), ["confidence", "pii"])
    assert not upstream.calls
    assert score(server, model="m").json()["usage"] == {"calls": 7, "prompt_tokens": 77, "completion_tokens": 49}


def test_a_page_cannot_spend_a_held_key_unless_it_is_listed(upstream, serve):
    server = serve({"upstream": {"api_key_env": "HELD"}, "cors_origins": ["https://app.example"]}, checks={})
    assert server.chat(headers={"Origin": "https://other.example"}).json()["error"]["code"] == "origin_not_allowed"
    assert not upstream.calls
    assert [server.chat(headers=h).status_code for h in ({"Origin": "https://app.example"}, {})] == [200, 200]
