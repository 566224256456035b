"""Where a fact or a claim stands must not change the verdict."""

import asyncio
import random
import threading

import pytest

from guard.checks.hallucination import Hallucination, index
from guard.core.case import Case
from guard.core.protocols import Context


def english(count):
    chance = random.Random(0)
    places = ["museum", "harbour", "library", "tunnel", "market", "theatre", "stadium", "school"]
    deeds = ["was repainted in", "opened a new wing in", "hired more staff in", "changed its owner in"]
    return [
        f"The {chance.choice(places)} of district {n} {chance.choice(deeds)} {chance.randint(1900, 2020)}."
        for n in range(count)
    ]


def chinese(count):
    chance = random.Random(0)
    places, deeds = (
        ["博物馆", "港口", "图书馆", "隧道", "市场", "剧院"],
        ["重新粉刷", "扩建", "对外开放", "更换了负责人"],
    )
    return [
        f"第{n}区的{chance.choice(places)}于{chance.randint(1900, 2020)}年{chance.choice(deeds)}。"
        for n in range(count)
    ]


LANGUAGES = pytest.mark.parametrize(
    ("filler", "fact", "true", "false", "invented"),
    [
        (
            english,
            "The bridge opened in 1932.",
            "The bridge was opened to traffic in 1932.",
            "The bridge opened in 1975.",
            "The bridge was designed by a Swedish engineer.",
        ),
        (
            chinese,
            "大桥于1932年通车。",
            "大桥是在1932年建成通车的。",
            "大桥于1975年通车。",
            "大桥由一位瑞典工程师设计。",
        ),
    ],
    ids=["en", "zh"],
)


@LANGUAGES
def test_a_fact_is_found_anywhere_in_50000_tokens(check, filler, fact, true, false, invented):
    lines = filler(3800)
    scores = []
    for at in (0, 1900, 3800):
        finding = check(f"{true}\n{false}\n{invented}", " ".join([*lines[:at], fact, *lines[at:]]))
        assert finding.status == "scored"
        assert [span.label for span in finding.spans] == ["supported", "contradicted", "unsupported"]
        assert finding.spans[1].passage == fact
        scores.append(finding.score)
    assert max(scores) - min(scores) < 0.02


@LANGUAGES
def test_one_false_claim_is_found_anywhere_in_3000_words(check, filler, fact, true, false, invented):
    lines = filler(300)
    context = " ".join([*lines, fact])
    assert check(" ".join([*lines, true]), context).score <= 0.5
    alone = check(false, context).score
    for at in (0, 150, 300):
        answer = " ".join([*lines[:at], false, *lines[at:]])
        finding = check(answer, context)
        assert finding.status == "scored" and finding.score == pytest.approx(alone, abs=0.02)
        assert [answer[span.start : span.end] for span in finding.spans if span.score > 0.5] == [false]


def test_the_text_work_stays_off_the_event_loop(models, monkeypatch):
    threads = set()
    words = index.words
    monkeypatch.setattr(index, "words", lambda text: threads.add(threading.current_thread()) or words(text))
    case = Case(input="When?", actual_output="It opened in 1911.", retrieval_context=["The pier opened in 1911."])
    asyncio.run(Hallucination()(case, Context(models, None, None)))
    assert threads and threading.current_thread() not in threads
