"""Email addresses and phone numbers in one sentence."""

import re
import sys
from collections.abc import Iterator, Sequence

from email_validator import EmailNotValidError, validate_email
from phonenumbers import Leniency, PhoneNumberMatch, PhoneNumberMatcher, national_significant_number

from guard.checks.pii.hit import NUMBER_END, NUMBER_START, Hit, cued

_LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
_EMAIL = re.compile(
    rf"""[{_LETTER}0-9] (?:[{_LETTER}0-9_%+-] | \\_ | \.(?!\.) | (?<=[{_LETTER}])'(?=[{_LETTER}])){{0,63}}+
    @ (?:[{_LETTER}0-9-]{{1,63}}+\.){{1,8}} [A-Za-z]{{2,24}}+""",
    re.VERBOSE,
)
_NO_MAILBOX = re.compile(r"git@.*|.*\.(?:png|jpe?g|gif|svg|webp|js|css|json|service)")
_URL_LOGIN = re.compile(r"://[^\s/@]*\Z")

_ENOUGH_DIGITS = re.compile(r"[0-9](?:[ ().-]{0,3}[0-9]){6}")
_STARTS = re.compile(rf"{NUMBER_START}(?<![0-9]-)")
_ENDS = re.compile(NUMBER_END)
_CHINESE_MOBILE = re.compile(r"1[3-9][0-9]{4}(?!00000)[0-9]{5}")
_GROUPED = re.compile(
    r"""(?:1[ .-]?)? (?: \(\d{3}\)[ -]?\d{3}[ .-] | \d{3}[ -]\d{3}- | \d{3}\.\d{3}\. ) \d{4}
    | 1\d\d[ -]\d{4}[ -]\d{4} | [48]00-\d{3,4}-\d{3,4} | \(?0\d{1,4}\)?[ -]?\d{2,4}(?:[ -]?\d{2,4}){1,3}""",
    re.VERBOSE,
)
_PHONE_CUE = re.compile(
    r"phone|(?<![a-z])(?:tel|call(?:ed|ing)?|cell|mobile|fax|dial|text|sms|contact|reach(?:ed)?|whatsapp|hotline)(?![a-z])"
    r"|(?:his|her|their|my|your|our|'s) number|电话|手机|致电|拨打|联系|热线|传真|座机|号码",
    re.IGNORECASE,
)
_OTHER_CUE = re.compile(
    r"(?:order|invoice|tracking|serial|isbn|\bid|订单|单号|编号|流水号)(?: number| no\.| is|[号是为\s:#\"'_*])*\Z",
    re.IGNORECASE,
)


def emails(sentence: str) -> Iterator[Hit]:
    """Addresses by syntax alone. `git@host`, `icon@2x.png` and the login part of a URL are none."""
    if "@" not in sentence:
        return
    for match in _EMAIL.finditer(sentence):
        address = match[0].lower().replace("\\_", "_")  # Markdown escapes underscores
        if _NO_MAILBOX.fullmatch(address) or _URL_LOGIN.search(sentence, max(0, match.start() - 80), match.start()):
            continue
        try:
            validate_email(address, check_deliverability=False, test_environment=True)
        except EmailNotValidError:
            continue
        yield Hit("email", *match.span(), address)


def phones(sentence: str, regions: Sequence[str]) -> Iterator[Hit]:
    """Numbers that a numbering plan allows: any country's with a `+`, else those of `regions`.

    Most ten-digit numbers are valid somewhere, so one must also be written like a phone number or be called one.
    """
    if not _ENOUGH_DIGITS.search(sentence):
        return
    for region in regions or (None,):
        for match in PhoneNumberMatcher(sentence, region, Leniency.VALID, max_tries=sys.maxsize):
            if _meant_as_phone(match, sentence):
                yield Hit("phone", match.start, match.end, national_significant_number(match.number))


def _meant_as_phone(match: PhoneNumberMatch, sentence: str) -> bool:
    written = match.raw_string
    if "+" in written[:2]:
        return True
    if not (_STARTS.match(sentence, match.start) and _ENDS.match(sentence, match.end)):
        return False
    if _OTHER_CUE.search(sentence, max(0, match.start - 24), match.start):
        return False
    if _CHINESE_MOBILE.fullmatch(written) or (not written.isdigit() and _GROUPED.match(written)):
        return True
    return written.count(".") != 1 and cued(_PHONE_CUE, sentence, match.start, match.end)
