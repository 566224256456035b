"""From a score to the probability that the answer is right. Here a higher score is always better."""

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit

from guard.review.calibrate.sample import Floats, Sample

_RIDGE = 0.1
_EDGE = 0.01
_TILT = 0.001


def fit_curve(scores: Floats, sample: Sample) -> tuple[Floats, Floats]:
    """Points from score 0 to 1: the mean of a beta calibration, which is steady, and an isotonic fit, which can bend.

    It rises strictly, so that a threshold on the probability is a threshold on the score.
    """
    at = np.unique(np.r_[np.linspace(0, 1, 21), np.quantile(scores, np.linspace(0, 1, 41))].round(4))
    slopes, intercept = _logistic(_logs(scores), sample)
    smooth = expit(_logs(at) @ slopes + intercept)

    values, index = np.unique(scores, return_inverse=True)
    weight = np.bincount(index, sample.weight)
    steps = isotonic_regression(np.bincount(index, sample.weight * sample.correct) / weight, weights=weight)
    starts = steps.blocks[:-1]
    centres = np.add.reduceat(values * weight, starts) / steps.weights
    bent = np.interp(at, centres, steps.x[starts])
    return at, np.clip((1 - _TILT) * (smooth + bent) / 2 + _TILT * at, 0, 1)


def fit_beta(sample: Sample) -> float | None:
    """The share of consistency in a logistic fit on both parts, or None if neither tells right from wrong."""
    parts = np.array([[f.parts["consistency"], f.parts["reflection"]] for f in sample.findings])
    slopes, _ = _logistic(parts, sample)
    return round(float(slopes[0] / slopes.sum()), 2) if slopes.sum() > 0.01 else None


def _logs(scores: Floats) -> Floats:
    return np.column_stack([np.log(scores + _EDGE), -np.log(1 + _EDGE - scores)])


def _logistic(features: Floats, sample: Sample) -> tuple[Floats, float]:
    """A weighted logistic regression in which no slope is negative."""
    design = np.column_stack([features, np.ones(len(sample))])
    weight = sample.weight / sample.weight.mean()

    def loss(terms: Floats) -> tuple[float, Floats]:
        logits = design @ terms
        value = weight @ (np.logaddexp(0, logits) - sample.correct * logits) + _RIDGE / 2 * terms @ terms
        return value, design.T @ (weight * (expit(logits) - sample.correct)) + _RIDGE * terms

    bounds = [(0, None)] * features.shape[1] + [(None, None)]
    terms = minimize(loss, np.zeros(design.shape[1]), jac=True, bounds=bounds).x
    return terms[:-1], float(terms[-1])
