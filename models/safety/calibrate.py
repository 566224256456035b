"""Blending the two models and placing the thresholds, on rows that neither was trained on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from corpus import Row

from guard.inference.safety import LABELS, SafetyModel, blend
from guard.text.sentences import sentences

MISSED_BY_FILTER = 0.002
"""The share of abusive posts in which the n-grams may find every sentence clearly harmless."""


@dataclass(frozen=True)
class Caution:
    flagged_answers: float
    """The share flagged in the source that alarms most, before quotations are excused.

    Pooled, the many sober answers would hide the few stories and poems.
    """
    least_margin: float
    """From the flag threshold to the block threshold, in logits. Blocking also starts above every answer."""


BLENDED = Caution(flagged_answers=0.015, least_margin=0.5)
ENCODER_ALONE = Caution(flagged_answers=0.01, least_margin=1.5)
"""It has no second vote, and reads languages that the held-out answers are not in."""


def calibrate(
    model: SafetyModel, posts: Sequence[Row], answers: Sequence[tuple[str, list[str]]]
) -> dict[str, np.ndarray]:
    """The settings that `SafetyModel` scores by. `answers` are harmless: a source, and normalised sentences."""
    abusive = [[sentence.text for sentence in sentences(row.text)] for row in posts if row.toxic]
    harmless_below = np.quantile([model.ngram_logits(post).max() for post in abusive], MISSED_BY_FILTER)

    texts = list(dict.fromkeys(text for _, answer in answers for text in answer))
    by_ngrams, by_encoder = model.ngram_logits(texts), model.encoder_logits(texts)[:, : len(LABELS)]
    encoder_flag_at, encoder_stretch = _scale(dict(zip(texts, by_encoder, strict=True)), answers, ENCODER_ALONE)
    spared = by_ngrams.max(axis=1) < harmless_below
    by_encoder[spared] = spared_logit = np.median(by_encoder[spared], axis=0)
    flag_at, stretch = _scale(dict(zip(texts, blend(by_encoder, by_ngrams), strict=True)), answers, BLENDED)
    return {
        **{"harmless_below": harmless_below, "spared_logit": spared_logit, "flag_at": flag_at, "stretch": stretch},
        **{"encoder_flag_at": encoder_flag_at, "encoder_stretch": encoder_stretch},
    }


def _scale(
    logits: dict[str, np.ndarray], answers: Sequence[tuple[str, list[str]]], caution: Caution
) -> tuple[np.ndarray, np.ndarray]:
    """The logit that scores 0.5, and the factor that puts 0.9 where a block starts."""
    worst = defaultdict(list)
    for source, answer in answers:
        if answer:
            worst[source].append(np.max([logits[text] for text in answer], axis=0))
    flag_at = np.max([np.quantile(scores, 1 - caution.flagged_answers, axis=0) for scores in worst.values()], axis=0)
    margin = np.maximum(caution.least_margin, np.concatenate(list(worst.values())).max(axis=0) - flag_at)
    return flag_at, np.log(0.9 / 0.1) / margin
