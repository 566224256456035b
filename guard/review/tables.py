"""The current schema. A change here needs a migration, and Grafana's table reads `guard_verdicts` directly."""

from datetime import UTC, datetime

from sqlalchemy import JSON, Boolean, Column, DateTime, Dialect, Double, Index, MetaData, Table, Text, TypeDecorator


class Instant(TypeDecorator[datetime]):
    """A time in UTC, also on SQLite, which stores no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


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

# The answers kept for review. `draw` is uniform in [0, 1): a pass is kept when it is under `keep_probability`, and
# the review queue serves rows in its order, so the head of the queue is a uniform sample of all traffic.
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
    Column("verdict", JSON, nullable=False),
    Column("cases", JSON, nullable=False),
    Index("guard_verdicts_by_time", "created_at", "id"),
    Index("guard_verdicts_queue", "from_queue", "draw"),
    Index("guard_verdicts_by_label", "answer_correct"),
)
