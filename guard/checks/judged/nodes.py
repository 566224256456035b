"""The nodes of a decision graph, as the configuration spells them."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_validator, model_validator

from guard.checks.judged.fields import FieldNames
from guard.checks.judged.replies import Line, label
from guard.checks.registry import build_check
from guard.core.check import Check
from guard.core.errors import GuardError
from guard.core.finding import Score

Edge = str | Annotated[Score, Field(strict=True)]
"""A node's name, or the score to end with."""

_KINDS = ({"task", "next"}, {"question", "yes", "no"}, {"question", "options"}, {"score"}, {"check"})


def _spelt_out(mapping: Any) -> Any:
    """YAML reads a bare yes or no as a boolean, and a bare 3 as a number."""
    if not isinstance(mapping, dict):
        return mapping
    return {label(key) if isinstance(key, bool) else str(key): value for key, value in mapping.items()}


class Node(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    task: Line | None = None
    next: str | None = None
    question: Line | None = None
    yes: Edge | None = None
    no: Edge | None = None
    options: Annotated[dict[str, Edge], Field(min_length=2)] | None = None
    score: Score | None = None
    check: dict[str, Any] | None = None
    evaluation_params: FieldNames | None = None

    _check: Check | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _keys(cls, value: Any) -> Any:
        return _spelt_out(value)

    @field_validator("options", mode="before")
    @classmethod
    def _option_keys(cls, value: Any) -> Any:
        return _spelt_out(value)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if {name for name, value in self if value is not None} - {"evaluation_params"} not in _KINDS:
            raise ValueError("a node has task and next; question, yes and no; question and options; score; or check")
        if len(set(map(label, self.branches))) < len(self.branches):
            raise ValueError("two options differ only in spelling")
        if self.check is not None:
            options = dict(self.check)
            kind = options.pop("type", None)
            if not isinstance(kind, str) or kind == "dag":
                raise ValueError("check needs a type, other than dag")
            try:
                self._check = build_check(kind, options, "check")
            except GuardError as error:
                raise ValueError(str(error)) from None
        return self

    @property
    def leaf_check(self) -> Check | None:
        return self._check

    @property
    def branches(self) -> dict[str, Edge]:
        """Where each answer to the question leads."""
        if self.yes is not None and self.no is not None:
            return {"yes": self.yes, "no": self.no}
        return self.options or {}

    @property
    def children(self) -> list[str]:
        return [edge for edge in (self.next, *self.branches.values()) if isinstance(edge, str)]
