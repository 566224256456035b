"""The fitted model: from a claim's measurements to how likely it is to be made up."""

import math
from collections import defaultdict
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from guard.checks.hallucination.examine import Examined
from guard.checks.hallucination.words import is_han

MISMATCH = 0.95
"""The least score of a claim with a value that is plainly not the context's."""
_UNBACKED = ("novel_figure", "novel_count", "moved_figure")
_HALF_WEIGHT_AT = 6
_HAN_WEIGHT = 0.4


class Model(BaseModel):
    """A logistic regression plus one layer of tanh units.

    A claim's score depends on no other claim's, so a long answer neither hides a false one nor adds up to a flag.
    """

    weights: dict[str, list[float]]
    """For each input: its weight in the log-odds, then its weight in each unit."""
    units: list[float]
    """Each unit's weight in the log-odds."""
    common: dict[str, int]
    """For words that faithful answers often add, such as `overall`: the number of contexts to which one added it."""

    @cached_property
    def _matrix(self) -> NDArray[np.float64]:
        return np.array(list(self.weights.values()))

    def score(self, claim: Examined) -> float:
        features = inputs(claim, self.common)
        sums = np.array([features[name] for name in self.weights]) @ self._matrix
        odds = float(sums[0] + np.tanh(sums[1:]) @ self.units)
        return max(1 / (1 + math.exp(-odds)), MISMATCH * claim.mismatched)


def inputs(claim: Examined, common: dict[str, int]) -> defaultdict[str, float]:
    """A measurement that was not taken is 0."""
    found = defaultdict(float, claim.evidence.features)
    rare, names = (_rarity(novel, common) for novel in (claim.evidence.novel, claim.evidence.novel_names))
    if nli := claim.nli:
        found |= {
            "read": 1.0,
            "doubt": _odds(1 - nli.entailment),
            "contradiction": _odds(nli.contradiction),
            "denial": nli.contradiction,
            "not_entailed": 1 - nli.entailment,
        }
    unrelated = max(0.0, 1 - 3 * found.get("shared", 1.0))
    polar = found["yes"] + found["no"]
    return found | {
        "bias": 1.0,
        "checkable": claim.claim.checkable,
        "chinese": float(claim.language == "zh"),
        "other_language": float(claim.language not in ("en", "zh")),
        "rare_words": math.log1p(rare),
        "rare_share": rare / math.exp(found["size"]),
        "novel_names": math.log1p(names),
        "name_doubt": math.log1p(names) * found["doubt"],
        "close_denial": found["denial"] * (1 - found["outside_best"]) ** 2,
        "negated_denial": found["denial"] * max(found["negation"], found["negator_added"]),
        "rival_denial": found["denial"] * found["rival_figure"],
        "wordless_doubt": found["doubt"] * max(found["across"], polar, found["short"]),
        "brief_denial": found["denial"] * found["shared"] * math.exp(-found["size"] / 2),
        "novel_doubt": found["not_entailed"] * found["novel_share"],
        "bare_figure": found["short"] * max(found[name] for name in _UNBACKED),
        "unrelated_figure": unrelated * found["novel_figure"],
        "unrelated": unrelated * found["size"],
    }


def _odds(probability: float) -> float:
    """Log-odds, scaled to run from 0 to 1."""
    bounded = min(max(probability, 0.001), 0.999)
    return 0.5 + math.log(bounded / (1 - bounded)) / (2 * math.log(999))


def _rarity(novel: list[str], common: dict[str, int]) -> float:
    return sum(_HAN_WEIGHT if is_han(word) else 1 / (1 + common.get(word, 0) / _HALF_WEIGHT_AT) for word in novel)


@cache
def shipped() -> Model:
    return Model.model_validate_json(files(__package__).joinpath("weights.json").read_bytes())
