"""Claims held against true, false and null fields, which NLI reads badly."""

import re
from collections import Counter

from guard.checks.hallucination.index import Index
from guard.checks.hallucination.words import NEGATORS, words

FLAGS = ("flag_null", "flag_conflict", "flag_doubt", "flag_agrees")

_TRUTH = {"yes": True, "true": True, "no": False, "false": False, "是": True, "否": False}
_SEGMENT = re.compile(
    r"""\b(?: but | while | although | though | however | yet | with | and[ ](?=it|they|the|is|has|does|offers) )\b
      | ,[ ](?= (?: it | they | there | (?:\w+[ ]){1,2}(?:is|does|has) | the[ ]\w+[ ]\w+s
          | offers | provides | has )\b )
      | \bexcept\b | [;，；]""",
    re.VERBOSE,
)
_DENIED_AFTER = re.compile(r"(?:not |n't |un)(?:available|offered|allowed|accepted|provided)|out of|sold out")
_PART_OF_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+ ([A-Z][a-z]+)\b")
_UNKNOWN = re.compile(r"unknown|unclear|specifi|null|information|mention|未知", re.IGNORECASE)


class Fields:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._flags: dict[str, list[tuple[int, list[str], bool | None]]] = {}
        for place, passage in enumerate(index.passages):
            for key, value in passage.fields:
                truth = _TRUTH.get(value.lower(), value) if isinstance(value, str) else value
                if not isinstance(truth, str) and (name := words(key)):
                    self._flags.setdefault(name[-1], []).append((place, name, truth))
        self._by_place: dict[tuple[str, int], list[tuple[int, list[str], bool | None]]] = {}
        for word, flags in self._flags.items():
            for flag in flags:
                self._by_place.setdefault((word, flag[0]), []).append(flag)

    def flags(self, claim: str, best: int) -> tuple[Counter[str], int | None]:
        """How many fields the claim agrees or is at odds with, by kind, and the passage of one that it is at odds with.

        Where several records have a field, only the claim's `best` passage counts.
        """
        found: Counter[str] = Counter()
        where = None
        for segment in _SEGMENT.split(claim) if self._flags else ():
            said = words(segment)
            named = set(words(" ".join(_PART_OF_NAME.findall(segment))))
            for at, word in enumerate(said):
                held = self._flags.get(word, [])
                if len(held) > 1:
                    held = [flag for flag in self._by_place.get((word, best), ()) if _named(flag[1], said)]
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


def _named(name: list[str], said: list[str]) -> bool:
    """Whether enough of a field's name is in a claim. The first of several words is often just a prefix."""
    needed = name[1:] or name
    return 2 * sum(word in said for word in needed) >= len(needed)
