"""What words alone can tell, with no model."""

import pytest

from guard.checks.hallucination.conversation import Conversation
from guard.checks.hallucination.evidence import Reader
from guard.checks.hallucination.index import Index


def read(context, claim):
    return Reader([context], Conversation()).read(claim, "statement")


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


def test_a_question_in_the_context_is_not_a_statement():
    evidence = read("Q: Does the company pay for parking?\nA: No.", "The company pays for parking.")
    assert evidence.premise == "Q: Does the company pay for parking? A: No."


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
