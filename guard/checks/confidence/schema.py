"""Whether tool arguments and structured output have the form that the request demands."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import SchemaError, UnknownType, best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from guard.checks.confidence.documents import Document, path_name
from guard.core.case import Case
from guard.core.finding import Span

_CPU_SECONDS = 1.0
_UNUSABLE = (SchemaError, UnknownType, Unresolvable, regex.error, RecursionError, TimeoutError, OverflowError)


@dataclass
class Validity:
    faults: list[tuple[str, Span]] = field(default_factory=list)
    """What is wrong in words, and where."""
    complete: bool = True
    """False where a schema could not be applied, which says nothing about the answer."""


def validate(case: Case, documents: list[Document]) -> Validity:
    """It blocks, for a second of CPU at most: a schema is the caller's, and can take exponential time."""
    specs = (tool.get("function", tool) for tool in case.tools or () if tool.get("type", "function") == "function")
    offered: dict[str, Any] = {}
    for spec in (spec for spec in specs if isinstance(spec, dict)):
        name = str(spec.get("name"))
        offered[name] = None if name in offered else spec.get("parameters")  # namespaces may share a name
    only_functions = case.tools and len(offered) == len(case.tools)
    deadline = time.thread_time() + _CPU_SECONDS
    validity = Validity()
    for document in documents:
        if document.tool is None:
            wanted = (case.response_format or {}).get("json_schema", case.response_format)
            schema = wanted.get("schema") if isinstance(wanted, dict) else None
            subject = "The answer"
        elif document.tool in offered:
            schema, subject = offered[document.tool], f"The call of {document.tool}"
        else:
            if only_functions:
                validity.faults.append((f"No tool named {document.tool} is on offer.", document.span((), 0, "invalid")))
            continue
        if not document.parsed:
            validity.faults.append((f"{subject} is not valid JSON.", document.span((), 0, "invalid")))
        elif isinstance(schema, dict):
            try:
                error = best_match(_validator(schema, deadline).iter_errors(document.value))
            except _UNUSABLE:
                validity.complete = False
                continue
            if error:
                path = tuple(error.absolute_path)
                place = f" at {path_name(path)}" if path else ""
                words = f"{subject} breaks its schema{place}: {error.message[-160:]}."
                validity.faults.append((words, document.span(path, 0, "invalid")))
    return validity


def _validator(schema: dict[str, Any], deadline: float) -> Any:
    """Its registry is empty, so a `$ref` to another address is never fetched."""
    dialect = Draft202012Validator
    if isinstance(schema.get("$schema"), str):
        dialect = validators.validator_for(schema, default=dialect)  # type: ignore[assignment]
    dialect.check_schema(schema, format_checker=None)  # type: ignore[arg-type]

    def time_left() -> float:
        if (left := deadline - time.thread_time()) <= 0:
            raise TimeoutError
        return left

    def pattern(_: Any, expression: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not regex.search(expression, value, timeout=time_left(), concurrent=True):
            yield ValidationError(f"it does not match {expression}")

    def timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: time_left() and keyword(*arguments)

    keywords = {name: timed(keyword) for name, keyword in dialect.VALIDATORS.items()} | {"pattern": pattern}
    bounded = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
    return bounded(json.loads(json.dumps(schema), object_hook=_bounded), registry=Registry())


def _bounded(node: dict[str, Any]) -> dict[str, Any]:
    """Both of these would escape the time limit: `$schema` switches to a stock validator."""
    if node.get("patternProperties"):
        raise SchemaError("patternProperties")
    if isinstance(node.get("$schema"), str):
        del node["$schema"]
    return node
