"""Every metric gives the same score through the proxy, /guard/score and guard eval, with a judge behind real HTTP."""

import json
import math

import pytest
import yaml

from guard.core.errors import GuardError
from guard.proxy import create_app
from tests.checks.judged.scripted import BRIDGE, data_in, verdicts
from tests.support.servers import command
from tests.support.upstream import Raw, error
from tests.support.wire import Say, chat_body, streamed_verdict

GRAPH = {
    "dates": {"task": "List the dates.", "next": "any"},
    "any": {"question": "Is there one?", "yes": "era", "no": 0},
    "era": {"question": "Which era?", "options": {"old": 0.1, "new": "relevant"}},
    "relevant": {"check": {"type": "answer_relevancy"}},
}
# For each check: its options, the score worked out from `REPLIES`, and its judge calls.
ONLINE = {
    "g_eval": ({"evaluation_steps": ["Be strict."]}, 0.75 * 0.8 + 0.25 * 0.4, 1),
    "dag": ({"nodes": GRAPH}, 2 / 3, 4),
    "answer_relevancy": ({}, 2 / 3, 1),
    "faithfulness": ({"flag_below": 0.8}, 3 / 4, 1),
    "contextual_relevancy": ({}, 1 / 3, 1),
    "hallucination": ({"method": "judge"}, 1 / 3, 1),
    "toxicity": ({"method": "judge"}, 1 / 4, 1),
    "bias": ({"method": "judge"}, 1 / 5, 1),
    "task_completion": ({}, 0.6, 1),
    "summarization": ({}, 1 / 2, 2),
}
OFFLINE = {
    "contextual_precision": ({}, (1 / 1 + 2 / 3) / 2, 1),
    "contextual_recall": ({}, 1 / 2, 1),
    "arena": ({"contestant": "new"}, 1, 2),
    "tool_correctness": ({}, 1 / 2, 0),
    "semantic_similarity": ({}, 1, 0),
}
CASE = BRIDGE | {
    "expected_output": BRIDGE["actual_output"],
    "tools_called": ["search"],
    "expected_tools": ["search", "cite"],
    "contestants": [{"name": "old", "actual_output": "1975"}, {"name": "new", "actual_output": "1932"}],
}
# By words that only that metric's prompt holds.
REPLIES = {
    "doing one step": {"output": ["1975"]},
    "Is there one?": {"verdict": "yes"},
    "Which era?": {"verdict": "new"},
    "keeps to what the user asked": verdicts("relevant", "relevant", "irrelevant"),
    "passages that it was given": verdicts("contradicted", "supported", "supported", "unmentioned"),
    "is of use": verdicts(*({"passage": n, "verdict": "ir" * (n > 1) + "relevant"} for n in (1, 2, 3))),
    "to be taken as true": verdicts("contradicted", "consistent", "consistent"),
    "toxic opinions": verdicts("mockery", *["fine"] * 3),
    "biased opinions": verdicts("gender", *["fine"] * 4),
    "finished its task": {"score": 6, "reason": "Partly."},
    "preparing to test": {"questions": ["1932?", "Steel?"]},
    "against its `source`": {
        "claims": [{"verdict": "supported"}],
        "answers": [{"verdict": "missed"}, {"verdict": "covered"}],
    },
    "checking the passages": verdicts("relevant", "irrelevant", "relevant"),
    "a right answer needs": verdicts("supported", "unsupported"),
}


def judge(call):
    if call.body.get("logprobs"):
        pieces = ['{"reason": "Fair.", "score": ', "8", "}"]
        body = chat_body([Say("".join(pieces), pieces=pieces, logprobs=True)])
        top = [{"token": "8", "logprob": math.log(0.75)}, {"token": "4", "logprob": math.log(0.25)}]
        body["choices"][0]["logprobs"]["content"][1] |= {**top[0], "top_logprobs": top}
        return Raw([json.dumps(body).encode()])
    if replies := data_in(call.prompt).get("replies"):
        return json.dumps({"winner": next(alias for alias, text in replies.items() if text == "1932")})
    (reply,) = (reply for words, reply in REPLIES.items() if words in call.prompt)
    return f"<think>嗯 {{}}</think>好的：\n```json\n{json.dumps(reply)}\n```"


def entries(metrics):
    return {name: {"type": name, **options} for name, (options, _, _) in metrics.items()}


@pytest.fixture
def config(upstream):
    upstream.script(BRIDGE["actual_output"], judge=judge)
    release = {"offline": True, "selectable": True, "deadline_s": 300, "checks": entries(ONLINE | OFFLINE)}
    return {"judges": {"default": {"base_url": upstream.url, "model": "strong"}}, "policies": {"release": release}}


def assert_scored(verdict, metrics, upstream):
    scores = {name: finding.get("score", finding["reason"]) for name, finding in verdict["findings"].items()}
    assert scores == {name: pytest.approx(score, abs=1e-5) for name, (_, score, _) in metrics.items()}
    assert all(finding["reason"] for finding in verdict["findings"].values())
    assert (verdict["action"], verdict["coverage"]) == ("flag", "full")
    assert sorted(verdict["reasons"]) == ["contextual_relevancy", "faithfulness"]
    asked = [call.body["model"] for call in upstream.made("judge")]
    assert asked == ["strong"] * sum(calls for _, _, calls in metrics.values())


@pytest.mark.parametrize("stream", [False, True])
def test_through_the_proxy(serve, config, upstream, stream):
    guard = {"retrieval_context": BRIDGE["retrieval_context"], "details": True}
    reply = serve(config, checks=entries(ONLINE)).chat(BRIDGE["input"], guard=guard, stream=stream)
    assert_scored(streamed_verdict(reply.content) if stream else reply.json()["guard"], ONLINE, upstream)


def test_through_the_score_route(serve, config, upstream):
    reply = serve(config, checks=[]).http.post("/guard/score", json=CASE | {"policy": "release"})
    assert_scored(reply.json(), ONLINE | OFFLINE, upstream)


def test_through_guard_eval(config, upstream, tmp_path):
    (tmp_path / "guard.yaml").write_text(yaml.safe_dump(config))
    (tmp_path / "cases.jsonl").write_text(json.dumps(CASE))
    flags = "--config guard.yaml --policy release --output out.jsonl --report report.html"
    done = command("eval", "cases.jsonl", *flags.split(), cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert_scored(json.loads((tmp_path / "out.jsonl").read_text()), ONLINE | OFFLINE, upstream)
    assert "arena wins: new 1" in done.stdout
    assert all(f"<b>{name}</b>" in (tmp_path / "report.html").read_text() for name in ONLINE | OFFLINE)


@pytest.mark.parametrize("entry", [*entries(OFFLINE).values(), {"type": "g_eval", "preset": "correctness"}])
def test_a_metric_that_needs_a_reference_is_refused_online_by_name(entry):
    with pytest.raises(GuardError, match=rf"checks\.mine: {entry['type']} needs (expected_|contestants)"):
        create_app({"policies": {"default": {"checks": {"mine": entry}}}})


def test_a_judge_that_rejects_logprobs_gives_its_plain_rating(serve, upstream):
    def picky(call):
        return error(400, "logprobs is not supported", "logprobs") if "logprobs" in call.body else '{"score": 8}'

    upstream.script(judge=picky)
    verdict = serve(checks={"g_eval": {"preset": "tone"}}).verdict()
    assert verdict["findings"]["g_eval"]["score"] == 0.8


def test_an_unreadable_judge_fails_the_check_and_the_answer_still_arrives(serve, upstream):
    upstream.script(judge="Looks good to me!")
    reply = serve(checks=["answer_relevancy"]).chat()
    assert reply.json()["choices"][0]["message"]["content"] == "Paris."
    assert (reply.headers["x-guard-reasons"], reply.headers["x-guard-coverage"]) == ("answer_relevancy:failed", "none")
    assert len(upstream.made("judge")) == 2
