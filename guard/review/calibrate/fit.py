"""Fitting a calibration, and measuring it on rows that it did not see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guard.core.calibration import Calibration
from guard.review.calibrate.curve import fit_beta, fit_curve
from guard.review.calibrate.sample import Floats, Sample
from guard.review.calibrate.threshold import Aim, lowest_threshold

FOLDS = 5
FEWEST_FOR_BETA = 100
_BINS = 10
_SLACK = 1e-12


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    """Its `flag_below` means nothing unless the aim was `reached`."""
    reached: bool
    tested: Sample
    """The rows on which the threshold was tested."""

    def probabilities(self, sample: Sample) -> Floats:
        return np.array([self.calibration.probability(finding) for finding in sample.findings])

    def passes(self, sample: Sample) -> NDArray[np.bool_]:
        return (self.probabilities(sample) >= self.calibration.flag_below) & self.reached


def fit(sample: Sample, aim: Aim, *, high_is_bad: bool = False) -> Fit:
    """The curve keeps the order of the scores, so the threshold may be tested on the rows that fitted it.

    Beta changes that order. It gets a quarter of the rows, and the threshold the rest.
    """
    beta, tested = None, sample
    reflected = np.array([{"consistency", "reflection"} <= finding.parts.keys() for finding in sample.findings])
    if reflected.sum() >= FEWEST_FOR_BETA:
        spent = (sample.parts(4, seed=1) == 0) & reflected
        beta, tested = fit_beta(sample.take(spent)) if spent.any() else None, sample.take(~spent)
    scores = np.clip(sample.scores(beta), 0, 1)
    at, probability = fit_curve(1 - scores if high_is_bad else scores, sample)
    curve = sorted(zip((1 - at if high_is_bad else at).round(4).tolist(), probability.tolist(), strict=True))
    draft = Fit(Calibration(flag_below=1, beta=beta, curve=curve), False, tested)
    threshold = lowest_threshold(draft.probabilities(tested), tested, aim)
    if threshold is None:
        return draft
    return Fit(draft.calibration.model_copy(update={"flag_below": max(threshold - _SLACK, 0)}), True, tested)


@dataclass(frozen=True)
class HeldOut:
    """Each row as judged by a fit, threshold included, on the other folds."""

    sample: Sample
    probability: Floats
    passed: NDArray[np.bool_]
    base_rate: Floats

    @classmethod
    def of(cls, sample: Sample, aim: Aim, *, high_is_bad: bool = False, seed: int = 0) -> "HeldOut":
        probability, base_rate, passed = np.zeros(len(sample)), np.zeros(len(sample)), np.zeros(len(sample), bool)
        folds = sample.parts(FOLDS, seed)
        for fold in range(FOLDS):
            here = folds == fold
            seen, unseen = sample.take(~here), sample.take(here)
            fitted = fit(seen, aim, high_is_bad=high_is_bad)
            probability[here], passed[here] = fitted.probabilities(unseen), fitted.passes(unseen)
            base_rate[here] = np.average(seen.correct, weights=seen.weight)
        return cls(sample, probability, passed, base_rate)

    def bins(self, count: int = _BINS) -> tuple[Floats, Floats, Floats]:
        """The mean probability, the share right and the share of the weight, in bins of equal weight.

        Ties are shuffled, as the sample lists the wrong answers of a score before the right ones.
        """
        shuffled = np.random.default_rng(0).permutation(len(self.sample))
        order = shuffled[np.argsort(self.probability[shuffled], kind="stable")]
        weight = self.sample.weight[order] / self.sample.weight.sum()
        _, index = np.unique(((weight.cumsum() - weight / 2) * count).astype(int), return_inverse=True)
        mass = np.bincount(index, weight).astype(float)
        said, was = (np.bincount(index, weight * v[order]) / mass for v in (self.probability, self.sample.correct))
        return said, was, mass

    @property
    def calibration_error(self) -> float:
        said, was, mass = self.bins()
        return float(mass @ np.abs(said - was))

    @property
    def brier(self) -> float:
        return float(np.average((self.probability - self.sample.correct) ** 2, weights=self.sample.weight))

    @property
    def base_brier(self) -> float:
        return float(np.average((self.base_rate - self.sample.correct) ** 2, weights=self.sample.weight))


def outcome(sample: Sample, passed: NDArray[np.bool_]) -> tuple[float, float]:
    """The share of answers that pass, and the share of those that are wrong (0 if none passes)."""
    weight = sample.weight[passed].sum()
    return float(weight / sample.weight.sum()), float(sample.weight[passed & ~sample.correct].sum() / (weight or 1))
