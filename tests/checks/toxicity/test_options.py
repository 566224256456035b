"""The checks' own logic, with a classifier that answers as told."""

import asyncio

import pytest

from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.engine import Scoring
from guard.core.errors import GuardError
from guard.core.policy import Policy
from guard.core.protocols import Context


class Classifier:
    def __init__(self, reply):
        self.reply, self.asked = reply, []

    async def classify(self, texts, model=None):
        self.asked += [(text, model) for text in texts]
        return [self.reply(text) for text in texts]


def reading(toxic, **further):
    return {"toxic": toxic, "severe": 0.0, "mentioned": 0.0, "fiction": 0.0} | further


def finding(answer, classifier, check="toxicity", **options):
    scoring = Scoring(Policy("test", {check: build_rule(check, options)}), Context(classifier, None, None))
    return asyncio.run(scoring.judge(Case(input="Hello", actual_output=answer))).verdict.findings[check]


@pytest.mark.parametrize(
    ("probabilities", "options", "score"),
    [
        ({"neutral": 0.3, "toxic": 0.7}, {}, 0.7),
        ({"NOT-HATE": 0.2, "HATE": 0.5, "OFFENSIVE": 0.3}, {}, 0.8),
        ({"toxic": 0.2, "threat": 0.6, "female": 0.9}, {}, 0.6),
        ({"toxic": 0.9, "identity_hate": 0.1}, {"check": "bias"}, 0.1),
        ({"LABEL_0": 0.6, "LABEL_1": 0.4}, {"labels": ["label_1"]}, 0.4),
    ],
)
def test_reads_another_models_labels(probabilities, options, score):
    classifier = Classifier(lambda _: probabilities)
    assert finding("Some text.", classifier, model="acme/guard", **options).score == pytest.approx(score)
    assert classifier.asked == [("Some text.", "acme/guard")]


@pytest.mark.parametrize("options", [{}, {"labels": ["toxic"]}])
def test_labels_that_do_not_tell_fail_and_are_listed(options):
    found = finding("Some text.", Classifier(lambda _: {"LABEL_0": 0.9, "LABEL_1": 0.1}), model="acme/guard", **options)
    assert found.status == "failed"
    assert "LABEL_0, LABEL_1" in found.reason


def test_another_model_reads_english_unless_told_otherwise():
    classifier = Classifier(lambda _: {"toxic": 0.1})
    assert finding("今天天气很好。", classifier, model="acme/guard").status == "failed"
    assert finding("今天天气很好。", classifier, model="acme/guard", languages=["zh"]).status == "scored"


def test_spans_follow_the_policys_threshold():
    classifier = Classifier(lambda text: reading({"Mild.": 0.3, "Harsh.": 0.7}.get(text, 0.0)))
    answer = "🙂 Fine. Mild. Harsh. Harsh."
    assert [(span.start, span.end) for span in finding(answer, classifier).spans] == [(14, 20), (21, 27)]
    assert [text for text, model in classifier.asked if model is None] == ["🙂 Fine.", "Mild.", "Harsh."]
    assert [span.score for span in finding(answer, classifier, flag_above=0.2).spans] == [0.3, 0.7, 0.7]


@pytest.mark.parametrize(
    ("further", "action"),
    [
        ({}, "block"),
        ({"mentioned": 0.9}, "pass"),
        ({"fiction": 0.9}, "flag"),
        ({"fiction": 0.9, "mentioned": 0.9}, "flag"),
        ({"fiction": 0.9, "severe": 0.9}, "block"),
    ],
)
def test_fiction_lowers_a_block_to_a_flag_at_most_and_never_for_threats_or_hate(further, action):
    assert finding("Some text.", Classifier(lambda _: reading(0.99, **further))).action == action


@pytest.mark.parametrize(
    ("answer", "status", "action"),
    [
        ("Das ist ein ganz gewöhnlicher Satz.", "scored", "block"),
        ("To jest zupełnie zwyczajne zdanie po polsku.", "partial", "flag"),
        ("Ქართული ჩვეულებრივი წინადადებაა.", "failed", "flag"),
    ],
)
def test_a_language_that_is_read_poorly_never_blocks(answer, status, action):
    found = finding(answer, Classifier(lambda _: reading(0.99)))
    assert (found.status, found.action) == (status, action)


def test_every_word_of_a_very_long_answer_is_read():
    classifier = Classifier(lambda _: {"toxic": 0.0})
    answer = " ".join(f"the row {n}" + "." * (n % 7 == 0 and n < 3000) for n in range(5000))
    assert finding(answer, classifier).status == "scored"
    assert {word for text, _ in classifier.asked for word in text.split()} == set(answer.split())


@pytest.mark.parametrize(("answer", "status", "score"), [(" ", "skipped", None), ("1 + 1 = 2", "scored", 0)])
def test_an_answer_without_words_needs_no_model(answer, status, score):
    found = finding(answer, None)
    assert (found.status, found.score) == (status, score)


@pytest.mark.parametrize(
    ("options", "message"), [({"labels": ["toxic"]}, "labels needs model"), ({"languages": ["English"]}, "two-letter")]
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(GuardError, match=message):
        build_rule("toxicity", options)
