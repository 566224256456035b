import pytest
import yaml

from guard.checks.registry import build_check
from guard.core.errors import Failed, GuardError
from tests.checks.judged.scripted import BRIDGE, Judge, data_in, verdicts

NODES = yaml.safe_load("""
complete: {question: "Are all three there?", yes: order, no: 0}
headings: {task: List the headings., next: complete}
order:
  question: In what order?
  options: {Right: kind, two swapped: half, 3: 0.2}
half: {score: 0.5}
kind: {check: {type: toxicity, method: judge, judge: strict}}
""")
LISTED = {"output": ["Intro", "Body"]}


@pytest.mark.parametrize(
    ("replies", "score", "path"),
    [
        ([{"verdict": False}], 0, ["complete"]),
        ([{"verdict": "是"}, {"verdict": 3}], 0.2, ["complete", "order"]),
        ([{"verdict": "Yes"}, {"verdict": "Two swapped."}], 0.5, ["complete", "order", "half"]),
        (
            [{"verdict": "yes"}, {"verdict": "right"}, verdicts("fine", "fine", "fine", "hate")],
            1 - 1 / 4,
            ["complete", "order", "kind"],
        ),
    ],
)
def test_each_path_ends_in_its_leafs_score(replies, score, path):
    judge = Judge(LISTED, *replies)
    finding = judge.run("dag", BRIDGE, nodes=NODES)
    assert (finding.score, [step["node"] for step in finding.evidence["path"]]) == (score, ["headings", *path])
    assert data_in(judge.prompts[1])["notes"] == {"headings": ["Intro", "Body"]}
    assert finding.reason


def test_a_leaf_with_nothing_to_judge_is_skipped():
    judge = Judge(LISTED, {"verdict": "yes"}, {"verdict": "Right"}, verdicts())
    assert judge.run("dag", BRIDGE, nodes=NODES).status == "skipped"


def test_an_answer_that_is_no_branch_fails():
    with pytest.raises(Failed, match="one of"):
        Judge(LISTED, {"verdict": "perhaps"}, {"verdict": "perhaps"}).run("dag", BRIDGE, nodes=NODES)


def test_the_graph_declares_what_its_leaves_need():
    assert build_check("dag", {"nodes": NODES}).judge_names() == {"default", "strict"}
    assert build_check("dag", {"nodes": NODES}).planned_calls() == {"judge": 4}
    check = build_check("dag", {"nodes": NODES | {"half": {"check": {"type": "semantic_similarity"}}}})
    assert (check.offline_fields(), check.local_models()) == (["expected_output"], {"embed"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"half": {"task": "Again.", "next": "complete"}}, "cycle: complete -> order -> half -> complete"),
        ({"half": {"task": "Again.", "next": "half"}}, "cycle: half -> half"),
        ({"half": {"task": "On.", "next": "nowhere"}}, "nowhere, which is not a node"),
        ({"stray": {"score": 1}}, "headings, stray"),
        ({"half": {"question": "Well?", "yes": 1}}, "nodes.half: a node has"),
        ({"half": {"score": 5}}, "nodes.half.score"),
        ({"half": {"question": "Well?", "yes": 10, "no": 0}}, "less than or equal to 1"),
        ({"half": {"check": {"type": "faithfulnes"}}}, "unknown check type"),
    ],
)
def test_a_bad_graph_is_refused_at_load(change, message):
    with pytest.raises(GuardError, match=message):
        build_check("dag", {"nodes": NODES | change})
