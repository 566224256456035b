import pytest

from tests.exchange.support import ADMIN, FLAGS, ask, stored, ways
from tests.support.checks import own

CHAT = ("chat", False)
SHOP, THRIFTY, NAMELESS = ({"X-Guard-Key": key} for key in ("shop_key", "thrifty_key", "nameless_key"))
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
RESPONSE_IDS = {"chat": "chatcmpl-1", "completions": "chatcmpl-1", "responses": "resp_1", "messages": "msg_1"}


@pytest.fixture(scope="module")
def server(start, environment):
    for name in ("SHOP_KEY", "THRIFTY_KEY", "NAMELESS_KEY"):
        environment.setenv(name, name.lower())
    clients = [
        {"name": "shop", "key_env": "SHOP_KEY", "policy": "strict"},
        {"name": "thrifty", "key_env": "THRIFTY_KEY", "budget": {"tokens_per_day": 100}},
        {"key_env": "NAMELESS_KEY"},
    ]
    policies = {
        "default": {"selectable": False},
        "strict": {"checks": {"word": FLAGS}, "selectable": False},
        "beta": {"match": {"header": {"X-Channel": "beta-*"}}, "selectable": False},
        "judged": {"checks": {"judged": own("judged")}},
        "retry": {"checks": {"word": FLAGS}, "on_flag": {"retry_with": "default"}},
    }
    return start(policies, clients=clients)


@pytest.fixture(autouse=True)
def scripted(upstream):
    upstream.script()


def listed(server, **filters):
    return server.http.get("/guard/verdicts", params=filters, headers=ADMIN).raise_for_status().json()["verdicts"]


@ways()
def test_a_verdict_says_whose_answer_it_was(server, upstream, way):
    user = {"metadata": {"user_id": "u1"}} if way[0] == "messages" else {"user": "u1"}
    headers = SHOP | {"X-Guard-Tags": "team=sales, plan=free", "traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"}
    before = server.metric("guard_responses_total", client="shop")
    record = stored(server, ask(server, way, headers=headers, guard={"tags": {"plan": "paid", "seats": 3}}, **user))
    assert {key: record[key] for key in ("client", "policy", "user", "tags", "trace_id", "response_id")} == {
        "client": "shop",
        "policy": "strict",
        "user": "u1",
        "tags": {"team": "sales", "plan": "paid", "seats": "3"},
        "trace_id": TRACE,
        "response_id": RESPONSE_IDS[way[0]],
    }
    assert server.metric("guard_responses_total", client="shop") == before + 1
    assert "sales" not in str(upstream.calls)


def test_a_match_on_a_header_comes_before_the_clients_own_policy(server):
    asked = [SHOP, SHOP | {"X-Channel": "beta-2"}, SHOP | {"X-Channel": "stable"}, NAMELESS]
    assert [server.verdict(headers=headers)["policy"] for headers in asked] == ["strict", "beta", "strict", "default"]
    assert server.chat(policy="default", headers=SHOP).status_code == 403
    assert server.chat(policy="strict", headers=NAMELESS).status_code == 403


def test_a_clients_budget_stops_only_its_own_extra_calls(server, upstream):
    upstream.script("BAD", judge="1", retry="Paris.")
    thrifty, shop = (server.verdict(policy="judged", headers=who)["findings"]["judged"] for who in (THRIFTY, SHOP))
    assert (thrifty["status"], thrifty["reason"]) == ("unchecked", "Over the token budget for the client's day.")
    assert shop["status"] == "scored"
    assert [ask(server, CHAT, "retry", headers=who).text for who in (THRIFTY, SHOP)] == ["BAD", "Paris."]


@pytest.mark.parametrize(
    "tags", [["a"], {"a": {"b": 1}}, {"": "x"}, {"a": "x" * 300}, dict.fromkeys(map(str, range(17)), "")]
)
def test_bad_tags_are_refused_before_any_call(server, upstream, tags):
    reply = server.chat(headers=SHOP, guard={"tags": tags})
    assert (reply.status_code, reply.json()["error"]["message"][:4], upstream.calls) == (400, "tags", [])


def test_scored_cases_are_marked_and_one_users_answers_are_deleted_together(server):
    def score(**fields):
        case = {"input": "Hi", "actual_output": "BAD"}
        return server.http.post("/guard/score", json=case | fields, headers=SHOP)

    real, trial = (score(user="leaver", tags={"run": "7"}, test=test).json()["id"] for test in (False, True))
    proxied, other = (server.chat(user=user, headers=SHOP).headers["x-guard-id"] for user in ("leaver", "stayer"))
    assert {row["id"] for row in listed(server, user="leaver")} == {real, trial, proxied}
    assert {row["id"] for row in listed(server, source="score", tags="run=7", client="shop")} == {real, trial}
    assert [row["id"] for row in listed(server, test="true")] == [trial]
    assert server.http.delete("/guard/verdicts?user=leaver", headers=ADMIN).json() == {"deleted": 3}
    assert (listed(server, user="leaver"), [row["id"] for row in listed(server, user="stayer")]) == ([], [other])
    assert [score(test="yes").status_code, score(user=["a"]).status_code] == [400, 400]
