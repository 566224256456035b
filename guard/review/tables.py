"""The current schema. A change here needs a migration, and Grafana's table reads `guard_verdicts` directly."""

from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    false,
    true,
)


class Instant(TypeDecorator[datetime]):
    """A time in UTC, also on SQLite, which stores no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Tags(TypeDecorator[Mapping[str, str]]):
    """Spelt `&name=value&name=value&`, so that a row has a tag if its text holds the spelling of that tag alone."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Mapping[str, str] | None, dialect: Dialect) -> str | None:
        return f"&{urlencode(value)}&" if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> Mapping[str, str]:
        return dict(parse_qsl(value or "", keep_blank_values=True))


metadata = MetaData()

# Every recent verdict, with no text. `scores` is null while the verdict is pending.
recent = Table(
    "guard_recent",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Instant, nullable=False),
    Column("scores", JSON(none_as_null=True)),
    Index("guard_recent_by_time", "created_at"),
)

# The answers kept for review, in rows narrow enough to count quickly. `draw` is uniform in [0, 1): a pass is kept when
# it is under `keep_probability`, and the review queue serves rows in its order, so the head of the queue is a uniform
# sample of all traffic.
verdicts = Table(
    "guard_verdicts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Instant, nullable=False),
    Column("action", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("policy", Text, nullable=False),
    Column("model", Text),
    Column("reasons", Text, nullable=False),
    Column("confidence", Double),
    Column("keep_probability", Double, nullable=False),
    Column("draw", Double, nullable=False),
    Column("answer_correct", Boolean),
    Column("from_queue", Boolean, nullable=False),
    Column("question", Text),
    Column("answer", Text),
    Column("modified", Text),
    # Those of the checks in `reasons` that blocked.
    Column("blocking", Text, nullable=False, server_default=""),
    # Of the answer that a repair or a retry replaced.
    Column("original_action", Text),
    Column("original_reasons", Text),
    # False where the input was blocked, so that the model was never asked.
    Column("answered", Boolean, nullable=False, server_default=true()),
    Column("source", Text, nullable=False, server_default="proxy"),
    Column("test", Boolean, nullable=False, server_default=false()),
    Column("client", Text),
    Column("user", Text),
    Column("tags", Tags),
    Column("trace_id", Text),
    Column("response_id", Text),
    # The queue serves an answer to nobody else while a reviewer has it open.
    Column("reviewer", Text),
    Column("reserved_until", Instant),
    Index("guard_verdicts_by_time", "created_at", "id"),
    Index("guard_verdicts_queue", "from_queue", "draw"),
    Index("guard_verdicts_by_label", "answer_correct"),
    Index("guard_verdicts_by_user", "user"),
    Index("guard_verdicts_by_trace", "trace_id"),
    Index("guard_verdicts_by_response", "response_id"),
    Index("guard_verdicts_by_reviewer", "reviewer"),
)

# The large parts of each kept answer. `findings` holds the scores that its label is about, with no text. `original` is
# the `verdict` and `case` that a repair or a retry replaced.
details = Table(
    "guard_details",
    metadata,
    Column("id", Text, primary_key=True),
    Column("findings", JSON, nullable=False),
    Column("verdict", JSON, nullable=False),
    Column("cases", JSON, nullable=False),
    Column("original", JSON(none_as_null=True)),
)

# What a search reads. The time leads the key, so that reading newest first follows the order on disk.
texts = Table(
    "guard_texts",
    metadata,
    Column("created_at", Instant, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

# Logins that were ended before their cookies expire.
logouts = Table(
    "guard_logouts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires_at", Instant, nullable=False),
)
