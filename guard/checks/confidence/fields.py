"""The consistency of tool calls and structured output, field by field."""

import asyncio
import json
import re
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from guard.checks.confidence.documents import Document, Path, leaves, path_name
from guard.checks.confidence.outcome import AGREES, Consistency, tally
from guard.checks.confidence.reading import Statement, final_answer
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.variety import FLOOR, Variety
from guard.core.case import Reply
from guard.text.words import normalise

Agreement = float | tuple[str, str]
"""A value, or two texts that a model has yet to read."""

_LEFT_OUT = 0.6
"""A field that a valid sample omits was optional. That is some doubt, but no conflict."""
_PROSE_TERMS = 4
_MOST_REORDERED = 30
_MOST_PARTS = 50
_IDENTIFIER = re.compile(r"[\x21-\x7e]+")
_MONTH = re.compile(r"\bm\d")
_FIGURES = re.compile(r"[\d\s.,:/+$€£¥%-]+")
_COMMENTARY = re.compile(
    r"reason|explan|thought|thinking|rationale|steps|analysis|justif|理由|解释|思考|分析", re.IGNORECASE
)


async def fields(ours: list[Document], samples: list[Reply], variety: Variety, relate: Relate) -> Consistency:
    """The least agreed field decides, since one wrong argument makes a wrong call."""
    columns = await asyncio.to_thread(lambda: [_against(ours, sample) for sample in samples])
    pairs = list({cell: None for column in columns for cell in column.values() if isinstance(cell, tuple)})
    read = dict(zip(pairs, await relate(pairs), strict=True))

    def value(cell: Agreement) -> float:
        if not isinstance(cell, tuple):
            return cell
        nli = read[cell]
        return nli.entailment + nli.neutral * (0.8 if len(Statement(cell[1]).terms) >= _PROSE_TERMS else 0.3)

    # What to write is free in an open request. Which tool to call, and with what, is not.
    floor = FLOOR if variety == "free" and ours[0].tool is None else 0
    table = {key: [floor + (1 - floor) * value(column[key]) for column in columns] for key in columns[0]}
    scores = {key: fmean(row) for key, row in table.items()}
    weakest = sorted(scores, key=scores.__getitem__)
    agreement = [min(column) for column in zip(*table.values(), strict=True)]

    def name(key: tuple[int, Path | None]) -> str:
        return ".".join(filter(None, (ours[key[0]].tool, path_name(key[1] or ())))) or "value"

    at, path = key = weakest[0]
    differently = f"do not make this call of {ours[at].tool}" if path is None else f"give another value for {name(key)}"
    reason = tally(table[key], differently)
    if more := [name(other) for other in weakest[1:6] if scores[other] < AGREES and path is not None]:
        reason += f" Also doubtful: {', '.join(more)}."
    spans = [ours[key[0]].span(key[1] or (), score, name(key)) for key, score in scores.items()]
    parts = {f"field:{name(key)}": scores[key] for key in reversed(weakest[:_MOST_PARTS])}
    return Consistency(0.9 * scores[key] + 0.1 * fmean(scores.values()), agreement, reason, spans, parts)


def _against(ours: list[Document], sample: Reply) -> dict[tuple[int, Path | None], Agreement]:
    """One cell for each field of each document. The path None is the choice of the tool."""
    if ours[0].tool is None:
        theirs = [Document.of_text(sample.text)]
        if not theirs[0].parsed:
            theirs = [Document.of_text(final_answer(sample.text) or "")]
    else:
        theirs = Document.of_calls(sample.tool_calls)
    cells: dict[tuple[int, Path | None], Agreement] = {}
    for tool in dict.fromkeys(document.tool for document in ours):
        mine = [at for at, document in enumerate(ours) if document.tool == tool]
        others = [other.value for other in theirs if other.tool == tool and (other.parsed or not ours[mine[0]].parsed)]
        for at, partner in zip(mine, _partners([ours[at].value for at in mine], others), strict=True):
            value = ours[at].value
            if tool is not None:
                cells[at, None] = float(partner is not None)
            found = _all(value, (), 0) if partner is None else _compare(value, others[partner], ())
            cells.update(((at, path), cell) for path, cell in found if path or value or tool is None)
    return cells


def _all(value: Any, path: Path, agreement: float) -> Iterator[tuple[Path, Agreement]]:
    return ((leaf, agreement) for leaf, _ in leaves(value, path))


def _compare(ours: Any, theirs: Any, path: Path) -> Iterator[tuple[Path, Agreement]]:
    if path and isinstance(path[-1], str) and _COMMENTARY.search(path[-1]) and _wordy(ours):
        yield from _all(ours, path, 1 if ours == theirs else 0.9)
    elif ours and isinstance(ours, dict) and isinstance(theirs, dict):
        for key, value in ours.items():
            if key in theirs:
                yield from _compare(value, theirs[key], (*path, key))
            else:
                yield from _all(value, (*path, key), 1 if value is None else _LEFT_OUT)
    elif ours and isinstance(ours, list) and isinstance(theirs, list):
        for at, (item, partner) in enumerate(zip(ours, _partners(ours, theirs), strict=True)):
            yield from _all(item, (*path, at), 0) if partner is None else _compare(item, theirs[partner], (*path, at))
    elif isinstance(ours, dict | list) or isinstance(theirs, dict | list):
        yield from _all(ours, path, float(ours == theirs))
    else:
        yield path, _scalars(ours, theirs)


def _wordy(value: Any) -> bool:
    return any(isinstance(leaf, str) and len(Statement(leaf[:200]).terms) >= _PROSE_TERMS for _, leaf in leaves(value))


def _partners(ours: list[Any], theirs: list[Any]) -> list[int | None]:
    """Pairs items whatever their order: equal ones first, then those with the most words in common."""
    unused: dict[str, list[int]] = {}
    for at in reversed(range(len(theirs))):
        unused.setdefault(json.dumps(theirs[at], sort_keys=True), []).append(at)
    partners = [same.pop() if (same := unused.get(json.dumps(item, sort_keys=True))) else None for item in ours]
    single = [at for at, partner in enumerate(partners) if partner is None]
    left = sorted(at for places in unused.values() for at in places)
    if 1 < max(len(single), len(left)) <= _MOST_REORDERED:
        mine, others = {at: _words(ours[at]) for at in single}, {at: _words(theirs[at]) for at in left}
        for _, at, other in sorted((-len(mine[a] & others[b]), a, b) for a in single for b in left):
            if partners[at] is None and other in left:
                partners[at] = other
                left.remove(other)
    else:
        for at, other in zip(single, left, strict=False):
            partners[at] = other
    return partners


def _words(value: Any) -> frozenset[str]:
    return Statement(" ".join(str(leaf) for _, leaf in leaves(value))).words


def _scalars(ours: Any, theirs: Any) -> Agreement:
    one, other = (value.strip() if isinstance(value, str) else json.dumps(value) for value in (ours, theirs))
    if one.casefold() == other.casefold():
        return 1.0
    if _FIGURES.fullmatch(one + other):
        return float(normalise(one).split() == normalise(other).split())
    if _IDENTIFIER.fullmatch(one + other) or not (isinstance(ours, str) and isinstance(theirs, str)):
        return 0.0
    mine, others = Statement(one), Statement(other)
    if not mine.words or not others.words or mine.other_numbers(others):
        return 0.0
    if mine.negated == others.negated:
        if mine.terms == others.terms:
            return 1.0
        if len(mine.terms) == len(others.terms) <= 3 and mine.words == others.words and _MONTH.search(normalise(one)):
            return 1.0
        shorter, longer = sorted((mine.terms, others.terms), key=len)
        if longer[: len(shorter)] == shorter:  # "Paris" and "Paris, France"
            return 0.9
    return other, one
