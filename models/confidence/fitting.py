"""Finds the weights under which consistency best tells right answers from wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from guard.checks.confidence.weights import Evidence, Floats, Weights

Range = tuple[float, float, float]
"""Where a weight starts, and its least and greatest value. The bounds keep each signal pointing the way it means."""

FOR, AGAINST, EITHER = (1.0, 0.0, 8.0), (-1.0, -8.0, 0.0), (0.0, -8.0, 8.0)
RANGES: dict[str, Range] = {
    "backs.found": (1.0, 0.0, 2.0),
    "backs.echoed": (1.0, 0.0, 2.0),
    "backs.either": (1.0, 0.0, 2.0),
    "backs.overlap": (1.0, 0.0, 2.0),
    "backs.specifics_found": (1.0, 0.0, 2.0),
    "entailed": (0.7, 0.0, 1.0),
    "veto": (0.5, 0.0, 1.0),
    "conflicts.base": (-4.0, -8.0, -3.5),
    "conflicts.lead": EITHER,
    "conflicts.entailed": (-2.0, -8.0, 0.0),
    "conflicts.contradicted": FOR,
    "conflicts.contradicted_near": (4.0, 0.0, 8.0),
    "conflicts.contradicted_lead": (3.0, 0.0, 8.0),
    "conflicts.other_name_near": (3.0, 0.0, 8.0),
    "conflicts.other_name_lead": FOR,
    "conflicts.other_name_code": (4.0, 0.0, 8.0),
    "conflicts.other_value_near": (4.0, 0.0, 8.0),
    "conflicts.other_value_lead": (2.0, 0.0, 8.0),
    "conflicts.other_term_near": FOR,
    "conflicts.other_term_lead": FOR,
    "conflicts.negation_near": FOR,
    "conflicts.found": AGAINST,
    "conflicts.names_missing": FOR,
    "conflicts.values_missing": FOR,
    "conflicts.moved_value_near": FOR,
    "conflicts.opposite": (6.0, 0.0, 8.0),
    "conflicts.denied": FOR,
    "detail": (0.7, 0.0, 1.0),
    "brevity": (2.0, 0.0, 4.0),
    "best": (0.7, 0.0, 0.9),
    "working": (0.05, 0.0, 0.2),
    "backer": (3.5, 3.0, 5.0),
    "silent": (1.5, 1.3, 2.0),
    "sharpness": (3.0, 2.0, 6.0),
    "disputed": (0.18, 0.15, 0.2),
    "open_floor": (0.45, 0.4, 0.5),
    "hedge": (0.3, 0.0, 0.5),
}
"""The bounds also make a dispute take most of the samples. Planted errors alone would teach that two are enough."""
_PULL = 0.1
"""How hard the weights are pulled towards where they start."""
_FLAGGED_BELOW = 0.2 / 0.7
"""The consistency at which the default policy flags an answer that its reflections approve."""
_FALSE_ALARM = 5.0
"""What flagging a share of the right answers costs, beside missing that share of the wrong ones."""
_RANKING = 2.0
_SOFT = 0.06
"""A gap in consistency that is about enough to count as being on the right side."""
_PAIRS = 8000


@dataclass(frozen=True)
class Example:
    evidence: Evidence
    openness: float
    correct: bool
    source: str
    group: str
    """The set. Only answers of one set are ranked against each other."""
    weight: float


def _joined(examples: Sequence[Example]) -> tuple[Evidence, Floats]:
    parts = [example.evidence for example in examples]
    fields = {name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
    fields["starts"] = np.cumsum([0, *(len(part.claim) for part in parts[:-1])])
    return Evidence(**fields), np.array([example.openness for example in examples])


def consistencies(weights: Weights, examples: Sequence[Example]) -> Floats:
    return weights.weigh(*_joined(examples)).consistency


def _weights(vector: Floats) -> Weights:
    found: dict = {"backs": {}, "conflicts": {}}
    for name, value in zip(RANGES, vector.tolist(), strict=True):
        group, _, key = name.rpartition(".")
        (found[group] if group else found)[key] = value
    return Weights(**found)


def _pairs(examples: Sequence[Example]) -> NDArray[np.int_]:
    """Right and wrong answers of one set, drawn so that each set counts as its weights say."""
    rng, pairs = np.random.default_rng(0), []
    for group in dict.fromkeys(example.group for example in examples):
        right, wrong = (
            [at for at, example in enumerate(examples) if (example.group, example.correct) == (group, correct)]
            for correct in (True, False)
        )
        if right and wrong:
            count = round(_PAIRS * sum(examples[at].weight for at in right))
            pairs.append([rng.choice(right, count), rng.choice(wrong, count)])
    return np.concatenate(pairs, axis=1)


def fit(examples: Sequence[Example]) -> Weights:
    """Fewest pairs out of order, and fewest wrong flags, both smoothed so that they have a slope."""
    evidence, openness = _joined(examples)
    right, wrong = _pairs(examples)
    correct = np.array([example.correct for example in examples])
    costs = np.array([example.weight for example in examples]) * np.where(correct, _FALSE_ALARM, 1)
    start, low, high = np.array(list(RANGES.values())).T

    def loss(vector: Floats) -> float:
        scores = _weights(vector).weigh(evidence, openness).consistency
        misordered = expit((scores[wrong] - scores[right]) / _SOFT).mean()
        misflagged = np.average(expit(np.where(correct, 1, -1) * (_FLAGGED_BELOW - scores) / _SOFT), weights=costs)
        return float(_RANKING * misordered + misflagged + _PULL * np.sum(((vector - start) / (high - low)) ** 2))

    found = minimize(loss, start, method="L-BFGS-B", bounds=Bounds(low, high), options={"maxiter": 60})
    return _weights(found.x.round(2))
