"""Which column holds which field of a case. A name that is certain is read, and one that is likely is suggested."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from guard.core.case import Case
from guard.core.errors import GuardError
from guard.records.cells import sole, structure
from guard.records.row import Row, listed, paths

NAMES: dict[str, tuple[str, ...]] = {field: (field,) for field in Case.model_fields} | {
    "input": ("input", "question", "user_input", "messages", "turns", "问题"),
    "actual_output": ("actual_output", "answer", "response", "output", "回答", "答案"),
    "expected_output": ("expected_output", "reference", "ground_truth", "ground_truths", "标准答案", "参考答案"),
    "retrieval_context": ("retrieval_context", "retrieved_contexts", "contexts", "上下文"),
    "context": ("context", "reference_contexts"),
    "expected_tools": ("expected_tools", "reference_tool_calls"),
}
"""For each field, the columns that hold it, in order of preference."""

# A name is searched for these in order, so `gold_answer` is a reference before it is an answer.
_LIKELY = {
    "expected_tools": r"^(expected|gold|reference)_tool_(calls|names)$",
    "retrieval_context": r"(^|[._])(contexts?|passages?|chunks|documents?|docs|sources|retrieved|knowledge|evidence)$"
    r"|上下文|检索|文档|资料",
    "expected_output": r"(^|[._])(expected|gold|golden|ideal|ground_truth|reference|target)$"
    r"|(^|[._])(expected|gold|golden|ideal|truth|reference|target|correct|right|true)[._](\w+\.)?"
    r"(answer|response|output)s?$|(标准|参考|正确|期望|预期)(答案|回答|输出)",
    "actual_output": r"(^|[._])(answers?|responses?|outputs?|completion|prediction|predicted|reply|generation"
    r"|generated(_text)?)$|(回答|答案|回复|输出)$",
    "input": r"(^|[._])(inputs?|questions?|query|prompt|instruction|messages|conversation)$|(问题|提问|输入)$",
    "tools_called": r"(^|[._])tool_calls$",
}


@lru_cache(maxsize=1024)
def likely_field(column: str) -> str | None:
    named = (field for field, names in NAMES.items() if column in names)
    alike = (field for field, pattern in _LIKELY.items() if re.search(pattern, column.lower()))
    return next(named, None) or next(alike, None)


def field_columns(row: Row) -> dict[str, str]:
    """The column of each field that the row has."""
    found = {field: next((name for name in names if name in row.values), None) for field, names in NAMES.items()}
    # A column such as `ground_truth` may hold something other than one answer, and is then the user's own.
    reference = found["expected_output"]
    if reference and reference != "expected_output" and isinstance(structure(sole(row.values[reference])), list | dict):
        del found["expected_output"]
    return {field: column for field, column in found.items() if column}


def candidates(row: Row, read: Collection[str]) -> Iterator[tuple[str, str]]:
    """The field that each other column or path may hold, and that path. Labels and numbers are no candidates."""
    for path, value in paths({name: value for name, value in row.values.items() if name not in read}):
        if (field := likely_field(path)) and _is_text(value):
            yield field, path


def _is_text(value: Any) -> bool:
    return isinstance(value, str | list) and bool(value.strip() if isinstance(value, str) else value)


def map_flag(field: str, column: str) -> str:
    pair = f"{field}={listed([column])}"
    return "--map " + (pair if re.fullmatch(r"[-.=\w]+", pair) else shlex.quote(pair))


def suggestion(found: Iterable[tuple[str, str]], needed: Iterable[str]) -> str:
    """The flags to try: the first candidate for each field, and a blank to fill in for a needed field with none."""
    columns = dict.fromkeys(needed, "COLUMN") | dict(reversed(list(found)))
    return " ".join(map_flag(field, column) for field, column in columns.items())


def require_one_answer(row: Row, columns: dict[str, str]) -> None:
    """Data sets call the reference `answer` too, so such a name is trusted only where no other column may be meant."""
    if (chosen := columns.get("actual_output", "actual_output")) == "actual_output":
        return
    for name, value in row.values.items():
        if name not in columns.values() and likely_field(name) == "actual_output" and _is_text(value):
            raise GuardError(
                f"{row.where}: either {chosen} or {listed([name])} could be the answer to score; say which, as in "
                f"{map_flag('actual_output', name)} {map_flag('expected_output', chosen)}"
            )
