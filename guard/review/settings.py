"""The `store` section of the configuration."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from guard.core.finding import Score

Content = Literal["full", "masked", "none"]


class StoreSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    enabled: bool = True
    url: str = Field("sqlite:///guard.db", repr=False)
    content: Content = "masked"
    keep_passed: Score = 0.1
    """The chance that a passed answer is kept. Flagged and blocked ones always are."""
    retention_days: float = Field(30, gt=0, le=36_500)
    recent_minutes: float = Field(60, gt=0, le=525_600)
    """How long the scores of an answer that was not kept can be looked up."""
    queue_size: int = Field(10_000, ge=1)

    @field_validator("url")
    @classmethod
    def _known_database(cls, url: str) -> str:
        if not re.match(r"(sqlite|postgres|postgresql(\+psycopg)?)://", url):
            raise ValueError("must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE")
        return url
