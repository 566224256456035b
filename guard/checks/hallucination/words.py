"""The terms by which claims and context are compared."""

import re
from collections.abc import Callable
from itertools import pairwise

from guard.text.dates import CLOCK, clock_time
from guard.text.words import terms

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_STEM_LETTERS = 6
_EMPTY = frozenset(
    terms(
        """us if because since while whereas although though however therefore thus additionally furthermore moreover
        overall finally may might should shall very just really quite some any each other another both either these
        ve ll re d m t here itself themselves yourself including include like well via per onto within throughout upon
        passage article text context document according
        您 有 会 将 着 过 地 得 等 并 且 还 很 该 此 所 以 可 从 向 到 给 一 共"""
    )
)
STEMMED = ("en", "zh")
"""The languages whose filler words and endings are known, so that words compare well."""
NEGATORS = frozenset(terms("not no never neither nor none nobody nothing without unable 不 没 未 无 非")) | {
    "unavai",
    "lack",
}
_SCALES = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion"}
_QUARTERS = {"fir": 1, "sec": 2, "thi": 3, "fou": 4}
_WEEKDAYS = dict(zip("一二三四五六日天", (*DAYS, "sunday"), strict=True))
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(wi|take|e|on|check|pick|non|co|re)-(?=[a-z]{2})|\b(take) (?=out\b)", r"\1\2"),
    (r"\bnot only\b|不[仅但过]|非常|未来|无线", lambda m: "线" if m[0] == "无线" else ""),
    (r"\bout of (?:5|five|10)(?:\.0)?\b", ""),
    (r"\b(?:seven|7) days (?:a|per) week\b|\bevery ?day\b", "daily"),
    (r"\bnot(?:e[sd]?|ing)\b", "remark"),
    (r"\btwice\b", "2 times"),
    (r"\b(covid)-?19\b", r"\1"),
    (r"([$€£]\d[\d.,]{0,9}) ?(k|mn?|bn?)\b", lambda m: f"{m[1]} {_SCALES[m[2].lower()]}"),
    (r"\b(first|second|third|fourth)[ -]quarter", lambda m: f"q{_QUARTERS[m[1][:3].lower()]} quarter"),
    (r"(?:周|星期|礼拜)([一二三四五六日天])(?![次天个])", lambda m: f" {_WEEKDAYS[m[1]]} "),
]
_RESPELL = [(re.compile(pattern, re.IGNORECASE), spelling) for pattern, spelling in _RESPELLINGS]
_NAME = re.compile(r"(?![AP]M\b)(?:(?<=[\w,;] )[A-Z][\w&]+|\b[A-Z]{2,}\w*)")
_TIME = re.compile(r"t\d{4}")


def words(text: str) -> list[str]:
    """Stems, numbers, Han characters, months such as `m3` and times such as `t1730`, in order."""
    text = spell_times(text)
    for pattern, spelling in _RESPELL:
        text = pattern.sub(spelling, text)
    return [term[:_STEM_LETTERS] if term.isalpha() else term for term in terms(text) if term not in _EMPTY]


def spell_times(text: str) -> str:
    return CLOCK.sub(lambda clock: " t{:02}{:02} ".format(*clock_time(clock)), text)


def proper_nouns(text: str) -> list[str]:
    """Capitalised words that do not merely begin a sentence."""
    return _NAME.findall(text)


def names(text: str) -> set[str]:
    return {word for word in words(" , ".join(proper_nouns(text))) if word.isalpha()}


def is_time(word: str) -> bool:
    return _TIME.fullmatch(word) is not None


def is_figure(word: str) -> bool:
    """A number, a month, a time or a code such as `q3`."""
    return not word.isalpha() and word[-1] not in "+#"


def is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def size(sequence: list[str]) -> float:
    """A length in words, of which a Han character is half."""
    return len(sequence) - 0.5 * sum(map(is_han, sequence))


def han_share(sequence: list[str]) -> float:
    letters = [word for word in sequence if word.isalpha()]
    return 0.5 * sum(map(is_han, letters)) / size(letters) if letters else 0.0


def keys(sequence: list[str]) -> set[str]:
    """What to index or look up: the terms, and pairs of Han characters, which stand in for Chinese words."""
    return {*sequence, *(one + other for one, other in pairwise(sequence) if is_han(one) and is_han(other))}
