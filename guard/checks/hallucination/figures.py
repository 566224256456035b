"""Whether a number that the context does not hold still follows from those that it does."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations

from guard.checks.hallucination.words import is_number, is_time, words
from guard.text.units import Unit, unit_names

_DEGREES = re.compile(r"°|℃|℉|degree|celsius|fahrenheit|度", re.IGNORECASE)
_ROUGHLY = re.compile(
    r"\b(?:about|around|approx|rough|near|almost|over|under|than|close)|~|约|近|左右|[多余]|超过", re.I
)
_ARITHMETIC = re.compile(
    r"""\b(?: total | sum | (?:al)?together | combined | comes?[ ]to | adds?[ ]up | in[ ]all | both | more
        | less | fewer | \w+er[ ]than | difference | left | remain | sav(?:e|ing) | average | later | earlier
        | ago | after | by[ ]\W?\d | (?:up|down)[ ]\W?\d | each | would | discount )
      | [=+×] | [共合总多少剩差省均贵] | 便宜 | 增[加长] | 下降""",
    re.IGNORECASE | re.VERBOSE,
)
_WRITTEN = re.compile(
    r"(?<![\d.,:])\d{1,12}(?:[.,:]\d{1,3}){0,4}(?!\d)(?: ?(?:thousand|[mb]illion|[ap]\.m\.|[ap]m\b|[万亿]))?",
    re.IGNORECASE,
)
_MOST_OPERANDS = 10


def restated(claim: str, said: list[str], source: list[str]) -> set[str]:
    """The figures of a claim that are one of the source's, rounded, in other units or on the other clock."""
    given = list(dict.fromkeys(_amounts(source)))
    rough, degrees = bool(_ROUGHLY.search(claim)), bool(_DEGREES.search(claim))
    found = {word for word in said if is_time(word) and _same_time(word, source)}
    for word, unit in _amounts(said):
        for other, other_unit in given:
            value = float(other)
            exact = [-value, value * 100 if abs(value) < 1 else value, value / 100 if "cent" in source else value]
            roundable = "." in other or (value >= 10_000 and word.endswith("00")) or (rough and not _is_year(other))
            if roundable and _rounds_to(value, word, rough):
                found.add(word)
            converted = [value * 1.8 + 32, (value - 32) / 1.8] if degrees else []
            if unit and other_unit and unit != other_unit and unit.kind == other_unit.kind:
                converted.append(value * float(other_unit.size / unit.size))
            if float(word) in exact or any(_rounds_to(x, word, rough) or _near(x, word) for x in converted):
                found.add(word)
    return found


def respelled(claim: str, premise: str) -> str:
    """The claim with its figures written as the premise writes them, since NLI takes 13:25 to contradict 1:25 PM."""
    if not _WRITTEN.search(claim):
        return claim
    theirs = _WRITTEN.findall(premise)
    spellings = {tuple(words(figure)): figure for figure in theirs}
    return _WRITTEN.sub(lambda own: own[0] if own[0] in theirs else spellings.get(tuple(words(own[0])), own[0]), claim)


def computed(claim: str, said: list[str], source: list[str], stated: list[str]) -> set[str]:
    """The numbers of a claim that are a sum, difference, product, share or mean of the source's and `stated` ones.

    Some operation would often fit by chance, so the claim must speak of one, or name a factor itself, which
    is then accounted for too.
    """
    operands = [float(word) for word in (*dict.fromkeys(stated), *source) if is_number(word)][:_MOST_OPERANDS]
    own = [word for word in said if is_number(word)]
    found = set()
    for factor in {word for word in own if word != "1" and word not in source}:
        multiples = [float(factor) * x for x in operands if x not in (1, float(factor))]
        if products := {word for word in own if word != factor and any(_equal(x, word) for x in multiples)}:
            found |= products | {factor}
    if _ARITHMETIC.search(claim):
        results = list(_results(operands, shares="%" in claim or "percent" in claim or "百分" in claim))
        found |= {word for word in own if any(_equal(result, word) for result in results)}
    return found


def _results(operands: list[float], shares: bool) -> Iterator[float]:
    for count in range(2, len(operands) + 1):
        for start in range(len(operands) - count + 1):
            yield sum(operands[start : start + count])
    yield sum(operands) / max(1, len(operands))
    yield sum(one * other for one, other in zip(operands[::2], operands[1::2], strict=False))
    yield from map(sum, combinations(operands[:6], 3))
    for one, other in permutations(operands, 2):
        yield from (one + other, one - other, one * other)
        if other:
            yield from (round(100 * one / other), round(100 * abs(one - other) / other)) if shares else (one / other,)
        if shares:
            yield from (one * other / 100, one * (1 - other / 100), one * (1 + other / 100))


def _amounts(sequence: list[str]) -> Iterator[tuple[str, Unit | None]]:
    """Each number, with the unit that follows it or, as in the field `distance_km: 5`, comes before it."""
    for at, word in enumerate(sequence):
        if is_number(word) and len(word) < 20:
            names = [*(sequence[at + 1 : at + 1 + length] for length in (4, 3, 2, 1)), sequence[at - 1 : at]]
            yield word, next(filter(None, (_units().get(tuple(name)) for name in names)), None)


@cache
def _units() -> dict[tuple[str, ...], Unit]:
    """The units that convert by a factor, by the terms of their English and Chinese names."""
    table: dict[tuple[str, ...], Unit] = {}
    for name, (unit, *_) in unit_names(("en", "zh")).items():
        if unit.kind not in ("money", "percent", "temperature") and (spelled := tuple(words(name))):
            table.setdefault(spelled, unit)
    return table


def _rounds_to(value: float, word: str, rough: bool) -> bool:
    decimals = len(word.partition(".")[2])
    zeros = len(word) - len(word.rstrip("0")) if not decimals else 0
    error = abs(value - float(word))
    step = 10.0 ** (zeros - decimals)
    return error <= min(step, 0.1 * abs(value)) if rough else error <= min(step / 2, 0.02 * abs(value))


def _near(value: float, word: str) -> bool:
    return math.isclose(value, float(word), rel_tol=0.025)


def _equal(value: float, word: str) -> bool:
    return abs(value - float(word)) < (0.051 if len(word.partition(".")[2]) == 1 else 0.0051)


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdigit() and "1000" < word < "2200"


def _same_time(time: str, source: list[str]) -> bool:
    """A source that says 3:30, or just 3, may mean the afternoon."""
    hour, minute = int(time[1:3]), time[3:]
    return f"t{hour % 12:02}{minute}" in source or (minute == "00" and str(hour % 12 or 12) in source)
