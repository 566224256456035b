"""Which of a question's lettered options an answer picks, or whether it says yes or no."""

import re

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Statement

_LETTER = re.compile(
    r"(?<![A-Za-z0-9'’.\\-])([A-J])(?![A-Za-z0-9'’-])(?!(?<=[AI]) (?!(?:is|and|or|as|because)\b)[a-z])"
)
_OPENS = re.compile(r"\W{0,6}(?i:option |choice |选项|选)?\W{0,3}([A-Ja-j])(?:\W*$|[)\]）.:：、,，*\"])")
_PICKS = re.compile(
    r"(?i:\b(?:correct|best|right|answer|choose|pick|select|go with|most|therefore|thus|hence|so)\b)|正确|答案"
    r"|[应故]选|选择|所以|因此"
)
_REJECTS = re.compile(r"(?i:\b(?:incorrect|wrong|not|n't|eliminate\w*|ruled? out)\b)|不正确|错误|排除")
_YES = re.compile(
    r"\W{0,4}(?:(?:yes|true|correct)\b(?! [a-z])|(?:是的?|对的?|可以|能|会|有|正确)(?:\W|$))", re.IGNORECASE
)
_NO = re.compile(
    r"\W{0,4}(?:(?:no|false|incorrect)\b(?! [a-z])|(?:不是?的?|否|不对|不可以|不能|不会|没有|错误?)(?:\W|$))",
    re.IGNORECASE,
)


def chosen(reading: Reading, question: Question) -> frozenset[str]:
    """The letters picked, whether by letter or by the option's words. Empty where it picks none."""
    if not question.options:
        return frozenset()
    options = {letter: Statement(text) for letter, text in question.options.items()}
    verdicts = [c for c in reversed(reading.claims) if _PICKS.search(c.text) and not _REJECTS.search(c.text)]
    order = (
        [reading.conclusion, *verdicts]
        if reading.derived or len(reading.claims) < 2
        else [*verdicts, reading.conclusion]
    )
    if reading.claims and re.fullmatch(r"\W*[A-J]\W*", reading.claims[0].text):
        order.insert(int(reading.derived), reading.claims[0])
    return next((picked for claim in order[:4] if (picked := _picked(claim, options))), frozenset())


def _picked(claim: Statement, options: dict[str, Statement]) -> frozenset[str]:
    letters = [letter for letter in _LETTER.findall(claim.text) if letter in options]
    if several := re.fullmatch(r"\W*((?:[A-J](?:\W|and|or|和|或){0,6}){2,10})", claim.text):
        letters = [letter for letter in several[1] if letter in options]
        return frozenset(letters)
    if (opening := _OPENS.match(claim.text)) and opening[1].upper() in options:
        return frozenset(opening[1].upper())
    quoted = [letter for letter, option in options.items() if option.words and option.words <= claim.words]
    fullest = [letter for letter in quoted if not any(options[letter].words < options[other].words for other in quoted)]
    if letters and not (len(fullest) == 1 and options[fullest[0]].words >= {letter.lower() for letter in letters}):
        return frozenset(letters[0])
    if fullest:
        return frozenset(fullest if len(fullest) == 1 else ())
    shares = sorted((len(o.words & claim.words) / max(1, len(o.words)), letter) for letter, o in options.items())
    return frozenset(shares[-1][1] if shares[-1][0] >= max(0.5, shares[-2][0] + 0.25) else ())


def says_yes(reading: Reading, question: Question) -> bool | None:
    """Also read from an answer that only repeats the question as a statement, with or without a "not"."""
    if not question.wants_yes_or_no:
        return None
    for claim in (reading.conclusion, *reading.claims[:1]):
        if _NO.match(claim.text) or _YES.match(claim.text):
            return not _NO.match(claim.text)
    asked, said = Statement(question.text), reading.conclusion
    echoes = said.words and said.words - {"not", "不", "没", "有"} <= asked.words
    return not said.negated if echoes and not asked.negated else None
