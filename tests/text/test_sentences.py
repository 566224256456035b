import random

import pytest

from guard.text.content import answer_start
from guard.text.sentences import last_sentence, sentences, settled_length


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Li paid $3.50 at 5 p.m today.", "Was it enough?", '"Yes!"'],
        ["1. Open example.com now.", "Then wait"],
        ["大桥于1932年通车。", "他说：“真的吗？”", "是的!", "好"],
    ],
)
def test_sentences(expected):
    text = ("" if not expected[0].isascii() else " ").join(expected)
    assert [sentence.text for sentence in sentences(text)] == expected


def test_nothing_is_lost_and_a_stream_splits_like_the_whole():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices(["word", " ", ". ", "。", "\n", "你好", "?", "”", "Mr.", ","], k=rng.randint(0, 60)))
        found = sentences(text, limit=20)
        assert all(text[s.start : s.end] == s.text and len(s.text) <= 20 for s in found)
        assert "".join("".join(s.text for s in found).split()) == "".join(text.split())
        cut = settled_length(text[: rng.randint(0, len(text))])
        assert not any(s.start < cut < s.end for s in sentences(text))


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("<think>B?</think>\nA", "A"),
        ("maybe B</think>A", "A"),
        ("<think>never closed", ""),
        ("Qwen writes <think> and </think> tags.", "Qwen writes <think> and </think> tags."),
    ],
)
def test_the_answer_follows_the_thought(content, answer):
    assert content[answer_start(content) :] == answer


def test_the_last_sentence_is_found_without_the_others():
    rng = random.Random(0)
    pieces = ["Dr. Li", " came", ". ", "\n", "12. ", "好。", "”", '?" ', ", ", " ", "word " * 30]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 20)))
        assert last_sentence(text, 100) == sentences(text, 100)[-1:]
