"""Whose answer it is, the original of a replaced one, search, reservations and logouts.

The large columns move to a table of their own.
"""

import sqlalchemy as sa
from alembic import op

from guard.core.verdict import Verdict
from guard.review.content import without_text
from guard.review.outcomes import blocking
from guard.review.search import searchable

revision = "0002"
down_revision = "0001"

_BATCH = 200


def upgrade() -> None:
    details = op.create_table(
        "guard_details",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("findings", sa.JSON, nullable=False),
        sa.Column("verdict", sa.JSON, nullable=False),
        sa.Column("cases", sa.JSON, nullable=False),
        sa.Column("original", sa.JSON),
    )
    texts = op.create_table(
        "guard_texts",
        sa.Column("created_at", sa.DateTime(timezone=True), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "guard_logouts",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    # On PostgreSQL this also locks the table, so that an older replica adds no row while the rest are copied.
    op.add_column("guard_verdicts", sa.Column("modified", sa.Text))
    op.add_column("guard_verdicts", sa.Column("blocking", sa.Text, nullable=False, server_default=""))
    _copy(details, texts)
    with op.batch_alter_table("guard_verdicts") as verdicts:
        verdicts.drop_column("verdict")
        verdicts.drop_column("cases")
        verdicts.add_column(sa.Column("answered", sa.Boolean, nullable=False, server_default=sa.true()))
        verdicts.add_column(sa.Column("source", sa.Text, nullable=False, server_default="proxy"))
        verdicts.add_column(sa.Column("test", sa.Boolean, nullable=False, server_default=sa.false()))
        verdicts.add_column(sa.Column("reserved_until", sa.DateTime(timezone=True)))
        for name in (
            "original_action",
            "original_reasons",
            "client",
            "user",
            "tags",
            "trace_id",
            "response_id",
            "reviewer",
        ):
            verdicts.add_column(sa.Column(name, sa.Text))
    for name, column in {
        "user": "user",
        "trace": "trace_id",
        "response": "response_id",
        "reviewer": "reviewer",
    }.items():
        op.create_index(f"guard_verdicts_by_{name}", "guard_verdicts", [column])


def _copy(details: sa.Table, texts: sa.Table) -> None:
    connection = op.get_bind()
    old = sa.Table("guard_verdicts", sa.MetaData(), autoload_with=connection)
    ids = connection.scalars(sa.select(old.c.id).order_by(old.c.created_at, old.c.id)).all()
    for start in range(0, len(ids), _BATCH):
        batch = sa.select(old).where(old.c.id.in_(ids[start : start + _BATCH])).order_by(old.c.created_at)
        rows = connection.execute(batch).all()
        documents = []
        for row in rows:
            verdict = Verdict.model_validate(row.verdict)
            findings = without_text(verdict)["findings"]
            documents.append({"id": row.id, "findings": findings, "verdict": row.verdict, "cases": row.cases})
            if verdict.modified or blocking(verdict):
                values = {"modified": verdict.modified, "blocking": ", ".join(blocking(verdict))}
                connection.execute(sa.update(old).where(old.c.id == row.id).values(values))
        connection.execute(sa.insert(details), documents)
        found = [{"created_at": row.created_at, "id": row.id, "text": searchable(row.cases)} for row in rows]
        connection.execute(sa.insert(texts), found)
