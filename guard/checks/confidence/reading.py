"""A reply as its statements, and which of them are only the working that leads to its answer."""

import re
from dataclasses import dataclass, replace

from propcache.api import cached_property

from guard.checks.confidence.question import Question
from guard.checks.confidence.statements import Statement, unmatched
from guard.text.markdown import segments

_FINAL = re.compile(r"(?:final answer|最终答案)[*_ ]{0,3}[:：](?:[*_]{1,3}(?=\s|$))?", re.IGNORECASE)
_NAMED = re.compile(
    r"(?<!this )(?<!that )(?<!your )(?<!hope the )(?<!hope my )"  # "I hope this answer is helpful" names none
    r"\banswer(?: to (?:the|this|your) question)?(?: is\b(?! not)| would be\b| should be\b| ?[:=(])[: ]*"
    r"|(?<!这个)答案?(?:应该)?[是为:：][:：]?|\\boxed(?=\{)",
    re.IGNORECASE,
)
_CALCULATION = re.compile(r"=\W{0,4}\d")
_ENDING = 3
"""An answer that is named this near to the end of a reply makes what came before it working."""


def final_answer(text: str) -> str | None:
    """What follows the last label that our samples are asked for."""
    *before, last = _FINAL.split(text)
    last = last.strip()
    if last.count("**") % 2:
        last = last.removesuffix("**") if last.endswith("**") else last.removeprefix("**")
    return last if before and last else None


@dataclass(frozen=True)
class Reading:
    working: list[Statement]
    stated: list[Statement]
    """The reply proper. It is all of the reply, unless that labels its answer or ends a calculation."""

    @cached_property
    def statements(self) -> list[Statement]:
        return self.working + self.stated

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset[str]().union(*(statement.terms for statement in self.statements))

    def parsed(self) -> "Reading":
        """Itself, with the values of its statements read, so that the event loop need not do that later."""
        for statement in self.statements:
            _ = statement.values
        return self

    @classmethod
    def of(cls, text: str, question: Question) -> "Reading":
        final = final_answer(text)
        if final and (stated := _statements(final, text.rfind(final))):
            if len(stated) > 1:
                stated = _split(stated, question).stated if len(stated) <= _ENDING else stated
            return cls(_statements(text[: list(_FINAL.finditer(text))[-1].start()]), stated)
        return _split(_statements(text) or [Statement(text.strip()[:400], 0, len(text))], question)


class Readings:
    """The samples for one question, each read once however often it is compared."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self._known: dict[str, Reading] = {}

    def __call__(self, text: str) -> Reading:
        if text not in self._known:
            self._known[text] = Reading.of(text, self.question)
        return self._known[text]


def _statements(text: str, offset: int = 0) -> list[Statement]:
    return [Statement(one.text, offset + one.start, offset + one.end, one.code) for one in segments(text)]


def _split(statements: list[Statement], question: Question) -> Reading:
    for at in reversed(range(max(0, len(statements) - _ENDING), len(statements))):
        statement, rest = statements[at], statements[at + 1 :]
        if not statement.is_code and (marks := list(_NAMED.finditer(statement.text))):
            named = statement.text[marks[-1].end() :]
            stated = [replace(statement, text=named, code=()), *rest] if any(map(str.isalnum, named)) else rest
            if stated:
                return Reading(statements[:at], stated)
    prose = [statement for statement in statements if not statement.is_code]
    if question.values and any(_CALCULATION.search(statement.text) for statement in prose):
        results = [one for one in prose if one.values]
        new = [one for one in results[-2:] if unmatched(one.values, question.values)]
        if results:
            last = (new or results)[-1]
            at = statements.index(last)
            result = last.text.rpartition("=")[2] if _CALCULATION.search(last.text) else last.text
            return Reading(statements[:at], [replace(last, text=result, code=()), *statements[at + 1 :]])
    return Reading([], statements)
