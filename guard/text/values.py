"""The numbers, amounts, dates, times and versions in a text, and whether two of them say the same."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

from guard.text.citations import without_citations
from guard.text.dates import Reading, date_patterns, date_readings, times
from guard.text.numbers import AND_A_HALF, GAP, HAN, START, Number, integer, is_numeral, read_number
from guard.text.units import Unit, unit_names

_ZERO, _ONE = Fraction(0), Fraction(1)
_BARE = Unit("number", _ONE)
_ROUGH_ERROR = Fraction(5, 100)
"""How far "about 300" may be from the truth, as a share of it."""
_CONVERSION_ERROR = Fraction(25, 1000)
"""The same for a round number that was converted between systems, as 400°F is from 200°C."""
_MEASUREMENT_ERROR = Fraction(5, 1000)
"""The same for a large round measurement, such as 300,000 km/s."""


@dataclass(frozen=True)
class Value:
    start: int
    end: int
    kind: str
    """One of "number" (bare), "percent", "money", "time", "date" and "version", or a dimension such as "mass"."""
    low: Fraction = _ZERO
    high: Fraction = _ZERO
    """The ends of a range, in its unit. They are equal for a single amount."""
    units: tuple[Unit, ...] = ()
    """What the unit may be: ¥ is yuan or yen. A date, time or version has none, unless it may also be an amount."""
    slack: Fraction = _ZERO
    """How far the truth may lie from the amount, given how it is rounded."""
    readings: tuple[Reading, ...] = ()
    """What a date, time or version may mean. A bare number has the reading that it would have as a version."""
    scale: Fraction = _ONE
    """The part of the amount that a word such as "million" gave."""
    named: bool = False
    """A bare decimal follows a capitalised word, so it may be a version of something."""

    def comparable(self, other: "Value") -> bool:
        """Whether the two could answer the same question."""
        if self.kind == other.kind or {unit.kind for unit in self.units} & {unit.kind for unit in other.units}:
            return True
        bare, rest = (self, other) if self.kind == "number" else (other, self)
        return bare.kind == "number" and (rest.kind != "date" or rest.readings[0][0] is not None)

    def matches(self, other: "Value") -> bool:
        """Whether the two say the same, allowing for units, rounding and a date that is less exact."""
        if (self.kind == other.kind and self.kind in ("date", "time", "version")) or (self.named and other.named):
            return any(_within(a, b) or _within(b, a) for a, b in product(self.readings, other.readings))
        if "number" in (self.kind, other.kind):
            return self._is_bare(other) if self.kind == "number" else other._is_bare(self)
        if set(self.units) & set(other.units):
            return self._overlaps(other, _BARE, _BARE)
        pairs = product(self.units, other.units)
        return any(self._overlaps(other, a, b) for a, b in pairs if (a.kind, a.currency) == (b.kind, b.currency))

    def _is_bare(self, other: "Value") -> bool:
        """Whether this bare number is the other value without its unit, or is its year or hour."""
        if other.kind == "version":
            return any(_trimmed(own) == _trimmed(other.readings[0]) for own in self.readings)
        if other.kind == "date":
            year = other.readings[0][0]
            return year is not None and any(self.low <= each <= self.high for each in (year, abs(year)))
        if other.kind == "time":
            return any(h is not None and not m and self.low in (h, h % 12 or 12) for h, m in other.readings)
        is_share = other.kind == "percent" and self._overlaps(other, _BARE, other.units[0])
        return is_share or self._overlaps(other, _BARE, _BARE)

    def _overlaps(self, other: "Value", ours: Unit, theirs: Unit) -> bool:
        ratio = ours.size / theirs.size
        # Hours and minutes convert exactly. Miles and kilometres do not, and a kilobyte is 1000 bytes or 1024.
        inexact = 1 not in (ratio.numerator, ratio.denominator) or ours.kind == "data"
        for rounded, unit, exact, exact_unit in ((self, ours, other, theirs), (other, theirs, self, ours)):
            slack = max(rounded.slack, _roundness(rounded.high, _CONVERSION_ERROR)) if inexact else rounded.slack
            low, high = exact_unit.convert(exact.low, unit), exact_unit.convert(exact.high, unit)
            if low <= rounded.high + slack and rounded.low - slack <= high:
                return True
        return False


def _within(vague: Reading, exact: Reading) -> bool:
    return len(vague) <= len(exact) and all(part in (None, other) for part, other in zip(vague, exact, strict=False))


def _trimmed(version: Reading) -> Reading:
    return version[:1] + version[1:-1] if len(version) > 1 and not version[-1] else version


def _roundness(amount: Fraction, error: Fraction) -> Fraction:
    """Half of what the last digit before any trailing zeros is worth, but at most the share `error` of the amount."""
    if amount.denominator > 1:
        return _ZERO
    digits = str(amount.numerator)
    return min(Fraction(10 ** (len(digits) - len(digits.rstrip("0"))), 2), abs(amount) * error)


_LETTER = "a-zß-ÿа-я"
_TAKEN = "\0"
_START = re.compile(START)
_MATH = re.compile(r"\$\$|(?<![\\a-z\d])\$(?=\S)(?:[^$\n]|(?<=\\)\$){1,200}(?<![\s\\(])\$(?!\d)")
_VERSION = re.compile(
    rf"(?<![{_LETTER}\d.,])(?:v|(?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?!\.?\d))(?=\d+\.\d+\.\d))(\d{{1,9}}(?:\.\d{{1,9}}){{0,5}})(?!\d)"
)
_SOFTWARE = re.compile(
    r"""versi[oó]ne?|versão|верси.|release|python|java|node|js|ruby|php|perl|go|rust|swift|kotlin|android|ubuntu|debian
    |linux|windows|django|react|numpy|pandas|kubernetes|docker|版本|バージョン|버전""",
    re.VERBOSE,
)
_NAME_BEFORE = re.compile(
    r"(?:(?P<inside>[\w,] )|(?<![A-Za-z]))(?P<name>[^\W\d_]{0,19}[A-Za-zа-я本ン전]) ?(?:[<>=~]=|[≥≤@])? ?\**\Z"
)
_IDENTIFIER = re.compile(r"(?:[A-Za-zÀ-ÿА-я](?:[_~^]\{?|\d*\.(?=\d))?|[A-Z][A-Za-z]{0,11}-|\d\.)\Z")
_OPERATOR = re.compile(r"(?:\\(?:times|cdot|div|approx|sim|pm|[lgn]eq?)|(?<![\w.])(?!0x)[\d.]+x)\Z")
_IDENTIFIER_END = re.compile(r"[DG]\b|(?!(?<!\b0)x[\d.]+\b)[A-Za-z]{1,8}\d[A-Za-z\d]*")
_BEFORE = re.compile(
    rf"""(?P<rough>(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|some|circa|ca\.|etwa|rund|ungefähr|environ
            |unos|unas|aproximadamente|(?:cerca|alrededor)[ ]de|около|примерно)
            |[约約약≈~]|大概|将近|およそ)[为是]?[ *]{{0,3}})?
        (?P<value>
          (?P<sign>(?<![{_LETTER}\d)%{_TAKEN}-])[-–]|\b(?:minus|negative|moins|menos|минус)[ ]
            |零下|[负負]|マイナス|영하[ ]?)?
          (?:\\?(?P<unit>(?:(?<![a-z])(?:us|ca?|au?|hk|mx|r))?\$|[€£¥₩₹₽]|百分之|[摄攝摂华華]氏|[섭화]씨|人民币
            |(?<![a-z])(?:usd|eur|gbp|cny|rmb|jpy|krw|brl|inr|chf|cad|aud|rub))[ ]?\**(?P<inner>-)?)? )\Z""",
    re.VERBOSE,
)
_PREFIXES = (
    {"百分之": "%"} | {f"{c}氏": "°c" for c in "摄攝摂"} | {"华氏": "°f", "華氏": "°f", "섭씨": "°c", "화씨": "°f"}
)
_UNIT_GAP = re.compile(
    rf"(?:-(?=[a-z]{{2}})|[多余]|{GAP})(?:(?<=[{_LETTER}] )(?:de |di |d['’]|of an? ))?(?:\\(?=[%$]))?"
)
_DEGREES = re.compile(rf"(?:\^\{{?\\circ|[°º]){GAP}(?:([cf])(?![a-z]))?")
_WORD_GOES_ON = re.compile(rf"(?<=[{_LETTER}])[{_LETTER}²³]")
_PHRASE_GOES_ON = re.compile(r" ?[\w$(\"]")
_ALSO_WORDS = frozenset({"in", "won", "an", "real", "once", "ha", "f", "c", "j", "'", '"'})
"""Names of units that count only at the end of a phrase, since "3 in a row" holds no inches."""
_DOT_GROUP = re.compile(r"\.\d{3}")
_DOT_GROUPS = re.compile(
    r"""\d[ ]?(?:€|euro|reais|(?:(?:qu|ch|k)il[oóô])?metr(?:i|os)\b) | r\$
      | \b(?:der|das|ist|und|etwa|hat|sind|el|los|una|tiene|es|de|il|di|sono|circa|[éè]|são|uma|custa)\b""",
    re.VERBOSE,
)
_SHORT_TENTHS = re.compile(rf"(?<=[米块])[1-9{HAN}](?![\w.])|(?<=[米块])[{HAN}](?=[的左])")
"""The last digit of 一米八 and 两块五."""
_HAN_RANGE = re.compile(rf"[{HAN}十][到至][{HAN}十]")
_PRONOUN = re.compile(
    r"(?<=\bno )one|(?<=\bthe )one|(?<=\bthis )one|(?<=\bthat )one|(?<=\bwhich )one|(?<=\beach )one|(?<=\bany )one"
    r"|one(?:['’]s|-| (?:of|another|can|could|may|might|must|should|would|who|that|which|is|has|needs)\b)|\Aone \w"
)
_LASTING = re.compile(r"(?:\A|\b(?:about|around|takes?|took|for|in|within|after|than|lasts?|is) )\Z")
_AND = re.compile(r",? ?(?:and |et |und |y |e |и |零|又)?")
_TO = re.compile(r"\** ?(?:[-–—~〜到至]|--|to|bis|à|a|até|до|から|에서|(?P<and>and|und|et|y|e|и|和)) ?\**")
_LISTED = re.compile(r",? ?(?:[-–,/、和或]|to|and|or|through) ?")
_BETWEEN = re.compile(r"(?:\b(?:between|zwischen|entre|tra|fra|между)|介于|在) ?\**\Z")
_NO_RANGE_BEFORE = re.compile(
    r"(?:[+×*/÷] |[\d)][-+×*/]|\b(?:[a-z]{2}creas|ris|rose|gr[eo]w|jump|went|chang|rais|add)\w* (?:\w+ )?(?:from )?)\Z"
)
_NO_RANGE_AFTER = re.compile(r"\)? ?(?:[=+×÷]|[-*/] ?\d)")


def values(text: str) -> list[Value]:
    """The values in order, without overlaps. The first call also loads the names of units and months."""
    original = without_citations(text)
    plain = original.lower() if original.isascii() else "".join(map(_fold, original))
    plain = _MATH.sub(lambda math: math[0].replace("$", " ") if math[0] == "$$" else f" {math[0][1:-1]} ", plain)
    found: list[Value] = []

    def take(more: list[Value]) -> str:
        """Keep these values, and give the text with them struck out, so that no later pattern reads them again."""
        if not more:
            return plain
        found.extend(more)
        ends, starts = [0, *(value.end for value in more)], [*(value.start for value in more), len(plain)]
        return "".join(plain[a:b].ljust(c - a, _TAKEN) for a, b, c in zip(ends, starts, [*ends[1:], 0], strict=True))

    for pattern in date_patterns():
        dates = ((date, date_readings(date, original)) for date in pattern.finditer(plain))
        plain = take([Value(*date.span(), "date", readings=readings) for date, readings in dates if readings])
    plain = take([Value(start, end, "time", readings=readings) for start, end, readings in times(plain)])
    plain = take([Value(*v.span(), "version", readings=(_dotted(v[1]),)) for v in _VERSION.finditer(plain)])
    amounts = _joined(plain, _joined(plain, _amounts(plain, original), ranges=False), ranges=True)
    found = sorted([*found, *amounts], key=lambda value: value.start)
    for at in range(1, len(found)):
        found[at - 1 : at + 1] = _alike(plain, found[at - 1], found[at])
    return found


def without_values(text: str, found: Sequence[Value]) -> str:
    """The text with a space in the place of each of these values of it."""
    edges = [0, *(edge for value in found for edge in (value.start, value.end)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _alike(text: str, first: Value, second: Value) -> tuple[Value, Value]:
    """A bare number takes the kind of its neighbour in "Python 3.9 or 3.10" and "9 to 11 am"."""
    kinds, gap = (first.kind, second.kind), (text, first.end, second.start)
    if kinds == ("version", "number") and any(len(parts) > 1 for parts in second.readings) and _LISTED.fullmatch(*gap):
        return first, replace(second, kind="version")
    if kinds == ("number", "time") and first.readings and first.low in range(1, 13) and _TO.fullmatch(*gap):
        hour = int(first.low)
        return Value(first.start, first.end, "time", readings=((hour, 0), ((hour + 12) % 24, 0))), second
    return first, second


@lru_cache(maxsize=8192)
def _fold(char: str) -> str:
    """One plain lower-case character for each, so that offsets stay. Superscripts and Chinese commas stay distinct."""
    if char.isdecimal():
        return str(int(char))
    if char in "，º⁻" or unicodedata.category(char) == "No":
        return char
    folded = unicodedata.normalize("NFKC", char).lower().replace("−", "-")
    return folded if len(folded) == 1 else char


def _dotted(version: str) -> Reading:
    return tuple(map(int, version.split(".")))


def _amounts(text: str, original: str) -> Iterator[Value]:
    dot_groups = _DOT_GROUP.search(text) is not None and _DOT_GROUPS.search(text) is not None
    position = last_end = 0
    while start := _START.search(text, position):
        at, position = start.start(), start.end()
        before = _BEFORE.search(text, max(last_end, at - 24), at)
        assert before, "every part of the pattern is optional"
        if value := _amount(text, original, before, last_end, dot_groups):
            position = last_end = value.end
            yield value
        elif start[0] in HAN and (skipped := read_number(text, at)):
            position = skipped.end


def _amount(text: str, original: str, before: re.Match[str], last_end: int, dot_groups: bool) -> Value | None:
    """The amount whose number begins where `before`, a match of _BEFORE, ends."""
    at, prefix = before.end(), before["unit"] or ""
    window = (original, max(0, at - 12), at)
    if not prefix and text[at] in ".0123456789" and _IDENTIFIER.search(*window) and not _OPERATOR.search(*window):
        return None
    # 5m is a length, but $5m and 5M are millions. 300 K is a temperature.
    letter = re.match(r"[\d.,]+([kKMB])", original[at : at + 16])
    number = read_number(text, at, "kmb" if prefix else letter[1].lower() if letter else "", dot_groups)
    if number is None and (article := re.match(r"an?\b", text[at : at + 3])):
        number = Number(_ONE, at + article.end())
    if number is None:
        return None
    name, end = _unit_after(text, number.end)
    units = unit_names().get(name, ())
    if prefix:
        own = unit_names()[_PREFIXES.get(prefix, prefix)]
        shared = tuple(unit for unit in own if unit in units)
        units, end = shared or own, end if units and units[0].kind == own[0].kind else number.end
    elif not _is_meant(text, at, number.end, name) or (not units and _IDENTIFIER_END.match(original, end)):
        return None
    amount, slack = number.value, _slack(number, bool(before["rough"]) or text.startswith("左右", end), units)
    if units and units[0].kind == "duration" and (half := AND_A_HALF.match(text, end)):
        amount, end, slack = amount + Fraction(1, 2), half.end(), _ZERO
    elif units and (tenths := _SHORT_TENTHS.match(text, end)):
        amount, end = amount + Fraction(integer(tenths[0]), 10), tenths.end()
    start = before.start("value")
    subtracts = bool(before["sign"]) and 0 < last_end >= start - 1 and text[last_end:start] in ("", " ")
    if subtracts:
        start = before.end("sign")
    elif before["sign"] or before["inner"]:
        amount = -amount
    value = Value(start, end, units[0].kind if units else "number", amount, amount, units, slack, scale=number.scale)
    written = text[at : number.end]
    if name in ("年", "년") and 100 <= amount <= 2200 and re.fullmatch(rf"[\d{HAN}]+", written):
        return replace(value, kind="date", readings=((int(amount), None, None),))
    if not units and start == at and re.fullmatch(r"\d{1,9}(?:\.\d{1,9})?", written):
        return _maybe_version(replace(value, readings=(_dotted(written),)), original, bool(before["rough"]))
    return value


def _unit_after(text: str, at: int) -> tuple[str, int]:
    """The longest name of a unit that follows a number, and where it ends."""
    gap = _UNIT_GAP.match(text, at)
    start, names = gap.end() if gap else at, unit_names()
    if degrees := _DEGREES.match(text, start):
        return f"°{degrees[1] or ''}", degrees.end() if degrees[1] else start + len(degrees[0].rstrip(" *_`"))
    for end in range(min(start + 28, len(text)), start, -1):
        if (name := text[start:end]) in names and not _WORD_GOES_ON.match(text, end):
            is_decade = name == "s" and start == at and text[at - 1] == "0" and text[max(0, at - 4) : at].isdigit()
            is_height = name == "'" and text[end : end + 1].isdigit()
            is_word = name in _ALSO_WORDS and (name in "'\"" or _PHRASE_GOES_ON.match(text, end)) and not is_height
            if name == '"' and "'" in text[max(0, at - 4) : at]:
                is_word = False
            if not is_decade and not is_word:
                return name, end + ("{" in text[at:start] and text.startswith("}", end))
    return "", at


def _is_meant(text: str, at: int, end: int, unit: str) -> bool:
    """Whether a word that can be a number is one here, unlike those in "no one", "twice a day", 一些 and 四川."""
    written = text[at:end]
    if at < 4 and len(text) < end + 4 and not re.search(r"\w", text[:at] + text[end:].lstrip("个個")):
        return written not in ("a", "an")
    if written in ("a", "an"):
        lasts = unit in ("minute", "hour", "day", "week", "month", "year", "decade")
        return lasts and bool(_LASTING.search(text, max(0, at - 8), at) or AND_A_HALF.match(text, end + 1 + len(unit)))
    if written in ("half", "half a", "half an", "半"):
        return bool(unit)
    if written == "one":
        return bool(unit) or not _PRONOUN.match(text, at)
    if len(written) == 1 and written in f"{HAN}十":
        if _HAN_RANGE.match(text, at):
            return True
        is_article = written == "一" and not unit and text[at - 1 : at] != "第"
        return not is_article and (is_numeral(text, at) or len(unit) > 1 or text[at - 1 : at] == "负")
    return not (len(written) == 2 and written[0] in HAN and written[1] in HAN)  # 两三 is "two or three".


def _slack(number: Number, rough: bool, units: tuple[Unit, ...]) -> Fraction:
    """A number may be rounded if it has three digits, or two and a decimal point or a scale. 2 is not 2.4."""
    digits_needed = 3 if number.step == 1 else 2
    slack = number.step / 2 if number.value >= number.step * 10 ** (digits_needed - 1) else _ZERO
    if rough:
        return max(slack, _roundness(number.value, _ROUGH_ERROR))
    if number.value >= 10_000 and units and units[0].kind != "money":
        return max(slack, _roundness(number.value, _MEASUREMENT_ERROR))
    return slack


def _maybe_version(number: Value, original: str, rough: bool) -> Value:
    before = _NAME_BEFORE.search(original, max(0, number.start - 20), number.start)
    if len(number.readings[0]) == 1 or rough or not before:
        return number
    name = before["name"]
    is_name = name[0].isupper() and len(name) > 1
    if _SOFTWARE.search(name.lower()[-5:] if not name.isascii() else "") or _SOFTWARE.fullmatch(name.lower()):
        return replace(number, kind="version")
    return replace(number, named=is_name or (not name[1:].islower() and len(name) > 2))


def _joined(text: str, amounts: Iterator[Value], ranges: bool) -> Iterator[Value]:
    last = next(amounts, None)
    for value in amounts:
        assert last
        if both := (_range if ranges else _compound)(text, last, value):
            last = both
        else:
            yield last
            last = value
    if last:
        yield last


def _compound(text: str, first: Value, second: Value) -> Value | None:
    """One amount in two units, such as 1 hour 30 minutes, given in the smaller."""
    if not (first.kind == second.kind != "date" and first.units and _AND.fullmatch(text, first.end, second.start)):
        return None
    large, small = first.units[0], second.units[0]
    if large.currency != small.currency or small.size >= large.size or large.zero or first.low.denominator > 1:
        return None
    if not 0 <= second.low * small.size < large.size or first.low < 0:
        return None
    amount = large.convert(first.low, small) + second.low
    return replace(second, start=first.start, low=amount, high=amount)


def _range(text: str, first: Value, second: Value) -> Value | None:
    """Two amounts as the ends of a range, unless they are years, a subtraction, or a change from one to the other."""
    link = _TO.fullmatch(text, first.end, second.start)
    if not link or first.low != first.high or {first.kind, second.kind} & {"date", "version"}:
        return None
    window = (text, max(0, first.start - 32), first.start)
    if (link["and"] and not _BETWEEN.search(*window)) or _NO_RANGE_BEFORE.search(*window):
        return None
    if _NO_RANGE_AFTER.match(text, second.end) or (link[0] == " - " and "=" in text[window[1] : first.start]):
        return None
    if first.readings and second.readings and 1000 <= first.low <= second.low <= 2200:
        return None
    low, ends = first.low, second if second.units else first
    if first.scale == 1 and low * second.scale < second.low:
        low *= second.scale
    if first.units and second.units and not set(first.units) & set(second.units):
        if first.kind != second.kind or first.kind == "money":
            return None
        low = first.units[0].convert(low, second.units[0])
    return Value(first.start, second.end, ends.kind, low, second.low, ends.units) if low < second.low else None
