"""The context, cut into short passages that can be looked up by their words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from propcache.api import cached_property

from guard.checks.hallucination.records import Field, Record, describe, split_records
from guard.checks.hallucination.words import is_figure, is_han, keys, words
from guard.text.content import well_formed
from guard.text.language import language
from guard.text.sentences import sentences
from guard.text.values import Value, values

LANGUAGE_SAMPLE = 2000

_WRAPPED = re.compile(r"(?<=[a-z,])[ ]?\r?\n(?=[a-z]+ )")
_HEADING = re.compile(r"#{1,6} ?(.{1,80})|\*\*(.{1,80})\*\*:?|(.{1,60})[:：]")
_LEANS_BACK = re.compile(r"(?:It|Its|He|She|They|His|Her|Their|This|These)\b|[它他她其该此]")
_SPEAKER = re.compile(r"[A-Z][\w-]{1,20}(?: [A-Z]\w{1,20})?: |[\u4e00-\u9fff]{2,6}：(?=.)")
_NOTHING = "There are no results."
_LONGEST_LEAD = 200
_LONG_VALUE = 120
_RECORD_CHARACTERS = 160
_LEAD_WEIGHT = 0.6
_FIGURE_WEIGHT = 0.3
_CODE_WEIGHT = 1.5
_CODE = re.compile(r"(?![mt]\d)[a-z]+\d[a-z\d]+")
"""An identifier such as A17, which names its record. Months and times are spelt m3 and t1730."""
_HINT_WEIGHT = 0.15
_MOST_HINTS = 15
"""More hints than this count for no more together, or a long conversation would outweigh a short claim."""
_SHORT_CONTEXT = 60
_RELEVANT = 30
_NEARBY = 4
_HAN_PAIR_WORDS = 0.7
_CACHED_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Passage:
    text: str
    words: list[str]
    lead: str
    """What it needs in front to be understood: its heading, its record's name or the sentence before it."""
    lead_words: list[str]
    fields: tuple[Field, ...]
    language: str
    """That of its document."""

    @cached_property
    def values(self) -> list[Value]:
        return values(self.text)


class Found(NamedTuple):
    places: list[int]
    known: set[str]
    """The wanted keys that the context has."""
    relevant: list[int]
    """The passages that bear on the keys, the best first. All of a short context do."""


class Index:
    """Built in time linear in the context. Where a passage sits has no bearing on whether it is found."""

    def __init__(self, documents: Iterable[str]) -> None:
        unique = {(one.lead, one.text): (one, at) for at, text in enumerate(documents) for one in _passages(text)}
        self.passages = [passage for passage, _ in unique.values()] or _passages(_NOTHING)
        self.documents = [at for _, at in unique.values()] or [0]
        """For each passage, the last document that holds it."""
        self.size = sum(len(passage.words) for passage in self.passages)
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        self.pairs: set[tuple[str, str]] = set()
        self.prose: set[str] = set()
        for place, passage in enumerate(self.passages):
            for key in keys(passage.lead_words):
                postings[key][place] = _LEAD_WEIGHT
            for key in keys(passage.words):
                postings[key][place] = 1.0
            self.pairs.update(pairwise(passage.words))
            if not passage.fields:
                self.prose.update(passage.words)
        self._postings = postings
        self._arrays: dict[str, tuple[NDArray[np.intp], NDArray[np.float64]]] = {}
        self._brevity = np.array([1 / (1 + 0.004 * len(passage.words)) for passage in self.passages])

    def holds(self, place: int, key: str) -> bool:
        return place in self._postings.get(key, ())

    def weight(self, key: str) -> float:
        return math.log(1 + (len(self.passages) + 1) / (len(self._postings.get(key, ())) + 0.5))

    def search(self, wanted: set[str], hints: set[str], most: int = 1, before: Iterable[str] = ()) -> Found:
        """The best passage for these keys, then each that adds the most of what is still missing.

        Figures count for little, or a wrong one would lead to some other passage that happens to hold it.
        `hints`, such as the question's words, break ties. So do the keys of the claim `before`, but they make no key
        known, or a claim's score would depend on where it stands.
        """
        hint = _HINT_WEIGHT * min(1, _MOST_HINTS / max(1, len(hints)))
        weights = dict.fromkeys(hints, hint) | {key: _key_weight(key) for key in wanted}
        own = self._scores(weights)
        overall = own + self._scores({key: _HINT_WEIGHT for key in before if key not in weights})
        chosen = [int(overall.argmax())]
        missing = known = self._known(wanted, weights, own, chosen[0])
        while len(chosen) < most and (missing := {key for key in missing if not self.holds(chosen[-1], key)}):
            gain = self._scores({key: weights[key] for key in missing})
            if len(self.passages) > _SHORT_CONTEXT:
                gain *= self._may_join(chosen[0], missing)
            if not gain.any():
                break
            chosen.append(int(np.where(gain > 0, gain + 0.3 * overall, 0).argmax()))
        count = len(self.passages) if len(self.passages) <= _SHORT_CONTEXT else _RELEVANT
        return Found(chosen, known, np.argsort(-overall, kind="stable")[:count].tolist())

    def _may_join(self, best: int, missing: set[str]) -> NDArray[np.bool_]:
        """A passage far from the best one that adds a single word is there by chance, and would only confuse NLI."""
        added = np.zeros(len(self.passages))
        for key in missing:
            added[self._arrays[key][0]] += 1 if not is_han(key) else _HAN_PAIR_WORDS * (len(key) - 1)
        added[max(0, best - _NEARBY) : best + _NEARBY + 1] += 2
        return added >= 2

    def _known(self, wanted: set[str], weights: dict[str, float], overall: NDArray[np.float64], best: int) -> set[str]:
        """A long context has nearly every word somewhere, so there a key counts only near the rest of the claim."""
        present = wanted & self._postings.keys()
        if len(self.passages) <= _SHORT_CONTEXT:
            return present
        floor = np.partition(overall, -_RELEVANT)[-_RELEVANT] + 1e-9
        known = set()
        for key in present:
            places, strengths = self._arrays[key]
            if (
                self.holds(best, key)
                or (overall[places] - weights[key] * strengths * self._brevity[places]).max() > floor
            ):
                known.add(key)
        return known

    def _scores(self, weights: Mapping[str, float]) -> NDArray[np.float64]:
        scores = np.zeros(len(self.passages))
        for key in sorted(weights.keys() & self._postings.keys()):
            if key not in self._arrays:
                found = self._postings[key]
                self._arrays[key] = np.fromiter(found, np.intp), np.fromiter(found.values(), float) * self.weight(key)
            places, strengths = self._arrays[key]
            scores[places] += weights[key] * strengths
        scores *= self._brevity
        return scores

    def words_at(self, places: Iterable[int]) -> list[str]:
        passages = (self.passages[place] for place in sorted(places))
        return [word for passage in passages for word in (*passage.lead_words, *passage.words)]

    def quote(self, places: Iterable[int]) -> str:
        """These passages as one text, in the context's order, each after its lead."""
        pieces = (piece for place in sorted(places) for piece in (self.passages[place].lead, self.passages[place].text))
        return " ".join(dict.fromkeys(filter(None, pieces)))


def _key_weight(key: str) -> float:
    return _CODE_WEIGHT if _CODE.fullmatch(key) else _FIGURE_WEIGHT if is_figure(key) else 1.0


_Piece = tuple[str, str, tuple[Field, ...]]


def _characters(passages: list[Passage]) -> int:
    return sum(len(passage.lead) + len(passage.text) for passage in passages) + 100


@cached(LRUCache(_CACHED_CHARACTERS, _characters), lock=Lock())
def _passages(document: str) -> list[Passage]:
    """Cached, since an app sends the same documents with every turn."""
    read, spoken = cache(words), language(document[:LANGUAGE_SAMPLE])
    pieces = ((well_formed(lead), well_formed(text), fields) for lead, text, fields in _cut(document))
    return [Passage(text, read(text), lead, read(lead), fields, spoken) for lead, text, fields in pieces]


def _cut(document: str) -> Iterator[_Piece]:
    for part in split_records(well_formed(document).lstrip("\ufeff")):
        yield from _cut_record(part) if isinstance(part, Record) else _cut_prose(part)


def _cut_prose(text: str) -> Iterator[_Piece]:
    """A sentence a passage, except that a question stays with its answer."""
    text = _WRAPPED.sub(" ", text)
    heading = speaker = before = question = ""
    for sentence in sentences(text):
        if not any(map(str.isalnum, sentence.text)):
            continue
        if "\n" in text[max(0, sentence.start - 2) : sentence.start]:
            speaker = ""
        if turn := _SPEAKER.match(sentence.text):
            speaker = turn[0].strip()
        lead = heading if turn else speaker or heading
        short = len(sentence.text) < _LONGEST_LEAD
        if question:
            yield heading, f"{question} {sentence.text}", ()
            question = ""
        elif short and sentence.text.endswith(("?", "？")):
            question = sentence.text
        elif title := _HEADING.fullmatch(sentence.text):
            heading = f"{title[title.lastindex or 0]}:"
            yield "", heading, ()
        elif before and _LEANS_BACK.match(sentence.text):
            yield before, sentence.text, ()
        else:
            before = sentence.text if short else ""
            yield lead, sentence.text, ()
    if question:
        yield heading, question, ()


def _cut_record(record: Record) -> Iterator[_Piece]:
    groups: list[list[Field]] = [[]]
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
