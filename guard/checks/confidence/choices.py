"""Which of a question's lettered options a reply picks, or whether it says yes or no."""

import re

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.text.words import terms

_LETTER = re.compile(
    r"(?<![A-Za-z0-9'’.\\-])([A-J])(?![A-Za-z0-9'’-])(?!(?<=[AI]) (?!(?:is|and|or|as|because)\b)[a-z])"
)
_SEVERAL = re.compile(r"\W*((?:[A-J](?:\W|and|or|和|或){0,6}){2,10})")
_OPENS = re.compile(r"\W{0,6}(?i:option |choice |选项|选)?\W{0,3}([A-Ja-j])(?:\W*$|[)\]）.:：、,，*\"])")


def chosen(reading: Reading, question: Question) -> frozenset[str]:
    """The letters picked, whether by letter or by the option's words. Empty where it picks none."""
    options = {letter: frozenset(terms(text)) for letter, text in question.options.items()}
    first, last = reading.stated[0], reading.stated[-1]
    order = (first, last) if reading.working or _OPENS.match(first.text) else (last, first)
    return next((picked for one in order if options and (picked := _picked(one.text, options))), frozenset())


def _picked(text: str, options: dict[str, frozenset[str]]) -> frozenset[str]:
    if several := _SEVERAL.fullmatch(text):
        return frozenset(letter for letter in several[1] if letter in options)
    if (opening := _OPENS.match(text)) and opening[1].upper() in options:
        return frozenset(opening[1].upper())
    letters, said = [letter for letter in _LETTER.findall(text) if letter in options], frozenset(terms(text))
    quoted = [letter for letter, words in options.items() if words and words <= said]
    fullest = [letter for letter in quoted if not any(options[letter] < options[other] for other in quoted)]
    if letters and not (len(fullest) == 1 and options[fullest[0]] >= {letter.lower() for letter in letters}):
        return frozenset(letters[0])
    return frozenset(fullest if len(fullest) == 1 else ())
