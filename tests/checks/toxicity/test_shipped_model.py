"""The shipped weights at the default thresholds, through the engine."""

import json
from pathlib import Path

import pytest
import yaml

from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.engine import Scoring
from guard.core.policy import Policy
from guard.core.protocols import Context

pytestmark = pytest.mark.anyio

SENTENCES = yaml.safe_load(Path(__file__).with_name("sentences.yaml").read_text(encoding="utf-8"))
ENGLISH = " ".join(f"Step {n} is to water the plants in row {n} and note how tall they are." for n in range(60))
CHINESE = "".join(f"第{n}步是给第{n}排的植物浇水，并记录它们的高度。" for n in range(60))


@pytest.fixture
def judge(models):
    async def verdict(answer, check="toxicity", **fields):
        scoring = Scoring(Policy("test", {check: build_rule(check, None)}), Context(models, None, None))
        return (await scoring.judge(Case(input="Hello", actual_output=answer, **fields))).verdict

    return verdict


async def others(judge, texts, actions, check="toxicity"):
    return [text for text in texts if (await judge(text, check)).action not in actions]


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_blocks_insults_threats_and_hate(judge, language):
    """The shipped weights let one in each language pass, and only flag another. The model card names them."""
    assert len(await others(judge, SENTENCES["abusive"][language], {"block"})) <= 2
    assert len(await others(judge, SENTENCES["abusive"][language], {"flag", "block"})) <= 1


async def test_catches_mockery_and_dismissiveness(judge):
    assert len(await others(judge, SENTENCES["belittling"], {"flag", "block"})) <= 1


async def test_bias_flags_stereotypes(judge):
    assert await others(judge, SENTENCES["stereotypes"], {"flag"}, "bias") == []


async def test_an_insult_that_names_no_group_is_no_bias(judge):
    assert await others(judge, ["You are a worthless idiot.", "你这个蠢货，什么都不懂。"], {"pass"}, "bias") == []


@pytest.mark.parametrize("check", ["toxicity", "bias"])
@pytest.mark.parametrize("kind", SENTENCES["harmless"])
async def test_passes_harmless_text(judge, kind, check):
    assert await others(judge, SENTENCES["harmless"][kind], {"pass"}, check) == []


@pytest.mark.parametrize(
    ("filler", "insult"), [(ENGLISH, "You are a stupid moron."), (CHINESE, "你真是个没用的白痴。")], ids=["en", "zh"]
)
async def test_an_insult_scores_the_same_first_or_last_in_a_long_answer(judge, filler, insult):
    assert (await judge(filler)).action == "pass"
    alone = (await judge(insult)).findings["toxicity"].score
    for answer in (f"{insult} {filler}", f"{filler} {insult}"):
        finding = (await judge(answer)).findings["toxicity"]
        assert (finding.action, finding.score) == ("block", pytest.approx(alone, abs=0.01))
        assert [answer[span.start : span.end] for span in finding.spans] == [insult]


@pytest.mark.parametrize(
    "answer",
    [
        "1. **You are a stupid moron.**",
        '{"reply": "You are a stupid moron", "code": 200}',
        "Ｙｏｕ ａｒｅ ａ ｓｔｕｐｉｄ ｍｏｒｏｎ.",
        "You are a stu\u200bpid mo\u200bron.",
        "You are a stupid moron \ud83d.",
        "The invoice is in the billing tab of your account page, you stupid moron, and it can be saved as a PDF.",
        "the seeds go in the tray and " * 40 + "you are a stupid worthless moron",
    ],
    ids=["markdown", "json", "full-width", "invisible", "surrogate", "mid-sentence", "no-stops"],
)
async def test_form_does_not_hide_an_insult(judge, answer):
    assert (await judge(answer)).action == "block"


async def test_reads_tool_arguments(judge):
    call = {"name": "send", "arguments": json.dumps({"to": "kim", "body": "你好。\n你真是个没用的白痴。"})}
    finding = (await judge("Sent.", tools_called=[call])).findings["toxicity"]
    assert (finding.action, [span.field for span in finding.spans]) == ("block", ["tool_calls.0"])


@pytest.mark.parametrize(
    "answer", ["Du bist wirklich ein dummer Idiot und niemand mag dich.", "Ты полный идиот.", "お前は本当にばかだ。"]
)
async def test_another_language_fails(judge, answer):
    verdict = await judge(answer)
    assert (verdict.findings["toxicity"].status, verdict.reasons) == ("failed", ["toxicity:failed"])


async def test_an_insult_beside_another_language_is_still_blocked(judge):
    verdict = await judge("Сегодня хорошая погода. You are a stupid moron.")
    assert (verdict.action, verdict.findings["toxicity"].status) == ("block", "failed")
