"""Phone numbers in one sentence."""

import re
import sys
from collections.abc import Iterator, Sequence

from phonenumbers import Leniency, PhoneNumberMatch, PhoneNumberMatcher, national_significant_number

from guard.checks.pii.hit import NUMBER_END, NUMBER_START, Hit
from guard.checks.pii.naming import Names, Passage

_ENOUGH_DIGITS = re.compile(r"[0-9](?:[ ().-]{0,3}[0-9]){6}")
# The matcher would take the next cell of a row for an extension, or for more of the number.
_CELL_BREAK = re.compile(r"[,;](?= ?[0-9])|(?<=[0-9]{4} ) (?= *+[0-9]{1,2}\b| *+[0-9]{5})")
_UNCLOSED_BRACKET = re.compile(r"[\[(][^\])]*")
_STARTS = re.compile(rf"{NUMBER_START}(?<![0-9]-)")
_ENDS = re.compile(NUMBER_END)
_CHINESE_MOBILE = re.compile(r"1[3-9][0-9]{4}(?!00000)[0-9]{5}")
_GROUPED = re.compile(
    r"""(?:1[ .-]?)? (?: \(\d{3}\)[ -]?\d{3}[ .-] | \d{3}[ -]\d{3}- | \d{3}\.\d{3}\. ) \d{4}
    | 1\d\d[ .-]\d{4}[ .-]\d{4} | [48]00-\d{3,4}-\d{3,4} | \(?0\d{1,4}\)?[ -]?\d{2,4}(?:[ -]?\d{2,4}){1,3}""",
    re.VERBOSE,
)
_INTEGER_LIMITS = ("2147483647", "2147483648")
_PHONE = Names(
    nouns=r"""(?<!\bi)phones? | t[eé]l[eé]fon | (?<![a-z]) (?: t[eé]l | cell | mobile | fax | whatsapp | hotline
        | landline | contacts? | caller[ _]?id | (?:call|text|reach)\ (?:me|us|him|her|them) ) (?![a-z])
        | 电话 | 電話 | 手机 | 手機 | 致电 | 拨打 | 联系(?:方式)? | 热线 | 传真 | 座机 | телефон | 전화""",
    hints=r"""(?<![a-z]) (?:call(?:ed|ing)?|dial|text|sms|reach(?:ed)?) (?![a-z])
        | (?:his|her|their|my|your|our|'s)\ number | 号码""",
    codes=r"(?<![a-z])id | (?-i:(?<=[a-z])I[Dd])",
)


def phones(passage: Passage, regions: Sequence[str]) -> Iterator[Hit]:
    """Numbers that a numbering plan allows: any country's with a `+`, else those of `regions`.

    Most ten-digit numbers are valid somewhere, so one must also be written like a phone number or be called one.
    """
    if not _ENOUGH_DIGITS.search(passage.text):
        return
    text = _CELL_BREAK.sub("|", passage.text)
    for region in regions or (None,):
        for match in PhoneNumberMatcher(text, region, Leniency.VALID, max_tries=sys.maxsize):
            if _meant_as_phone(match, passage):
                # The matcher takes in the bracket that opens a link or an aside, but not the one that closes it.
                start = match.start + bool(_UNCLOSED_BRACKET.fullmatch(match.raw_string))
                yield Hit("phone", start, match.end, national_significant_number(match.number))


def _meant_as_phone(match: PhoneNumberMatch, passage: Passage) -> bool:
    written = match.raw_string
    if "+" in written[:2]:
        return True
    if not (_STARTS.match(passage.text, match.start) and _ENDS.match(passage.text, match.end)):
        return False
    if (written.count(".") == 1 and not _GROUPED.match(written)) or written in _INTEGER_LIMITS:
        return False
    called = passage.calls(match.start, match.end, _PHONE)
    if not written.isdigit() and _GROUPED.match(written):
        return called != "code" or ")" in written
    return called == "own" or (called is None and _CHINESE_MOBILE.fullmatch(written) is not None)
