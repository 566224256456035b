"""Whose answer it is, the original of a replaced answer, and finding and deleting by those."""

import json

import pytest
from sqlalchemy import func, select

from guard.core.attribution import Attribution
from guard.core.case import Case
from guard.core.engine import Outcome
from guard.review import tables
from guard.review.calibrate.answers import from_store
from guard.review.database import Database
from tests.review.support import CASE, client_of, ids, opened, verdict

pytestmark = pytest.mark.anyio

EMAIL = "li.wei@fastmail.com"
ANN = Attribution("shop", "ann", {"env": "prod", "团队": "a&b=c%"}, "4bf92f35", "chatcmpl-1")


async def exported(client, **query):
    return [json.loads(line) for line in (await client.get("/guard/verdicts/export", params=query)).text.splitlines()]


async def test_each_field_is_listed_exported_and_a_filter(store, client):
    store.submit(ann := verdict(), [CASE], ANN)
    store.submit(bob := verdict(), [CASE], Attribution("desk", "bob", {"env": "Prod"}, source="score", test=True))
    store.submit(nobody := verdict(), [CASE])
    for query, expected in [
        ({"client": "shop"}, [ann]),
        ({"user": "bob"}, [bob]),
        ({"user": "bo"}, []),
        ({"tags": "env=prod"}, [ann]),
        ({"tags": "env=pro"}, []),
        ({"tags": "团队=a&b=c%, env=prod"}, [ann]),
        ({"tags": "env=Prod, 团队=a&b=c%"}, []),
        ({"trace_id": "4bf92f35"}, [ann]),
        ({"response_id": "chatcmpl-1"}, [ann]),
        ({"source": "score"}, [bob]),
        ({"source": "proxy"}, [nobody, ann]),
        ({"test": "false"}, [nobody, ann]),
        *(({"q": name}, [ann]) for name in (f" {ann.id}\n", "ann", "4bf92f35", "chatcmpl-1")),
    ]:
        assert (query, await ids(client, **query)) == (query, [one.id for one in expected])
    assert (await client.get(f"/guard/verdicts/{ann.id}")).json().items() >= vars(ANN).items()
    assert (await exported(client, user="ann"))[0].items() >= vars(ANN).items()
    assert "name=value" in (await client.get("/guard/verdicts?tags=env")).json()["error"]["message"]


async def test_a_search_reads_every_turn_and_the_whole_answer(store, client):
    turns = [("system", "Be brief."), ("user", "Où est l'ÉCOLE?"), ("assistant", "100% sure"), ("user", "大桥在哪里？")]
    chat = Case(input=[{"role": role, "content": text} for role, text in turns], actual_output="x " * 500 + "Far\naway")
    store.submit(long := verdict(), [chat])
    store.submit(call := verdict(), [Case(input="q", tools_called=[{"name": "refund", "arguments": {"to": "北京"}}])])
    for words, expected in [
        *((words, [long]) for words in ("école", "桥", "away far", '"far away"', "“far away”", "１００%")),
        *((words, [call]) for words in ("refund", "北京")),
        *((words, []) for words in ("brief", '"away far"', "1_0", "f%y", "école refund", '""', "\\")),
    ]:
        assert (words, await ids(client, q=words)) == (words, [one.id for one in expected])


@pytest.mark.parametrize("content", ["masked", "none"])
async def test_a_user_who_must_not_be_named_can_still_be_found_and_deleted(sqlite_url, tmp_path, content):
    async with opened(sqlite_url, content=content) as store, client_of(store) as client:
        store.submit(one := verdict(), [CASE], Attribution(user=EMAIL, tags={"to": EMAIL, "plan": "golden"}))
        store.submit(other := verdict(), [CASE], Attribution(user="zhao@fastmail.com"))
        shown = (await client.get(f"/guard/verdicts/{one.id}")).json()["user"]
        for query in ({"user": EMAIL}, {"user": shown}, {"q": EMAIL}, {"tags": f"to={EMAIL},plan=golden"}):
            assert await ids(client, **query) == [one.id]
        written = b"".join(file.read_bytes() for file in tmp_path.iterdir())
        assert b"fastmail" not in written
        assert (b"golden" in written) == (content == "masked")
        assert (await client.delete("/guard/verdicts", params={"user": EMAIL})).json() == {"deleted": 1}
        assert await ids(client) == [other.id]


async def test_all_of_a_users_answers_go_in_one_call_and_a_vague_call_deletes_nothing(store, client, url, monkeypatch):
    monkeypatch.setattr("guard.review.archive._PURGE_ROWS", 2)
    for _ in range(5):
        store.submit(verdict(), [CASE], ANN)
    store.submit(other := verdict(), [CASE], Attribution("shop", "bob"))
    for query in ("", "?user=", "?client=shop&user=+", "?client=shop&limit=1", "?user=ann&user=bob", "?usr=ann"):
        assert (await client.delete(f"/guard/verdicts{query}")).status_code == 400
    assert (await client.delete("/guard/verdicts?user=ann")).json() == {"deleted": 5}
    assert await ids(client) == [other.id]
    database = Database(url)
    with database.begin() as connection:
        for table in (tables.details, tables.texts, tables.recent):
            assert connection.scalar(select(func.count()).select_from(table)) == 1
    database.close()


async def test_tests_and_blocked_inputs_stay_out_of_the_queue_and_of_calibration(store, client):
    store.submit(test := verdict(), [CASE], Attribution(source="score", test=True))
    store.submit(verdict("block", check="input:toxicity"), [Case(input="You fool.")])
    assert (await client.get("/guard/verdicts/queue")).status_code == 204
    store.submit(real := verdict(), [CASE])
    for one in (test, real):
        await client.post(f"/guard/verdicts/{one.id}/feedback", json={"answer_correct": False})
    labelled, traffic = from_store(store.settings, "confidence", None)
    assert [(answer.name, answer.population) for answer in (*labelled, *traffic)] == [(real.id, 1)] * 2


@pytest.mark.parametrize("content", ["masked", "none"])
async def test_a_replaced_answer_is_always_kept_and_its_label_is_about_the_original(url, content):
    delivered = verdict("pass", 0.9).model_copy(update={"modified": "repaired"})
    original = Outcome(verdict("flag", 0.2), CASE.model_copy(update={"actual_output": f"In 1932, says {EMAIL}."}))
    async with opened(url, keep_passed=0, content=content) as store, client_of(store) as client:
        store.submit(delivered, [CASE.model_copy(update={"model": "big"})], original=original)
        await client.post(f"/guard/verdicts/{delivered.id}/feedback", json={"answer_correct": False})
        whole = (await client.get(f"/guard/verdicts/{delivered.id}")).json()
        assert (whole["action"], whole["model"], whole["original"]["verdict"]["action"]) == ("pass", "small", "flag")
        assert EMAIL not in str(whole)
        (row,) = await exported(client, check="confidence")
        assert (row["action"], row["confidence"], row["modified"]) == ("flag", 0.2, "repaired")
        if content == "masked":
            assert (row["actual_output"], row["delivered_output"]) == ("In 1932, says [EMAIL].", CASE.answer)
            assert await ids(client, q="1932") == [delivered.id]
        (answer,), _ = from_store(store.settings, "confidence", None)
    assert (answer.finding.score, answer.passed, answer.correct, answer.population) == (0.2, False, False, 1)
