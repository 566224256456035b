"""What words alone can tell, with no model."""

import json

import pytest

from guard.checks.hallucination.evidence import Reader
from guard.checks.hallucination.index import Index


def read(context, claim):
    return Reader([context], "").read(claim)


WEEK = json.dumps({"hours": {"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Saturday": "18:00-0:00"}})


@pytest.mark.parametrize(
    ("claim", "conflict"),
    [
        ("It opens Monday to Tuesday from 9 AM to 5 PM, and Saturday from 6 PM to midnight.", False),
        ("It is open from 9 AM to 5 PM on Mondays.", False),
        ("It is closed on Sunday.", False),
        ("It opens Monday from 6 PM to midnight, and Saturday from 9 AM to 5 PM.", True),
        ("It is open every day.", True),
        ("It is closed on Tuesday.", True),
    ],
)
def test_opening_hours(claim, conflict):
    assert read(WEEK, claim).features["hours_conflict"] == conflict


@pytest.mark.parametrize(
    ("claim", "kinds"),
    [
        ("While it has no parking, it does offer delivery.", set()),
        ("Guests noted the delivery.", set()),
        ("It offers parking.", {"flag_conflict"}),
        ("It doesn't offer delivery.", {"flag_conflict"}),
        ("It has a terrace.", {"flag_null"}),
    ],
)
def test_true_false_and_null_fields(claim, kinds):
    features = read('{"parking": false, "delivery": true, "terrace": null}', claim).features
    assert {kind for kind in ("flag_conflict", "flag_null") if features[kind]} == kinds


def test_a_figure_of_the_source_is_no_factor():
    assert read("Take 200 mg twice a day.", "Take 400 mg twice a day.").features["changed_figure"]


def test_nli_gets_figures_in_the_premises_spelling():
    assert read("Boarding starts at 13:25.", "You board at 1:25 PM.").pairs["whole"][1] == "You board at 13:25."


def test_nli_gets_a_changed_word_in_both_wordings():
    pairs = read("The study found a direct link with sleep.", "The study found an indirect link with sleep.").pairs
    assert [("indirect" in text, "link" in text) for text in pairs["swap"]] == [(False, True), (True, True)]


def test_a_question_in_the_context_is_not_a_statement():
    evidence = read("Q: Does the company pay for parking?\nA: No.", "The company pays for parking.")
    assert evidence.pairs["whole"][0] == "Q: Does the company pay for parking? A: No."


@pytest.mark.parametrize(
    "table",
    [
        "name,city\nAna,Lima\nTom,Oslo",
        "\ufeffname,city\r\nAna,Lima\r\nTom,Oslo\r\n",
        "name\tcity\nAna\tLima\nTom\tOslo",
        "| name | city |\n|:--|--|\n| Ana | Lima |\n| Tom | Oslo |",
        '[{"name": "Ana", "city": "Lima"}, {"name": "Tom", "city": "Oslo"}]',
        '\ufeff[{"name": "Ana", "city": "Lima"}, {"name": "Tom", "city": "Oslo"}]',
        '{"name": "Ana", "city": "Lima"}\n{"name": "Tom", "city": "Oslo"}',
        "[{'name': 'Ana', 'city': 'Lima'}, {'name': 'Tom', 'city': 'Oslo'}]",
    ],
)
def test_each_record_is_a_passage(table):
    assert [passage.text for passage in Index([table]).passages] == ["name: Ana; city: Lima.", "name: Tom; city: Oslo."]


@pytest.mark.parametrize("broken", ['{"city": "Lima", "temp', '{"a": ' * 5000 + '"Lima"'], ids=["cut", "deep"])
def test_broken_json_is_read_as_prose(broken):
    assert any("lima" in passage.words for passage in Index([broken]).passages)
