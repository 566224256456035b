"""The `classifier` check: any Hugging Face text classifier, such as one that finds prompt injections."""

from collections.abc import Collection
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from guard.core.case import Case
from guard.core.check import Check, Thresholds
from guard.core.errors import Failed
from guard.core.finding import Finding
from guard.core.protocols import Context


class Classifier(Check):
    """The score is the highest probability that the model gives one of `labels`, anywhere in the text."""

    reads_input: ClassVar[bool] = True

    model: str = Field(min_length=1)
    """By name or folder."""
    labels: Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = (
        Field(min_length=1)
    )
    """Those of its labels that are bad."""

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_above=0.5)

    def part_names(self) -> Collection[str]:
        return ()

    def local_models(self) -> Collection[str]:
        return [f"classify:{self.model}"]

    def needs_history(self, case: Case) -> bool:
        return False

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if not (texts := list(case.texts().values())):
            return Finding(status="skipped", reason="There is no text.")
        results = await ctx.models.classify(texts, self.model)
        known = {label.lower(): label for label in results[0]}
        if any(label.lower() not in known for label in self.labels):
            raise Failed(f"Set labels to some of the model's: {', '.join(list(results[0])[:20])}.")
        score, label = max((result[known[label.lower()]], label) for result in results for label in self.labels)
        return Finding(score=score, reason=f"The model gives {label} a probability of {score:.2f}.")
