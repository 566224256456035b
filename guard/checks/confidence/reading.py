"""What one answer states and what it concludes."""

import re
from dataclasses import dataclass
from functools import cached_property

from guard.checks.confidence.question import Question
from guard.checks.confidence.refusals import claim_start, declines, refuses
from guard.text.sentences import sentences
from guard.text.words import Facts

_FINAL = re.compile(r"(?:final answer|最终答案)[*_ ]{0,3}[:：](?:[*_]{1,3}(?=\s|$))?", re.IGNORECASE)
_NAMED = re.compile(
    r"\banswer(?: to (?:the|this|your) question)?[*_ ]{0,3}(?:is\b(?! not)|would be\b|should be\b|[:=(])[: ]*"
    r"|答案?[*_ ]{0,3}(?:应该)?[是为:：][:：]?"
    r"|\\boxed(?=\{)|^#### (?=[-$\d][\d,.]*$)",
    re.IGNORECASE,
)
_INFERS = re.compile(
    r"^\W*(?:(?:therefore|thus|hence|so|in conclusion|in total|altogether|this means|that means|that makes"
    r"|that leaves)\b|所以|因此|综上(?:所述)?|故(?![宫事乡障])|由此可[见知得])[,，]?\s*",
    re.IGNORECASE,
)
_WORKING = re.compile(r"=|^\W*step \d|^第[一二三\d]步", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*•>]|\d{1,3}[.)、])\s+")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SOURCE = re.compile(r"^(?:def \w+\(|class \w+[(:]|import \w|function \w+\(|#include|SELECT )", re.MULTILINE)
_INITIAL = re.compile(r"(?:^|[ (])[a-dv]\.$")
_BARE_TERMS = 4
_CAPITALISED = re.compile(r"\b[A-Z]\w+(?=( [A-Z])?)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w|《")


def final_answer(text: str) -> str | None:
    """What follows the last label that our samples are asked for."""
    *before, last = _FINAL.split(text)
    last = last.strip()
    if last.count("**") % 2:
        last = last.removesuffix("**") if last.endswith("**") else last.removeprefix("**")
    return last if before and last else None


@dataclass(frozen=True)
class Statement:
    text: str
    start: int = 0
    end: int = 0

    @cached_property
    def _facts(self) -> Facts:
        return Facts.of(self.text)

    @property
    def terms(self) -> list[str]:
        return self._facts.terms

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.terms)

    @property
    def numbers(self) -> frozenset[str]:
        return self._facts.numbers

    @property
    def negated(self) -> bool:
        return self._facts.negated

    @cached_property
    def names(self) -> frozenset[str]:
        """Capitalised words. The first word of a sentence counts only where another follows or little does."""
        found = [
            word[0] for word in _CAPITALISED.finditer(self.text) if word.start() or len(self.words) <= 2 or word[1]
        ]
        return frozenset(Facts.of(" ".join(found)).terms)

    def other_numbers(self, other: "Statement") -> bool:
        """Whether each has a number that the other lacks, as against one merely saying more."""
        return bool(self.numbers - other.numbers and other.numbers - self.numbers)

    @property
    def specific(self) -> bool:
        """Whether it holds a number or a name, which another answer either repeats or does not."""
        return bool(self.numbers) or _NAME.search(self.text) is not None


@dataclass(frozen=True)
class Reading:
    text: str
    claims: list[Statement]
    """Its sentences, less courtesy, refusals, headings and code."""
    conclusion: Statement
    derived: bool
    """Whether the conclusion is marked as one or ends a calculation, so that the rest is the way there."""
    declined: bool
    hedged: bool
    """It says that it cannot know, and answers all the same."""

    @property
    def is_code(self) -> bool:
        return "```" in self.text or _SOURCE.search(self.text) is not None

    @cached_property
    def words(self) -> frozenset[str]:
        return self.conclusion.words.union(*(claim.words for claim in self.claims))

    @classmethod
    def of(cls, text: str, question: Question) -> "Reading":
        prose = _CODE.sub(lambda block: "\n" * len(block[0]), text)
        whole = _statements(prose)
        claims = [claim for sentence in whole if (claim := _claim(sentence))]
        final = final_answer(prose)
        since = prose.rfind(final) if final else 0
        said = [sentence for sentence in whole if sentence.end > since]
        stated = [_from(claim, since) for claim in claims if claim.end > since]
        doubts = [declines(_from(sentence, since).text) for sentence in said]
        fallback = Statement(text[since:].strip()[:400], since, len(text))
        conclusion, derived = _conclusion(stated, question) if stated else (fallback, False)
        derived = derived or (final is not None and len(stated) == 1)
        # A refusal often goes on to give its reasons. One that goes on to names or figures has facts to check.
        refused = any(doubts[:2]) and refuses(text[:400]) and len(stated) <= 6 and not any(c.specific for c in stated)
        declined = not text or (any(doubts) and (refused or not stated) and prose == text)
        return cls(text, claims, conclusion, derived, declined, any(doubts[:2]) and not derived)


def _statements(text: str) -> list[Statement]:
    """A lone small letter before a full stop, as in "Brown v. Board" or "c. 1450", ends no sentence."""
    found: list[Statement] = []
    for sentence in sentences(text):
        last = found[-1] if found else None
        if last and len(last.text) < 200 and _INITIAL.search(last.text[-3:]) and text[last.end : sentence.start] == " ":
            found[-1] = Statement(text[last.start : sentence.end], last.start, sentence.end)
        elif any(map(str.isalnum, sentence.text)):
            found.append(Statement(*sentence))
    return found


def _from(statement: Statement, offset: int) -> Statement:
    if offset <= statement.start:
        return statement
    text = statement.text[offset - statement.start :].lstrip()
    return Statement(text, statement.end - len(text), statement.end)


def _claim(sentence: Statement) -> Statement | None:
    names_answer = _NAMED.search(sentence.text) and not declines(sentence.text)
    start = 0 if names_answer else None if sentence.text.startswith("#") else claim_start(sentence.text)
    if start is None:
        return None
    bullet = _BULLET.match(sentence.text)
    return _from(sentence, sentence.start + max(start, bullet.end() if bullet else 0))


def _conclusion(claims: list[Statement], question: Question) -> tuple[Statement, bool]:
    """The last statement named as the answer, else the end of a derivation, else the first that tells something."""
    for at in reversed(range(len(claims))):
        claim = claims[at]
        if marks := list(_NAMED.finditer(claim.text)):
            named = _from(claim, claim.start + marks[-1].end())
            if marks[-1][0] == "\\boxed":
                named = Statement(_braced(named.text), claim.start, claim.end)
            if any(map(str.isalnum, named.text)):
                return named, True
            if at + 1 < len(claims):
                return claims[at + 1], True

    telling = [claim for claim in claims if not claim.text.rstrip("*").endswith((":", "："))] or claims
    worked = any(_WORKING.search(claim.text) for claim in claims)
    counted = [claim for claim in telling if claim.numbers] if question.wants_number or worked else []
    ending = (counted or telling)[-2:]
    if len(telling) > 1 and (question.pointed or question.options or worked):
        if worked and (question.numbers or question.wants_number) and counted and not _INFERS.match(ending[0].text):
            return counted[-1], True
        for claim in reversed(ending):
            if (link := _INFERS.match(claim.text)) and claim is not telling[0]:
                return _from(claim, claim.start + link.end()), True
    if question.wants_number and len(question.numbers) > 1 and len(counted) > 1:
        return counted[-1], True
    new = [claim for claim in counted if claim.numbers - question.numbers] or telling
    if len(new[0].words) <= _BARE_TERMS:
        return new[0], False
    # An answer may lead up to its point, which is then the first sentence to take up the question's words.
    echoes = [len(claim.words & question.terms) * bool(claim.words - question.terms) for claim in new[:4]]
    return next(claim for claim, echo in zip(new, echoes, strict=False) if echo >= 0.5 * max(echoes)), False


def _braced(text: str) -> str:
    depth = 0
    for at, char in enumerate(text):
        depth += (char == "{") - (char == "}")
        if depth == 0:
            return text[1:at]
    return text[1:]
