"""The statements in an answer that its context could bear out. A model decides which those are."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from guard.core.errors import Failed
from guard.core.protocols import INTENT, INTENT_LANGUAGES, Models
from guard.core.work import off_loop
from guard.text.content import well_formed
from guard.text.language import language
from guard.text.markdown import segments
from guard.text.values import values

_MOST_SENTENCES = 2000
_NO_CLAIM = 0.2
"""Text goes unjudged only where it is less likely than this to be a claim, since a missed claim costs more."""
_NO_CLAIM_WITH_VALUE = 0.03
"""The same for text that holds an amount, a date or a time."""
_ASIDE = 0.1
"""The same for a clause at either end of a sentence, which may be a condition that the rest depends on."""
_LONGEST_ASIDE = 90
_TEXT_FENCE = re.compile(r"^(```(?:json|text|markdown|md)[ \t\r]*\n)([^`]*)```", re.MULTILINE)
_LIST_NUMBER = re.compile(r"\d\d?\.")
_JSON_MARKS = re.compile(r'[{}"]')
_SOURCE_NUMBER = re.compile(r"\b(passage|document|source)s? #?(\d\d?)\b(?:(?:,| and|, and) \d\b){0,4}", re.IGNORECASE)
_CLAUSE_END = re.compile(r"(?<=[,;] )(?!\d{4}\b)|(?<=[，；])")


class Claim(NamedTuple):
    text: str
    """The statement alone, without markup, citations, or a clause at either end that states nothing."""
    start: int
    end: int
    checkable: float
    """The probability that it states something that a context could bear out."""


async def find_claims(answer: str, models: Models) -> list[Claim]:
    """Each sentence and table row, outside code. In a language that the model was not fitted on, all are claims."""
    sentences, spoken = await off_loop(lambda: (split(answer), language(answer[:2000])))
    if len(sentences) > _MOST_SENTENCES:
        raise Failed(f"The answer has more than {_MOST_SENTENCES:,} sentences.")
    if spoken not in INTENT_LANGUAGES:
        return sentences
    clauses = await off_loop(lambda: [_CLAUSE_END.split(sentence.text) for sentence in sentences])
    edges = await _checkable(
        (_bare(one[at]) for one in clauses for at in (0, -1) if _may_be_aside(one, at)), _ASIDE, models
    )
    cores = await off_loop(lambda: [_without_asides(one, edges) for one in clauses])
    read = await _checkable(cores, _NO_CLAIM, models)
    return [
        one._replace(text=core, checkable=read[core]) for one, core in zip(sentences, cores, strict=True) if read[core]
    ]


def split(answer: str) -> list[Claim]:
    """A fence that holds JSON or prose is read like the text around it."""
    opened = _TEXT_FENCE.sub(lambda fence: f"{' ' * (len(fence[1]) - 1)}\n{fence[2]}   ", answer)
    found = [one for one in segments(opened) if one.kind != "code"]
    return [
        Claim(well_formed(_unnumbered(_JSON_MARKS.sub("", one.text))).strip(), one.start, one.end, 1.0)
        for one in found
        if one is found[-1] or not (one.start and _LIST_NUMBER.fullmatch(one.text))
    ]


def _unnumbered(text: str) -> str:
    """The 2 of "passage 2" is no figure. The 30 of "send the documents 30 days ahead" is."""

    def name_alone(mark: re.Match[str]) -> str:
        following = values(text[mark.start(2) : mark.end(2) + 20])
        return mark[1] if following and following[0].kind == "number" else mark[0]

    return _SOURCE_NUMBER.sub(name_alone, text)


def _bare(clause: str) -> str:
    return clause.strip(" ,;，；")


def _may_be_aside(clauses: list[str], at: int) -> bool:
    """A few words at the end are more often the last item of a list."""
    return len(clauses) > 1 and (16 if at else 0) < len(clauses[at].encode()) <= _LONGEST_ASIDE


def _without_asides(clauses: list[str], checkable: dict[str, float]) -> str:
    first, last = (_may_be_aside(clauses, at) and not checkable[_bare(clauses[at])] for at in (0, -1))
    core = _bare("".join(clauses[first : len(clauses) - last])) or "".join(clauses)
    return core[0].upper() + core[1:] if first else core


async def _checkable(texts: Iterable[str], least: float, models: Models) -> dict[str, float]:
    """It is 0 for a text that is no claim."""
    asked = list(await off_loop(dict.fromkeys, texts))
    read = [result["checkable"] for result in await models.classify(asked, INTENT)] if asked else []

    def decided(text: str, chance: float) -> float:
        found = values(text) if chance < least else []
        if found and found[0].end - found[0].start >= len(text.strip(" .。!")):
            return 1.0  # it is a value and nothing else
        return chance * (chance >= least or (chance >= _NO_CLAIM_WITH_VALUE and any(v.kind != "number" for v in found)))

    return await off_loop(lambda: dict(zip(asked, map(decided, asked, read), strict=True)))
