"""One record of a file, and the paths that lead into it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from guard.core.errors import GuardError
from guard.records.cells import structure

_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")
_INDEX = re.compile(r"-?\d{1,9}")
_DEEPEST_SUGGESTED = 3
_MOST_LISTED = 20


class Row(NamedTuple):
    where: str
    """The file and the place in it, to begin a message with."""
    values: dict[str, Any]
    """By column name, in snake_case however the file spells it."""
    typed: bool
    """False for a table, whose cells are all text."""
    mapped: Collection[str] = ()
    """The names in `values` that the user gave with `--map`."""
    notes: tuple[str, ...] = ()
    """What the user should know of how the file was read."""


def column_name(key: str) -> str:
    return _WORD_BREAK.sub("_", key.strip()).lower()


def distinct_names(keys: Iterable[str], where: str) -> list[str]:
    names = list(map(column_name, keys))
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise GuardError(f"{where}: {twice[0]} is given twice")
    return names


def listed(names: Iterable[str]) -> str:
    """A few of a file's own names, fit to print."""
    shown = [name[:60] if name.isprintable() else repr(name[:60]) for name in names]
    return ", ".join(shown[:_MOST_LISTED]) + ", …" * (len(shown) > _MOST_LISTED) or "nothing"


def follow(value: Any, path: str) -> Any:
    """The value at a dotted path, or `LookupError`. A number picks an item of a list, and a name is read in each item.

    A key may hold dots itself, as the columns of a flattened table do.
    """
    if not path or value is None:
        return value
    value = structure(value)
    steps = path.split(".")
    if isinstance(value, list):
        if _INDEX.fullmatch(steps[0]):
            return follow(value[int(steps[0])], ".".join(steps[1:]))
        return [follow(item, path) for item in value]
    if isinstance(value, dict):
        by_name = {column_name(key): item for key, item in value.items()}
        for length in range(len(steps), 0, -1):
            if (name := column_name(".".join(steps[:length]))) in by_name:
                return follow(by_name[name], ".".join(steps[length:]))
    raise LookupError(path)


def paths(values: Mapping[str, Any], depth: int = _DEEPEST_SUGGESTED) -> Iterator[tuple[str, Any]]:
    """Each value that is not an object, with its dotted path."""
    for key, value in values.items():
        if isinstance(inner := structure(value), dict) and inner and depth > 1:
            yield from ((f"{key}.{path}", item) for path, item in paths(inner, depth - 1))
        else:
            yield key, inner
