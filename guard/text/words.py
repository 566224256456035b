"""One spelling for each number, date and word of English and Chinese text, so that equal facts compare as equal."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

NUMBER = re.compile(r"(?<![\d.a-z])-?\d+(?:\.\d+)?")
"""A number in normalised text. Digits that end a name, as in `h2o` or the month `m3`, are none."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_WORDS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 3)}
    | {f"{word}th": value for value, word in enumerate(_SMALL.split()) if value > 12}
    | {"twentieth": 20, "thirtieth": 30}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_HAN_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(_MONTHS, 1)}

_ONES, _SCALE = "|".join(_SMALL.split()[1:10] + _ORDINALS.split()[:7]), "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES}|first|(?<=-)second)|{'|'.join(_WORDS)})\b"
_SPELLED = re.compile(
    rf"\b(?:{_BELOW_100}|(?:a|(?<!\.)\d{{1,15}}(?:\.\d{{1,9}})?)(?= (?:{_SCALE})\b))"
    rf"(?: (?:{_SCALE})\b(?:(?: and)? {_BELOW_100})?){{0,6}}"
)
_HAN = "".join(_HAN_DIGITS)
_HAN_NUMBER = re.compile(
    rf"(?<![\d.])(?:\d{{1,15}}(?:\.\d{{1,9}})? ?[百千万萬亿億]{{1,2}}(?![米克瓦卡分])"
    rf"|[{_HAN}十](?:[{_HAN}十百万萬亿億]|千(?![米克瓦卡])){{0,24}}(?:点[{_HAN}]{{1,9}}(?![十刻分])[万亿]?)?)"
)
_MEASURE = re.compile(
    r"[个個只条位名人年月日号天岁次倍元块米克斤吨度点分秒小公千周本张件种颗支辆层章届世枚座首部根头场台份桶瓶杯页箱袋碗盒包棵匹双套串艘架间节片粒升亩尺寸\W]|\Z"
)
_MONTH = re.compile(
    rf"\b(?:{'|'.join(m for m in _MONTHS if m not in ('march', 'may'))})\b"
    r"|\b(?:jan|feb|mar|march|apr|may|jun|jul|aug|sept?|oct|nov|dec)\b(?=\.? \d)"
    r"|(?:(?<=\d )|(?<=\bin )|(?<=\bof )|\A)(?:march\b|may\b(?! [a-z]))"
)
_FRACTION = re.compile(r"(?<![\d./])(?:(\d{1,6}) )?(\d{1,9})/([1-9]\d{0,8})(?![\d/]|\.\d)")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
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
        (r"(?<=[\da-z%)年月日])-(?=\d)|(?<=\d )-(?=\d)", " "),
        (r"(?<=\d):00\b", ""),
        (r"\b([a-z])\.([a-z])\b\.?(?:([a-z])\b\.?)?", r"\1\2\3"),
        (r"\b(?:minus|negative) (?=\d)", "-"),
        (r"\bper ?cent\b", "%"),
        (r"\bcannot\b|\bcan't\b|\bwon't\b|n't\b", " not"),
    )
]
_TERM = re.compile(r"-?\d+(?:\.\d+)?|[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u9fff][^\W_\u3040-\u9fff]*(?:\+\+|#)?")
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
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKD", text).casefold()
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = _SPELLED.sub(_spelled, text)
    if not text.isascii():
        text = _HAN_NUMBER.sub(_han, unicodedata.normalize("NFC", text).replace("百分之", "‰"))
        text = re.sub(r"‰([\d.]+)", r"\1%", text)
        text = re.sub(r"(?<![\d.])(\d{1,9})分之(\d+)", r"\2/\1", text)
        text = re.sub(r"(?<!\d)0?(1[0-2]|[1-9]) ?月份?", r" m\1 ", text)
        text = re.sub(r"(?:负|零下)(?=\d)", " -", text)
    text = _MONTH.sub(lambda month: f"m{_MONTH_NUMBERS[month[0][:3]]}", text)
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


def _spelled(match: re.Match[str]) -> str:
    total = group = Decimal(0)
    for word in re.split(r"[ -]", match[0]):
        if word in ("dozen", "hundred"):
            group *= _SCALES[word]
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], Decimal(0)
        else:
            group += (
                Decimal(word) if word[0].isdigit() else {"a": 1, "first": 1, "second": 2}.get(word, _WORDS.get(word, 0))
            )
    return f"{total + group:f}"


def _han(match: re.Match[str]) -> str:
    """A lone numeral counts only before a measure word, since 四川 and 一般 hold no number."""
    text, start, end = match.string, match.start(), match.end()
    if len(match[0]) == 1 and text[start - 1 : start] not in ("第", "之", "‰"):
        ends_a_word = (
            not text[end : end + 1].isalpha()
            and text[start - 1 : start] not in "是为于有"
            and text[start - 1].isalpha()
        )
        if (
            ends_a_word
            or not _MEASURE.match(text, end)
            or text.startswith(("十分", "一点"), start) > text.startswith("十分钟", start)
        ):
            return match[0]
    written = match[0].replace(" ", "")
    if head := re.fullmatch(rf"([\d.]+|.+点[{_HAN}]+)([百千万萬亿億]*)", written):
        whole, _, fraction = head[1].partition("点")
        value = Decimal(f"{_han_integer(whole)}.{_han_digits(fraction)}" if fraction else whole)
        for scale in head[2]:
            value *= _HAN_SCALES[scale]
        return f"{value:f}"
    return str(_han_integer(written))


def _han_digits(numerals: str) -> str:
    return "".join(str(_HAN_DIGITS[char]) for char in numerals)


def _han_integer(numerals: str) -> int:
    if all(char in _HAN_DIGITS for char in numerals):
        return int(_han_digits(numerals))
    total = section = digit = 0
    for char in numerals:
        if char in _HAN_DIGITS:
            digit = _HAN_DIGITS[char]
        elif (scale := _HAN_SCALES[char]) < 10**4:
            section, digit = section + (digit or 1) * scale, 0
        else:
            below = total + section + digit
            total, section, digit = (below * scale if total < scale else total + (section + digit) * scale), 0, 0
    return total + section + digit * _HAN_SCALES.get(numerals[-2:-1], 10) // 10
