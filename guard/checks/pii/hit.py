"""What the detectors share."""

import re
from typing import Literal, NamedTuple

Entity = Literal["email", "phone", "card", "iban", "us_ssn", "cn_id", "secret"]

# A number that goes on, or is part of a decimal, a hash or a name in code, is some other number.
NUMBER_START = r"(?<![A-Za-z0-9])(?<![A-Za-z0-9]_)(?<![0-9]\.)"
NUMBER_END = r"(?![A-Za-z0-9]|_[A-Za-z0-9]|\.[0-9])"

_CUE_REACH = 48


class Hit(NamedTuple):
    entity: Entity
    start: int
    end: int
    value: str
    """The same however the value was written: no separators, no country code, an email in lower case."""


def cued(cue: re.Pattern[str], sentence: str, start: int, end: int) -> bool:
    """Whether words near a bare number say what it is."""
    return cue.search(sentence, max(0, start - _CUE_REACH), end + _CUE_REACH // 2) is not None
