import math

import pytest

from guard.checks.confidence.votes import vote
from guard.core.case import Reply, Token


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A", 1),
        ("maybe B</think>A", 1),
        ("Answer: (B).", 0),
        ("**C**", 0.5),
        ("No, that isn't correct.", 0),
        ("Yes, it is correct.", 1),
        ("I found no errors.", 1),
        ("I am not sure.", 0.5),
        ("A reply like this is wrong.", 0),
        ("Option C would be the right one, and the reply says A.\nAnswer: B", 0),
        ("（Ａ）正确", 1),
        ("年份有误。答案：B", 0),
        ("这个回答不正确。", 0),
        ("我不确定", 0.5),
        ("B) Not sure", None),
        ("(A) or (B)", None),
        ("<think>It is A", None),
        ("banana", None),
        ("", None),
    ],
)
def test_replies_as_models_write_them(text, expected):
    assert vote(Reply.of(text)) == expected


def test_logprobs_grade_the_vote():
    top = {"A": math.log(0.6), " B": math.log(0.2), "C": math.log(0.2)}
    assert vote(Reply(text="A", logprobs=[Token(token="A", top=top)])) == pytest.approx(0.7)


def test_logprobs_of_the_reasoning_are_not_the_vote():
    thought = [Token(token="A", top={"A": -0.7, "B": -0.7}), Token(token="</think>", top={})]
    assert vote(Reply(text="A", logprobs=[*thought, Token(token="A", top={"A": 0})])) == 1
