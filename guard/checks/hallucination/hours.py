"""Claims held against a record of opening hours, which NLI cannot compare."""

import re
from collections import Counter
from itertools import groupby

from guard.checks.hallucination.index import Index
from guard.checks.hallucination.words import DAYS, is_time, spell_times, words

_PART = re.compile(
    r"""\b(?P<first>mon|tue|wed|thu|fri|sat|sun)(?:s|[a-z]{0,3}days?)?\b
        (?: [ ]?(?:-|–|to|through|thru)[ ]? (?P<last>mon|tue|wed|thu|fri|sat|sun)(?:s|[a-z]{0,3}days?)?\b )?
      | (?P<all>(?:seven|7)[ ]days|every[ ]?day|daily) | (?P<work>weekdays?) | (?P<rest>weekends?)
      | \b(?P<time>t\d{4})\b""",
    re.VERBOSE,
)
_OPEN = re.compile(r"\b(?:open|operat|hours)")
_CLOSED = re.compile(r"\b(?:closed|not open)\b")
_EXCEPT = re.compile(r"\bexcept")
_LOOSE = re.compile(r"\b(?:except|extended|var[yi]|most|depend|rang|either|typical|general|as early|as late)")
_WEEK = frozenset(range(7))


class Hours:
    def __init__(self, index: Index) -> None:
        self._times: dict[int, set[str]] = {}
        self.place: int | None = None
        """The passage that holds the opening hours, if the context has exactly one week of them."""
        listed: Counter[int] = Counter()
        for place, passage in enumerate(index.passages):
            for key, value in passage.fields:
                if key.lower() in DAYS and isinstance(value, str):
                    day = DAYS.index(key.lower())
                    listed[day] += 1
                    if len(times := set(filter(is_time, words(value)))) > 1:
                        self._times[day] = times
                        self.place = place
        if max(listed.values(), default=0) > 1:
            self.place = None

    def agree(self, claim: str) -> bool | None:
        """False if the claim opens on a day without hours, closes on one with them, or gives a day a wrong time.

        None if it says nothing of the kind.
        """
        if self.place is None:
            return None
        text = spell_times(claim).lower()
        if closed := _CLOSED.search(text):
            after = _days(text[closed.end() :].split(" open")[0])
            shut = after or _days(text[: closed.start()].rpartition(",")[2])
            return self._times.keys().isdisjoint(shut) if shut else None
        usual, *exceptions = _EXCEPT.split(text)
        days = _days(usual) - _days(" ".join(exceptions))
        runs = [list(run) for _, run in groupby(_PART.finditer(usual), lambda part: bool(part["time"]))]
        if not days or not (len(runs) > 1 or _OPEN.search(text)):
            return None
        if not days <= self._times.keys():
            return False
        if _LOOSE.search(text):
            return None
        if len(runs) > 2 and runs[0][0]["all"] and len(runs) % 2:
            runs = runs[1:]
        stated: dict[int, set[str]] = {}
        for one, other in zip(runs[::2], runs[1::2], strict=False):
            times = {part["time"] for part in (*one, *other) if part["time"]}
            stated |= dict.fromkeys(_days(" ".join(part[0] for part in (*one, *other))), times)
        return all(times <= self._times[day] or times >= self._times[day] for day, times in stated.items())


def _days(text: str) -> set[int]:
    """Monday is 0."""
    short = [day[:3] for day in DAYS]
    days: set[int] = set()
    daily = False
    for part in _PART.finditer(text):
        if part["first"]:
            first, last = short.index(part["first"]), short.index(part["last"] or part["first"])
            days.update(day % 7 for day in range(first, first + (last - first) % 7 + 1))
        elif part["work"] or part["rest"]:
            days.update(range(5) if part["work"] else (5, 6))
        daily = daily or bool(part["all"])
    return set(_WEEK) if daily else days
