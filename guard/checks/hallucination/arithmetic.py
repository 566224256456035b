"""Whether a value that the context does not hold follows from those that it does."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise, permutations, product

import numpy as np
from numpy.typing import NDArray

from guard.text.values import Value

Floats = NDArray[np.float64]

_MOST_TERMS, _MOST_FACTORS, _MOST_RATES = 14, 8, 3
_SMALLEST, _LARGEST = Fraction(1e-15), 10**15
_DAY_S, _MONTH_S = 86_400, 2_629_800
_WAKING_HOURS, _LIKELY_DATES = 16, 100
"""Among how many values a wrong whole hour falls, and any other wrong time or date."""
_ANY_YEAR = 2001
_OPERATOR = re.compile(r"[^\d()=+×*/÷−-]{0,16}?(?:([+×*/÷−=])| ([x-]) )[^\w()=+×*/÷−-]{0,4}")
_PARTED = re.compile(r"[,;:，；：。]")


def coincidence(value: Value, operands: Sequence[Value]) -> float:
    """The chance that some calculation would give this value by luck, or 1 where none gives it.

    Enough operations on enough numbers reach any small round figure, so a fit proves as much as it is unlikely.
    The `operands` come with the likeliest first.
    """
    operands = [one for one in operands if not one.low or _is_sane(one)]
    if value.kind in ("date", "time"):
        results = set(_dates(operands) if value.kind == "date" else _times(operands))
        fits = any(value.matches(Value(0, 0, value.kind, readings=(result,))) for result in results)
        on_the_hour = value.kind == "time" and not value.readings[0][1]
        return min(1, len(results) / (_WAKING_HOURS if on_the_hour else _LIKELY_DATES)) if fits else 1
    if value.kind == "version" or value.low != value.high or not _is_sane(value):
        return 1
    target = abs(float(value.low))
    for results_so_far in _amounts(value, operands):
        found = np.setdiff1d(np.abs(results_so_far).round(6), [abs(float(one.low)) for one in operands])
        if (np.abs(found - target) <= max(float(value.slack), 0.005) + 1e-9).any():
            step = _step(target)
            rivals = np.unique((found[(found > target / 2) & (found < 2 * target)] / step).round(2))
            return min(1, float(np.sum(rivals % 1 == 0) or 1) * step / (1.5 * target))
    return 1


def _is_sane(value: Value) -> bool:
    return abs(value.low) > _SMALLEST and abs(value.high) < _LARGEST


def _step(amount: float) -> float:
    """The gap between amounts that are as round as this one. Prices tend to be multiples of 5."""
    steps = (step for step in (1000, 100, 10, 5, 1, 0.1) if step <= max(1, amount / 4))
    return next((step for step in steps if math.isclose(amount, round(amount / step) * step)), 0.01)


def _amounts(value: Value, operands: Sequence[Value]) -> Iterator[Floats]:
    """Totals and multiples, then the results of any one step, then those of two."""
    amounts = [one for one in operands if one.kind not in ("date", "time", "version") and one.low]
    terms = np.array([_in_unit_of(value, one) for one in dict.fromkeys(amounts) if _adds_to(value, one)][:_MOST_TERMS])
    if value.kind != "money":  # two items may cost the same, but a period or a size that is said twice is one fact
        terms = np.array(list(dict.fromkeys(terms)))
    others = (float(one.low) for one in amounts if one.kind == "number" or one.kind not in (value.kind, "percent"))
    factors = np.array(list(dict.fromkeys(others))[:_MOST_FACTORS])
    rates = np.array([float(one.low) / 100 for one in amounts if one.kind == "percent"][:_MOST_RATES])
    scales = np.concatenate([factors, 1 / factors, rates, 1 - rates, 1 + rates])

    def extended(results: Floats) -> Floats:
        return np.concatenate([np.outer(results, scales), np.add.outer(results, [*terms, *-terms])], axis=None)

    totals = np.cumsum([0, *terms])
    runs = [totals[end] - totals[start] for start in range(len(terms)) for end in range(start + 2, len(terms) + 1)]
    paired = [a + sign * b for a, b in permutations(terms, 2) for sign in (1, -1)]
    first = [*np.outer(terms, scales).flat, *paired, *runs, *terms[::2].cumsum()[1:], *terms[1::2].cumsum()[1:]]
    first += _spans(value, operands)
    if value.kind == "percent":
        wholes = [float(one.low) for one in amounts if one.kind != "percent"][:_MOST_FACTORS]
        first += [100 * part / whole - less for part, whole in permutations(wholes, 2) for less in (0, 100)]
        first += [*(100 - terms)]
    elif value.kind != "money":
        first += [a / b for a, b in permutations([float(one.low) for one in amounts][:_MOST_FACTORS], 2)]
    yield np.concatenate([runs, np.outer(terms, factors)], axis=None)
    yield np.array(first)
    yield extended(np.unique(first))


def _adds_to(value: Value, other: Value) -> bool:
    return value.kind == other.kind or "number" in (value.kind, other.kind)


def _in_unit_of(value: Value, other: Value) -> float:
    converts = value.units and other.units and value.kind != "temperature"
    return float(other.units[0].convert(other.low, value.units[0]) if converts else other.low)


def _days(operands: Sequence[Value]) -> list[date]:
    found = []
    for year, month, day in (one.readings[0] for one in operands if one.kind == "date"):
        if month and day and 0 <= (year or 0) < 9000:
            found.append(date(year or _ANY_YEAR, month, 1) + timedelta(day - 1))
    return found[:_MOST_FACTORS]


def _minutes(operands: Sequence[Value]) -> list[int]:
    clocks = (one.readings[0] for one in operands if one.kind == "time")
    return [60 * (hour or 0) + (minute or 0) for hour, minute in clocks][:_MOST_FACTORS]


def _seconds(operands: Sequence[Value]) -> list[int]:
    ends = (end * one.units[0].size for one in operands if one.kind == "duration" for end in (one.low, one.high))
    return list(dict.fromkeys(map(round, ends)))[:_MOST_FACTORS]


def _dates(operands: Sequence[Value]) -> Iterator[tuple[int | None, ...]]:
    """A date plus or minus a duration, in calendar days, working days or months."""
    for start, seconds, sign in product(_days(operands), _seconds(operands), (1, -1)):
        if seconds % _MONTH_S == 0:
            year, month = divmod(12 * start.year + start.month - 1 + sign * seconds // _MONTH_S, 12)
            ends = [(year, month + 1, start.day)]
        elif seconds % _DAY_S == 0 and abs(days := sign * seconds // _DAY_S) < min(10_000, start.toordinal() / 2):
            working_day = date.fromisoformat(str(np.busday_offset(start, days, "backward")))
            ends = [(end.year, end.month, end.day) for end in (start + timedelta(days), working_day)]
        else:
            continue
        yield from ((None if start.year == _ANY_YEAR else year, month, day) for year, month, day in ends)


def _times(operands: Sequence[Value]) -> Iterator[tuple[int | None, ...]]:
    for start, seconds, sign in product(_minutes(operands), _seconds(operands), (1, -1)):
        yield divmod((start + sign * seconds // 60) % (24 * 60), 60)


def _spans(value: Value, operands: Sequence[Value]) -> list[float]:
    """The time between two dates or two times of day."""
    if value.kind not in ("duration", "number"):
        return []
    seconds = [(a - b).days * _DAY_S for a, b in permutations(_days(operands), 2)]
    seconds += [60 * ((a - b) % (24 * 60)) for a, b in permutations(_minutes(operands), 2)]
    return [span / float(value.units[0].size if value.units else _DAY_S) for span in seconds]


def working(text: str, found: Sequence[Value]) -> dict[Value, bool]:
    """The result of each calculation that the text shows, and whether it is right.

    One that may be only a part of a longer one, since brackets or other values adjoin it, is never called wrong.
    """
    gaps = [text[a.end : b.start] for a, b in pairwise(found)]
    signs = [(sign := _OPERATOR.fullmatch(gap)) and (sign[1] or sign[2]) for gap in gaps]
    checked = {}
    for end in (at for at, sign in enumerate(signs) if sign == "="):
        start = end
        while start and signs[start - 1] not in (None, "="):
            start -= 1
        *operands, result = found[start : end + 2]
        if start == end or not _plain([*operands, result]):
            continue
        if (amount := _evaluated(operands, [sign or "" for sign in signs[start:end]], result)) is None:
            continue
        adjoining = gaps[max(0, start - 1) : start] + gaps[end + 1 : end + 2]
        has_unknown = text[operands[0].end : operands[0].end + 2] in ("x ", "y ", "n ")
        stands_alone = not has_unknown and all(map(_PARTED.search, adjoining))
        if (right := _is_result(amount, result)) or stands_alone:
            checked[result] = right
    return checked


def _is_result(amount: float, result: Value) -> bool:
    """People round either way, leave out a sign or a scale, and give a share with or without multiplying by 100."""
    stated = float(result.low)
    meant = abs(amount), abs(amount) * float(result.scale), abs(amount) * (100 if result.kind == "percent" else 1)
    last_digit = min(_step(stated), float(result.scale))
    return any(abs(one - stated) < max(float(result.slack), last_digit if one % 1 else 0.005) for one in meant)


def _plain(values: Sequence[Value]) -> bool:
    """Single amounts, with one unit for each kind."""
    units = {value.units for value in values if value.units}
    single = all(value.low == value.high and value.low > 0 and _is_sane(value) for value in values)
    return single and len(units) == len({one[0].kind for one in units})


def _evaluated(operands: Sequence[Value], signs: Sequence[str], result: Value) -> float | None:
    """None where a percentage is added to an amount, which people mean in two ways."""
    if signs[0] in "+-−" and (operands[0].kind == "percent") != (result.kind == "percent"):
        return None
    amounts = [float(one.low) / (100 if one.kind == "percent" else 1) for one in operands]
    sums = [amounts[0]]
    for sign, amount, operand in zip(signs, amounts[1:], operands[1:], strict=True):
        if sign in "×*x/÷":
            sums[-1] *= 1 / amount if sign in "/÷" else amount
        elif (operand.kind == "percent") != (result.kind == "percent"):
            return None
        else:
            sums.append(amount if sign == "+" else -amount)
    return sum(sums)
