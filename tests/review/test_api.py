import csv
import io
import json
import random

import pytest

from guard.core.case import Case
from guard.evaluate.cases import read_cases
from tests.review.support import CASE, TOKEN, client_of, ids, opened, verdict

pytestmark = pytest.mark.anyio

ADMIN_ROUTES = [
    ("GET", "/guard/verdicts"),
    ("DELETE", "/guard/verdicts?user=ann"),
    ("GET", "/guard/verdicts/export"),
    ("GET", "/guard/verdicts/queue"),
    ("GET", "/guard/verdicts/ID"),
    ("DELETE", "/guard/verdicts/ID"),
    ("POST", "/guard/verdicts/ID/feedback"),
    ("GET", "/guard/ui"),
    ("GET", "/guard/ui/queue"),
    ("GET", "/guard/ui/queue/ID"),
    ("POST", "/guard/ui/queue/ID"),
    ("GET", "/guard/ui/overview"),
    ("GET", "/guard/ui/overview/changes"),
    ("GET", "/guard/ui/delete?q=a"),
    ("POST", "/guard/ui/delete?q=a"),
    ("GET", "/guard/ui/export"),
    ("GET", "/guard/ui/verdicts/ID"),
    ("POST", "/guard/ui/verdicts/ID/label"),
    ("POST", "/guard/ui/verdicts/ID/delete"),
]


@pytest.mark.parametrize(
    ("token", "sent", "status"),
    [(TOKEN, b"", 401), (TOKEN, b"Bearer wr\xf6ng", 401), (None, b"Bearer ", 403), ("", b"Bearer ", 403)],
)
async def test_only_scores_are_open_without_the_token(sqlite_url, token, sent, status):
    one = verdict(reason="It names a bridge.")
    async with opened(sqlite_url) as store, client_of(store, token, headers={"Authorization": sent}) as client:
        store.submit(one, [CASE])
        for method, path in ADMIN_ROUTES:
            reply = await client.request(method, path.replace("ID", one.id))
            assert (path, reply.status_code) == (path, status)
            assert "bridge" not in reply.text
        assert (await client.get(f"/guard/scores/{one.id}")).json() == one.scores()


async def test_an_answer_can_be_read_labelled_and_deleted_at_once(store, client):
    one = verdict(evidence={"samples": ["1932"]})
    path = f"/guard/verdicts/{one.id}"
    store.submit(one, [CASE])
    assert (await client.post(f"{path}/feedback", json={"answer_correct": False})).status_code == 200
    whole = (await client.get(path)).json()
    assert whole["answer_correct"] is False
    assert whole["findings"]["confidence"]["evidence"] == {"samples": ["1932"]}
    assert Case.model_validate(whole["cases"][0]) == CASE
    assert (await client.delete(path)).status_code == 204
    assert (await client.get(path)).status_code == 404
    assert (await client.get(f"/guard/scores/{one.id}")).status_code == 404


async def test_filters(store, client):
    low, rude, broken, fine = given = [
        verdict(),
        verdict("block", check="toxicity", policy="kids"),
        verdict(score=None, check="toxicity", status="failed"),
        verdict("pass"),
    ]
    for one in given:
        store.submit(one, [CASE.model_copy(update={"model": "o'large"}) if one is rude else CASE])
    await client.post(f"/guard/verdicts/{fine.id}/feedback", json={"answer_correct": True})
    for query, expected in [
        ({"action": "flag"}, [broken, low]),
        ({"action": "flag", "cause": "content"}, [low]),
        ({"check": "toxicity"}, [broken, rude]),
        ({"check": "%"}, []),
        ({"check": "tox"}, []),
        ({"model": "o'large"}, [rude]),
        ({"policy": "kids", "action": ""}, [rude]),
        ({"label": "right"}, [fine]),
        ({"label": "wrong"}, []),
        ({"label": "none", "since": "1h"}, [broken, rude, low]),
        ({"until": "1h"}, []),
        ({"since": "20990101"}, []),
        ({"label": "right", "since": "20200101T080000Z", "until": "20990101"}, [fine]),
        ({"since": "2020-01-01", "until": "2020-01-02T08:00:00+08:00"}, []),
    ]:
        assert (query, await ids(client, **query)) == (query, [one.id for one in expected])


async def test_pages_hold_each_answer_once(store, client):
    given = [verdict() for _ in range(7)]
    for one in given:
        store.submit(one, [CASE])
    seen, cursor = [], ""
    while cursor is not None:
        page = (await client.get("/guard/verdicts", params={"limit": 3, "cursor": cursor})).json()
        seen, cursor = seen + [row["id"] for row in page["verdicts"]], page["cursor"]
    assert sorted(seen) == sorted(one.id for one in given)


async def test_bad_requests_name_the_cause(client):
    for path, status, cause in [
        ("verdicts?action=maybe", 400, "action"),
        ("verdicts?acton=flag", 400, "acton: unknown key"),
        ("verdicts?since=yesterday", 400, "since"),
        ("verdicts?until=2099", 400, "until"),
        ("verdicts?since=0001-01-01T00:00:00%2B08:00", 400, "since"),
        ("verdicts?cursor=x", 400, "cursor"),
        ("verdicts?model=%00", 400, "model"),
        ("verdicts?limit=99999", 400, "limit"),
        ("verdicts/export?format=xlsx", 400, "format"),
        ("verdicts/queue?action=flag", 400, "only by model"),
        ("scores/a%00", 404, "id"),
    ]:
        reply = await client.get(f"/guard/{path}")
        assert (path, reply.status_code) == (path, status)
        assert cause in reply.json()["error"]["message"]
    for body, status in [("{", 400), ("{}", 400), ('{"answer_correct": "no"}', 400), (" " * 20_000, 413)]:
        assert (await client.post("/guard/verdicts/abc/feedback", content=body)).status_code == status


async def test_a_dead_store_is_a_503_that_tells_only_admins_why(tmp_path):
    async with opened(f"sqlite:///{tmp_path}/missing/guard.db") as store, client_of(store) as client:
        for path in ("verdicts", "ui", "scores/abc"):
            reply = await client.get(f"/guard/{path}")
            assert reply.status_code == 503
            assert ("missing" in reply.text) == (path != "scores/abc")


async def test_the_queue_follows_traffic_and_not_what_was_kept(url):
    """A fifth of the traffic is flagged, but over half of what is kept. Failures never come up."""
    random.seed(2)
    async with opened(url, keep_passed=0.2) as store, client_of(store) as client:
        for index in range(1000):
            store.submit(verdict("pass" if index % 5 else "flag"), [CASE])
        for _ in range(200):
            store.submit(verdict(score=None, status="failed"), [CASE])
        served = []
        for _ in range(80):
            served.append(row := (await client.get("/guard/verdicts/queue")).json())
            await client.post(
                f"/guard/verdicts/{row['id']}/feedback", json={"answer_correct": True, "from_queue": True}
            )
    assert len({row["id"] for row in served}) == 80
    assert 7 <= sum(row["action"] == "flag" for row in served) <= 26
    assert all(row["cause"] != "failure" for row in served)


async def test_a_label_given_elsewhere_does_not_take_an_answer_out_of_the_queue(store, client):
    store.submit(one := verdict(), [CASE])
    for body, status in [({}, 200), ({"from_queue": True}, 204), ({}, 204), ({"answer_correct": None}, 200)]:
        await client.post(f"/guard/verdicts/{one.id}/feedback", json={"answer_correct": False, **body})
        assert (await client.get("/guard/verdicts/queue")).status_code == status


@pytest.mark.parametrize("form", ["jsonl", "csv"])
async def test_guard_eval_reads_the_export_back_as_the_same_cases(sqlite_url, tmp_path, form):
    cases = [
        Case(input='=1+1, or "two"?', actual_output="-2\n你好🙂", retrieval_context=["a;b", "@c"], samples=["2"]),
        Case(input=[{"role": "user", "content": "[1]"}], tools_called=[{"name": "f", "arguments": {"a": [1]}}]),
    ]
    async with opened(sqlite_url) as store, client_of(store) as client:
        store.submit(verdict(), [Case(input="x" * 1_000_001)])
        for case in reversed(cases):
            store.submit(verdict(evidence={"samples": ["calls f"]}), [case])
        exported = await client.get("/guard/verdicts/export", params={"format": form})
    (file := tmp_path / f"answers.{form}").write_bytes(exported.content)
    assert [entry.case for entry in read_cases(file)] == [*cases, Case(input="")]


async def test_the_export_holds_every_match_and_no_formula(store, client):
    for index in range(205):
        case = Case(input=f"@问题{index}", actual_output="=1+1\nsecond line", model="-m")
        store.submit(verdict(evidence={"samples": ["2"], "reflections": ["A"]}), [case])
    store.submit(verdict("pass"), [CASE])
    lines = (await client.get("/guard/verdicts/export?action=flag")).text.splitlines()
    assert len({json.loads(line)["input"] for line in lines}) == len(lines) == 205
    assert json.loads(lines[0]).items() >= {"samples": ["2"], "reflections": ["A"], "population": 205}.items()
    body = (await client.get("/guard/verdicts/export?action=flag&format=csv")).content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(body)))
    assert len(rows) == 205
    assert rows[0]["actual_output"] == "'=1+1\nsecond line"
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
