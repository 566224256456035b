"""The case that a record holds."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from guard.core.case import Case, Message, message_text
from guard.core.errors import GuardError, explain
from guard.records.cells import looks_structured, sole, structure
from guard.records.conversations import ROLES, answer_fields, as_sent, calls_in, reply_in, turns_in
from guard.records.fields import NAMES, candidates, field_columns, likely_field, map_flag, require_one_answer
from guard.records.row import Row, column_name, listed, paths

_TEXTS = ("input", "actual_output", "expected_output", "reasoning", "refusal", "model")
_PASSAGES = ("retrieval_context", "context")
_TEXT_LISTS = (*_PASSAGES, "samples", "reflections")
_TOOL_NAMES = re.compile("[,;|\n，；、]")
_DEEPEVAL_SOURCE = re.compile(r"\Adeepeval_source=.*?,deepeval_context=")
_TABLE_LINE = re.compile(r"^[ \t]*\|", re.MULTILINE)


class Reading(NamedTuple):
    case: Case
    given: frozenset[str]
    """The fields that the record has, even if blank."""
    others: dict[str, Any]
    """The record's other columns, such as an id or a label."""
    notes: list[str]
    """What may have been read otherwise than the user means."""


def read_case(row: Row, split: str | None = None) -> Reading:
    """`split` divides passages that come as one text."""
    columns = field_columns(row)
    require_one_answer(row, columns)
    notes = list(row.notes)
    fields: dict[str, Any] = {}
    try:
        for field, column in columns.items():
            fields |= _fields_of(row, field, column, fields)
        if isinstance(fields.get("input"), list):
            fields = _answer_from_conversation(row, columns, fields, notes)
        for field in filter(fields.get, _PASSAGES):
            fields[field] = _passages(row, field, columns.get(field, field), fields[field], split, notes)
        case = Case.model_validate(fields)
        case.model_dump_json()
    except ValidationError as error:
        raise GuardError(f"{row.where}: {explain(error)}") from None
    except (ValueError, RecursionError):
        raise GuardError(f"{row.where}: it is nested too deeply, or its messages are malformed") from None
    notes += [
        f"{listed([path])} is not read. If it holds {field}, add {map_flag(field, path)}."
        for field, path in candidates(row, columns.values())
        if field not in row.mapped
    ]
    # A column such as `reference` is often a label as well, so it stays among the others.
    read = {column for field, column in columns.items() if field != "expected_output" or column == field}
    return Reading(case, frozenset(fields), {n: v for n, v in row.values.items() if n not in read}, notes)


def question_of(values: dict[str, Any]) -> str:
    """The last user turn of a record that need not hold a whole case."""
    asked = next((values[name] for name in ("question", *NAMES["input"]) if name in values), "")
    with suppress(ValueError):
        return Case(input=turns_in(asked) or asked).question
    return json.dumps(asked)


def _fields_of(row: Row, field: str, column: str, so_far: dict[str, Any]) -> dict[str, Any]:
    """The value of a column's field, and of the other fields that it gives unless they have columns of their own."""
    value = row.values[column]
    # Under these names, text is the answer as the model wrote it, even where that is a message in JSON.
    literal = isinstance(value, str) and column in ("actual_output", "answer") and column not in row.mapped
    if field == "actual_output" and not literal and (reply := reply_in(value)):
        return answer_fields(reply)
    if field == "input" and not (row.typed and isinstance(value, str)) and (turns := turns_in(value)):
        body = structure(value)
        return {"input": turns} | {n: body[n] for n in ("tools", "model") if isinstance(body, dict) and n in body}
    if field == "expected_output" and column != field:
        value = sole(value)
    if isinstance(value, str) and not row.typed:
        value = _cell(row, field, column, value)
    if value is None and field in so_far:
        return {}
    return {field: _as_text(row, field, column, value)}


def _cell(row: Row, field: str, column: str, cell: str) -> Any:
    """A blank cell is no value, and a list is written as JSON or Python."""
    if not cell.strip():
        return "" if field == "input" else None
    if field in _TEXTS:
        return cell
    parsed = structure(cell)
    if parsed is cell and looks_structured(cell) and not (field in _TEXT_LISTS and cell.lstrip()[0] == "{"):
        raise GuardError(f"{row.where}: {column} is not valid JSON")
    if field in _TEXT_LISTS:
        if not isinstance(parsed, list):
            return cell if field in _PASSAGES else [cell]
        records = field != "samples" and any(isinstance(_document_text(item), dict) for item in parsed)
        return [cell] if records else parsed
    if field in ("tools_called", "expected_tools") and not isinstance(parsed, list):
        return [parsed] if parsed is not cell else [name.strip() for name in _TOOL_NAMES.split(cell) if name.strip()]
    return parsed


def _as_text(row: Row, field: str, column: str, value: Any) -> Any:
    """An answer such as 42 or true is text, even where a file leaves off the quotes."""
    if field in _TEXT_LISTS and isinstance(value, list):
        return [json.dumps(item) if isinstance(item, int | float) else item for item in value]
    if field not in _TEXTS:
        return value
    if field == "input" and value is None:
        raise GuardError(f"{row.where}: {column} has no value")
    if isinstance(value, dict) or (isinstance(value, list) and (field != "input" or not all(map(_is_object, value)))):
        raise _not_text(row, field, column, value)
    return json.dumps(value) if isinstance(value, int | float) else value


def _is_object(value: Any) -> bool:
    return isinstance(value, dict)


def _not_text(row: Row, field: str, column: str, value: Any) -> GuardError:
    inside = [path for path, _ in paths(value)] if isinstance(value, dict) else ["0"]
    likely = (path for path in inside if likely_field(path) == field or path in ("text", "content"))
    step = next(likely, inside[0] if len(inside) == 1 else "KEY")
    holds = f"an object with {listed(inside)}" if isinstance(value, dict) else "a list"
    source = "COLUMN" if column in row.mapped else column
    advice = map_flag(field, f"{source}.{step}")
    return GuardError(f"{row.where}: {column} holds {holds} where text should be; name the text, as in {advice}")


def _answer_from_conversation(
    row: Row, columns: dict[str, str], fields: dict[str, Any], notes: list[str]
) -> dict[str, Any]:
    """Where no column holds the answer, the last assistant turn is the answer, and the turns before it the input."""
    turns: list[Message] = fields["input"]
    spoken = [index for index, turn in enumerate(turns) if turn.get("role") == "assistant"]
    column, answered = columns.get("actual_output"), spoken[-1:] == [len(turns) - 1]
    if columns["input"] in ("input", "question") and "input" not in row.mapped and (column or not answered):
        return fields
    if unknown := [str(turn.get("role")) for turn in turns if turn.get("role") not in ROLES]:
        raise GuardError(f"{row.where}: a message has the role {listed(unknown[:1])}, not one of {listed(ROLES)}")
    if column:
        if answered:
            if message_text(turns[-1]) == fields["actual_output"]:
                turns = turns[:-1]
            elif column != "actual_output":
                raise GuardError(
                    f"{row.where}: either {column} or the last turn of {columns['input']} could be the answer to "
                    f"score; add {map_flag('actual_output', column)} or {map_flag('expected_output', column)}"
                )
        return fields | {"input": list(map(as_sent, turns))}
    if not spoken or any(fields.get(name) for name in ("refusal", "tools_called", "contestants")):
        return fields
    if not answered:
        notes.append("A conversation goes on after its last assistant turn. That turn is the answer that is scored.")
    answer = answer_fields(turns[spoken[-1]])
    if fields.get("expected_tools") is not None:  # They are expected of the whole conversation.
        answer["tools_called"] = [call for index in spoken for call in calls_in(turns[index])]
    own = {name: value for name, value in fields.items() if value is not None}
    return answer | own | {"input": list(map(as_sent, turns[: spoken[-1]]))}


def _passages(row: Row, field: str, column: str, value: Any, split: str | None, notes: list[str]) -> list[Any]:
    if isinstance(value, str) and split:
        value = [passage for passage in value.split(split) if passage.strip()]
    elif isinstance(value, str) and "|" in value and not _TABLE_LINE.search(value):
        notes.append(
            f"{column} is read as one passage. If | divides passages, as DeepEval saves them, add --split '|'."
        )
    passages = list(map(_document_text, value if isinstance(value, list) else [value]))
    if record := next(filter(_is_object, passages), None):
        raise _not_text(row, field, column, record)
    if not all(isinstance(passage, str) for passage in passages):
        raise GuardError(f"{row.where}: {column} must be a text or a list of texts")
    return [_DEEPEVAL_SOURCE.sub("", passage) for passage in passages]


def _document_text(item: Any) -> Any:
    """The text of a LangChain document, from `model_dump`, `dumpd` or JavaScript. Anything else stays as it is."""
    if isinstance(item, dict) and isinstance(document := item.get("kwargs", item), dict):
        return next((text for key, text in document.items() if column_name(key) == "page_content"), item)
    return item
