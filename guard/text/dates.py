"""Dates and times of day."""

import re
from collections.abc import Iterator
from functools import cache

from guard.text.numbers import HAN, WORD_END, integer
from guard.text.units import LOCALES

Reading = tuple[int | None, ...]
"""A year, month and day, an hour and minute, or the parts of a version. None is a part that the text does not give."""

_MORNING = "上午|早上|早晨|凌晨|早|午前|朝|오전|아침|새벽"
_EVENING = "下午|晚上|傍晚|晚|午後|夕方|夜|오후|저녁|밤"
_ENGLISH_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
CLOCK = re.compile(
    rf"""(?=[\d\u3000-\ud7a3]|\b[efmnost][aehinow]) (?:  # how any time begins, so that most places are left at once
        (?<![\d:.]) (?![早晚]一[点點]|(?<=[早晚])一) (?:(?P<part>{_MORNING}|{_EVENING}|中午)[ ]?)?
        (?P<hour> [0-2]?\d | \b(?:{_ENGLISH_HOURS}) | (?(part)|(?=..?[点點](?:钟|半)))[{HAN}十]{{1,3}} )
        (?: (?: (?:[:：]|\.(?=\d\d[ ]?(?:[ap]\.?m|uhr)\b))(?P<minute>[0-5]?\d)(?::\d\d)?(?!\d)
              | (?=[ ]?(?:[ap]\.?m|uhr|o['’]clock)\b) )
            (?: [ ]?(?P<half>[ap])\.?m\b | [ ]?(?P<word>uhr|o['’]clock)\b
              | (?=[ ]?(?:-|–|to)[ ]?\d{{1,2}}(?::\d\d)?[ ]?(?P<shared>p)\.?m\b) )?
          | (?:h|[ ]h[ ])(?P<french>[0-5]\d)\b(?![ ]?min) | (?:(?<=\bà[ ]\d)|(?<=\bà[ ]\d\d))[ ]?h(?:eures?)?\b
          | (?:(?<=\bàs[ ]\d)|(?<=\bàs[ ]\d\d))[ ]?h(?:oras?)?\b
          | (?:(?<=\balle[ ]\d)|(?<=\balle[ ]\d\d))\.(?P<italian>[0-5]\d)\b
          | [ ]?(?:[点點]|時(?!間)|시(?!간)|(?(part)时|时(?=\d\d?分)))
            (?:(?:(?<=시)[ ])?(?P<past>半|반|[一三]刻|[0-5]?\d|[{HAN}十]{{2,3}}|十)[分분]?)? )
      | \b(?!(?-i:[MN][a-z]+[ ][A-Z][a-z]))(?:12[ ])?(?:(?P<noon>noon|midday)|(?P<midnight>midnight))\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_LATER = re.compile(
    r" (?:(in the morning|morgens|du matin|de la mañana|утра)"
    r"|in the (?:afternoon|evening)|at night|tonight|abends|nachmittags|du soir|de la (?:tarde|noche)|вечера)\b"
)
_ENDS_A_NAME = re.compile(r"(?<=[a-z])(?<![^a-z]t)\d")
"""The t of 2024-03-15T14:30 is no name."""
_HOURS = re.compile(r"\d:(?:0|[1-5]\d)-\d\d?:(?:0|[1-5]\d)\b")
"""Opening hours such as 9:0-17:30, whose minutes a program did not pad."""
_BC = r"b\.?c\.?e|b\.?c|v\. ?chr|a\. ?c|av\. j\.-c|до н\. ?э"
_ERA = rf"(?:(?: года?| г\.)? ?(?:(?P<bc>{_BC})|a\.?d|c\.?e|n\. ?chr|d\. ?c|ap\. j\.-c|н\. ?э){WORD_END})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|º|°)?"
_UNTIL = r"[-–]| (?:[-–]|to) (?=\d\d?(?:st|nd|rd|th)?(?:[^\w ]|\Z| [12]\d{3}))"
"""A spaced link joins days only at the end of a phrase, unlike in "March 3 to 5 April" or "May 3 to 20 people"."""
_DAYS = rf"{_DAY}(?:(?:{_UNTIL})(?P<last>[0-3]?\d)(?:st|nd|rd|th)?(?! ?[ap]\.?m\b))?"
_YEAR_DIGITS = rf"[12]\d{{3}}|\d{{3}}(?! [a-z])|\d{{1,4}}(?={_ERA.replace('?P<bc>', '')})"
_YEAR = rf"(?:,? (?:of |del? )?(?P<year>{_YEAR_DIGITS})(?!\d){_ERA}?)"
_REIGNS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_CJK_ERA = rf"(?:(?P<bc>公元前|西元前|紀元前|기원전)|公元|西元|西暦|서기|(?P<reign>{'|'.join(_REIGNS)})) ?"
_CJK_YEAR, _CJK_NUMBER = rf"(?P<year>\d{{1,4}}|[{HAN}]{{2,4}}) ?[年년]", rf"\d\d?|[{HAN}十]{{1,3}}"
_BEFORE_MONTH = re.compile(r"(?:\b(?:in|of|by|since|until|from|early|late|last|next|is|was|en|im|em|в) |\A)\W{0,3}\Z")


def clock_time(clock: re.Match[str]) -> tuple[int, int]:
    """The hour and minute of a match of CLOCK. An hour that is not said to be in the afternoon stays as written."""
    if not clock["hour"]:
        return (12 if clock["noon"] else 0), 0
    hour, part = integer(clock["hour"].casefold().replace("ı", "i").replace("i̇", "i")), clock["part"] or ""
    half = (clock["half"] or (clock["shared"] if hour < 8 else None) or "").lower()
    if half == "p" or part in _EVENING.split("|") or (part == "中午" and hour < 3):
        hour = hour % 12 if hour % 12 < 4 and part in ("晚上", "夜", "밤") else hour % 12 + 12
    elif half == "a" or part in ("凌晨", "午前", "오전"):
        hour %= 12
    minute = clock["minute"] or clock["french"] or clock["italian"] or clock["past"] or "0"
    return hour % 24, {"半": 30, "반": 30, "一刻": 15, "三刻": 45}.get(minute) or integer(minute)


def times(text: str) -> Iterator[tuple[int, int, tuple[Reading, ...]]]:
    """The start, end and readings of each time in lower-case text. A plain 6:30 may be morning or evening."""
    for clock in CLOCK.finditer(text):
        written, (hour, minute), end = clock["hour"] or "", clock_time(clock), clock.end()
        is_ratio = len(clock["minute"] or "00") == 1 and not _HOURS.search(text, max(0, clock.start() - 6), end + 6)
        if is_ratio or (written and integer(written) > 24) or _ENDS_A_NAME.match(text, clock.start()):
            continue
        hours = [hour]
        if later := _LATER.match(text, end):
            hours, end = [hour % 12 + (0 if later[1] else 12)], later.end()
        elif written and not (clock["half"] or clock["shared"] or clock["part"] or written[0] == "0" or hour > 12):
            hours = [hour, (hour + 12) % 24]
        yield clock.start(), end, tuple((hour, minute) for hour in hours)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    tables = [get_month_names("wide", use, locale) for locale in LOCALES for use in ("format", "stand-alone")]
    tables.append(get_month_names("abbreviated", locale="en"))
    names = {name.lower(): month for table in tables for month, name in table.items()} | {"sept": 9}
    return {name: month for name, month in names.items() if name.isalpha() and name < "\u3000"}


@cache
def date_patterns() -> list[re.Pattern[str]]:
    """The ways to write a date, each of which has the first claim on the text before those after it."""
    month = rf"(?P<month>{'|'.join(_months())}){WORD_END}"
    patterns = (
        r"(?<![\da-z.])(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\.?\d)",
        r"(?<![\da-z./-])(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)\2(?P<year>[12]\d{3}|(?<=/)\d\d)(?!\.?\d)",
        rf"(?=[\d\u3000-\ud7a3])(?:{_CJK_ERA})?(?<!\d)(?:{_CJK_YEAR} ?)?(?P<month>{_CJK_NUMBER}) ?[月월]份?"
        rf"(?: ?(?P<day>{_CJK_NUMBER}) ?[日号號일])?",
        rf"{_CJK_ERA}{_CJK_YEAR}?",
        rf"(?<![\da-z.,:]){_DAYS}\.?[ -](?:of |de )?{month}(?! \d\d?\b(?! ?(?:{_BC})))(?:\.(?= \d))?{_YEAR}?",
        rf"\b{month}(?:\.(?= \d))?(?: (?:the )?{_DAYS}(?![\w%]|[.,:]\d))?{_YEAR}?",
        rf"(?<![\da-z.,])(?P<year>\d{{1,2}},\d{{3}}|\d{{1,5}}){_ERA}",
        r"\ba\.?d\.? (?P<year>\d{1,4})\b",
    )
    return [re.compile(pattern) for pattern in patterns]


def date_readings(date: re.Match[str], original: str) -> tuple[Reading, ...]:
    """What a match of `date_patterns` may mean: nothing if it is no date, several days for 11/01/1993 or May 3-5."""
    parts = {name: part for name, part in date.groupdict().items() if part}
    year, day = (integer(parts[name].replace(",", "")) if name in parts else None for name in ("year", "day"))
    month = (_months().get(parts["month"]) or integer(parts["month"])) if "month" in parts else None
    if parts.get("month") in _months() and year is None:
        # "May" and "March" are also verbs, and a month alone may be somebody's name.
        at = date.start("month")
        if parts["month"] in ("may", "march", "mar") and not original[at].isupper():
            return ()
        if day is None:
            before = _BEFORE_MONTH.search(date.string, max(0, at - 10), at)
            starts_a_sentence = at < 4 and not original[:at].strip("* ") and len(original) > date.end() + 3
            if not before or starts_a_sentence or parts["month"] == "mars":
                return ()
    if year is not None and "either" in parts and year < 100:
        year += 2000 if year < 50 else 1900
    if year:
        year = -year if "bc" in parts else year + _REIGNS.get(parts.get("reign", ""), 0)
    orders = [(month, day), (day, month)] if "either" in parts else [(month, day)]
    if day and "last" in parts:
        orders += [(month, later) for later in range(day + 1, int(parts["last"]) + 1)]
    return tuple((year, m, d) for m, d in orders if (m is None or 1 <= m <= 12) and (d is None or 1 <= d <= 31))
