"""Reading through markdown and HTML, without losing the place in the text that holds them."""

import html
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from guard.checks.pii.hit import Hit

# One character for one, so that offsets hold: full-width forms, and the spaces and hyphens that models typeset with.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-")),
}
_INLINE_TAGS = "a|abbr|b|big|code|del|em|font|i|ins|kbd|mark|nobr|s|samp|small|span|strong|tt|u|var"
_MARK = re.compile(
    rf"""(?P<entity> &(?:\#[0-9]{{1,7}} | \#x[0-9a-f]{{1,6}} | [a-z]{{2,16}}); )
    | (?P<invisible> \\(?=[-_.+@()]) | [\u00ad\u200b-\u200f\u2060\ufeff] | <wbr\ ?/?> | <!--\ ?--> )
    | <(?P<closing>/?) (?P<tag>{_INLINE_TAGS}) (?:\s[^<>]{{0,300}}+)? >
    | \*++ | _++ | `++ | ~~++""",
    re.VERBOSE | re.IGNORECASE,
)
_CELL_TAG = re.compile(r"</?t[dhr](?:\s[^<>]{0,300}+)?>", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|[uod]l|d[td]|h[1-6]|label|pre)(?:\s[^<>]{0,300}+)?/?>", re.IGNORECASE)
_LONGEST_EMPHASIS = 3


class _Mark(NamedTuple):
    start: int
    end: int
    shown: str = ""
    paired: bool = False
    """Whether it opens or closes something."""
    partner: tuple[int, int] | None = None
    """Where the other end of that is, if it is in the same text."""


def plain(text: str) -> str:
    return text.translate(_PLAIN)


def words(text: str) -> str:
    """The text without any markup, for reading labels. HTML cells are set apart by `|`, as markdown's are."""
    shown = Rendered(_BLOCK_TAG.sub(" ", _CELL_TAG.sub("|", plain(text)))).text
    return " ".join(shown.replace("*", " ").replace("`", " ").split())


class Rendered:
    """A sentence as a reader sees it: entities decoded, and no emphasis, code marks or inline tags.

    With `styles=False` the emphasis, code marks and tags stay.
    """

    def __init__(self, written: str, *, styles: bool = True) -> None:
        self._marks = sorted(mark for mark in _marks(written) if styles or not mark.paired)
        self._ends: list[int] = []
        pieces, done, length = [], 0, 0
        for mark in self._marks:
            pieces += [written[done : mark.start], mark.shown]
            length += mark.start - done + len(mark.shown)
            self._ends.append(length)
            done = mark.end
        self.text = "".join(pieces) + written[done:]

    def written_at(self, offset: int) -> int:
        """Where the character at this offset of `text` was written."""
        passed = bisect_right(self._ends, offset)
        return self._marks[passed - 1].end + offset - self._ends[passed - 1] if passed else offset

    def as_written(self, hit: Hit) -> Hit:
        """A hit in `text`, placed so that taking it out of what was written leaves no mark without its partner."""
        start, last = self.written_at(hit.start), self.written_at(hit.end - 1)
        first, after = bisect_left(self._marks, (start,)), bisect_left(self._marks, (last,))
        ends_in_entity = after < len(self._marks) and self._marks[after].start == last
        end = self._marks[after].end if ends_in_entity else last + 1
        inside = [mark for mark in self._marks[first:after] if mark.paired]
        partners = sorted(mark.partner for mark in inside if mark.partner)
        for left, right in reversed(partners):
            start = left if right == start else start
        for left, right in partners:
            end = right if left == end else end
        gaps = ((mark.start, mark.end) for mark in inside if not (mark.partner and start <= mark.partner[0] < end))
        return hit._replace(start=start, end=end, gaps=tuple(gaps))


def _marks(text: str) -> Iterator[_Mark]:
    """Emphasis counts only in pairs, so the stars of `138****5678` stay. A tag counts even without its partner."""
    unclosed: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    for match in _MARK.finditer(text):
        if match["entity"]:
            if len(shown := plain(html.unescape(match[0]))) == 1:
                yield _Mark(*match.span(), shown if shown.isprintable() or shown.isspace() else "")
        elif match["invisible"]:
            yield _Mark(*match.span())
        else:
            opens, closes = (not match["closing"], bool(match["closing"])) if match["tag"] else _sides(match)
            openers = unclosed[(match["tag"] or match[0]).lower()]
            if closes and openers:
                opener = openers.pop()
                yield _Mark(*opener.span(), paired=True, partner=match.span())
                yield _Mark(*match.span(), paired=True, partner=opener.span())
            elif opens:
                openers.append(match)
            elif match["tag"]:
                yield _Mark(*match.span(), paired=True)
    yield from (_Mark(*match.span(), paired=True) for left in unclosed.values() for match in left if match["tag"])


def _sides(run: re.Match[str]) -> tuple[bool, bool]:
    """Whether a run of `*`, `_`, `~` or backticks can open a style, and whether it can close one."""
    before = run.string[run.start() - 1] if run.start() else " "
    after = run.string[run.end() : run.end() + 1] or " "
    if len(run[0]) > _LONGEST_EMPHASIS or (run[0] == "*" and before.isdigit() and after.isdigit()):
        return False, False
    if run[0].startswith("_"):
        return not (before.isalnum() or after.isspace()), not (after.isalnum() or before.isspace())
    return not after.isspace(), not before.isspace()
