"""A text, cut where its marks begin and end."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Mark(NamedTuple):
    start: int
    end: int
    note: str


class Piece(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    """Why it is highlighted, if it is."""


def highlight(text: str, marks: Iterable[Mark]) -> list[Piece]:
    """The pieces join to the text again. Marks that overlap become one piece with all their notes."""
    merged: list[tuple[int, int, dict[str, None]]] = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        start, end, notes = max(mark.start, 0), min(mark.end, len(text)), {mark.note: None}
        if start >= end:
            continue
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), merged[-1][2] | notes
        else:
            merged.append((start, end, notes))
    pieces, done = [], 0
    for start, end, notes in merged:
        pieces += [Piece(text[done:start]), Piece(text[start:end], list(notes))]
        done = end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]
