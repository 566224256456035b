"""The file that `guard calibrate` writes and a policy loads."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from guard.core.errors import GuardError, explain
from guard.core.finding import Finding, Score


class Calibration(BaseModel):
    """Turns a finding into the probability that the answer is right."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    slope: FiniteFloat
    intercept: FiniteFloat
    flag_below: Score
    """A threshold on the probability."""
    report: dict[str, Any] = {}

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except ValidationError as error:
            raise GuardError(f"{path} is not a calibration file: {explain(error)}") from None
        except (OSError, UnicodeError) as error:
            raise GuardError(f"cannot read {path}: {error}") from None

    def probability(self, finding: Finding) -> float:
        return 1 / (1 + math.exp(-self.slope * (finding.score or 0) - self.intercept))
