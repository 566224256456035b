"""The context, cut into short passages that can be looked up by their words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from guard.checks.hallucination.records import Record, Value, describe, split_records
from guard.checks.hallucination.words import is_figure, keys, words
from guard.core.text import sentences

_WRAPPED = re.compile(r"(?<=[a-z,])[ ]?\r?\n(?=[a-z]+ )")
_HEADING = re.compile(r"#{1,6} ?(.{1,80})|\*\*(.{1,80})\*\*:?|(.{1,60})[:：]")
_LEANS_BACK = re.compile(r"(?:It|Its|He|She|They|His|Her|Their|This|These)\b|[它他她其该此]")
_LONG_VALUE = 120
_RECORD_CHARACTERS = 160
_LEAD_WEIGHT = 0.6
_FIGURE_WEIGHT = 0.3
_HINT_WEIGHT = 0.15


@dataclass(frozen=True)
class Passage:
    text: str
    words: list[str]
    lead: str = ""
    """What it needs in front to be understood: its heading, its record's name or the sentence before it."""
    fields: tuple[tuple[str, Value], ...] = ()


class Index:
    """Built in time linear in the context. Where a passage sits has no bearing on whether it is found."""

    def __init__(self, documents: Iterable[str]) -> None:
        unique = {(lead, text): fields for document in documents for lead, text, fields in _cut(document)}
        self.passages = [Passage(text, words(text), lead, fields) for (lead, text), fields in unique.items()]
        self._leads = {lead: words(lead) for lead in {passage.lead for passage in self.passages}}
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        self.pairs: set[tuple[str, str]] = set()
        self.prose: set[str] = set()
        for place, passage in enumerate(self.passages):
            for key in keys(self._leads[passage.lead]):
                postings[key][place] = _LEAD_WEIGHT
            for key in keys(passage.words):
                postings[key][place] = 1.0
            self.pairs.update(pairwise(passage.words))
            if not passage.fields:
                self.prose.update(passage.words)
        self._postings = postings
        self._arrays: dict[str, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}
        self._brevity = np.array([1 / (1 + 0.004 * len(passage.words)) for passage in self.passages])

    def __contains__(self, key: str) -> bool:
        return key in self._postings

    def holds(self, place: int, key: str) -> bool:
        return place in self._postings.get(key, ())

    def weight(self, key: str) -> float:
        return math.log(1 + (len(self.passages) + 1) / (len(self._postings.get(key, ())) + 0.5))

    def cover(self, wanted: set[str], hints: set[str], most: int) -> list[int]:
        """The best passage for these keys, then each that adds the most of what is still missing.

        Figures count for little, or a wrong one would lead to some other passage that happens to hold it.
        `hints`, such as the question's words, break ties.
        """
        weights = dict.fromkeys(hints, _HINT_WEIGHT) | {k: _FIGURE_WEIGHT if is_figure(k) else 1.0 for k in wanted}
        overall = self._scores(weights)
        chosen = [int(overall.argmax())]
        while len(chosen) < most:
            wanted = {key for key in wanted if key in self and not self.holds(chosen[-1], key)}
            if not wanted:
                break
            gain = self._scores({key: weights[key] for key in wanted})
            chosen.append(int(np.where(gain > 0, gain + 0.3 * overall, 0).argmax()))
        return chosen

    def _scores(self, weights: Mapping[str, float]) -> NDArray[np.float64]:
        scores = np.zeros(len(self.passages))
        for key in sorted(weights.keys() & self._postings.keys()):
            if key not in self._arrays:
                found = self._postings[key]
                self._arrays[key] = np.fromiter(found, np.intp), np.fromiter(found.values(), float) * self.weight(key)
            places, strengths = self._arrays[key]
            scores[places] += weights[key] * strengths
        return scores * self._brevity

    def words_at(self, places: Iterable[int]) -> list[str]:
        passages = (self.passages[place] for place in sorted(places))
        return [word for passage in passages for word in (*self._leads[passage.lead], *passage.words)]

    def quote(self, places: Iterable[int]) -> str:
        """These passages as one text, in the context's order, each after its lead."""
        pieces = (piece for place in sorted(places) for piece in (self.passages[place].lead, self.passages[place].text))
        return " ".join(dict.fromkeys(filter(None, pieces)))


_Piece = tuple[str, str, tuple[tuple[str, Value], ...]]


def _cut(document: str) -> Iterator[_Piece]:
    for part in split_records(document):
        yield from _cut_record(part) if isinstance(part, Record) else _cut_prose(part)


def _cut_prose(text: str) -> Iterator[_Piece]:
    heading = before = ""
    for sentence in sentences(_WRAPPED.sub(" ", text)):
        if not any(map(str.isalnum, sentence.text)):
            continue
        if title := _HEADING.fullmatch(sentence.text):
            heading = f"{title[title.lastindex or 0]}:"
            yield "", heading, ()
        elif before and _LEANS_BACK.match(sentence.text):
            yield before, sentence.text, ()
        else:
            before = sentence.text if len(sentence.text) < 200 else ""
            yield heading, sentence.text, ()


def _cut_record(record: Record) -> Iterator[_Piece]:
    groups: list[list[tuple[str, Value]]] = [[]]
    for key, value in record.fields:
        if isinstance(value, str) and len(value) > _LONG_VALUE:
            yield from _cut_prose(value)
            continue
        if len(describe(groups[-1])) > _RECORD_CHARACTERS:
            groups.append([])
        groups[-1].append((key, value))
    for group in filter(None, groups):
        text = describe(group)
        yield "" if record.subject in text else f"{record.subject}:", text, tuple(group)
