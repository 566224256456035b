"""Which stored answers a request asks for."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from guard.core.errors import GuardError, explain
from guard.core.finding import Action
from guard.core.verdict import Cause, Mode

_AGE = re.compile(r"([0-9]{1,4})([mhd])")
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}

SCOPE = ("model", "policy", "client", "tags", "source", "since", "until")
"""The filters that choose a part of the traffic whatever its verdicts."""

Name = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]


class Filters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    action: Action | None = None
    cause: Cause | None = None
    check: Name | None = None
    """A check that flagged, blocked or failed."""
    model: Name | None = None
    policy: Name | None = None
    mode: Mode | None = None
    client: Name | None = None
    user: Name | None = None
    tags: dict[Name, Name] = Field({}, max_length=20)
    """All of them must match."""
    trace_id: Name | None = None
    response_id: Name | None = None
    source: Literal["proxy", "score"] | None = None
    test: bool | None = None
    q: Name | None = None
    """Words of the conversation, or any of an answer's ids."""
    label: Literal["right", "wrong", "any", "none"] | None = None
    since: datetime | None = None
    until: datetime | None = None
    cursor: tuple[datetime, Name] | None = None
    """The time and id of the last row of the page before."""
    limit: int = Field(50, ge=1, le=1000)

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> "Filters":
        """An empty value, as a form sends for "all", is no filter."""
        try:
            return cls.model_validate({key: value for key, value in query.items() if value.strip()})
        except ValidationError as error:
            raise GuardError(explain(error)) from None

    @classmethod
    def for_deleting(cls, query: Sequence[tuple[str, str]]) -> "Filters":
        """Nothing is overlooked here: a filter that is empty, as from an unset variable, would delete too much."""
        names = [name for name, _ in query]
        if not names:
            raise GuardError("say which answers to delete, such as user=NAME")
        for name, value in query:
            if name in ("limit", "cursor"):
                raise GuardError(f"{name}: every match is deleted, so leave this out")
            if not value.strip() or names.count(name) > 1:
                raise GuardError(f"{name}: give it once, with a value")
        return cls.parse(dict(query))

    def for_queue(self) -> "Filters":
        """The random sample may be narrowed only by what says nothing of the score."""
        if self.model_fields_set - {*SCOPE, "limit", "cursor"}:
            raise GuardError("the review queue can be filtered only by model, policy, client, tags, source and time")
        return self

    def scope(self) -> "Filters":
        """The traffic that these answers are a part of."""
        return Filters(test=False, **{name: getattr(self, name) for name in SCOPE})

    @field_validator("tags", mode="before")
    @classmethod
    def _tags(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        pairs = [pair.partition("=") for pair in value.split(",")]
        if not all(name.strip() and equals for name, equals, _ in pairs):
            raise ValueError("write name=value, with commas between several")
        return {name.strip(): text.strip() for name, _, text in pairs}

    @field_validator("since", "until", mode="before")
    @classmethod
    def _time(cls, value: Any) -> Any:
        """An age or ISO 8601. Left to pydantic, the date 20260131 would be a count of seconds since 1970."""
        if not isinstance(value, str):
            return value
        if age := _AGE.fullmatch(value):
            return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            raise ValueError("give a time such as 2026-01-31T08:00:00Z, or an age such as 24h") from None

    @field_validator("cursor", mode="before")
    @classmethod
    def _pair(cls, value: Any) -> Any:
        return value.split("_", 1) if isinstance(value, str) else value

    @field_validator("since", "until", "cursor")
    @classmethod
    def _zoned(cls, value: Any) -> Any:
        """A time with no zone is in UTC."""
        if isinstance(value, tuple):
            return cls._zoned(value[0]), value[1]
        if value and not 1970 <= value.year < 9999:
            raise ValueError("the year is out of range")
        return value if value is None or value.tzinfo else value.replace(tzinfo=UTC)


def cursor_after(row: Mapping[str, Any]) -> str:
    return f"{row['created_at']:%Y-%m-%dT%H:%M:%S.%f}Z_{row['id']}"
