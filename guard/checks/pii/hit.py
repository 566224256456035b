"""What the detectors share."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from guard.core.finding import Span

Entity = Literal["email", "phone", "card", "iban", "us_ssn", "cn_id", "secret"]

# A number that goes on, or is part of a decimal, a hash or a name in code, is some other number.
NUMBER_START = r"(?<![A-Za-z0-9])(?<![A-Za-z0-9]_)(?<![0-9]\.)"
NUMBER_END = r"(?![A-Za-z0-9]|_[A-Za-z0-9]|\.[0-9])"
# Of a user or password in a URL. Any other character ends the URL, as in compact JSON, a table or Chinese prose.
LOGIN_CHARACTER = r"[A-Za-z0-9._~%!$&*+={}-]"


class Hit(NamedTuple):
    entity: Entity
    start: int
    end: int
    value: str
    """The same however the value was written: no separators, no country code, an email in lower case."""
    gaps: tuple[tuple[int, int], ...] = ()
    """Marks inside the value that redaction must leave, because they open or close something outside it."""

    def moved(self, place: Callable[[int], int]) -> "Hit":
        gaps = tuple((place(start), place(end)) for start, end in self.gaps)
        return self._replace(start=place(self.start), end=place(self.end), gaps=gaps)

    def spans(self, field: str = "content") -> Iterator[Span]:
        edges = [self.start, *(edge for gap in self.gaps for edge in gap), self.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if start < end:
                yield Span(field=field, start=start, end=end, score=1.0, label=self.entity)
