"""What the text around a number calls it: a kind of personal data, a code such as an order number, or an amount."""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from guard.checks.pii.markup import words
from guard.text.units import unit_names

Called = Literal["own", "code", "amount"]
"""`own` is the kind that was asked about. `amount` is the weaker of the other two: `Sales:` heads a sum of money as
well as a phone number, so it says nothing against a value that is grouped like one or has a check digit."""

_REACH = 48
_REACH_WITH_MARKUP = 240

# What may stand between a name and its value, as in `Order no. (web): "…"` or `营收约为…`.
_JOINER = r"""(?: \([^()]{1,16}\) | [\s:=\#"'_>\[(.-] | [号码是为约达至到了共计有] | 人民币 | 如下
    | (?:number|num|no|nr|id|code|is|was|are|were|of|about|reached|totall?ed)s?(?![a-z]) ){0,12}+ \Z"""
_RECORD = """(?: order | invoice | tracking | serial | ticket | transaction | ref(?:erence)? | confirmation | booking
    | shipment | receipt | batch | part | model | product | item | build | version )"""
_CODE = rf"""(?<![a-z]) (?: {_RECORD} [ _]? (?:\#|number|num|no|nr|id|code) | isbn | sku | imei | ean | upc | gtin
        | barcode | time[ _]?stamp )s?
    | 单号 | 编号 | 编码 | 流水号 | 序列号 | 交易号 | 发票号 | 批次号 | 货号 | 条形?码 | 时间戳"""
_AMOUNT = rf"""(?<![a-z]) (?: amount | (?:sub)?total | sum | revenue | sales | profit | income | price | cost | budget
        | balance | assets | population | count | quantity | users | views | size | bytes | {_RECORD} )s?
    | [额量数值价费] | 营收 | 收入 | 支出 | 利润 | 资产 | 负债 | 成本 | 费用 | 预算 | 价格 | [合总共]计 | 人口 | 订单"""
_COUNTERS = r"""[万亿] | (?:人次?|次|个|件|股|条|台|吨|毫?秒)(?![\u4e00-\u9fff])
    | (?:people|users|views|shares|rows|records|units|times|tokens|ms|(?:milli)?seconds)(?![a-z])"""
_UNITS_THAT_ARE_WORDS = ("won", "real", "bit")
_CURRENCY_BEFORE = re.compile(r"(?:[$¥€£₹₩]|(?<![A-Za-z])(?:USD|CNY|RMB|EUR|GBP|JPY)|人民币) ?\Z")
_IN_BRACKETS = re.compile(r"\((?:in )?([^()]{1,16})\)\W{0,4}\Z")
# In "the phone for this order is …", the number is the phone's.
_OWNER = re.compile(r"\b(?:for|on|of|with) (?:the|this|that|your|his|her|their) \w{1,16}(?::| is| was) ?\Z", re.I)


def ending_in(names: str) -> re.Pattern[str]:
    """Matches where one of these names is the last thing said. `names` is a verbose pattern."""
    return re.compile(f"(?:{names}) {_JOINER}", re.VERBOSE | re.IGNORECASE)


_AMOUNT_NAME = ending_in(_AMOUNT)


class Names:
    """The words for one kind of number, as verbose patterns.

    `nouns` count anywhere near it and in its labels, and `hints` only in its sentence. `codes` name what it is not.
    """

    def __init__(self, nouns: str, hints: str = "(?!)", codes: str = "(?!)") -> None:
        self.noun = re.compile(nouns, re.VERBOSE | re.IGNORECASE)
        self.near = re.compile(f"{nouns} | {hints}", re.VERBOSE | re.IGNORECASE)
        self._own = ending_in(nouns)
        self._code = ending_in(f"{_CODE} | {codes}")

    def last_in(self, text: str) -> Called | None:
        """What the last words of this text name."""
        if self._own.search(text) or (_OWNER.search(text) and self.noun.search(text)):
            return "own"
        if self._code.search(text):
            return "code"
        unit = _IN_BRACKETS.search(text)
        return "amount" if _AMOUNT_NAME.search(text) or (unit and _unit().match(unit[1])) else None


class Passage(NamedTuple):
    """One sentence, and a way to ask for the labels that its table or list gives to an offset in it."""

    text: str
    labels: Callable[[int], list[str]]

    def calls(self, start: int, end: int, names: Names) -> Called | None:
        """What this number is said to be. The closest evidence decides."""
        in_row = self.text[max(0, start - _REACH_WITH_MARKUP) : start].rpartition("</tr>")[2]
        before = words(in_row)[-_REACH:]
        after = words(self.text[end : end + _REACH_WITH_MARKUP])[: _REACH // 2]
        if called := names.last_in(before):
            return called
        if _CURRENCY_BEFORE.search(before) or _unit().match(after):
            return "amount"
        for label in self.labels(start):
            if called := names.last_in(label):
                return called
            if names.noun.search(label):
                return "own"
        return "own" if names.near.search(before) or names.near.search(after) else None


@cache
def _unit() -> re.Pattern[str]:
    """Only units that follow eleven digits in practice, since 周 and "in" also follow phone numbers."""
    names = (name for name, units in unit_names(("en", "zh")).items() if units[0].kind in ("money", "data", "percent"))
    spelt = "|".join(re.escape(name) for name in names if name not in _UNITS_THAT_ARE_WORDS)
    return re.compile(rf"(?:{spelt})(?![a-z0-9]) | {_COUNTERS}", re.VERBOSE | re.IGNORECASE)
