"""Numbers in digits, in English words and in Han numerals. Every pattern here expects lower case."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

GAP = r"(?:[ *_`}]|\\[,;! ]|\\(?:text|math)[a-z]{0,4}\{|~(?=\\)){0,8}"
"""The spaces, emphasis and LaTeX that may stand between a number and its scale or unit."""
WORD_END = r"(?![a-zß-ÿа-я\d])"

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
_HAN_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_DIGITS = _WORDS | _HAN_DIGITS | {"a": 1, "first": 1, "second": 2, "and": 0}
_SCALE_NAMES = {
    10: "十 십",
    12: "dozen",
    100: "hundred 百 백",
    10**3: "thousand k 千 천 mil mille mila tausend тыс тысяча тысячи тысяч",
    10**4: "万 萬 만",
    10**5: "lakh lakhs",
    10**6: """million m mn mln millions millionen mio millón millones milhão milhões milione milioni млн миллион
        миллиона миллионов""",
    10**7: "crore crores",
    10**8: "亿 億 억",
    10**9: """billion b bn milliard milliards milliarde milliarden mrd bilhão bilhões miliardo miliardi млрд миллиард
        миллиарда миллиардов""",
    10**12: "trillion tn 兆 조 billionen billón billones trilhão trilhões трлн",
}
_SCALES = {name: scale for scale, names in _SCALE_NAMES.items() for name in names.split()}
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {word: _WORDS[word] for word in _ORDINALS.split()}

_ONES = "|".join(_SMALL.split()[1:10] + _ORDINALS.split()[:7])
_SCALE = "dozen|hundred|thousand|million|billion|trillion"
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES}|first|(?<=-)second)|{'|'.join(_WORDS)})\b"
_SPELLED = re.compile(
    rf"\b(?:{_BELOW_100}|(?:a|(?<!\.)\d{{1,15}}(?:\.\d{{1,9}})?)(?= (?:{_SCALE})\b))"
    rf"(?: (?:{_SCALE})\b(?:(?: and)? {_BELOW_100})?){{0,6}}"
)
HAN = "".join(_HAN_DIGITS)
_HAN_NUMBER = re.compile(
    rf"(?<![\d.])(?:\d{{1,15}}(?:\.\d{{1,9}})? ?[百千万萬亿億]{{1,2}}(?![米克瓦卡分])"
    rf"|[{HAN}十](?:[{HAN}十百万萬亿億]|千(?![米克瓦卡])){{0,24}}(?:点[{HAN}]{{1,9}}(?![十刻分])[万亿]?)?)"
)
_MEASURE = re.compile(
    r"[个個只条位名人年月日号天岁次倍元块米克斤吨度点分秒小公千周本张件种颗支辆层章届世枚座首部根头场台份桶瓶杯页箱袋碗盒包棵匹双套串艘架间节片粒升亩尺寸\W]|\Z"
)
START = rf"\d+|\.\d|[¼-¾⅐-⅞{HAN}十半百千]|\\[dt]?frac|\b(?:{'|'.join(_WORDS)}|an?|half)\b"
"""Where `read_number` may find one."""

_VULGAR = re.compile(r"(?:(\d{1,6}) ?)?([¼-¾⅐-⅞])")
_FRACTIONS = [
    re.compile(pattern)
    for pattern in (
        r"(?!24/7\b|\d{2,3}/\d{2,3} ?(?:mm ?hg|毫米汞柱))"
        r"(?:(?P<whole>\d{1,3}) )?(?P<above>\d{1,9})[/⁄](?P<below>[1-9]\d{0,8})(?![\d/]|[.,]\d)",
        r"(?P<whole>\d{1,6})? ?\\[dt]?frac\{(?P<above>-?\d{1,9})\}\{(?P<below>[1-9]\d{0,8})\}",
        r"(?P<whole>\d{1,6})? ?\\[dt]?frac ?(?P<above>\d)(?P<below>[1-9])",
        rf"(?P<whole>)(?P<below>[1-9]\d{{0,8}}|[{HAN}十][{HAN}十百千万]{{0,8}})分[之の](?P<above>\d{{1,9}}|[{HAN}十]{{1,4}})",
        rf"(?P<whole>)(?P<above>{'|'.join(_SMALL.split()[1:10])})[ -](?P<below>{'|'.join(_PARTS)})s?\b(?!-)",
    )
]
_WRITTEN = re.compile(
    r"""(?: (?P<grouped> [1-9]\d{0,2} (?P<mark>[,'’ ]|\{,\}|\\,|,\\!) \d{3} (?:(?P=mark)\d{3}){0,20}
                       | [1-9]\d? (?:,\d\d){1,3} ,\d{3}
                       | [1-9]\d{0,2} (?:\.\d{3}){1,9} (?=,\d) | [1-9]\d{0,2} (?:\.\d{3}){2,9} ) (?!\d)
          | (?P<plain>\d{0,500}) (?!\d) )
        (?: (?: \. | (?<!,\d)(?<!,\d\d)(?<!,\d{3})(?<![(\[]\d),(?!\d+,\d) ) (?P<decimals>\d{1,500}) )?""",
    re.VERBOSE,
)
_EXPONENT = r"(?:\^[{(]?([-+]?\d{1,3})(?!\d|[./]\d)[})]?|(⁻?[⁰¹²³⁴-⁹]{1,3}))"
_TIMES_TEN = re.compile(rf" ?(?:[×x*·⋅]|\\times|\\cdot) ?10{_EXPONENT}|e([-+]?\d{{1,3}}){WORD_END}")
_POWER = re.compile(rf"([1-9]\d?){_EXPONENT}")
_SCALE_WORD = re.compile(
    rf"{GAP}(?:([a-zß-ÿа-я]{{1,12}}){WORD_END}|[多余]?([十百千万萬亿億兆십백천만억조])(?![米克瓦卡分赫帕字각]))"
)
_NEXT_GROUP = re.compile(r"(?:(?<=[십백천만억조]) (?=\d{1,4}[십백천만억원]))?(\d{1,4})(?![\d.])")
_HALF = re.compile(r"half(?: an?\b)?|半")
_BARE_SCALE = re.compile(rf"(?<![数數几幾何上])[百千][{HAN}十百千万]{{0,12}}(?=[円元])")
_POINT = re.compile(rf" point((?: (?:{'|'.join(_SMALL.split()[:10])})\b){{1,9}})")
AND_A_HALF = re.compile(r" (?:and a half|e mezz[ao]|e mei[ao]|y medi[ao]|et demie?)\b|[个個]?半(?![导径])")


class Number(NamedTuple):
    value: Fraction
    end: int
    step: Fraction = Fraction(0)
    """What the last written digit is worth. It is 0 for a fraction, which is exact."""
    scale: Fraction = Fraction(1)
    """The part of the value that a scale word or a power of ten gave."""


def read_number(text: str, at: int, letters: str = "", dot_groups: bool = False) -> Number | None:
    """The unsigned number that starts at `at`, with its scale.

    `letters` are those of k, m and b that are a scale here. With `dot_groups`, 1.200 is twelve hundred.
    """
    number = _fraction(text, at) or _in_digits(text, at, dot_groups) or _in_words(text, at)
    if number is None:
        return None
    value, end, step, scale = number
    if half := AND_A_HALF.match(text, end):
        value, end, step = value + Fraction(1, 2), half.end(), Fraction(0)
    parts: list[Fraction | str] = [value]
    while len(parts) < 16 and (word := _SCALE_WORD.match(text, end)) and (name := word[1] or word[2]) in _SCALES:
        if name in "kmb" and name not in letters:
            break
        parts.append(name)
        end, step, scale = word.end(), step * _SCALES[name], scale * _SCALES[name]
        if word[2] and (group := _NEXT_GROUP.match(text, end)):
            # In 1万5 the last digit counts thousands, as it does in 一万五.
            short = len(group[1]) == 1 and name in "百千万" and not _SCALE_WORD.match(text, group.end())
            parts.append(Fraction(int(group[1]) * (_SCALES[name] // 10 if short else 1)))
            end, step, scale = group.end(), Fraction(1), Fraction(1)
    return Number(_total(parts) if len(parts) > 1 else value, end, step, scale)


def _fraction(text: str, at: int) -> Number | None:
    if found := _VULGAR.match(text, at):
        return Number(int(found[1] or 0) + Fraction(unicodedata.numeric(found[2])).limit_denominator(10), found.end())
    for pattern in _FRACTIONS:
        if (found := pattern.match(text, at)) and (below := _PARTS.get(found["below"]) or integer(found["below"])):
            return Number(int(found["whole"] or 0) + Fraction(integer(found["above"]), below), found.end())
    if found := _POWER.match(text, at):
        return Number(Fraction(found[1]) ** _exponent(found[2] or found[3]), found.end())
    return None


def _in_digits(text: str, at: int, dot_groups: bool) -> Number | None:
    found = _WRITTEN.match(text, at)
    if not found or not found[0]:
        return None
    whole, decimals = re.sub(r"\D", "", found["grouped"] or found["plain"]), found["decimals"] or ""
    if (dot_groups or decimals == "000") and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", found[0]):
        whole, decimals = whole + decimals, ""
    value, step = int(whole + decimals), Fraction(1, 10 ** len(decimals))
    if power := _TIMES_TEN.match(text, found.end()):
        scale = Fraction(10) ** _exponent(power[1] or power[2] or power[3])
        return Number(value * step * scale, power.end(), step * scale, scale)
    return Number(value * step, found.end(), step)


def _in_words(text: str, at: int) -> Number | None:
    if found := _HALF.match(text, at):
        return Number(Fraction(1, 2), found.end())
    if found := _SPELLED.match(text, at):
        last, value = found[0].split()[-1], _spelled(found[0])
        if point := _POINT.match(text, found.end()):
            decimals = "".join(str(_WORDS[word]) for word in point[1].split())
            return Number(value + Fraction(f".{decimals}"), point.end(), Fraction(1, 10 ** len(decimals)))
    elif found := _HAN_NUMBER.match(text, at) or _BARE_SCALE.match(text, at):
        last, value = found[0][-1], _han(found[0])
    else:
        return None
    scale = Fraction(_SCALES.get(last, 1) if _SCALES.get(last, 1) > 100 else 1)
    return Number(value, found.end(), Fraction(1, 10 ** len(found[0].partition("点")[2].rstrip("万亿"))) * scale, scale)


def _exponent(written: str) -> int:
    return int(unicodedata.normalize("NFKC", written).replace("−", "-"))


def integer(written: str) -> int:
    """The value of digits, one English word or Han numerals."""
    if written in _WORDS or written.lstrip("-").isdecimal():
        return _WORDS[written] if written in _WORDS else int(written)
    if all(char in _HAN_DIGITS for char in written):
        return int("".join(str(_HAN_DIGITS[char]) for char in written))
    value = int(_total(re.sub(rf"[{HAN}]+(?=[{HAN}])", "", written)))
    # 三千五 is short for 三千五百.
    return value + _HAN_DIGITS.get(written[-1], 0) * (_SCALES.get(written[-2:-1], 10) // 10 - 1)


def _total(parts: Iterable[Fraction | str]) -> Fraction:
    """The sum of numbers and scale words, where a scale multiplies all that is smaller before it."""
    groups: list[Fraction] = []
    units = Fraction(0)
    for part in parts:
        if isinstance(part, str) and part in _SCALES:
            while groups and groups[-1] < _SCALES[part]:
                units += groups.pop()
            groups.append((units or (part in "十百千")) * Fraction(_SCALES[part]))
            units = Fraction(0)
        else:
            units += _DIGITS[part] if isinstance(part, str) and part in _DIGITS else Fraction(part)
    return sum(groups, units)


def _spelled(written: str) -> Fraction:
    return _total(re.split(r"[ -]", written))


def _han(written: str) -> Fraction:
    if head := re.fullmatch(rf"([\d.]+|.+点[{HAN}]+) ?([百千万萬亿億]*)", written):
        whole, _, decimals = head[1].partition("点")
        value = integer(whole) + Fraction(integer(decimals), 10 ** len(decimals)) if decimals else Fraction(whole)
        return _total([value, *head[2]])
    return Fraction(integer(written))


def is_numeral(text: str, at: int) -> bool:
    """Whether a lone Han numeral is a number. It takes a measure word, since 四川 and 一般 hold no number."""
    before = text[at - 1 : at]
    if before in ("第", "之", "‰"):
        return True
    ends_a_word = not text[at + 1 : at + 2].isalpha() and before not in "是为于有" and before.isalpha()
    is_idiom = text.startswith(("十分", "一点"), at) and not text.startswith("十分钟", at)
    return not ends_a_word and not is_idiom and _MEASURE.match(text, at + 1) is not None


def english_in_digits(text: str) -> str:
    return _SPELLED.sub(lambda found: _decimal(_spelled(found[0])), text)


def han_in_digits(text: str) -> str:
    return _HAN_NUMBER.sub(
        lambda found: _decimal(_han(found[0])) if len(found[0]) > 1 or is_numeral(text, found.start()) else found[0],
        text,
    )


def _decimal(value: Fraction) -> str:
    return f"{Decimal(value.numerator) / value.denominator:f}"
