"""Whether two conclusions give the same number or date."""

import math
import re
from typing import NamedTuple

from guard.checks.confidence.question import Question
from guard.text.words import NUMBER, normalise

_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "second sec 秒": 1,
        "minute min 分钟": 60,
        "hour hr h 小时 个小时": 3600,
        "day 天": 86400,
        "week 周": 604800,
    },
    "calendar": {"month 个月": 1, "year": 12},
    "length": {
        "mm millimeter millimetre 毫米": 0.001,
        "cm centimeter centimetre 厘米": 0.01,
        "m meter metre 米": 1,
        "km kilometer kilometre 公里 千米": 1000,
        "inch inche 英寸": 0.0254,
        "ft foot feet 英尺": 0.3048,
        "mile 英里": 1609.344,
    },
    "mass": {
        "mcg μg microgram 微克": 1e-6,
        "mg milligram 毫克": 0.001,
        "g gram 克": 1,
        "kg kilogram 公斤 千克": 1000,
        "lb pound 磅": 453.59237,
    },
    "volume": {"ml milliliter millilitre 毫升": 1, "l liter litre 升": 1000},
    "money": {"cent": 1, "dollar": 100},
    "era": {"bc bce": -1, "ad ce": 1},
    "half day": {"am": 1, "pm": -1},
    "degrees": {"°c 摄氏度": 1, "°f 华氏度": -1},
}
_UNITS = {
    name: (kind, size) for kind, sizes in _SIZES.items() for names, size in sizes.items() for name in names.split()
}
_QUANTITY = re.compile(
    rf"(\$)?({NUMBER.pattern}|\bm\d\d?\b) ?(?:(%)|({'|'.join(sorted(_UNITS, key=len, reverse=True))})s?(?![a-z\d]))?"
)
_ROUGHLY = re.compile(r"\b(?:about|around|approx\w*|roughly|nearly)\b|[约≈~]|左右")
_MOST = 12


class Quantity(NamedTuple):
    written: str
    unit: tuple[str, float] | None
    percent: bool
    rough: bool

    def equals(self, other: "Quantity") -> bool:
        if "m" in (self.written[0], other.written[0]):
            return self.written == other.written
        ratio = 1.0
        if self.unit and other.unit and self.unit[0] == other.unit[0]:
            ratio = other.unit[1] / self.unit[1]
        elif self.percent != other.percent and self.written != other.written:
            ratio = 0.01 if other.percent else 100
        if ratio == 1 and "." not in self.written + other.written and not (self.rough or other.rough):
            return self.written == other.written
        return self._rounds(float(other.written) * ratio) or other._rounds(float(self.written) / ratio)

    def _rounds(self, exact: float) -> bool:
        """Whether this is `exact`, or that rounded to three digits or more (two after "about" or a decimal point)."""
        whole, _, decimals = self.written.partition(".")
        places = len(decimals) or (len(whole.rstrip("0")) - len(whole) if self.rough else 0)
        digits = len((whole + decimals).lstrip("-0")) + min(places, 0)
        slack = 0.5 * 10.0 ** min(-places, 300) if digits >= (2 if self.rough or decimals else 3) else 0
        return math.isclose(float(self.written), exact, abs_tol=slack)


def results(text: str, question: Question) -> list[Quantity]:
    """A conclusion's numbers: those after its last `=` or in bold, and where possible not the question's own."""
    bold = " ".join(re.findall(r"\*\*([^*]{1,80})\*\*", text))
    for part in (bold, re.sub(r"<<[^<>]{0,80}>>", "", text).rpartition("=")[2], text):
        plain = re.sub(r"公元前(\d+)", r"\1bc", normalise(part))
        rough = _ROUGHLY.search(plain) is not None
        found = [
            Quantity(number, _UNITS.get("dollar" if dollar else unit), bool(percent), rough)
            for dollar, number, percent, unit in _QUANTITY.findall(plain)[:_MOST]
        ]
        if found:
            return [quantity for quantity in found if quantity.written not in question.numbers] or found
    return []


def same_result(ours: list[Quantity], theirs: list[Quantity]) -> float:
    """1 where one side's numbers are all among the other's, as 1932 is in March 1932. A partial match earns little."""
    fewer, more = sorted((ours, theirs), key=len)
    shared = sum(any(one.equals(other) for other in more) for one in fewer) / len(fewer)
    return 1.0 if shared == 1 else shared / 4
