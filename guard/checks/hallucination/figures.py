"""A claim's numbers, amounts, dates and times, each held against the context's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from guard.checks.hallucination.arithmetic import coincidence, working
from guard.checks.hallucination.words import words
from guard.text.units import unit_names
from guard.text.values import Value, values

Standing = Literal["quoted", "told", "derived", "rounded", "elsewhere", "other_sign", "mismatched", "novel"]
"""A value is `quoted` from its passages, `told` by the user or found `elsewhere` in the context. A `mismatched` one
is the wrong result of shown working, stands in the place of a passage's value among the same words, or has that
value's digits with another sign, unit, currency, scale or half of the day."""

_MOST_VALUES = 40
_LUCKY = 0.4
"""A calculation that is this likely to fit by luck shows nothing."""
SURELY_DERIVED = 0.2
_NEARBY = 60
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")
_CLAUSE_END = re.compile(r"[.!?,;] |[。！？，；]")
_ROUNDING = 0.05
_CURRENCY_CODE = re.compile(r"\b[A-Z]{3}\b")


@dataclass(frozen=True)
class Figure:
    value: Value
    standing: Standing
    luck: float = 0.0
    """For a derived value, the chance that the calculation fits by luck."""
    misplaced: bool = False
    """For a quoted value, whether the words beside it in the claim stand beside another value in the passages."""


@dataclass(frozen=True)
class Sources:
    passages: str
    others: Sequence[Value]
    """Those of the passages that come next in bearing on the claim."""
    words: set[str]
    """The claim's words that the context has."""
    told: Sequence[Value]
    earlier: Sequence[Value]
    """Those of the answer's earlier claims, which are judged on their own."""


def same(ours: Value, theirs: Value) -> bool:
    """Two ranges must share their ends, and not merely overlap."""
    if ours.low != ours.high and theirs.low != theirs.high and ours.units == theirs.units:
        return (ours.low, ours.high) == (theirs.low, theirs.high)
    return ours.matches(theirs)


def among(value: Value, others: Sequence[Value]) -> bool:
    return any(same(value, other) for other in others)


def figures(claim: str, sources: Sources) -> list[Figure]:
    if not (ours := values(claim)[:_MOST_VALUES]):
        return []
    near = values(sources.passages)
    shown, held = working(claim, ours), set(words(sources.passages))
    told, earlier = sources.told[::-1], sources.earlier[::-1][:_MOST_VALUES]
    rest = cache(lambda: [one for one in sources.others if not among(one, near)])

    def place(value: Value) -> Figure:
        if value in shown:
            return Figure(value, "derived" if shown[value] else "mismatched")
        if among(value, near):
            standing: Standing = "mismatched" if _other_currency(value, near, sources.passages) else "quoted"
            return Figure(value, standing, misplaced=_misplaced(value, claim, near, sources.passages))
        twins = [other for other in near if _same_digits(value, other) and not among(other, ours)]
        if among(value, sources.told):
            return Figure(value, "told")
        known = among(value, sources.others)
        if any(other.low * value.low < 0 for other in twins):
            # Words of the claim's own, such as "fell" or "below zero", may carry the sign.
            return Figure(value, "mismatched" if _around(claim, value) <= held else "other_sign")
        written = set(words(claim[value.start : value.end]))
        other_unit = value.units and any(other.units and other.low == value.low for other in near)
        if written and written <= held and not (twins or other_unit):
            return Figure(value, "quoted")  # as a part of something, such as the day of a date
        own = [other for other in ours if other is not value]
        unrepeated = [other for other in near if not among(other, own)]
        attempts = [*own, *unrepeated, *told, *earlier], [*own, *told[:3], *near, *rest()]
        luck = 1.0 if known else min(n * coincidence(value, operands) for n, operands in enumerate(attempts, 1))
        around = _around(claim, value)
        if (
            not known
            and luck > SURELY_DERIVED
            and any(not around or around & _around(sources.passages, t) for t in twins)
        ):
            return Figure(value, "mismatched")
        if known or (value.kind in ("number", "date") and written and written <= sources.words):
            return Figure(value, "elsewhere")
        rivals = (other for other in near if other.kind == value.kind and not among(other, ours))
        replaces = len(around) > 1 and any(around <= _around(sources.passages, other) for other in rivals)
        if luck < _LUCKY and not (replaces and value.kind == "number"):  # such as a year, which a sum fits by luck
            return Figure(value, "derived", luck)
        if any(_rounds(other, value) for other in near):
            return Figure(value, "rounded")
        return Figure(value, "mismatched" if replaces else "novel")

    return [place(value) for value in ours]


def _around(text: str, value: Value, end: re.Pattern[str] = _SENTENCE_END) -> set[str]:
    """The words beside a value, which say what it is the value of."""
    before = end.split(text[max(0, value.start - _NEARBY) : value.start])[-1]
    return set(words(f"{before} {end.split(text[value.end : value.end + _NEARBY])[0]}"))


def _misplaced(value: Value, claim: str, near: Sequence[Value], passages: str) -> bool:
    alike = [other for other in near[:_MOST_VALUES] if same(value, other) or other.kind == value.kind]
    if len(alike) < 2:
        return False
    ours = set(filter(str.isalpha, _around(claim, value, _CLAUSE_END)))
    fits = sorted((len(ours & _around(passages, other, _CLAUSE_END)), same(value, other)) for other in alike)
    return not fits[-1][1]


def _same_digits(ours: Value, theirs: Value) -> bool:
    if ours.kind == theirs.kind == "time":
        (hour, minute), (other_hour, other_minute) = ours.readings[0], theirs.readings[0]
        return ((hour or 0) % 12, minute or 0) == ((other_hour or 0) % 12, other_minute or 0)
    comparable = ours.kind == theirs.kind or "number" in (ours.kind, theirs.kind)
    scaled = (
        ours.kind == theirs.kind != "number"
        or ours.low * theirs.low < 0
        or (theirs.scale != 1 and (ours.units or ours.scale != 1))
    )
    return bool(comparable and scaled and ours.low and abs(ours.low / ours.scale) == abs(theirs.low / theirs.scale))


def _other_currency(value: Value, near: Sequence[Value], passages: str) -> bool:
    """A record's bare amounts are in the currency that it names."""
    if value.kind != "money" or any(other.kind == "money" for other in near):
        return False
    named = (unit for code in _CURRENCY_CODE.findall(passages) for unit in unit_names().get(code.lower(), ()))
    currencies = {unit.currency for unit in named if unit.currency}
    return bool(currencies) and currencies.isdisjoint(unit.currency for unit in value.units)


def _rounds(exact: Value, rough: Value) -> bool:
    """As in "over 48,000". A year is never rounded."""
    is_round = rough.low % 10 == 0 or (rough.low % 1 == 0 and exact.low % 1 != 0) or rough.scale != 1
    is_year = exact.kind == "number" and 1000 <= exact.low <= 2200
    close = abs(exact.low - rough.low) < abs(exact.low) * _ROUNDING if abs(exact.low) < 10**15 else False
    return exact.comparable(rough) and is_round and close and not is_year


def respelled(claim: str, found: Sequence[Figure], premise: str) -> str:
    """The claim with its values written as the premise writes them, since NLI takes 13:25 to contradict 1:25 PM."""
    theirs = values(premise) if found else []
    for value in reversed([figure.value for figure in found if figure.standing == "quoted"]):
        kinds = (value.kind, "number") if value.kind == "percent" else (value.kind,)
        equal = [t for t in theirs if t.kind in kinds and (t.low == t.high) == (value.low == value.high)]
        spellings = [premise[other.start : other.end] for other in equal if same(value, other)]
        if spellings and claim[value.start : value.end] not in spellings:
            claim = claim[: value.start] + spellings[0] + claim[value.end :]
    return claim
