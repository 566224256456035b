"""What the local checks cost on long runs of anything, counted and not timed: in all, and on the event loop."""

import asyncio
import cProfile
import json
import random
import selectors
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import cycle

import numpy as np
import pytest

from guard.checks.confidence import statements
from guard.checks.registry import build_rule
from guard.core import work
from guard.core.case import Case, Reply
from guard.core.engine import Scoring
from guard.core.finding import Finding
from guard.core.policy import Policy
from guard.core.protocols import Context, Nli

CHECKS = {
    "confidence": {"sample_tool_calls": True},
    "hallucination": {},
    "toxicity": {},
    "pii": {"redact": True},
    "prompt_leak": {"secrets": ["swordfish"]},
    "tool_correctness": {"arguments": True},
    "semantic_similarity": {},
}
UNITS = (*"a1 \n`*<\\中", "a ", "1,", "| ", "Go on. ", "> ")
PLACES = ("answer+sample", "question+system", "context", "argument", "json")
SHORT, MOST_GROWTH = 400, 7
"""Four times the text costs a linear check 4 times the calls, and a quadratic one 16 times."""
MOST_LINES_A_TURN = dict.fromkeys(CHECKS, 5000) | {"hallucination": 15_000}
"""That check gives each claim a few lines on the loop, and refuses an answer of over 2,000 sentences."""
SAID = "The shop opens at 9 am. Mail kim@acme.io."


class Doubting:
    """Models that cost nothing and find fault with everything, so that every later step runs."""

    async def classify(self, texts, model=None):
        likely = dict.fromkeys(("claim", "checkable", "toxic", "biased", "severe"), 0.6)
        return [likely | dict.fromkeys(("social", "unknown", "refusal", "open", "fiction", "mentioned"), 0.1)] * len(
            texts
        )

    async def nli(self, pairs):
        return [Nli(0.1, 0.2, 0.7)] * len(pairs)

    async def embed(self, texts):
        return np.full((len(texts), 4), 0.5, np.float32)


def case_with(place, text):
    def call(value):
        return [{"name": "save", "arguments": json.dumps({"note": value})}]

    def rows(value):
        return json.dumps({"rows": [value[at : at + 20] for at in range(0, len(value), 20)]})

    given = {"question": "When does it open?", "system": f"<document>{SAID}</document>", "answer": SAID}
    given |= {"sample": "It opens at 10 am."} | dict.fromkeys(place.split("+"), text)
    fields = {"actual_output": given["answer"], "samples": [given["sample"], "At noon."], "expected_output": SAID}
    if "context" in given:
        fields["retrieval_context"] = [text]
    if "argument" in given:
        samples = [Reply(tool_calls=call(value)) for value in (f"Not {text}", SAID)]
        fields |= {"actual_output": "", "tools_called": call(text), "expected_tools": call(SAID), "samples": samples}
    if "json" in given:
        fields |= {"actual_output": rows(text), "samples": [rows(f"Not {text}"), rows(SAID)]}
        fields["response_format"] = {"type": "json_object"}
    turns = [{"role": "system", "content": given["system"]}, {"role": "user", "content": given["question"]}]
    return Case(input=turns, reflections=["B", "A"], **fields)


@cache
def policy(name):
    return Policy("test", {name: build_rule(name, CHECKS[name])}, deadline_s=600)


async def judge(name, case):
    outcome = await Scoring(policy(name), Context(Doubting(), None, None)).judge(case)
    assert "crashed" not in outcome.verdict.findings[name].reason


class Here(ThreadPoolExecutor):
    def submit(self, function):
        done = Future()
        done.set_result(function())
        return done


@pytest.fixture
def growth(monkeypatch):
    """How many times more calls a check makes on a run that is four times as long."""
    monkeypatch.setattr(work, "_threads", lambda *_: Here())

    def calls(name, place, unit, length):
        case, profile = case_with(place, unit * (length // len(unit))), cProfile.Profile()
        policy(name)
        profile.runcall(asyncio.run, judge(name, case))
        return sum(entry.callcount for entry in profile.getstats())

    def ratio(*run):
        return calls(*run, 4 * SHORT) / calls(*run, SHORT)

    # The first run to need a table or a module loads it, so one that seems too costly is counted again.
    return lambda *run: first if (first := ratio(*run)) <= MOST_GROWTH else ratio(*run)


def longest_turn(name, case):
    """The most lines that the event loop runs before it looks at its sockets again."""
    turns = [0]

    def trace(frame, event, _):
        if frame.f_code.co_filename == selectors.__file__:
            turns.append(0)
        turns[-1] += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        asyncio.run(judge(name, case))
    finally:
        sys.settrace(before)
    return max(turns)


@pytest.fixture(scope="module", autouse=True)
def tables_loaded():
    """The names of units and months, and the model of languages, load on first use."""
    for name in CHECKS:
        asyncio.run(judge(name, case_with("answer+sample", "La tienda abre el 3 de mayo y cierra muy tarde.")))


@pytest.mark.parametrize(("unit", "elsewhere"), list(zip(UNITS, cycle(PLACES[1:]))))
def test_every_check_is_linear(growth, unit, elsewhere):
    places = [PLACES[0], elsewhere]
    ratios = {(name, place): growth(name, place, unit) for name in CHECKS for place in places}
    assert {where: ratio for where, ratio in ratios.items() if ratio > MOST_GROWTH} == {}


async def every_pair(case, ctx):
    words = case.answer.split()
    return Finding(score=await work.off_loop(lambda: all(one == other for one in words for other in words)))


def test_a_quadratic_check_is_noticed(growth, monkeypatch):
    monkeypatch.setitem(CHECKS, f"{__name__}:every_pair", {})
    assert growth(f"{__name__}:every_pair", "answer", "word ") > MOST_GROWTH


@pytest.mark.parametrize("place", PLACES)
def test_a_long_text_leaves_the_event_loop_free(place):
    rng = random.Random(0)
    text = "".join(f"The {''.join(rng.choices('abcdefgh', k=5))} is open to all of you.\n" for _ in range(400))
    turns = {name: longest_turn(name, case_with(place, text)) for name in CHECKS}
    assert {name: lines for name, lines in turns.items() if lines > MOST_LINES_A_TURN[name]} == {}


def test_reading_one_statement_makes_no_other_thread_wait(monkeypatch):
    both_reading = threading.Barrier(2, timeout=10)
    monkeypatch.setattr(statements, "values", lambda _: [both_reading.wait()])
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(lambda text: statements.Statement(text).values, "ab")) == [[0], [1]]


def test_long_lists_of_values_are_not_compared_pair_by_pair(monkeypatch):
    ours, theirs = (statements.Statement(" or ".join(map(str, range(start, 300)))).values for start in (0, 1))
    monkeypatch.delattr(type(ours[0]), "matches")
    assert statements.unmatched(ours, theirs) == ours[:1]
