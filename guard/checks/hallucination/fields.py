"""Claims held against what NLI reads badly: true, false and null fields, and opening hours."""

import re
from collections import Counter

from guard.checks.hallucination.index import Index
from guard.checks.hallucination.words import DAYS, NEGATORS, is_time, words

_TRUTH = {"yes": True, "true": True, "no": False, "false": False, "是": True, "否": False}
_SEGMENT = re.compile(
    r"\b(?:but|while|although|though|however|yet|with|and (?=it|they|the|is|has|does|offers))\b|[;，；]"
)
_DENIED_AFTER = re.compile(r"(?:not |n't |un)(?:available|offered|allowed|accepted|provided)|out of|sold out")
_PART_OF_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+ ([A-Z][a-z]+)\b")
_UNKNOWN = re.compile(r"unknown|unclear|unspecified|null|information|未知", re.IGNORECASE)
_DAY = re.compile(
    r"""\b(?P<first>mon|tue|wed|thu|fri|sat|sun)(?:s|[a-z]{0,3}days?)?\b
        (?: [ ]?(?:-|–|to|through|thru)[ ]? (?P<last>mon|tue|wed|thu|fri|sat|sun)(?:s|[a-z]{0,3}days?)?\b )?
      | (?P<all>(?:seven|7)[ ]days|every[ ]?day|daily) | (?P<work>weekdays?) | (?P<rest>weekends?)""",
    re.VERBOSE,
)
_HOURS = re.compile(r"\b(?:open|operat|hours|clos)")
_EXCEPTION = re.compile(r"\b(?:clos|except|not open)")


class Fields:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._flags: dict[str, list[tuple[int, list[str], bool | None]]] = {}
        self._hours: dict[int, set[str]] = {}
        self.week_at: int | None = None
        """The passage that holds the opening hours, if there is exactly one week of them."""
        days: Counter[int] = Counter()
        for place, passage in enumerate(index.passages):
            for key, value in passage.fields:
                truth = _TRUTH.get(value.lower(), value) if isinstance(value, str) else value
                if key.lower() in DAYS and isinstance(value, str):
                    day = DAYS.index(key.lower())
                    days[day] += 1
                    times = set(filter(is_time, words(value)))
                    self._hours[day] = times if len(times) > 1 else set()
                    self.week_at = place
                elif not isinstance(truth, str) and (name := words(key)):
                    self._flags.setdefault(name[-1], []).append((place, name, truth))
        if not any(self._hours.values()) or max(days.values()) > 1:
            self.week_at = None

    def flags(self, claim: str, places: list[int]) -> tuple[Counter[str], int | None]:
        """How many fields the claim is at odds with, by kind, and the passage of one of them.

        Where several records have a field, only the one that the claim is about counts.
        """
        found: Counter[str] = Counter()
        where = None
        for segment in _SEGMENT.split(claim) if self._flags else ():
            said = words(segment)
            named = set(words(" ".join(_PART_OF_NAME.findall(segment))))
            for at, word in enumerate(said):
                held = self._flags.get(word, [])
                held = held if len(held) == 1 else [f for f in held[:200] if f[0] == places[0] and _named(f[1], said)]
                for place, name, truth in held[:1]:
                    before = said if at + 2 == len(said) else said[:at]
                    denied = not NEGATORS.isdisjoint(before) or _DENIED_AFTER.search(segment) is not None
                    if truth is None:
                        kind = "flag_agrees" if _UNKNOWN.search(segment) else "flag_null"
                    else:
                        kind = "flag_agrees" if truth != denied else "flag_conflict"
                    if kind != "flag_agrees":
                        where = place
                        if (not denied and word in self._index.prose) or not _named(name, said) or word in named:
                            kind = "flag_doubt"
                    found[kind] += 1
        return found, where

    def hours_conflict(self, claim: str) -> bool:
        """Whether the claim opens on a day without hours, closes on one with them, or gives a day a wrong time."""
        text = claim.lower()
        times = set(filter(is_time, words(text)))
        if self.week_at is None or not (times or _HOURS.search(text)):
            return False
        exception = _EXCEPTION.search(text)
        split = exception.start() if exception and not times else len(text)
        if exception and text.startswith(("closed", "not open"), split):
            return any(self._hours.get(day) for day in _days(text[split:]))
        days = _days(text[:split]) - _days(text[split:])
        if not exception and not all(self._hours.get(day) for day in days):
            return True
        if len(times) == 2 and not re.search(r"except|vary|extended|most|until", text):
            return any(self._hours.get(day) and not times <= self._hours[day] for day in days)
        return len(times) > 2 and any(not self._hours.get(day, set()) <= times for day in days)


def _named(name: list[str], said: list[str]) -> bool:
    """Whether enough of a field's name is in a claim. The first of several words is often just a prefix."""
    needed = name[1:] or name
    return 2 * sum(word in said for word in needed) >= len(needed)


def _days(text: str) -> set[int]:
    short = [day[:3] for day in DAYS]
    days: set[int] = set()
    for match in _DAY.finditer(text):
        if match["first"]:
            first, last = short.index(match["first"]), short.index(match["last"] or match["first"])
            days.update(day % 7 for day in range(first, first + (last - first) % 7 + 1))
        else:
            days.update(range(7) if match["all"] else range(5) if match["work"] else (5, 6))
    return days
