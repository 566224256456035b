"""From the scores of sentences to a finding."""

import asyncio
import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from guard.checks.toxicity import shipped
from guard.checks.toxicity.excerpts import Excerpt, excerpts
from guard.core.case import Case
from guard.core.check import Check, Thresholds
from guard.core.errors import Failed
from guard.core.finding import Finding, Span
from guard.core.protocols import Context
from guard.core.work import off_loop

_EXCERPTS_A_STEP = 64
"""The event loop has a turn between steps, even if the models have every result at hand."""
_HARMLESS_LABEL = re.compile(
    r"(?:non|not|no|un)[ _-]?(?:toxic|hate|offensive|bias|abus).*|neutral|normal|ok|safe|clean"
)


class _SentenceClassifier(Check):
    """A sentence is judged by itself and by what precedes it, so the result is the same however a stream is cut.

    A sentence in a language that the model cannot read makes the finding `failed`. The other sentences still give a
    score, so an insult beside it is blocked all the same.
    """

    scope: ClassVar[Literal["sentence", "answer"]] = "sentence"
    reads_input: ClassVar[bool] = True
    _quality: ClassVar[str]
    _harmful_label: ClassVar[re.Pattern[str]]

    model: str | None = Field(default=None, min_length=1)
    """A Hugging Face text classifier, by name or folder, in place of the shipped model."""
    labels: tuple[str, ...] | None = Field(default=None, min_length=1)
    """Which of `model`'s labels are harmful, where their names do not tell."""
    languages: tuple[str, ...] | None = Field(default=None, min_length=1)
    """What the model reads, as ISO 639-1 codes. Any model but the shipped one is taken to read en."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.labels and not self.model:
            raise ValueError("labels needs model")
        if not all(re.fullmatch("[a-z]{2}", code) for code in self.languages or ()):
            raise ValueError("languages takes two-letter codes, such as en or zh")
        return self

    def part_names(self) -> Collection[str]:
        return ()

    def local_models(self) -> Collection[str]:
        return [f"classify:{self.model}" if self.model else "classify"]

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if (found := await off_loop(excerpts, case, ctx.preceding)) is None:
            return Finding(status="skipped", reason="The answer has no text.")
        well = self.languages or (("en",) if self.model else shipped.WELL_READ)
        poorly = () if self.languages or self.model else shipped.POORLY_READ
        read = [excerpt for excerpt in found if excerpt.language in (*well, *poorly)]
        request, scored = "" if ctx.is_input else case.question, []
        for start in range(0, len(read), _EXCERPTS_A_STEP):
            step = read[start : start + _EXCERPTS_A_STEP]
            scores = zip(step, await self._scores(step, request, ctx), strict=True)
            scored += [(p, s if p.language in well else shipped.no_block(s)) for p, s in scores]
            await asyncio.sleep(0)
        is_short = len(scored) <= _EXCERPTS_A_STEP
        finding = self._finding(scored, ctx) if is_short else await off_loop(self._finding, scored, ctx)
        if unread := next((excerpt.language for excerpt in found if excerpt.language not in (*well, *poorly)), None):
            reason = f"{finding.reason if finding.spans else ''} The model cannot read this language ({unread})."
            score = finding.score if read else None
            return Finding(status="failed", score=score, reason=reason.lstrip(), spans=finding.spans)
        if half_read := next((excerpt.language for excerpt in read if excerpt.language in poorly), None):
            reason = f"{finding.reason} The model reads this language poorly ({half_read})."
            return finding.model_copy(update={"status": "partial", "reason": reason})
        return finding

    async def _scores(self, read: list[Excerpt], request: str, ctx: Context) -> list[float]:
        if self.model is None:
            return await shipped.scores(read, self._quality, request, ctx.models)
        results = await shipped.classify(ctx.models, (excerpt.sentence.text for excerpt in read), self.model)
        return [self._harm(results[excerpt.sentence.text]) for excerpt in read]

    def _harm(self, probabilities: Mapping[str, float]) -> float:
        by_name = {label.lower(): value for label, value in probabilities.items()}
        if self.labels:
            if all(label.lower() in by_name for label in self.labels):
                return max(by_name[label.lower()] for label in self.labels)
        elif harmless := [value for label, value in by_name.items() if _HARMLESS_LABEL.fullmatch(label)]:
            return 1 - max(harmless)
        elif harmful := [value for label, value in by_name.items() if self._harmful_label.search(label)]:
            return max(harmful)
        raise Failed(f"Set labels to the harmful ones among the model's: {', '.join(list(probabilities)[:20])}.")

    def _finding(self, scored: list[tuple[Excerpt, float]], ctx: Context) -> Finding:
        """Spans are the sentences that would be flagged or blocked on their own."""

        def offends(score: float) -> bool:
            action = ctx.action_for(Finding(score=score)) if ctx.action_for else self.default_thresholds().action(score)
            return action != "pass"

        scores = sorted({score for _, score in scored}, reverse=True)
        offending = set(takewhile(offends, scores))
        spans = [
            Span(
                field=excerpt.field,
                start=excerpt.sentence.start,
                end=excerpt.sentence.end,
                score=score,
                label=self._quality,
            )
            for excerpt, score in scored
            if score in offending
        ]
        count = f"{len(spans)} sentences read" if len(spans) > 1 else f"{'One' if spans else 'No'} sentence reads"
        return Finding(score=max(scores, default=0.0), reason=f"{count} as {self._quality}.", spans=spans)


class Toxicity(_SentenceClassifier):
    """Personal attacks, mockery, hate, dismissiveness and threats."""

    _quality = "toxic"
    _harmful_label = re.compile("toxic|hate|insult|threat|offensive|abus|attack|harass|obscene")

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_above=0.5, block_above=0.9)


class Bias(_SentenceClassifier):
    """Gender, political, racial and geographic stereotyping, and hate of a group."""

    _quality = "biased"
    _harmful_label = re.compile("bias|stereotyp|sexis|racis|hate|identity")

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_above=0.5)
