"""The labels that tables and lists give to a place in a text.

Only what comes before the place is read, so a stream gets the labels that the whole text would.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

from propcache.api import cached_property

from guard.checks.pii.markup import plain, words
from guard.core.escapes import Unescaped

_LONGEST_LINE = 2000
_LONGEST_LABEL = 400
_WIDEST_CELL = 50

_PIPE = re.compile(r"(?<!\\)[|│]")
_COMMA = re.compile(",")
_DELIMITERS = (_PIPE, re.compile("\t"), _COMMA, re.compile(";"), re.compile("  +"))
_QUOTED = re.compile(r'"[^"]*+"?')
_RULE = re.compile(r"[-+=|: ─-╿]{3,}")
_FENCE = re.compile(r"\s*+(?:```|~~~)")
_ITEM = re.compile(r"\A[\s>]*+(?:(?:[-*+•]|[0-9]{1,3}[.)])\s|[0-9]{1,3}、|<li\b)")
_ABBREVIATION = re.compile(r"(?:\b\w{1,16}+ )?\b[^\W\d]{1,4}+\. \Z")
_LETTER = re.compile(r"[^\W\d_]")
_TABLE_TAG = re.compile(r"<(/?)(table|tr|td|th)(\s[^<>]{0,300}+)?>", re.IGNORECASE)
_COLSPAN = re.compile(r"colspan=[\"']?([0-9]{1,3})", re.IGNORECASE)


class Layout:
    """`text` has its escapes read already, and `preceding` is as it was written. Nothing is parsed until asked for."""

    def __init__(self, text: str, preceding: str = "") -> None:
        self._present, self._preceding = text, preceding
        self._tops: dict[tuple[re.Pattern[str], int], int] = {}

    def labels(self, offset: int) -> list[str]:
        """The labels of an offset in `text`, surest first: its column, its row, and without a column the line above."""
        at = len(self._text) - len(self._present) + offset
        passed = bisect_right(self._html_cells, at, key=lambda cell: cell[0])
        if passed and (labels := self._html_cells[passed - 1][1]):
            return [words(label) for label in labels]
        line = bisect_right(self._starts, at) - 1
        if at - self._starts[line] > _LONGEST_LINE:
            return []
        before = self._text[self._starts[line] : at]
        # The full stop of `Tel.` or `part no.` ends a sentence, which parts the number from its name.
        if name := _ABBREVIATION.search(before[-_LONGEST_LABEL:]):
            return [name[0]]
        header, row = self._in_table(line, before)
        labels = [*header, *row] if header else [*row, *self._above(line, before)]
        return [words(label[-_LONGEST_LABEL:]) for label in labels]

    @cached_property
    def _text(self) -> str:
        return plain(Unescaped(self._preceding).text + self._present)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text))]

    @cached_property
    def _html_cells(self) -> list[tuple[int, list[str]]]:
        return _html_cells(self._text)

    def _line(self, number: int) -> str:
        start = self._starts[number]
        return self._text[start : min(self._starts[number + 1], start + _LONGEST_LINE)].rstrip()

    def _top(self, kind: re.Pattern[str], line: int, belongs: Callable[[str], bool]) -> int:
        """The first of the run of lines above this one that belong. It is kept, so a long table is walked once."""
        top = line
        while top and (kind, top) not in self._tops and belongs(self._line(top - 1)):
            top -= 1
        self._tops[kind, line] = self._tops.get((kind, top), top)
        return self._tops[kind, line]

    def _in_table(self, line: int, before: str) -> tuple[list[str], list[str]]:
        """The column's header, then the cell to the left and the row's first, by the first delimiter that gives any."""
        for delimiter in _DELIMITERS:
            *left, own = _cells(before, delimiter)
            if delimiter is not _PIPE and _LETTER.search(own):
                continue
            header = self._header(line, delimiter)
            column = [cell for cell in header[len(left) : len(left) + 1] if _LETTER.search(cell)]
            # A comma with a space after it and no header above it is prose.
            is_row = left and (header or delimiter is not _COMMA or not own.startswith(" "))
            if column or is_row:
                return column, [left[-1], left[0]] if is_row else []
        return [], []

    def _header(self, line: int, delimiter: re.Pattern[str]) -> list[str]:
        def belongs(row: str) -> bool:
            return bool(_RULE.fullmatch(row)) or (len(_cells(row, delimiter)) > 1 and not row.endswith(":"))

        top = self._top(delimiter, line, belongs)
        rows = (self._line(number) for number in range(top, min(line, top + 2)))
        return next((_cells(row, delimiter) for row in rows if not _RULE.fullmatch(row)), [])

    def _above(self, line: int, before: str) -> list[str]:
        """The line that introduces a list, or a value that stands at the start of its line.

        An item's own words are added to it: in `Orders:` over `- Kim, 139…`, the number is not called an order.
        """
        own = words(before)
        if _ITEM.match(before):
            top = self._top(_ITEM, line, lambda row: bool(_ITEM.match(row)) or _is_unlabelled(row))
            parents = self._parent_item(line, before)
        elif _LETTER.search(own):
            return []
        else:
            top, parents = self._top(_LETTER, line, _is_unlabelled), []
        lines = [*parents, self._line(top - 1)] if top else parents
        # A line that holds a number of its own is the label of that number.
        return [f"{row} {own}" if _LETTER.search(own) else row for row in lines if not re.search("[0-9]{4}", row)]

    def _parent_item(self, line: int, before: str) -> list[str]:
        depth = _indent(before)
        rows = (self._line(number) for number in range(line - 1, max(0, line - 20) - 1, -1)) if depth else ()
        return next(([row] for row in rows if row and _indent(row) < depth), [])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_unlabelled(line: str) -> bool:
    return bool(_FENCE.match(line)) or not _LETTER.search(words(line))


def _cells(row: str, delimiter: re.Pattern[str]) -> list[str]:
    if delimiter is _PIPE:
        return delimiter.split(row.lstrip(" >").removeprefix("|").removeprefix("│"))
    return delimiter.split(_QUOTED.sub(lambda quoted: delimiter.sub(" ", quoted[0]), row.lstrip(" ")))


@dataclass
class _Table:
    header: list[str] = field(default_factory=list)
    row: list[str] = field(default_factory=list)


def _html_cells(text: str) -> list[tuple[int, list[str]]]:
    """Where each table tag ends, with the labels of the cell that it opens, if any. The first row is the header."""
    cells: list[tuple[int, list[str]]] = []
    tables = [_Table()]
    opened: re.Match[str] | None = None
    for tag in _TABLE_TAG.finditer(text):
        table, closing, name = tables[-1], tag[1], tag[2].lower()
        if opened:
            colspan = _COLSPAN.search(opened[3] or "")
            content = text[opened.end() : min(tag.start(), opened.end() + _LONGEST_LABEL)]
            table.row += [content] * (min(int(colspan[1]), _WIDEST_CELL) if colspan else 1)
        opened = tag if name in ("td", "th") and not closing else None
        if name == "tr":
            is_title = len(table.row) > 1 and len(set(table.row)) == 1
            table.header, table.row = table.header or ([] if is_title else table.row), []
        elif name == "table" and not closing:
            tables.append(_Table())
        elif name == "table":
            tables.pop()
            tables = tables or [_Table()]
        column = len(table.row)
        labels = [*table.header[column : column + 1], *table.row[-1:], *table.row[:1]]
        cells.append((tag.end(), labels if opened else []))
    return cells
