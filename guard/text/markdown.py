"""A markdown reply as its sentences, table rows and lines of code, each with its place in the reply."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from guard.text.citations import without_citations
from guard.text.sentences import sentences

# Models indent prose freely and fence their code, and a line such as "[1]: …" is text like any other.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "reference", "lheading"])
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_MARKUP = re.compile(r"[*_`\[\\&]")
_TIMES = re.compile(r"(?<=[\d)])\*(?=[\d(])")
# A reply that opens with "42." gives a number, where one that opens with "1." begins a list.
_OPENING_NUMBER = re.compile(r"(?!1\.)\d+\.")
_LONGEST = 2000
_LONGEST_HEAD = 200


class Segment(NamedTuple):
    kind: Literal["sentence", "heading", "row", "code"]
    text: str
    """Without markup and citation marks. A row names its columns, as in "Plan: Basic; Price: $5"."""
    start: int
    end: int
    code: tuple[str, ...] = ()
    """The pieces of it that are marked as code."""


def segments(reply: str) -> list[Segment]:
    """In order. Whatever holds a letter or a digit is in one of them, but for list numbers, fences and table heads."""
    lines = _LINE.findall(reply)
    starts = [0, *accumulate(map(len, lines))]
    found: list[Segment] = []
    unread = set(range(len(lines)))
    tokens = _PARSER.parse(reply)
    for at, token in enumerate(tokens):
        before = tokens[at - 1]
        numbers = range(*token.map) if token.map else range(0)
        if token.type == "fence":
            for number, code in zip(numbers[1:], token.content.split("\n"), strict=False):
                line = code.strip()
                start = starts[number] + max(0, lines[number].find(line))
                found.append(Segment("code", line, start, start + len(line), (line,)))
        elif token.type == "table_open":
            found += _rows(tokens, at, lines, starts)
        elif token.type == "inline" and before.type in ("paragraph_open", "heading_open"):
            for number, content in zip(numbers, token.content.split("\n"), strict=False):
                skipped = 0 if _OPENING_NUMBER.match(reply) and not number else lines[number].rfind(content.strip())
                offset = max(0, skipped)
                found += _sentences(lines[number][offset:], starts[number] + offset, before.type == "heading_open")
        else:
            continue
        unread.difference_update(numbers)
    for number in unread:  # such as a bare "1932.", which markdown takes for an empty list
        found += _sentences(lines[number], starts[number], heading=False)
    parts = (part for one in found for part in _parts(one) if any(map(str.isalnum, part.text)))
    return sorted(parts, key=lambda one: one.start)


def _parts(segment: Segment) -> list[Segment]:
    """A very long row or line of code goes in parts, since each statement of another reply may be held against it."""
    if len(segment.text) <= _LONGEST:
        return [segment]
    pieces = sentences(segment.text)
    if segment.kind == "code":
        return [
            Segment("code", text, segment.start + start, segment.start + end, (text,)) for text, start, end in pieces
        ]
    return [segment._replace(text=piece.text, code=()) for piece in pieces]


def _sentences(line: str, offset: int, heading: bool) -> Iterator[Segment]:
    for sentence in sentences(without_citations(line)):
        text, code = _plain(sentence.text)
        yield Segment("heading" if heading else "sentence", text, offset + sentence.start, offset + sentence.end, code)


def _rows(tokens: Sequence[Token], opening: int, lines: Sequence[str], starts: Sequence[int]) -> Iterator[Segment]:
    rows: dict[int, list[tuple[str, tuple[str, ...]]]] = {}
    for at in range(opening, len(tokens)):
        if (token := tokens[at]).type == "table_close":
            break
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(_plain(without_citations(token.content)))
    head = rows.pop(min(rows)) if len(rows) > 1 else [("", ())] * max(map(len, rows.values()))
    for number, cells in rows.items():
        named = (
            f"{name[:_LONGEST_HEAD]}: {text}" if name else text
            for (name, _), (text, _) in zip(head, cells, strict=False)
            if text
        )
        code = tuple(piece for _, pieces in cells for piece in pieces)
        yield Segment("row", "; ".join(named), starts[number], starts[number] + len(lines[number].rstrip()), code)


def _plain(source: str) -> tuple[str, tuple[str, ...]]:
    """The text as a reader sees it, and its code spans. Bold that began in another sentence leaves no stars behind."""
    if not _MARKUP.search(source):
        return " ".join(source.split()), ()
    parts = _PARSER.parseInline(_TIMES.sub("×", source))[0].children or []
    text = "".join(part.content if part.type == "code_inline" else part.content.replace("**", "") for part in parts)
    return " ".join(text.split()), tuple(part.content for part in parts if part.type == "code_inline")
