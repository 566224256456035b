"""Tiny models with random weights, against the way that MiniCheck and LettuceDetect feed theirs."""

import asyncio

import pytest
import torch
import transformers

from guard.checks.hallucination import Hallucination
from guard.core.case import Case
from guard.core.errors import GuardError
from guard.core.protocols import Context, Grounding

TOKEN_IDS = ("bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id")
PAIR = Grounding("a b c d e", "f g h")


def logits(folder, kind, *texts):
    encoding = transformers.AutoTokenizer.from_pretrained(folder)(*texts, return_tensors="pt")
    with torch.no_grad():
        return encoding, kind.from_pretrained(folder).eval()(input_ids=encoding["input_ids"]).logits[0]


@pytest.mark.parametrize("model_type", ["roberta", "deberta-v2"])
def test_a_pair_classifier_reads_one_text_and_its_second_label_is_support(models, tiny, model_type):
    kind = transformers.AutoModelForSequenceClassification
    folder = tiny(model_type, kind, num_labels=2)
    _, wanted = logits(folder, kind, " [SEP] ".join(PAIR))
    assert asyncio.run(models.ground([PAIR], folder)) == pytest.approx([1 - wanted.softmax(0)[1].item()], abs=0.02)


def test_a_token_classifier_gives_its_most_doubted_token_of_the_claim(models, tiny):
    kind = transformers.AutoModelForTokenClassification
    folder = tiny("modernbert", kind, num_labels=2, **dict.fromkeys(TOKEN_IDS, 2))
    encoding, wanted = logits(folder, kind, f"Summarize the following text:\npassage 1: {PAIR[0]}\noutput:", PAIR[1])
    doubts = [p[1].item() for p, text in zip(wanted.softmax(1), encoding.sequence_ids(), strict=True) if text == 1]
    assert asyncio.run(models.ground([PAIR], folder)) == pytest.approx([max(doubts)], abs=0.005)


def test_the_check_takes_a_grounders_score_but_keeps_a_mismatch(models, tiny):
    check = Hallucination(model=tiny("roberta", num_labels=2))
    case = Case(
        input="Tell me.", actual_output="The toll is for cars. It costs $4.", retrieval_context=["It costs €4."]
    )
    first, second = asyncio.run(check(case, Context(models, None, None))).spans
    (doubt,) = asyncio.run(models.ground([Grounding("It costs €4.", "The toll is for cars.")], check.model))
    assert (first.score, second.label, second.score >= 0.95) == (pytest.approx(doubt, abs=0.001), "contradicted", True)


def test_another_kind_of_model_is_refused_at_start(models, tiny):
    with pytest.raises(GuardError, match="two labels"):
        asyncio.run(models.warm([f"ground:{tiny(num_labels=3)}"]))
