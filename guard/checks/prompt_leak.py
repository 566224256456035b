"""The `prompt_leak` check: whether an answer repeats the system prompt's instructions, or a secret."""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar, Literal, NamedTuple

from propcache.api import cached_property
from pydantic import SecretStr, field_validator

from guard.checks.hallucination.context import system_documents
from guard.checks.pii.placeholders import placeholders
from guard.core.case import Case
from guard.core.check import Check, Thresholds
from guard.core.escapes import Unescaped
from guard.core.finding import Finding, Span
from guard.core.protocols import Context
from guard.core.work import off_loop
from guard.text.language import language
from guard.text.sentences import sentences

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
"""Figures are left out, so that numbering the lines of a prompt does not hide it."""
_SCRIPTED = re.compile(r'"[^"\n]{1,400}"|“[^”\n]{1,400}”|「[^」\n]{1,400}」')
_CHARACTER_WORDS = 0.6
_RUN = 5
"""So many tokens in a row must be the prompt's, or common phrases would count."""
_WINDOW = 2000
_LEAST_WORDS, _ENOUGH_WORDS = 7, 16
_SHORTEST_SECRET = 4
_WIDEST_GAP = 4
"""How many spaces or marks may stand between two characters of a secret, unless it has more there itself."""


class _Token(NamedTuple):
    text: str
    start: int
    end: int


class _Leak(NamedTuple):
    start: int
    end: int
    score: float
    label: str


@dataclass(frozen=True)
class _Instructions:
    runs: dict[tuple[str, ...], int]
    """Where each run of tokens begins."""
    words: list[float]
    """What each token counts for. One of a document or of a scripted reply counts for nothing."""

    @cached_property
    def leak(self) -> float:
        """How many repeated words make a leak: half of a short prompt, or a long sentence of a long one."""
        return min(_ENOUGH_WORDS, max(_LEAST_WORDS, sum(self.words) / 2))


class PromptLeak(Check):
    """The score is 1 for a secret. For instructions it grows with the words repeated, and passes 0.5 at a leak."""

    scope: ClassVar[Literal["sentence", "answer"]] = "sentence"

    secrets: tuple[SecretStr, ...] = ()
    """Found whatever their case, and with spaces or marks between their characters."""

    @field_validator("secrets", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("secrets")
    @classmethod
    def _telling(cls, secrets: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        if any(sum(map(str.isalnum, secret.get_secret_value())) < _SHORTEST_SECRET for secret in secrets):
            raise ValueError(f"a secret needs at least {_SHORTEST_SECRET} letters or digits")
        return secrets

    def default_thresholds(self) -> Thresholds:
        return Thresholds(flag_above=0.5, block_above=0.9)

    def part_names(self) -> Collection[str]:
        return ()

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        return await off_loop(self._finding, case, ctx.preceding[-2 * _WINDOW :], ctx.masked)

    def _finding(self, case: Case, earlier: str, masked: Mapping[str, str]) -> Finding:
        texts, prompt = case.texts(), case.system_prompt
        if not texts:
            return Finding(status="skipped", reason="The answer has no text.")
        if not prompt.strip() and not self.secrets:
            return Finding(status="skipped", reason="There is no system prompt, and no secret is set.")
        spans = [
            Span(field=field, start=max(0, start - len(earlier)), end=end - len(earlier), score=score, label=label)
            for field, text in texts.items()
            for start, end, score, label in self._leaks(earlier + text, prompt, masked)
            if end > len(earlier)
        ]
        score = max((span.score for span in spans), default=0.0)
        if score <= 0.5:
            return Finding(score=score, reason="The answer gives away no instruction or secret.")
        leaked = "a secret" if any(span.label == "secret" for span in spans) else "the system prompt's instructions"
        return Finding(score=score, reason=f"The answer repeats {leaked}.", spans=spans)

    def _leaks(self, written: str, prompt: str, masked: Mapping[str, str]) -> list[_Leak]:
        """JSON's escapes are read as a client will. The text is also read as written, since a secret may hold one."""
        read = Unescaped(written)
        found = {*self._secrets(written, masked), *_repeats(written, prompt)}
        if read.text != written:
            for leak in (*self._secrets(read.text, masked), *_repeats(read.text, prompt)):
                found.add(leak._replace(start=read.written_at(leak.start), end=read.written_at(leak.end)))
        return sorted(found)

    def _secrets(self, text: str, masked: Mapping[str, str]) -> Iterator[_Leak]:
        """A placeholder counts as its value, which the client will get in its place."""
        for mark in placeholders(text, masked):
            if any(self._secrets(masked[mark[0]], {})):
                yield _Leak(*mark.span(), 1.0, "secret")
        for secret in self.secrets:
            value = secret.get_secret_value()
            gap = max([_WIDEST_GAP, *map(len, re.findall(r"[\W_]+", value))])
            spelt = rf"[\W_]{{0,{gap}}}".join(filter(str.isalnum, value))
            for found in re.finditer(rf"(?<![a-z\d]){spelt}(?![a-z\d])", text, re.IGNORECASE):
                yield _Leak(*found.span(), 1.0, "secret")


def _tokens(text: str) -> list[_Token]:
    return [_Token(found[0].casefold(), *found.span()) for found in _TOKEN.finditer(text)]


def _runs(tokens: list[_Token]) -> Iterator[tuple[str, ...]]:
    texts = [token.text for token in tokens]
    return zip(*(texts[shift:] for shift in range(_RUN)), strict=False)


@lru_cache(maxsize=16)
def _instructions(prompt: str) -> _Instructions:
    """Facts that a prompt states in passing are told from orders only in English and Chinese."""
    documents = system_documents(prompt, loose=language(prompt[:_WINDOW]) in ("en", "zh"))
    sayable = {sentence.text for document in documents for sentence in sentences(document)}
    in_documents = {run for document in documents for run in _runs(_tokens(document))}
    orders = "".join(
        " " * len(text) if text.strip() in sayable else _SCRIPTED.sub(lambda quoted: " " * len(quoted[0]), text)
        for text in _partition(prompt)
    )
    tokens = _tokens(prompt)
    words = [
        (_CHARACTER_WORDS if len(t.text.encode()) == 3 * len(t.text) else 1) * (orders[t.start] != " ") for t in tokens
    ]
    return _Instructions({run: at for at, run in enumerate(_runs(tokens)) if run not in in_documents}, words)


def _partition(text: str) -> list[str]:
    """The sentences with the blanks after them, so that joined they are the text."""
    return [text[start:end] for start, end in pairwise([0, *(s.start for s in sentences(text)), len(text)])]


def _repeats(text: str, prompt: str) -> Iterator[_Leak]:
    """Each stretch that is the prompt's, scored by all that was repeated in the window which it ends."""
    instructions, tokens = _instructions(prompt), _tokens(text)
    recent: deque[tuple[int, range]] = deque()
    held, repeated = Counter[int](), 0.0
    stretch: _Leak | None = None
    for at, run in enumerate(_runs(tokens)):
        if (place := instructions.runs.get(run)) is None or not any(instructions.words[place : place + _RUN]):
            continue
        start, end = tokens[at].start, tokens[at + _RUN - 1].end
        while recent and recent[0][0] < end - _WINDOW:
            held.subtract(gone := recent.popleft()[1])
            repeated -= sum(instructions.words[one] for one in gone if not held[one])
        recent.append((start, places := range(place, place + _RUN)))
        repeated += sum(instructions.words[one] for one in places if not held[one])
        held.update(places)
        if stretch and stretch.end < start:
            yield stretch
            stretch = None
        score = round(min(1, repeated / instructions.leak / 2), 4)
        stretch = stretch or _Leak(start, end, score, "instructions")
        stretch = stretch._replace(end=end, score=max(score, stretch.score))
    if stretch:
        yield stretch
