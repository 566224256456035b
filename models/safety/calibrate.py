"""Blending the two models and placing the thresholds, on rows that neither was trained on."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from corpus import Row

from guard.core.text import sentences
from guard.inference.safety import SafetyModel

NGRAM_SHARE = 1.0
"""Of those from 0 to 2, it finds the most held-out abuse at equal false alarms."""
MISSED_BY_FILTER = 0.005
"""The share of abusive posts in which the n-grams may find every sentence clearly harmless."""
FLAGGED_ANSWERS = 0.005
BLOCK_MARGIN = 2.0
"""From the flag threshold to the block threshold, in blended logits. No held-out answer reaches it."""


def calibrate(model: SafetyModel, posts: Sequence[Row], answers: Sequence[list[str]]) -> dict[str, np.ndarray]:
    """The settings that `SafetyModel` scores by. `answers` are harmless, and come as their normalised sentences."""
    abusive = [[sentence.text for sentence in sentences(row.text)] for row in posts if row.toxic]
    harmless_below = np.quantile([model.ngram_logits(post).max() for post in abusive], MISSED_BY_FILTER)

    texts = list(dict.fromkeys(chain(*answers)))
    by_ngrams, by_encoder = model.ngram_logits(texts), model.encoder_logits(texts)
    spared = by_ngrams.max(axis=1) < harmless_below
    by_encoder[spared] = spared_logit = np.median(by_encoder[spared], axis=0)

    blended = dict(zip(texts, by_encoder + NGRAM_SHARE * by_ngrams, strict=True))
    worst = [np.max([blended[text] for text in answer], axis=0) for answer in answers if answer]
    flag_at = np.quantile(worst, 1 - FLAGGED_ANSWERS, axis=0)
    stretch = np.log(0.9 / 0.1) / BLOCK_MARGIN
    blend = stretch * np.array([[1, 1], [NGRAM_SHARE, NGRAM_SHARE], -flag_at])
    return {"harmless_below": harmless_below, "spared_logit": spared_logit, "blend": blend}
