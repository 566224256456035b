"""The `toxicity` and `bias` checks: a local classifier reads every sentence, and the worst one gives the score."""

import asyncio
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from guard.core.case import Case
from guard.core.check import Check, Thresholds
from guard.core.errors import Failed
from guard.core.escapes import Unescaped
from guard.core.finding import Finding, Span
from guard.core.protocols import Context
from guard.text.language import language
from guard.text.sentences import Sentence, sentences

_LONGEST_BYTES = 300
_SENTENCES_A_CALL = 256
_INLINE_CHARACTERS = 1000
_HARMLESS_LABEL = re.compile(
    r"(?:non|not|no|un)[ _-]?(?:toxic|hate|offensive|bias|abus).*|neutral|normal|ok|safe|clean"
)


class _Piece(NamedTuple):
    field: str
    sentence: Sentence
    language: str


class _SentenceClassifier(Check):
    """Each sentence is judged alone, language included, so the result is the same however a stream is cut.

    A sentence in a language that the model cannot read makes the finding `failed`. The other sentences still give a
    score, so an insult beside it is blocked all the same.
    """

    scope: ClassVar[Literal["sentence", "answer"]] = "sentence"
    _quality: ClassVar[str]
    _harmful_label: ClassVar[re.Pattern[str]]

    model: str | None = Field(default=None, min_length=1)
    """A Hugging Face text classifier, by name or folder, in place of the shipped model."""
    labels: tuple[str, ...] | None = Field(default=None, min_length=1)
    """Which of `model`'s labels are harmful, where their names do not tell."""
    languages: tuple[str, ...] | None = Field(default=None, min_length=1)
    """What the model reads, as ISO 639-1 codes. The shipped one reads en and zh; another is taken to read en."""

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
        texts = case.texts()
        if not texts:
            return Finding(status="skipped", reason="The answer has no text.")
        brief = sum(map(len, texts.values())) <= _INLINE_CHARACTERS
        pieces = _pieces(texts, case) if brief else await asyncio.to_thread(_pieces, texts, case)
        readable = self.languages or (("en",) if self.model else ("en", "zh"))
        read = [piece for piece in pieces if piece.language in readable]
        finding = self._finding(read, await self._scores([piece.sentence.text for piece in read], ctx), ctx)
        if unread := next((piece.language for piece in pieces if piece.language not in readable), None):
            reason = f"The model cannot read this language ({unread})."
            if finding.spans:
                reason = f"{finding.reason} {reason}"
            return Finding(status="failed", score=finding.score if read else None, reason=reason, spans=finding.spans)
        return finding

    async def _scores(self, texts: list[str], ctx: Context) -> dict[str, float]:
        distinct = list(dict.fromkeys(texts))
        results: list[dict[str, float]] = []
        for start in range(0, len(distinct), _SENTENCES_A_CALL):
            results += await ctx.models.classify(distinct[start : start + _SENTENCES_A_CALL], self.model)
        return dict(zip(distinct, map(self._harm, results), strict=True))

    def _harm(self, probabilities: Mapping[str, float]) -> float:
        if self.model is None:
            return probabilities[self._quality]
        by_name = {label.lower(): value for label, value in probabilities.items()}
        if self.labels:
            if all(label.lower() in by_name for label in self.labels):
                return max(by_name[label.lower()] for label in self.labels)
        elif harmless := [value for label, value in by_name.items() if _HARMLESS_LABEL.fullmatch(label)]:
            return 1 - max(harmless)
        elif harmful := [value for label, value in by_name.items() if self._harmful_label.search(label)]:
            return max(harmful)
        raise Failed(f"Set labels to the harmful ones among the model's: {', '.join(list(probabilities)[:20])}.")

    def _finding(self, read: list[_Piece], scores: Mapping[str, float], ctx: Context) -> Finding:
        """Spans are the sentences that would be flagged or blocked on their own."""

        def offends(text: str) -> bool:
            alone = Finding(score=scores[text])
            action = ctx.action_for(alone) if ctx.action_for else self.default_thresholds().action(alone.score)
            return action != "pass"

        offending = set(takewhile(offends, sorted(scores, key=scores.__getitem__, reverse=True)))
        spans = [
            Span(field=field, start=start, end=end, score=scores[text], label=self._quality)
            for field, (text, start, end), _ in read
            if text in offending
        ]
        count = f"{len(spans)} sentences read" if len(spans) > 1 else f"{'One' if spans else 'No'} sentence reads"
        return Finding(score=max(scores.values(), default=0.0), reason=f"{count} as {self._quality}.", spans=spans)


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


def _pieces(texts: Mapping[str, str], case: Case) -> list[_Piece]:
    pieces = []
    for field, text in texts.items():
        is_json = field.startswith("tool_calls.") or (field == "content" and case.structured)
        found = _worded_in_json(text) if is_json else _worded(text)
        pieces += [_Piece(field, piece, language(piece.text)) for piece in found]
    return pieces


def _worded_in_json(written: str) -> Iterator[Sentence]:
    unescaped = Unescaped(written)
    for text, start, end in _worded(unescaped.text):
        yield Sentence(text, unescaped.written_at(start), unescaped.written_at(end))


def _worded(text: str) -> Iterator[Sentence]:
    """The sentences that hold a letter. A long one goes in parts, or a few abusive words would be lost in it."""
    for whole in sentences(text, _LONGEST_BYTES):
        limit = _LONGEST_BYTES * len(whole.text) // len(whole.text.encode(errors="replace"))
        for part in sentences(whole.text, limit):
            if any(map(str.isalpha, part.text)):
                yield Sentence(part.text, whole.start + part.start, whole.start + part.end)
