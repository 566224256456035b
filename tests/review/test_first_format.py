"""Stores written by the first release. The fixtures are never made again: every later version must read them."""

import json
import shutil

import psycopg
import pytest
from sqlalchemy import make_url

from guard.core.case import Case
from guard.review import StoreSettings
from guard.review.calibrate.answers import from_store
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


def test_its_labels_reach_calibration(first_store):
    labelled, _ = from_store(StoreSettings(url=first_store), "confidence", None)
    assert [(a.name, a.correct, a.from_queue, a.finding.score, a.finding.parts) for a in labelled] == [
        ("passed", True, True, 0.9, {}),
        ("flagged", False, False, 0.3, {"consistency": 0.2, "reflection": 0.5}),
    ]
