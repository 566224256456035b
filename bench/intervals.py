"""Figures with their 95% intervals. Rows that share a source are resampled together."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import binomtest, rankdata

_RESAMPLES = 1000


def area(correct: np.ndarray, scores: np.ndarray) -> float:
    right, wrong = correct.sum(), (~correct).sum()
    return (rankdata(scores)[correct].sum() - right * (right + 1) / 2) / (right * wrong) if right and wrong else np.nan


def resampled(sources: Sequence[str], measure: Callable[[list[int]], float]) -> tuple[float, float, float]:
    """The measure of all rows, given by their indices, and the ends of its interval."""
    by_source = defaultdict(list)
    for at, source in enumerate(sources):
        by_source[source].append(at)
    groups, rng = list(by_source.values()), np.random.default_rng(0)
    picks = ([at for g in rng.integers(len(groups), size=len(groups)) for at in groups[g]] for _ in range(_RESAMPLES))
    low, high = np.nanpercentile([measure(rows) for rows in picks], [2.5, 97.5])
    return measure(list(range(len(sources)))), low, high


def auroc(sources: Sequence[str], correct: np.ndarray, scores: np.ndarray) -> str:
    return "{:.3f} ({:.2f}–{:.2f})".format(*resampled(sources, lambda rows: area(correct[rows], scores[rows])))


def ratio(sources: Sequence[str], above: Sequence[float], below: Sequence[float]) -> str:
    part, whole = np.array(above), np.array(below)
    found = resampled(sources, lambda rows: part[rows].sum() / max(1, whole[rows].sum()))
    return "{:.0f}% ({:.0f}–{:.0f})".format(*(100 * end for end in found))


def share(hits: Sequence[bool]) -> str:
    """With Wilson's interval, which also holds for a count of 0."""
    if not hits:
        return ""
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.0%} ({100 * low:.0f}–{100 * high:.0f})"
