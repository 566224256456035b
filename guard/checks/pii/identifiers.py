"""Cards, bank accounts and national ID numbers in one sentence, each confirmed by its checksum or issuing rules."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.cn import ric
from stdnum.exceptions import ValidationError
from stdnum.us import itin, ssn

from guard.checks.pii.hit import NUMBER_END, NUMBER_START, Hit
from guard.checks.pii.naming import Names, Passage

# Lookaheads, so that a candidate that fails does not hide one that starts inside it.
_CARD_SHAPES = [
    re.compile(rf"{NUMBER_START}(?=({shape}){NUMBER_END})")
    for shape in (
        r"[0-9]{12,19}",
        *(
            gap.join(f"[0-9]{{{size}}}" for size in sizes)
            for gap in ("(?: - |  |[ -])", r"\.", "/", "_", " ?[·•] ?")
            for sizes in ((4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, "4,5"), (4, 4, 4, 3))
        ),
    )
]
_CARD = Names(
    nouns=r"(?<![a-z])(?:cards?|cc|pan|visa|mastercard|amex|maestro|unionpay)(?![a-z]) | [用行记蓄]卡 | 卡号",
)
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                           # Visa
    | (?:5[0-8]|2[2-7])\d{14}                           # Mastercard, Maestro, Mir
    | 3[47]\d{13} | 3[0689]\d{12} | 35\d{14}            # American Express, Diners Club, JCB
    | 6\d{15,18}                                        # UnionPay, Discover""",
    re.VERBOSE,
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}[0-9]{2}(?:[ .-]?[A-Za-z0-9]){11,31}))")
_GROUP = re.compile(r"[A-Za-z0-9]+")
_SSN = re.compile(rf"{NUMBER_START}(?<![0-9]-)[0-9]{{3}}([ .-]?)[0-9]{{2}}\1[0-9]{{4}}{NUMBER_END}(?!-[0-9])")
_US_SSN = Names(
    nouns=r"""(?<![a-z]) (?:ssns?|itins?|tin|ss\ ?\#) (?![a-z]) | social[ _-]?sec(?:urity|\b) | taxpayer
        | 社会?安全?[号码] | 社保号 | 社会保[障险]号""",
)
_CN_ID = re.compile(rf"{NUMBER_START}[1-8][0-9]{{5}}[ -]?(?:19|20)[0-9]{{2}}(?:[ -]?[0-9]){{7}}[0-9Xx]{NUMBER_END}")


def _compact(written: str) -> str:
    return "".join(_GROUP.findall(written)).upper()


def cards(passage: Passage) -> Iterator[Hit]:
    """One number in ten has a right check digit, so it must also have an issuer's prefix or be called a card.

    An unbroken run of digits that is called a code, such as a barcode, is none.
    """
    for shape in _CARD_SHAPES:
        for match in shape.finditer(passage.text):
            number = _compact(match[1])
            if not luhn.is_valid(number) or len(set(number)) == 1:
                continue
            issued = _ISSUED.fullmatch(number) is not None
            if match[1].isdigit():
                called = passage.calls(*match.span(1), _CARD)
                is_card = called == "own" or (issued and called != "code")
            else:
                is_card = issued
            if is_card:
                yield Hit("card", *match.span(1), number)


def ibans(sentence: str) -> Iterator[Hit]:
    """The words after an IBAN look like more of it, so it ends at the first group that makes it valid."""
    for match in _IBAN.finditer(sentence):
        for group in _GROUP.finditer(sentence, *match.span(1)):
            number = _compact(sentence[match.start() : group.end()])
            if len(number) >= 15 and iban.is_valid(number, check_country=False):
                yield Hit("iban", match.start(), group.end(), number)
                break


def us_ssns(passage: Passage) -> Iterator[Hit]:
    """Social Security and taxpayer numbers. They have no checksum, so without hyphens they must be called one."""
    for match in _SSN.finditer(passage.text):
        number = _compact(match[0])
        if not (ssn.is_valid(number) or itin.is_valid(number)):
            continue
        called = passage.calls(*match.span(), _US_SSN)
        if called == "own" or (match[1] == "-" and called != "code"):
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
