"""The fitted model: from a claim's measurements to how likely it is to be made up."""

import math
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from guard.checks.hallucination.examine import Examined, Head
from guard.checks.hallucination.words import is_han

_HALF_WEIGHT_AT = 6
_HAN_WEIGHT = 0.4


class Model(BaseModel):
    """One logistic regression for each head."""

    model_config = ConfigDict(frozen=True)

    weights: dict[Head, dict[str, float]]
    common: dict[str, int]
    """For words that answers often add, such as `overall`: the number of contexts to which one added it."""

    def score(self, claim: Examined) -> float:
        features = inputs(claim, self.common)
        odds = sum(weight * features[name] for name, weight in self.weights[claim.head].items())
        return 1 / (1 + math.exp(-odds))


def inputs(claim: Examined, common: dict[str, int]) -> dict[str, float]:
    features = claim.features
    rare = _rarity(claim.evidence.novel, common)
    return {
        **features,
        "bias": 1.0,
        "rare_words": math.log1p(rare),
        "rare_share": rare / math.exp(features["size"]),
        "novel_names": math.log1p(_rarity(claim.evidence.novel_names, common)),
    }


def _rarity(novel: list[str], common: dict[str, int]) -> float:
    return sum(_HAN_WEIGHT if is_han(word) else 1 / (1 + common.get(word, 0) / _HALF_WEIGHT_AT) for word in novel)


@cache
def shipped() -> Model:
    return Model.model_validate_json(files(__package__).joinpath("weights.json").read_bytes())
