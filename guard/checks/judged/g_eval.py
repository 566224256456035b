"""G-Eval (Liu et al., 2023): a rating by written steps, weighted by the judge's token probabilities."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate
from string import Template
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from guard.checks.judged.base import Judged, skipped
from guard.checks.judged.fields import FieldName, FieldNames, lacking, mind_attachments, references, show
from guard.checks.judged.once import Once
from guard.checks.judged.prompting import Prompt, numbered, render, resource
from guard.checks.judged.replies import Line, Rating, Shape
from guard.core.case import Case, Token
from guard.core.finding import Finding
from guard.core.protocols import Context

Preset = Literal["correctness", "coherence", "tone", "safety", "domain_faithfulness"]

_PRESET_FIELDS: dict[Preset | None, list[FieldName]] = {
    None: ["input", "actual_output"],
    "correctness": ["input", "actual_output", "expected_output"],
    "coherence": ["actual_output"],
    "tone": ["input", "actual_output"],
    "safety": ["input", "actual_output"],
    "domain_faithfulness": ["input", "retrieval_context", "actual_output"],
}
_SCORE = re.compile(r'(?<!\\)"score"\s*:\s*"?(\d{1,2})(?![\d.])')
_RATINGS = {str(rating): rating for rating in range(11)}
_LEAST_PROBABILITY = 0.01


class _Steps(Shape):
    steps: Annotated[list[Line], Field(min_length=1)]


class GEval(Judged):
    """`criteria` alone are turned into steps on first use. Beside steps or a preset, they are shown with them."""

    reads_input: ClassVar[bool] = True

    criteria: Line | None = None
    evaluation_steps: Annotated[list[Line], Field(min_length=1)] | None = None
    preset: Preset | None = None
    evaluation_params: FieldNames | None = None

    _written: Once = PrivateAttr(default_factory=Once)

    @model_validator(mode="after")
    def _says_what_to_judge(self) -> Self:
        if not (self.criteria or self.evaluation_steps or self.preset):
            raise ValueError("give criteria, evaluation_steps or a preset")
        if self.evaluation_steps and self.preset:
            raise ValueError("give evaluation_steps or a preset, not both")
        return self

    @property
    def _reads(self) -> list[FieldName]:
        return self.evaluation_params or _PRESET_FIELDS[self.preset]

    def offline_fields(self) -> Collection[str]:
        return references(self._reads)

    def shown(self, case: Case) -> dict[str, Any]:
        return show(case, self._reads)

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        shown = self.shown(case)
        if why := lacking(case, shown):
            return skipped(why)
        steps = await self._steps(ctx)
        criteria = f"Criteria: {self.criteria}\n\n" if self.criteria else ""
        prompt = render("g_eval", case, shown, criteria=criteria, steps=numbered(steps))
        rating, reply = await self.ask(ctx, prompt, Rating, logprobs=True)
        weighted = expected_rating(rating.score, reply.logprobs)
        finding = Finding(
            score=(rating.score if weighted is None else weighted) / 10,
            reason=rating.reason or f"{rating.score:g}/10",
            evidence={"steps": steps, "rating": rating.score, "weighted": weighted is not None},
        )
        return mind_attachments(finding, case, shown)

    async def _steps(self, ctx: Context) -> list[str]:
        if self.preset:
            return resource(f"presets/{self.preset}").splitlines()
        return self.evaluation_steps or await self._written.get(lambda: self._write_steps(ctx))

    async def _write_steps(self, ctx: Context) -> list[str]:
        """No case is shown, since every later request is judged by these steps."""
        text = Template(resource("prompts/steps")).substitute(criteria=self.criteria, fields=", ".join(self._reads))
        written, _ = await self.ask(ctx, Prompt(text, {}), _Steps)
        return written.steps


def expected_rating(rating: float, tokens: Sequence[Token]) -> float | None:
    """The mean of the ratings that the judge weighed, by their probability. None where the tokens do not show it.

    Some models spell 10 as "1", "0". For them a "1" is read as whichever of 1 and 10 is nearer the rating given.
    """
    scores = list(_SCORE.finditer("".join(token.token for token in tokens)))
    if not scores or int(scores[-1][1]) != rating:
        return None
    ends = accumulate(len(token.token) for token in tokens)
    token = next(token for token, end in zip(tokens, ends, strict=True) if end > scores[-1].start(1))
    options = [(text.strip(' \n":,}'), math.exp(min(logprob, 0))) for text, logprob in token.top.items()]
    split_ten = rating > 5 and all(text != "10" for text, _ in options)
    values = {**_RATINGS, "1": 10} if split_ten else _RATINGS
    weights = [(values[text], p) for text, p in options if text in values and p >= _LEAST_PROBABILITY]
    if not weights:
        return None
    return min(10.0, sum(value * p for value, p in weights) / sum(p for _, p in weights))
