"""Recent scores, and the answers kept for review."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "guard_recent",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("scores", sa.JSON),
    )
    op.create_index("guard_recent_by_time", "guard_recent", ["created_at"])
    op.create_table(
        "guard_verdicts",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("policy", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("reasons", sa.Text, nullable=False),
        sa.Column("confidence", sa.Double),
        sa.Column("keep_probability", sa.Double, nullable=False),
        sa.Column("draw", sa.Double, nullable=False),
        sa.Column("answer_correct", sa.Boolean),
        sa.Column("from_queue", sa.Boolean, nullable=False),
        sa.Column("question", sa.Text),
        sa.Column("answer", sa.Text),
        sa.Column("verdict", sa.JSON, nullable=False),
        sa.Column("cases", sa.JSON, nullable=False),
    )
    op.create_index("guard_verdicts_by_time", "guard_verdicts", ["created_at", "id"])
    op.create_index("guard_verdicts_queue", "guard_verdicts", ["from_queue", "draw"])
    op.create_index("guard_verdicts_by_label", "guard_verdicts", ["answer_correct"])
