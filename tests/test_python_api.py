"""The Python API, with the snippets of docs/python.md run as they are printed."""

import asyncio
import json
import re
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
import yaml
from starlette.testclient import TestClient

from guard import Case, Guard, GuardError
from tests.checks.judged.scripted import verdicts
from tests.support.servers import command, request
from tests.support.wire import streamed_text, streamed_verdict

DOCS = Path(__file__).parent.parent / "docs"
WORDY = {"input": "Hi", "actual_output": "word " * 200}


def snippet(page, holding):
    blocks = re.findall(r"^```\w+\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    (found,) = (block for block in blocks if holding in block)
    return found


def executed(holding):
    names = {}
    exec(snippet("python.md", holding), names)
    return names


def guard_with(entry, **config):
    return Guard.from_config({"policies": {"default": {"checks": {"mine": entry}}}, **config})


def test_scoring_an_answer(capsys):
    executed("asyncio.run(main())")
    assert capsys.readouterr().out.startswith("flag ")


def test_the_pytest_example():
    names = executed("import pytest")
    names["test_the_agent_searches_before_it_books"](names["guard"].__wrapped__())


def test_the_sync_form_calls_a_judge_again_and_again_even_inside_a_running_loop(upstream):
    upstream.script(judge=json.dumps(verdicts("relevant", "irrelevant")))
    guard = Guard.from_config(upstream=upstream.url)

    def score():
        return guard.score_sync(WORDY, checks=["answer_relevancy"]).findings["answer_relevancy"].score

    async def as_in_a_notebook():
        return score()

    assert [score(), score(), asyncio.run(as_in_a_notebook())] == [0.5] * 3


@pytest.mark.parametrize(("case", "message"), [({"actual_output": "Hi"}, "input"), (WORDY | {"colour": 1}, "colour")])
def test_a_bad_case_raises(case, message):
    with pytest.raises(GuardError, match=message):
        Guard.from_config().score_sync(case, checks=["pii"])


def test_the_proxy_mounted_in_another_app(upstream, tmp_path, monkeypatch):
    config = {"upstream": {"base_url": upstream.url}, "policies": {"default": {"checks": ["pii"]}}}
    (tmp_path / "guard.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.chdir(tmp_path)
    upstream.script("Write to ann.lee@gmail.com.")
    with TestClient(executed("Mount(")["app"]) as client:
        plain = client.post("/llm/v1/chat/completions", json=request())
        assert (plain.headers["x-guard-reasons"], upstream.calls[0].target) == ("pii", "/v1/chat/completions")
        assert client.get(f"/llm/guard/scores/{plain.headers['x-guard-id']}").json()["action"] == "flag"
        stream = client.post("/llm/p/default/v1/chat/completions", json=request(stream=True)).content
        assert (streamed_text(stream), streamed_verdict(stream)["action"]) == ("Write to ann.lee@gmail.com.", "flag")
        assert client.post("/llm/guard/score", json=WORDY).json()["action"] == "pass"
        assert client.get("/llm/readyz").status_code == 200


@pytest.fixture
def my_checks(tmp_path, monkeypatch):
    """The folder of an installed package that holds the documented check."""
    (tmp_path / "my_checks.py").write_text(snippet("python.md", "# my_checks.py"))
    ((group, points),) = tomllib.loads(snippet("python.md", "entry-points"))["project"]["entry-points"].items()
    (info := tmp_path / "my_checks-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-checks\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()))
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("my_checks", None)


@pytest.mark.parametrize("kind", ["brevity", "my_checks:brevity", "my_checks.brevity"])
def test_your_own_check_by_entry_point_or_dotted_path(my_checks, serve, upstream, kind):
    upstream.script("word " * 8)
    finding = serve(checks={"short": {"type": kind, "limit": 2}}).verdict()["findings"]["short"]
    assert (finding["score"], finding["action"], finding["reason"]) == (0.25, "flag", "8 words, against a limit of 2.")


def test_your_own_check_in_guard_eval_is_run_again_once_its_code_changes(my_checks):
    (my_checks / "guard.yaml").write_text(snippet("python.md", "flag_below: 1}"))
    (my_checks / "cases.jsonl").write_text(json.dumps(WORDY))
    arguments = ["eval", "cases.jsonl", "--config", "guard.yaml", "--output", "out.jsonl"]
    assert "short at 0.25: 200 words" in command(*arguments, cwd=my_checks, env={"PYTHONPATH": "."}).stdout
    source = my_checks / "my_checks.py"
    source.write_text(source.read_text().replace("limit / words", "1"))
    assert command(*arguments, cwd=my_checks, env={"PYTHONPATH": "."}).returncode == 0


def test_an_option_that_the_function_lacks_is_refused_at_load(my_checks):
    with pytest.raises(GuardError, match="limt"):
        guard_with({"type": "brevity", "limt": 2})


def test_an_async_check_can_ask_a_judge_and_one_that_raises_fails(my_checks, upstream):
    (my_checks / "my_checks.py").write_text(
        "async def rated(case, ctx):\n    return float((await ctx.llm('default').ask(case.answer)).text)\n"
    )
    upstream.script(judge=["0.25", "no number"])
    guard = guard_with({"type": "my_checks:rated"}, upstream={"base_url": upstream.url})
    first, second = (guard.score_sync(Case(**WORDY)) for _ in range(2))
    assert (first.findings["mine"].score, second.reasons, second.coverage) == (0.25, ["mine:failed"], "none")


@pytest.mark.anyio
async def test_a_transport_carries_the_calls_to_the_upstream():
    reply = {"choices": [{"message": {"content": '{"severity": "high"}'}, "finish_reason": "stop"}]}
    transport = httpx.MockTransport(lambda _: httpx.Response(200, stream=httpx.ByteStream(json.dumps(reply).encode())))
    config = Guard.from_config(upstream="http://127.0.0.1:1/v1").config
    async with Guard(config, transport=transport) as guard:
        verdict = await guard.score(Case(input="Hi", actual_output="Hello.", model="m"), checks=["harm"])
    assert verdict.findings["harm"].score == 0.95
