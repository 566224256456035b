"""Cards, bank accounts and national ID numbers in one sentence, each confirmed by its checksum or issuing rules."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.cn import ric
from stdnum.exceptions import ValidationError
from stdnum.us import itin, ssn

from guard.checks.pii.hit import NUMBER_END, NUMBER_START, Hit, cued

# Lookaheads, so that a candidate that fails does not hide one that starts inside it.
_CARD_SHAPES = [
    re.compile(rf"{NUMBER_START}(?=({shape}){NUMBER_END})")
    for shape in (
        r"[0-9]{13,19}",
        r"[0-9]{4}(?:[ -][0-9]{4}){3}",
        r"[0-9]{4}(?:[ -][0-9]{4}){3}[ -][0-9]{3}",
        r"[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}",
        r"[0-9]{4}(?:[ -][0-9]{4}){2}[ -][0-9]{3}",
    )
]
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                           # Visa
    | (?:5[0-8]|2[2-7])\d{14}                           # Mastercard, Maestro, Mir
    | 3[47]\d{13} | 3[0689]\d{12} | 35\d{14}            # American Express, Diners Club, JCB
    | 6\d{15,18}                                        # UnionPay, Discover""",
    re.VERBOSE,
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}[0-9]{2}(?:[ -]?[A-Za-z0-9]){11,31}))")
_GROUP = re.compile(r"[A-Za-z0-9]+")
_SSN = re.compile(rf"{NUMBER_START}(?<![0-9]-)[0-9]{{3}}([ -]?)[0-9]{{2}}\1[0-9]{{4}}{NUMBER_END}(?!-[0-9])")
_SSN_CUE = re.compile(
    r"(?<![a-z])(?:ssn|itin)(?![a-z])|social[ _]?security|taxpayer|社会?安全?[号码]|社保号", re.IGNORECASE
)
_CN_ID = re.compile(rf"{NUMBER_START}[1-8][0-9]{{5}}[ -]?(?:19|20)[0-9]{{2}}(?:[ -]?[0-9]){{7}}[0-9Xx]{NUMBER_END}")


def _compact(written: str) -> str:
    return written.replace(" ", "").replace("-", "").upper()


def cards(sentence: str) -> Iterator[Hit]:
    for shape in _CARD_SHAPES:
        for match in shape.finditer(sentence):
            number = _compact(match[1])
            if _ISSUED.fullmatch(number) and luhn.is_valid(number):
                yield Hit("card", *match.span(1), number)


def ibans(sentence: str) -> Iterator[Hit]:
    """The words after an IBAN look like more of it, so it ends at the first group that makes it valid."""
    for match in _IBAN.finditer(sentence):
        for group in _GROUP.finditer(sentence, *match.span(1)):
            number = _compact(sentence[match.start() : group.end()])
            if len(number) >= 15 and iban.is_valid(number, check_country=False):
                yield Hit("iban", match.start(), group.end(), number)
                break


def us_ssns(sentence: str) -> Iterator[Hit]:
    """Social Security and taxpayer numbers. They have no checksum, so without hyphens they must be called one."""
    for match in _SSN.finditer(sentence):
        number = _compact(match[0])
        named = match[1] == "-" or cued(_SSN_CUE, sentence, *match.span())
        if named and (ssn.is_valid(number) or itin.is_valid(number)):
            yield Hit("us_ssn", *match.span(), number)


def cn_ids(sentence: str) -> Iterator[Hit]:
    """Resident identity numbers, by check digit and birth date. County codes change, so any is accepted."""
    for match in _CN_ID.finditer(sentence):
        number = _compact(match[0])
        try:
            ric.get_birth_date(number)
        except ValidationError:
            continue
        if ric.calc_check_digit(number) == number[-1]:
            yield Hit("cn_id", *match.span(), number)
