"""The options of the confidence check."""

from typing import Annotated, Literal

from pydantic import Field

from guard.checks.confidence.prompts import Prompts
from guard.checks.confidence.similarity import Similarity
from guard.core.case import Case
from guard.core.finding import Score

Profile = Literal["thorough", "economy", "quick", "paper"]


class Settings(Prompts):
    profile: Profile = "thorough"
    similarity: Similarity = "nli"
    k: int = Field(5, ge=2, le=20)
    alpha: Score = 0.8
    """The weight of NLI against exact match, in `paper`."""
    beta: Score = 0.7
    reflection_rounds: int = Field(2, ge=0, le=10)
    sample_temperature: Annotated[float, Field(ge=0, le=2)] | Literal["inherit"] = 1.0
    sample_max_tokens: int | None = Field(None, ge=1)
    """None is 2048, and more where an answer turns out too long for that."""
    sample_from: str | None = None
    """A judge's name, to draw the samples from that model."""
    sample_tool_calls: bool = True
    """False only validates a reply that calls tools. Where tools are on offer, samples then wait for the answer."""
    judge: str | None = None
    """Who reflects. None is the answering model."""
    flag_rejected: bool = True
    """Whether two reflections that call the answer incorrect flag it, whatever its score."""
    dont_know: Literal["score", "skip"] = "score"
    """Whether an answer that says it does not know, where the samples do, scores 0 or gets no score."""
    patience_s: float = Field(8.0, ge=0)
    """How long the last calls are waited for, once most have come."""

    @property
    def brief_samples(self) -> int:
        """How many samples `economy` starts with. They are short, and any later ones are not."""
        return 2 if self.profile == "economy" else 0

    @property
    def reads_intent(self) -> bool:
        return self.profile in ("thorough", "economy") and self.similarity != "jaccard"

    def sample_count(self, case: Case) -> int:
        return self.k if case.samples is None else len(case.samples)
