import asyncio
import math
from typing import get_args

import pytest

from guard.checks.judged.g_eval import Preset
from guard.checks.registry import build_check
from guard.core.case import Case, Reply, Token
from guard.core.errors import Failed, GuardError
from tests.checks.judged.scripted import BRIDGE, Judge, data_in

STEPS = {"steps": ["Look for rudeness."]}
SEVEN = {"reason": "Fine.", "score": 7}


def weighed(digits, top):
    """The reason holds digits too, which must not be taken for the rating."""
    start = [('{"reason": "Of ', {}), (digits[0], {"0": 0.0}), (' points.", "score":', {})]
    rating = [(digits[0], {text: math.log(p) for text, p in top.items()}), *((digit, {}) for digit in digits[1:])]
    tokens = [Token(token=text, top=top) for text, top in (*start, *rating, ("}", {}))]
    return Reply(text="".join(token.token for token in tokens), logprobs=tokens)


@pytest.mark.parametrize(
    ("digits", "top", "score"),
    [
        (["8"], {"8": 0.5, "7": 0.25, "10": 0.25}, 0.825),
        ([" 8"], {" 8": 0.3, "8": 0.3, " 4": 0.2, "good": 0.1, "42": 0.09, "0": 0.005}, 0.7),
        (["1", "0"], {"1": 0.8, "9": 0.2}, 0.98),
        (["9"], {"9": 0.6, "1": 0.4}, 0.94),
        (["2"], {"2": 0.6, "1": 0.4}, 0.16),
        (["6"], {}, 0.6),
        (["7", ".", "5"], {"7": 0.5, "2": 0.5}, 0.75),
    ],
)
def test_g_eval_weights_the_rating_by_token_probability(digits, top, score):
    assert Judge(weighed(digits, top)).run("g_eval", BRIDGE, evaluation_steps=["x"]).score == pytest.approx(score)


def test_g_eval_shows_only_the_chosen_fields_and_needs_no_logprobs():
    judge = Judge(SEVEN)
    finding = judge.run("g_eval", BRIDGE, evaluation_steps=["Be strict."], evaluation_params=["expected_output"])
    assert (finding.score, finding.reason) == (0.7, "Fine.")
    assert data_in(judge.prompts[0]) == {"expected_output": BRIDGE["expected_output"]}
    assert "1. Be strict." in judge.prompts[0]


def test_steps_are_written_once_for_concurrent_and_later_requests():
    check, judge = build_check("g_eval", {"criteria": "Is it polite?"}), Judge(STEPS, *[SEVEN] * 10)

    async def five():
        return await asyncio.gather(*(check(Case(**BRIDGE), judge.ctx) for _ in range(5)))

    assert [finding.score for finding in asyncio.run(five()) + asyncio.run(five())] == [0.7] * 10
    assert "1975" not in judge.prompts[0]
    assert all("Look for rudeness." in prompt for prompt in judge.prompts[1:])


def test_the_blank_form_is_not_kept_as_the_steps():
    finding = Judge({"steps": ["<step>"]}, STEPS, SEVEN).run("g_eval", BRIDGE, criteria="Is it polite?")
    assert finding.evidence["steps"] == STEPS["steps"]


@pytest.mark.parametrize("leaves", [True, False])
def test_a_request_that_fails_or_leaves_does_not_take_the_steps_with_it(leaves):
    check = build_check("g_eval", {"criteria": "Is it polite?"})

    async def race():
        judges = (Judge(Failed("Down.")), Judge(STEPS, SEVEN))
        first, second = (asyncio.create_task(check(Case(**BRIDGE), judge.ctx)) for judge in judges)
        await asyncio.sleep(0)
        if leaves:
            first.cancel()
        return await asyncio.gather(first, second, return_exceptions=True)

    first, second = asyncio.run(race())
    assert isinstance(first, asyncio.CancelledError if leaves else Failed)
    assert second.score == 0.7


@pytest.mark.parametrize("preset", get_args(Preset))
def test_a_preset_takes_one_call_and_only_correctness_is_offline(preset):
    assert Judge(SEVEN).run("g_eval", BRIDGE, preset=preset).score == 0.7
    needs = build_check("g_eval", {"preset": preset}).offline_fields()
    assert needs == (["expected_output"] if preset == "correctness" else [])


def test_g_eval_skips_a_case_that_lacks_a_field():
    finding = Judge().run("g_eval", BRIDGE | {"expected_output": None}, preset="correctness")
    assert (finding.status, finding.reason) == ("skipped", "The case has no expected_output.")


@pytest.mark.parametrize("options", [{}, {"criteria": "x", "evaluation_params": ["answer"]}, {"evaluation_steps": []}])
def test_g_eval_refuses_an_entry_that_says_nothing(options):
    with pytest.raises(GuardError):
        build_check("g_eval", options)


def test_task_completion_reads_the_conversation_and_its_tools():
    call = {"id": "1", "function": {"name": "search", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Book a table."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Two are free."},
    ]
    case = {"input": messages, "actual_output": "Booked.", "tools_called": [{"name": "book", "output": "error"}]}
    judge = Judge({"score": "2", "reason": "The booking failed."})
    assert judge.run("task_completion", case).score == 0.2
    shown = data_in(judge.prompts[0])
    assert (shown["input"][1]["tool_calls"], shown["tools_called"]) == ([call], case["tools_called"])


def test_task_completion_waits_for_the_end_of_the_task():
    assert Judge().run("task_completion", {"input": "Book a table.", "tools_called": ["search"]}).status == "skipped"
