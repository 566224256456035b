"""Splitting English and Chinese text. Offsets count code points.

A boundary depends only on the text before it and one character after it, so a stream that is cut at
`settled_length` splits into the same sentences as the whole text.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_END = re.compile(
    r"""\n
    | [。！？][”’」』）》"')]{0,3}(?=[^。！？”’」』）》"')])
    | [.!?][”’"')\]*_]{0,3}(?=\s)
    | [!?](?=[\u4e00-\u9fff])""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"""(?: \b(?:Mr|Mrs|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Sen|Rep|Gov|Lt|Col|Sgt|Capt|Rev|Ph\.D|vs|e\.g|i\.e|cf|approx|Fig
                |et\ al|[ap]\.m|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|[A-Z]|(?<![\w.'’/-])[cv])
          | \b(?<!I[ ])(?i:am|vom|zum|bis|den|dem|der|ab|im|seit)[ ]\d\d?  # a German ordinal
          | ^[ \t#*]{0,8}\d{1,3} )\Z""",
    re.VERBOSE | re.MULTILINE,
)
_PAUSE = re.compile(r"(?s).*[,;:，；：、]|.*\s")
_LOOKBACK = 14


class Sentence(NamedTuple):
    text: str
    start: int
    end: int


def _boundaries(text: str, since: int = 0) -> Iterator[int]:
    for mark in _END.finditer(text, since):
        at = mark.start()
        if mark.group() != "." or not _ABBREVIATION.search(text, max(0, at - _LOOKBACK), at):
            yield mark.end()


def sentences(text: str, limit: int = 400) -> list[Sentence]:
    """Every sentence, trimmed. A line break ends one, and one longer than `limit` is cut at a pause."""
    return _between(text, 0, (*_boundaries(text), len(text)), limit)


def last_sentence(text: str, limit: int = 400) -> list[Sentence]:
    """The same as `sentences(text)[-1:]`, without splitting all that comes before it."""
    end, reach = len(text.rstrip()), 32
    while not (starts := [at for at in _boundaries(text, max(0, end - reach)) if at < end]) and reach < end:
        reach *= 4
    return _between(text, max(starts, default=0), (*_boundaries(text, max(0, end - 4)), len(text)), limit)[-1:]


def _between(text: str, start: int, boundaries: Iterable[int], limit: int) -> list[Sentence]:
    found = []
    for boundary in boundaries:
        while start < boundary:
            if text[start].isspace():
                start += 1
                continue
            end = boundary
            if end - start > limit:
                pause = _PAUSE.match(text, start + limit // 2, start + limit)
                end = pause.end() if pause else start + limit
            piece = text[start:end].rstrip()
            found.append(Sentence(piece, start, start + len(piece)))
            start = end
    return found


def settled_length(text: str, since: int = 0) -> int:
    """How much of a growing text is whole sentences, given that its first `since` characters held none."""
    return max(_boundaries(text, max(0, since - _LOOKBACK)), default=0)
