"""Whether other answers conclude what this one does. Rules decide where they can, and a model reads the rest."""

import re
from functools import cached_property

from guard.checks.confidence.choices import chosen, says_yes
from guard.checks.confidence.outcome import AGREES
from guard.checks.confidence.quantities import results, same_result
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Statement
from guard.checks.confidence.similarity import Relate, found_in, respelt
from guard.core.protocols import Nli
from guard.text.words import terms

_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_YEAR = re.compile(r"1\d{3}|20\d\d")


class Conclusion:
    """One answer's conclusion, in the most exact form that the question allows."""

    def __init__(self, reading: Reading, question: Question) -> None:
        self.reading, self.question = reading, question
        self.statement = said = reading.conclusion
        self.news = said.words - question.terms or said.words
        """The words that the question did not supply."""
        self.options = chosen(reading, question)
        self.yes = says_yes(reading, question)
        self.results = results(said.text, question)
        only_numbers = bool(said.numbers) and self.news <= said.numbers
        self.calculated = reading.derived and bool(question.numbers) and "=" in reading.text
        self.numeric = bool(self.results) and (question.wants_number or only_numbers or self.calculated)

    @property
    def said(self) -> frozenset[str]:
        """The words that it stands by. Working may name things only to rule them out."""
        return self.statement.words if self.reading.derived else self.reading.words

    @property
    def exact(self) -> bool:
        """Whether it is an option, a yes or no, or a number, which need no model."""
        return bool(self.options) or self.yes is not None or self.numeric

    @property
    def difference(self) -> str:
        if self.options:
            return "pick a different option"
        if self.yes is not None:
            return "say the opposite"
        if self.numeric:
            dated = all(_YEAR.fullmatch(result.written) for result in self.results) and not self.calculated
            return "give a different year" if dated else "give a different number or date"
        return "reach a different conclusion"

    def by_rule(self, other: "Conclusion", readable: bool) -> float | None:
        ours, theirs = self.statement, other.statement
        if other.reading.declined:
            return 0.0
        if ours.text == theirs.text:
            return 1.0
        if self.options:
            return len(self.options & other.options) / len(self.options | other.options)
        if self.yes is not None and other.yes is not None:
            return float(self.yes == other.yes)
        if not readable:
            return None
        if self.numeric and other.results:
            same = same_result(self.results, other.results)
            # "Armstrong, in 1969" and "Aldrin, in 1969" share a number and still differ.
            if same < 1 or (ours.negated == theirs.negated and (self.question.wants_number or self.reading.derived)):
                return same
        if ours.negated != theirs.negated or not self.news:
            return None
        if self.question.offers_alternatives or self.news <= self.question.terms:
            return 1.0 if ours.terms == theirs.terms else None
        mine, others = _in_order(ours, self.news), _in_order(theirs, other.news)
        if len(mine) == len(others) and all(a == b or respelt(a, b) for a, b in zip(mine, others, strict=True)):
            return 1.0 if mine == others else 0.9
        return None

    def premise_for(self, other: "Conclusion") -> str:
        """With the sentence that holds most of what `other` concludes, where this answer says that further on."""
        text, missing = self.statement.text, other.news - self.statement.words
        if not self.reading.derived and self.reading.claims:
            fullest = max(self.reading.claims, key=lambda claim: len(claim.words & missing))
            if 2 * len(fullest.words & missing) > len(other.news):
                text = f"{text} {fullest.text}"
        return self._in_context(text)

    @property
    def hypothesis(self) -> str:
        return self._in_context(self.statement.text)

    @cached_property
    def bare(self) -> str:
        """Without the question's words, which make any two answers look alike."""
        text = self.statement.text
        return " ".join(word for word in _WORD.findall(text) if self.news.intersection(terms(word))) or text

    def _in_context(self, text: str) -> str:
        """A bare phrase means something only after its question."""
        echoed = len(self.statement.words & self.question.terms)
        return text if echoed >= min(3, max(2, len(self.question.terms))) else f"{self.question.text} {text}"


def _in_order(statement: Statement, words: frozenset[str]) -> list[str]:
    return [term for term in dict.fromkeys(statement.terms) if term in words]


async def agreements(ours: Conclusion, others: list[Conclusion], relate: Relate, readable: bool) -> list[float]:
    ruled = [ours.by_rule(other, readable) for other in others]
    unread = [other for other, value in zip(others, ruled, strict=True) if value is None]
    if relate.similarity == "nli":
        pairs = [(other.premise_for(ours), ours.hypothesis) for other in unread]
    else:
        pairs = [(other.bare, ours.bare) for other in unread]
    forward = await relate(pairs)
    # A sample that says less than the answer cannot entail it, but the answer may entail the sample.
    undecided = [pair for pair, nli in zip(pairs, forward, strict=True) if nli.neutral > 0.5]
    backward = dict(zip(undecided, await relate([pair[::-1] for pair in undecided]), strict=True))
    read = (
        _weighed(ours, other, there, backward.get(pair, there))
        for other, pair, there in zip(unread, pairs, forward, strict=True)
    )
    return [next(read) if value is None else value for value in ruled]


def _weighed(ours: Conclusion, other: Conclusion, there: Nli, back: Nli) -> float:
    """Shared words temper a small model, which errs both ways, except where the same words can mean the opposite."""
    mine, theirs = ours.statement, other.statement
    keys = ours.news & mine.names, other.news & theirs.names
    if not all(keys):
        keys = ours.news, other.news
    least, most = sorted((found_in(keys[0], other.said), found_in(keys[1], ours.said)))
    reversible = least == 1 or mine.negated != theirs.negated or mine.other_numbers(theirs)
    unopposed = 1 - there.contradiction * (1 if reversible or ours.question.offers_alternatives else 0.7)
    entailed = max(there.entailment, back.entailment)
    return entailed * (0.7 + 0.3 * most) + (1 - entailed) * (0.75 * most + 0.2 * least) * most * unopposed


def scatter(others: list[Conclusion], agreement: list[float], readable: bool) -> float:
    """The share of samples that disagree and also stand apart from the strongest rival answer."""
    against = [other for other, value in zip(others, agreement, strict=True) if value < AGREES]
    rivals = (sum(one is two or one.by_rule(two, readable) == 1 for two in against) for one in against)
    return (len(against) - max(rivals, default=0)) / len(others)
