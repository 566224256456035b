"""The lowest threshold at which the labels prove an aim.

This is Learn then Test (Angelopoulos et al., 2021) with several starts. From each start, thresholds are tested from
strict to lax, and the walk ends at the first that fails. A walk then errs no more often than one test does. The starts
depend on the scores alone and share the allowed risk, so a few wrong answers with top scores do not end the search.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from guard.review.calibrate.sample import Floats, Sample

_STARTS = (0.05, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Aim:
    max_error: float
    confidence: float

    def __str__(self) -> str:
        return f"at most {self.max_error * 100:g}% of passed answers wrong, with {self.confidence * 100:g}% confidence"

    @property
    def level(self) -> float:
        return (1 - self.confidence) / len(_STARTS)

    @property
    def fewest_passes(self) -> int:
        """How many passed answers it takes when none of them is wrong."""
        return math.ceil(math.log(self.level) / math.log1p(-self.max_error))


@dataclass(frozen=True)
class Cuts:
    """What passes at each distinct value, from the highest down."""

    value: Floats
    share: Floats
    error: Floats
    size: Floats
    """The number of equal, independent rows that would tell as much as the weighted ones (Kish)."""

    @classmethod
    def of(cls, values: Floats, sample: Sample) -> "Cuts":
        distinct, index = np.unique(-values, return_inverse=True)
        weight, wrong, squares = (
            np.bincount(index, terms).cumsum()
            for terms in (sample.weight, sample.weight * ~sample.correct, sample.weight**2)
        )
        return cls(-distinct, weight / weight[-1], wrong / weight, weight**2 / squares)


def design_effect(probability: Floats, sample: Sample) -> float:
    """How much answers to one question are right or wrong together: 1 if not at all, 5 if five always are."""
    surprise = sample.weight * (sample.correct - probability)
    return max(1.0, float((np.bincount(sample.group, surprise) ** 2).sum() / max(surprise @ surprise, 1e-12)))


def lowest_threshold(probability: Floats, sample: Sample, aim: Aim) -> float | None:
    """Each test is an exact binomial one for equal, independent rows, and uses the effective size for others."""
    cuts = Cuts.of(probability, sample)
    size = cuts.size / design_effect(probability, sample)
    wrong = size * cuts.error
    proven = betainc(np.maximum(size - wrong, 1e-9), wrong + 1, 1 - aim.max_error) <= aim.level
    reached = []
    for start in _STARTS:
        wanted = min(aim.fewest_passes + start * (size.max() - aim.fewest_passes), size.max())
        first = int(np.argmax(size >= wanted))
        if steps := int(np.cumprod(proven[first:]).sum()):
            reached.append(float(cuts.value[first + steps - 1]))
    return min(reached, default=None)
