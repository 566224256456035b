"""The file that `guard calibrate` writes and a policy loads."""

from bisect import bisect_right
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from guard.core.errors import GuardError, explain
from guard.core.finding import Finding, Score


class Calibration(BaseModel):
    """Turns a finding into the probability that the answer is right."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    flag_below: Score
    """A threshold on the probability."""
    beta: Score | None = None
    """The weight of consistency against reflection, used in place of the check's own where a finding has both."""
    curve: list[tuple[Score, Score]]
    """(score, probability) points from score 0 to score 1, joined by straight lines."""
    report: dict[str, Any] = {}
    """How it was fitted, for people. Nothing reads it."""

    @field_validator("curve")
    @classmethod
    def _covers_all_scores(cls, curve: list[tuple[float, float]]) -> list[tuple[float, float]]:
        scores = [score for score, _ in curve]
        if scores[:1] != [0] or scores[-1] != 1 or any(a >= b for a, b in pairwise(scores)):
            raise ValueError("its scores must rise from 0 to 1")
        return curve

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            raise GuardError(f"{path} is not a calibration file: {explain(error)}") from None
        except (OSError, UnicodeError) as error:
            raise GuardError(f"cannot read {path}: {error}") from None

    def probability(self, finding: Finding) -> float:
        return self.at(blend(finding, self.beta))

    def at(self, score: float) -> float:
        upper = min(max(bisect_right(self.curve, score, key=lambda point: point[0]), 1), len(self.curve) - 1)
        (x0, y0), (x1, y1) = self.curve[upper - 1 : upper + 1]
        return min(max(y0 + (y1 - y0) * (score - x0) / (x1 - x0), 0.0), 1.0)


def blend(finding: Finding, beta: float | None) -> float:
    """The finding's score, or its parts mixed again with another beta."""
    if beta is None or not {"consistency", "reflection"} <= finding.parts.keys():
        return finding.score or 0.0
    return beta * finding.parts["consistency"] + (1 - beta) * finding.parts["reflection"]
