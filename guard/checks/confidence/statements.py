"""One sentence, table row or line of code, as the things in it that can be compared."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from propcache.api import cached_property

from guard.text.values import Value, values, without_values
from guard.text.words import grams, negated

# A capital that opens a sentence or follows a label marks a name only before another capital, or standing alone.
_NAME = re.compile(
    r"(?<=[\w,] )[A-ZÀ-ÞА-Я][\w'’-]+|(?:^|(?<=[;:] ))[A-ZÀ-ÞА-Я][\w-]+(?= [A-ZÀ-ÞА-Я]|;|\W*$)|《[^《》]{1,40}》"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--)\s.*")
_CODE_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|[^\W\d]\w*|[<>!=]=+|&&|\|\||\*\*|//|[-+*/%<>]")
# What code takes from outside itself, and so cannot name as it likes.
_INTERFACE = re.compile(
    r"""(?<![\w-])(--?[A-Za-z][\w-]*)                                         # a flag
      | (?<=[\w)\]]\.)([A-Za-z_]\w*)                                          # a member
      | (?<!\w)(?<!def[ ])(?<!function[ ])(?<!fn[ ])(?<!func[ ])([A-Za-z_]\w*)\(  # a call
      | [(,][ ]?([A-Za-z_]\w*)=(?!=)                                          # a keyword argument
      | \b(?:import|from|install|add|require\()[ '"]{1,2}(?:-\w[ ])?([\w@/-]+)    # a package""",
    re.VERBOSE,
)
_MOST_PAIRS = 4000
"""Two lists of values that make more pairs than this are compared by equality, with no rounding or conversion."""


@dataclass(frozen=True)
class Statement:
    text: str
    start: int = 0
    end: int = 0
    code: tuple[str, ...] = ()
    """The pieces of it that are marked as code."""

    @property
    def is_code(self) -> bool:
        return self.code == (self.text,)

    @cached_property
    def values(self) -> list[Value]:
        return values(self._read)

    @cached_property
    def sequence(self) -> tuple[str, ...]:
        """Its terms in order, less its values, which are compared by what they mean."""
        rest = without_values(self._read, self.values)
        return tuple(_CODE_TOKEN.findall(rest) if self.is_code else grams(rest))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.sequence) | self._interface

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms that have no synonyms: proper names, and in code the packages, functions and flags."""
        proper = () if self.is_code else grams(" ".join(_NAME.findall(self.text)))
        return self.terms.intersection(proper) | self._interface

    @cached_property
    def negated(self) -> bool:
        return not self.is_code and negated(self.text)

    @cached_property
    def _read(self) -> str:
        return _COMMENT.sub("", self.text) if self.is_code else self.text

    @cached_property
    def _interface(self) -> frozenset[str]:
        found = (match for piece in self.code for match in _INTERFACE.finditer(_COMMENT.sub("", piece)))
        return frozenset(match[match.lastindex or 0] for match in found)


def unmatched(ours: list[Value], theirs: list[Value]) -> list[Value]:
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        return [value for value in ours if not any(map(value.matches, theirs))]
    given = set(map(_meaning, theirs))
    return [value for value in ours if _meaning(value) not in given]


def _meaning(value: Value) -> Hashable:
    return value.kind, value.low, value.high, value.units, value.readings
