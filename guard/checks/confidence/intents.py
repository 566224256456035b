"""What a model makes of a reply and a request: whether one states anything, and whether the other has one answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from guard.checks.confidence.question import Question, both_ends
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.statements import Statement
from guard.core.protocols import INTENT, INTENT_LANGUAGES, Models
from guard.core.work import off_loop
from guard.text.language import language
from guard.text.polarity import says_yes

Kind = Literal["claim", "social", "unknown", "refusal"]

_CLAIM = {"claim": 1.0, "social": 0.0, "unknown": 0.0, "refusal": 0.0}
_NO_CLAIM = 0.25
"""A reply goes unscored only where the model is this sure of each statement, since a missed claim costs more."""
_REQUEST_CHARACTERS = 300
_FEW_TERMS = 6


@dataclass(frozen=True)
class Intent:
    sentences: list[dict[str, float]]
    """For each statement, the probability of each kind."""

    @property
    def claims(self) -> list[float]:
        """For each statement, the probability that a sample could back it. That goes for "I cannot know" too."""
        return [1 - sentence["social"] for sentence in self.sentences]

    @property
    def declining(self) -> float:
        """The probability that some statement refuses or admits not knowing."""
        return max(sentence["unknown"] + sentence["refusal"] for sentence in self.sentences)

    @property
    def refusing(self) -> float:
        return max(sentence["refusal"] for sentence in self.sentences)

    @property
    def states_nothing(self) -> bool:
        return max(sentence["claim"] for sentence in self.sentences) < _NO_CLAIM

    @property
    def kind(self) -> Kind:
        """Of the whole reply. One statement that may be a claim makes it a claim."""
        if not self.states_nothing:
            return "claim"
        unknown = max(sentence["unknown"] for sentence in self.sentences)
        return "social" if self.declining < 0.5 else "unknown" if unknown > self.refusing else "refusal"


@dataclass(frozen=True)
class Intents:
    models: Models | None
    """None where the check is to load no model."""

    async def of(self, readings: Sequence[list[Statement]]) -> list[Intent]:
        asked = await off_loop(
            dict.fromkeys, (one.text for each in readings for one in each if not _is_plain_claim(one))
        )
        read = await self._classify(list(asked))
        return await off_loop(
            list, (Intent([_kinds(one, read.get(one.text, _CLAIM)) for one in each]) for each in readings)
        )

    async def of_answer(self, answer: Reading) -> Intent:
        (stated,) = await self.of([answer.stated])
        return Intent([_CLAIM] * len(answer.working) + stated.sentences)

    async def openness(self, question: Question) -> float | None:
        """The probability that wholly different replies could all be right."""
        request = both_ends(question.turn, _REQUEST_CHARACTERS)
        read = await self._classify([request])
        return read[request]["open"] if read else None

    async def _classify(self, texts: list[str]) -> dict[str, dict[str, float]]:
        if not texts or self.models is None or await off_loop(language, " ".join(texts)[:2000]) not in INTENT_LANGUAGES:
            return {}
        return dict(zip(texts, await self.models.classify(texts, INTENT), strict=True))


def _has_value(statement: Statement) -> bool:
    gives = bool(statement.values) or says_yes(statement.text) is not None
    return gives and not statement.text.endswith(("?", "？"))


def _is_plain_claim(statement: Statement) -> bool:
    return bool(statement.code) or (_has_value(statement) and len(statement.terms) <= _FEW_TERMS)


def _kinds(statement: Statement, read: dict[str, float]) -> dict[str, float]:
    """A figure, a yes or a no is a claim whatever the model says, though the same sentence may also decline."""
    return read | {"claim": 1.0, "social": 0.0} if _has_value(statement) else read
