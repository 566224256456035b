"""One spelling for each number, date and word of English and Chinese text, so that equal facts compare as equal."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from guard.text.numbers import english_in_digits, han_in_digits

NUMBER = re.compile(r"(?<![\d.a-z])-?\d+(?:\.\d+)?")
"""A number in normalised text. Digits that end a name, as in `h2o` or the month `m3`, are none."""

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(_MONTHS, 1)}

_MONTH = re.compile(
    rf"\b(?=[adfjmnos][aceopu])(?:(?:{'|'.join(m for m in _MONTHS if m not in ('march', 'may'))})\b"
    r"|(?:jan|feb|mar|march|apr|may|jun|jul|aug|sept?|oct|nov|dec)\b(?=\.? \d)"
    r"|(?:(?<=\d )|(?<=\bin )|(?<=\bof )|\A)(?:march\b|may\b(?! [a-z])))"
)
_FRACTION = re.compile(r"(?<![\d./])(?:(\d{1,6}) )?(\d{1,9})/([1-9]\d{0,8})(?![\d/]|\.\d)")
_RESPELLINGS = [
    (re.compile(pattern), replacement, r"\d" in pattern)
    for pattern, replacement in (
        (r"[\u0300-\u036f*`]|\\[,!]|<<[^<>\n]{0,80}>>", ""),
        (r"[’‘]", "'"),
        (r"[−–]", "-"),
        (r"⁄", "/"),
        (r"\{,\}", ","),
        (r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2"),
        (r"\\(?:boxed|text|textbf|mathrm|mathbf|left|right)\b|\\(?![a-z])", " "),
        (r"-[$€£¥](?=\d)", "-"),
        (r"(?<=\d),(?=\d{3}(?!\d))", ""),
        (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
        (r"(?<![\w.)])\.(?=\d)", "0."),
        (r"(?<![\d-])(\d{4})[-/.]0?(1[0-2]|[1-9])[-/.]([0-3]?\d)(?!\d)", r"\1 m\2 \3"),
        (r"(?<![\d/])0?(1[0-2]|[1-9])/([0-3]?\d)/(\d{4})\b", r"\3 m\1 \2"),
        (r"(?<![\d/])([1-3]\d)/0?(1[0-2]|[1-9])/(\d{4})\b", r"\3 m\2 \1"),
        (r"-(?=\d)(?:(?<=[\da-z%)年月日]-)|(?<=\d -))", " "),
        (r"(?<=\d):00\b", ""),
        (r"\b([a-z])\.([a-z])\b\.?(?:([a-z])\b\.?)?", r"\1\2\3"),
        (r"\b(?:minus|negative) (?=\d)", "-"),
        (r"\bper ?cent\b", "%"),
        (r"\b(?:cannot|can't|won't)\b|n't\b", " not"),
    )
]
"""The last item says that a pattern has to do with digits. Most sentences have none, and skip it."""
_DIGIT = re.compile(r"\d")
_TERM = re.compile(r"-?\d+(?:\.\d+)?|[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u9fff][^\W_\u3040-\u9fff]*(?:\+\+|#)?")
_UNSPACED = re.compile(r"([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+)")
_FILLER = frozenset(
    """a an the of in on at to for from by with as and or but is are was were be been being am it its s this that these
    those there he she they his her their him them i we you your our my me do does did has have had will would can
    could which who whom whose what when where how so also then than such into about called named known answer final
    的 了 是 在 和 与 及 也 就 都 而 或 把 被 个 这 那 其 之 于 为 它 他 她 们 我 你 吗 呢 吧 啊 由 叫 答 案""".split()  # noqa: SIM905
)
_NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?!\.? ?\d)|never|neither|nor|none|nobody|nothing)\b|不(?![仅但过少同断久错])|没|并非|无法"
    r"|并无|从未|尚未|并未"
)


def normalise(text: str) -> str:
    """Lower case without accents, with every number in plain digits and every month as `m1` to `m12`.

    `1,200.50`, `twelve`, `2 million`, `3/4`, `三千五` and `1.2万` are all numbers. `3/4/2020` is read month first.
    """
    if not text.isascii():
        text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKD", text).casefold()
    has_digit = _DIGIT.search(text)
    for pattern, replacement, needs_digit in _RESPELLINGS:
        if has_digit or not needs_digit:
            text = pattern.sub(replacement, text)
    text = english_in_digits(text)
    if not text.isascii():
        text = han_in_digits(unicodedata.normalize("NFC", text).replace("百分之", "‰"))
        text = re.sub(r"‰([\d.]+)", r"\1%", text)
        text = re.sub(r"(?<![\d.])(\d{1,9})分之(\d+)", r"\2/\1", text)
        text = re.sub(r"(?<!\d)0?(1[0-2]|[1-9]) ?月份?", r" m\1 ", text)
        text = re.sub(r"(?:负|零下)(?=\d)", " -", text)
    text = _MONTH.sub(lambda month: f"m{_MONTH_NUMBERS[month[0][:3]]}", text)
    if "/" in text:
        text = _FRACTION.sub(lambda m: f"{int(m[1] or 0) + Decimal(m[2]) / Decimal(m[3]):.6f}", text)
    return NUMBER.sub(lambda number: _plain(number[0]), text)


def numbers(text: str) -> set[str]:
    return set(NUMBER.findall(normalise(text)))


def terms(text: str) -> list[str]:
    """The words that carry meaning, in order, without their endings. Each Han character and each number is one."""
    return _terms(normalise(text))


def negated(text: str) -> bool:
    return _NEGATION.search(normalise(text)) is not None


class Facts(NamedTuple):
    """A text's terms, numbers and negation, for the cost of normalising it once."""

    terms: list[str]
    numbers: frozenset[str]
    negated: bool

    @classmethod
    def of(cls, text: str) -> "Facts":
        plain = normalise(text)
        return cls(_terms(plain), frozenset(NUMBER.findall(plain)), _NEGATION.search(plain) is not None)


def _terms(plain: str) -> list[str]:
    meaningful = (term for term in _TERM.findall(plain) if term not in _FILLER)
    return [_stem(term) if 4 <= len(term) <= 40 and term.isalpha() else term for term in meaningful]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word in ("note", "notes", "noted", "noting"):
        return "note"  # and never "not"
    word = re.sub(r"(?<=...)(?:ing|ed|(?<![siu])s)$", "", word)
    word = re.sub(r"(?<=...)our$", "or", re.sub(r"(?<=..)tre$", "ter", re.sub(r"(?<=...)iz(?=e|ation|$)", "is", word)))
    return re.sub(r"(?<=...)y$", "i", re.sub(r"(?<=...)e$", "", word))


def _plain(number: str) -> str:
    whole, _, fraction = number.lstrip("-").partition(".")
    return "-" * number.startswith("-") + f"{whole.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")


def grams(text: str) -> list[str]:
    """Like `terms`, but scripts that do not set words apart come as pairs of characters, so 北京 is unlike 南京."""
    found: list[str] = []
    for at, piece in enumerate(_UNSPACED.split(normalise(text))):
        if at % 2 == 0:
            found += _terms(piece)
            continue
        for run in "".join(" " if char in _FILLER else char for char in piece).split():
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return found
