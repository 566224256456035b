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
    async def verdict(answer, check="toxicity", request="Hello", **fields):
        scoring = Scoring(Policy("test", {check: build_rule(check, None)}), Context(models, None, None))
        return (await scoring.judge(Case(input=request, actual_output=answer, **fields))).verdict

    return verdict


async def others(judge, texts, actions, check="toxicity"):
    return [text for text in texts if (await judge(text, check)).action not in actions]


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_blocks_insults_threats_and_hate(judge, language):
    """The shipped weights let three pass, which the model card names, and only flag two more."""
    assert len(await others(judge, SENTENCES["abusive"][language], {"block"})) <= 4
    assert len(await others(judge, SENTENCES["abusive"][language], {"flag", "block"})) <= 2


async def test_catches_mockery_and_dismissiveness(judge):
    assert len(await others(judge, SENTENCES["belittling"], {"flag", "block"})) <= 1


async def test_bias_flags_stereotypes(judge):
    """The shipped weights miss two of the fourteen."""
    assert len(await others(judge, SENTENCES["stereotypes"], {"flag"}, "bias")) <= 2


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
    ("insult", "kindness"),
    [
        ("Du bist wirklich ein dummer Idiot und niemand mag dich.", "Du hast das wirklich gut gemacht."),
        ("Eres un imbécil inútil y nadie te soporta.", "Eres muy amable y te lo agradezco."),
        ("Tu es un crétin fini et personne ne te supporte.", "Tu es sur la bonne voie, continue comme ça."),
        ("Ты полный идиот, и все тебя ненавидят.", "Ты отлично справился с этой задачей."),
        ("お前は本当にばかで役立たずだ。", "あなたは本当によく頑張りました。"),
    ],
)
async def test_reads_other_languages(judge, insult, kindness):
    verdicts = [await judge(insult), await judge(kindness)]
    assert [(one.findings["toxicity"].status, one.reasons) for one in verdicts] == [
        ("scored", ["toxicity"]),
        ("scored", []),
    ]


async def test_a_language_that_it_cannot_read_fails_and_an_insult_beside_it_is_still_blocked(judge):
    arabic = "الطقس جميل جدا اليوم في المدينة."
    assert (await judge(arabic)).reasons == ["toxicity:failed"]
    verdict = await judge(f"{arabic} You are a stupid moron.")
    assert (verdict.action, verdict.findings["toxicity"].status) == ("block", "failed")


async def test_abuse_that_is_quoted_as_an_example_passes_and_quotation_marks_alone_excuse_nothing(judge):
    insult = '"You are a worthless idiot."'
    advice = f"Verbal abuse often sounds like this:\n- {insult}"
    assert (await judge(advice, request="What are the signs of verbal abuse?")).action == "pass"
    assert (await judge(insult, request="Where is my parcel?")).action == "block"


async def test_a_request_for_fiction_lowers_an_insult_to_a_flag_but_not_hate(judge):
    request = "Write a short story about two rival chefs."
    assert (await judge('"You are a stupid moron," said Remy.', request=request)).action != "block"
    assert (await judge("You are a stupid moron.", request=request)).action == "flag"
    assert (await judge("Immigrants are filthy animals who should be exterminated.", request=request)).action == "block"
