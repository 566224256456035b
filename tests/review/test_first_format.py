"""Stores written by the first release. The fixtures are never made again: every later version must read them."""

import json
import shutil
from datetime import UTC

import psycopg
import pytest
from sqlalchemy import MetaData, NullPool, Table, create_engine, make_url, select

from guard.core.case import Case
from guard.review import StoreSettings
from guard.review.archive import DETAILS
from guard.review.calibrate.answers import from_store
from guard.review.filters import Filters
from tests.review.support import CASE, FIXTURES, client_of, opened, verdict

pytestmark = pytest.mark.anyio

KEPT = ["flagged", "tool-call", "choices", "failed", "passed", "scores-only"]


@pytest.fixture
def first_store(url):
    if url.startswith("sqlite"):
        shutil.copyfile(FIXTURES / "store-1.sqlite", make_url(url).database)
    else:
        with psycopg.connect(url) as connection:
            connection.execute((FIXTURES / "store-1.postgres.sql").read_text(encoding="utf-8"))
    return url


async def test_it_is_read_shown_exported_and_added_to(first_store):
    async with opened(first_store, retention_days=36_500) as store, client_of(store) as client:
        lines = (await client.get("/guard/verdicts/export")).text.splitlines()
        exported = {row["id"]: row for row in map(json.loads, reversed(lines))}
        assert list(exported) == KEPT
        assert exported["flagged"]["samples"] == ["1932年。", "1975年。"]
        assert exported["choices"]["actual_output"] == "It opened in 1975."

        pages = {id: (await client.get(f"/guard/ui/verdicts/{id}")).raise_for_status().text for id in KEPT}
        assert ">1975年</mark>" in pages["flagged"]
        assert ">[EMAIL]</mark>" in pages["tool-call"]
        assert "It opened in 1932." in pages["choices"]

        whole = (await client.get("/guard/verdicts/tool-call")).json()
        assert (whole["action"], whole["mode"], whole["policy"]) == ("block", "shadow", "tools")
        assert Case.model_validate(whole["cases"][0]).tools_called[0].input_parameters == {"to": "[EMAIL]"}
        assert (await client.get("/guard/scores/scores-only")).json()["confidence"] == 0.3

        store.submit(new := verdict(), [CASE])
        assert new.id in (await client.get("/guard/ui")).text


async def test_every_stored_value_survives_and_can_be_searched_and_deleted(first_store):
    engine = create_engine(first_store.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.connect() as old:
        before = old.execute(select(Table("guard_verdicts", MetaData(), autoload_with=old))).mappings().all()
    async with opened(first_store, retention_days=36_500) as store, client_of(store) as client:
        after = {row["id"]: row for row in await store.read(lambda archive: archive.page(Filters(), *DETAILS))}
        assert len(before) == len(after) == len(KEPT)
        for row in before:
            time = row["created_at"]
            expected = {**row, "created_at": time if time.tzinfo else time.replace(tzinfo=UTC)}
            assert after[row["id"]].items() >= expected.items()
        assert (after["passed"]["modified"], after["passed"]["source"]) == ("repaired", "proxy")
        for words, found in [("通车", "flagged"), ("1932", "choices"), ("send", "tool-call")]:
            listed = (await client.get("/guard/verdicts", params={"q": words})).json()["verdicts"]
            assert [row["id"] for row in listed] == [found]
        assert (await client.delete("/guard/verdicts?q=bridge")).json() == {"deleted": 3}


def test_its_labels_reach_calibration(first_store):
    labelled, _ = from_store(StoreSettings(url=first_store), "confidence", None)
    assert [(a.name, a.correct, a.from_queue, a.finding.score, a.finding.parts) for a in labelled] == [
        ("passed", True, True, 0.9, {}),
        ("flagged", False, False, 0.3, {"consistency": 0.2, "reflection": 0.5}),
    ]
