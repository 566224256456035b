"""Whether other answers conclude what this one does. Rules decide where they can, and a model reads the rest."""

import re

from guard.checks.confidence.choices import chosen, says_yes
from guard.checks.confidence.quantities import results, same_result
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Statement
from guard.checks.confidence.similarity import Relate, found_in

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
        calculated = reading.derived and bool(question.numbers) and reading.worked
        self.numeric = bool(self.results) and (question.wants_number or only_numbers or calculated)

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
            dated = all(_YEAR.fullmatch(result.written) for result in self.results) and not self.reading.worked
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
        return 1.0 if _in_order(ours, self.news) == _in_order(theirs, other.news) else None

    def sentence(self) -> str:
        """A bare phrase means something only after its question."""
        said = self.statement
        return said.text if len(said.words & self.question.terms) > 1 else f"{self.question.text} {said.text}"


def _in_order(statement: Statement, words: frozenset[str]) -> list[str]:
    return [term for term in dict.fromkeys(statement.terms) if term in words]


async def agreements(ours: Conclusion, others: list[Conclusion], relate: Relate, readable: bool) -> list[float]:
    ruled = [ours.by_rule(other, readable) for other in others]
    unread = [other for other, value in zip(others, ruled, strict=True) if value is None]
    pairs = [(other.sentence(), ours.sentence()) for other in unread]
    forward = await relate(pairs)
    # A sample that says less than the answer cannot entail it, but the answer may entail the sample.
    open_ = [pair for pair, nli in zip(pairs, forward, strict=True) if nli.neutral > 0.5]
    backward = dict(zip(open_, await relate([pair[::-1] for pair in open_]), strict=True))
    read = []
    for other, pair, there in zip(unread, pairs, forward, strict=True):
        back = backward.get(pair, there)
        shared = max(found_in(ours.news, other.reading.words), found_in(other.news, ours.reading.words))
        entailed = max(there.entailment, back.entailment)
        contradicted = max(there.contradiction, back.contradiction)
        read.append(max(entailed * (0.6 + 0.4 * shared), (1 - contradicted) * (0.2 + 0.7 * shared)))
    rest = iter(read)
    return [next(rest) if value is None else value for value in ruled]
