"""The consistency of tool calls and structured output, field by field."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain
from statistics import fmean
from typing import Any

from guard.checks.confidence.documents import Document, Path, leaves, path_name
from guard.checks.confidence.outcome import AGREES, Consistency, tally
from guard.checks.confidence.reading import final_answer
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.statements import Statement, unmatched
from guard.checks.confidence.weights import shipped
from guard.core.case import Reply
from guard.core.work import off_loop
from guard.text.words import normalise, terms

Agreement = float | tuple[str, str]
"""A value, or two texts that a model has yet to read."""
Key = tuple[int, Path | None]
"""A document, and a field of it."""
Table = dict[Key, list[float]]

_LEFT_OUT = 0.6
"""A field that a valid sample omits was optional. That is some doubt, but no conflict."""
_NOT_YET_CALLED = 0.4
"""A call that samples make and the answer does not may be forgotten, or may follow in the next turn."""
_OTHER_WORDS, _OTHER_NAME = 0.8, 0.3
"""What a value that neither follows nor conflicts counts for, in free text and in a name."""
_MORE_EXACT = 0.9
"""The agreement of "Paris" with "Paris, France", and of two differently worded explanations."""
_WEAKEST = 0.9
"""The weakest field's share of the score. The mean of all fields has the rest."""
_MORE_CALLS: Key = (-1, None)
_PROSE_TERMS = 4
_MOST_REORDERED = 30
_MOST_PARTS = 50
_IDENTIFIER = re.compile(r"[\x21-\x7e]+")
_FIGURES = re.compile(r"[\d\s.,:/+$€£¥%-]+")
_COMMENTARY = re.compile(
    r"reason|explan|thought|thinking|rationale|steps|analysis|justif|理由|解释|思考|分析", re.IGNORECASE
)


async def fields(
    ours: list[Document],
    samples: list[Reply],
    tools: list[dict[str, Any]],
    relate: Relate,
    openness: Callable[[], Awaitable[float]],
) -> Consistency:
    """The least agreed field decides, since one wrong argument makes a wrong call."""
    defaults = _defaults(tools)
    theirs = await off_loop(lambda: [_documents(sample, ours[0].tool is None) for sample in samples])
    columns = await off_loop(lambda: [_against(ours, documents, defaults) for documents in theirs])
    unread = (cell for column in columns for cell in column.values() if isinstance(cell, tuple))
    pairs = list(await off_loop(dict.fromkeys, unread))
    read = dict(zip(pairs, await relate(pairs), strict=True))

    def value(cell: Agreement) -> float:
        if not isinstance(cell, tuple):
            return cell
        nli = read[cell]
        return nli.entailment + nli.neutral * (_OTHER_WORDS if _wordy(cell[1]) else _OTHER_NAME)

    keys = dict.fromkeys(chain.from_iterable(columns))
    table = await off_loop(lambda: {key: [value(column.get(key, 1.0)) for column in columns] for key in keys})
    # What to write is free in an open request. Which tool to call, and with what, is not.
    if ours[0].tool is None and await off_loop(lambda: min(map(fmean, table.values())) < AGREES):
        floor = shipped().open_floor * await openness()
        table = await off_loop(_excused, table, [documents[0] for documents in theirs], floor)
    return await off_loop(_summary, ours, table)


def _excused(table: Table, theirs: list[Document], floor: float) -> Table:
    """A field on which the samples scatter gets the floor, and one on which they unite does not."""
    given = [{path: str(leaf).casefold() for path, leaf in leaves(document.value)} for document in theirs]
    excused = {}
    for (at, path), row in table.items():
        rivals = Counter(values.get(path or (), "") for values, cell in zip(given, row, strict=True) if cell < AGREES)
        least = floor * (1 - (max(rivals.values(), default=1) - 1) / (len(row) - 1))
        excused[at, path] = [least + (1 - least) * cell for cell in row]
    return excused


def _summary(ours: list[Document], table: Table) -> Consistency:
    scores = {key: fmean(row) for key, row in table.items()}
    weakest = sorted(scores, key=scores.__getitem__)
    agreement = [min(column) for column in zip(*table.values(), strict=True)]

    def name(key: Key) -> str:
        return ".".join(filter(None, (ours[key[0]].tool, path_name(key[1] or ())))) or "value"

    at, path = key = weakest[0]
    differently = f"do not make this call of {ours[at].tool}" if path is None else f"give another value for {name(key)}"
    reason = tally(table[key], "make a call that it leaves out" if key == _MORE_CALLS else differently)
    own = [key for key in weakest if key != _MORE_CALLS]
    if more := [name(other) for other in own[:6] if other != key and scores[other] < AGREES and path is not None]:
        reason += f" Also doubtful: {', '.join(more)}."
    spans = [ours[key[0]].span(key[1] or (), scores[key], name(key)) for key in scores if key != _MORE_CALLS]
    parts = {f"field:{name(key)}": scores[key] for key in reversed(own[:_MOST_PARTS])}
    score = _WEAKEST * scores[key] + (1 - _WEAKEST) * fmean(scores.values())
    return Consistency(score, agreement, reason, spans, parts)


def _defaults(tools: list[dict[str, Any]]) -> dict[str | None, dict[str, Any]]:
    """For each tool, its parameters, with the value that each has when it is left out, if the schema says."""
    found: dict[str | None, dict[str, Any]] = {}
    for spec in (tool.get("function", tool) for tool in tools):
        match spec:
            case {"name": str(name), "parameters": {"properties": dict(properties)}}:
                found[name] = {
                    key: about.get("default") if isinstance(about, dict) else None for key, about in properties.items()
                }
    return found


def _documents(sample: Reply, as_json: bool) -> list[Document]:
    if not as_json:
        return Document.of_calls(sample.tool_calls)
    whole = Document.of_text(sample.text)
    return [whole if whole.parsed else Document.of_text(final_answer(sample.text) or "")]


def _against(
    ours: list[Document], theirs: list[Document], defaults: dict[str | None, dict[str, Any]]
) -> dict[Key, Agreement]:
    """One cell for each field of each document. The path None is the choice of the tool."""
    cells: dict[Key, Agreement] = {}
    paired = 0
    their_places = _by_tool(theirs)
    for tool, mine in _by_tool(ours).items():
        others = [theirs[at].value for at in their_places[tool] if theirs[at].parsed or not ours[mine[0]].parsed]
        for at, partner in zip(mine, _partners([ours[at].value for at in mine], others), strict=True):
            value = ours[at].value
            if tool is not None:
                cells[at, None] = float(partner is not None)
            paired += partner is not None
            found = (
                _all(value, (), 0) if partner is None else _arguments(value, others[partner], defaults.get(tool, {}))
            )
            cells.update(((at, path), cell) for path, cell in found if path or value or tool is None)
    if ours[0].tool is not None and len(theirs) > paired == len(ours):
        cells[_MORE_CALLS] = _NOT_YET_CALLED
    return cells


def _by_tool(documents: list[Document]) -> defaultdict[str | None, list[int]]:
    places = defaultdict(list)
    for at, document in enumerate(documents):
        places[document.tool].append(at)
    return places


def _arguments(ours: Any, theirs: Any, parameters: dict[str, Any]) -> Iterator[tuple[Path, Agreement]]:
    """Leaving an argument out is the same as passing its default. Only the schema's own names are reported."""
    if not (parameters and isinstance(ours, dict) and isinstance(theirs, dict)):
        yield from _compare(ours, theirs, ())
        return
    used = {key: value for key, value in parameters.items() if value is not None and (key in ours or key in theirs)}
    if ours or used:
        yield from _compare(ours | {key: used[key] for key in used if key not in ours}, used | theirs, ())
    for key in parameters:
        if theirs.get(key) is not None and key not in ours and key not in used:
            yield (key,), _LEFT_OUT


def _all(value: Any, path: Path, agreement: float) -> Iterator[tuple[Path, Agreement]]:
    return ((leaf, agreement) for leaf, _ in leaves(value, path))


def _compare(ours: Any, theirs: Any, path: Path) -> Iterator[tuple[Path, Agreement]]:
    if path and isinstance(path[-1], str) and _COMMENTARY.search(path[-1]) and _wordy(ours):
        yield from _all(ours, path, 1 if ours == theirs else _MORE_EXACT)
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
    return any(isinstance(leaf, str) and len(terms(leaf[:200])) >= _PROSE_TERMS for _, leaf in leaves(value))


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
    return frozenset(terms(" ".join(str(leaf) for _, leaf in leaves(value))))


def _scalars(ours: Any, theirs: Any) -> Agreement:
    one, other = (value.strip() if isinstance(value, str) else json.dumps(value) for value in (ours, theirs))
    if one.casefold() == other.casefold():
        return 1.0
    if _FIGURES.fullmatch(one + other):
        return float(normalise(one).split() == normalise(other).split())
    if _IDENTIFIER.fullmatch(one + other) or not (isinstance(ours, str) and isinstance(theirs, str)):
        return 0.0
    mine, others = Statement(one), Statement(other)
    lacking = unmatched(mine.values, others.values), unmatched(others.values, mine.values)
    if all(lacking) or not (mine.terms or mine.values) or not (others.terms or others.values):
        return 0.0
    if mine.negated == others.negated:
        if mine.sequence == others.sequence and not any(lacking):
            return 1.0
        shorter, longer = sorted((mine.sequence, others.sequence), key=len)
        if shorter and longer[: len(shorter)] == shorter:
            return _MORE_EXACT
    return other, one
