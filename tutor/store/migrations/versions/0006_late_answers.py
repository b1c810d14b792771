"""Answers that came too late to count, and which exam sheets have been given back."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("reopened", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "late_answers",
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("step", sa.String, primary_key=True),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("arrived_at", sa.DateTime, nullable=False),
        sa.Column("solution_seen", sa.Boolean, nullable=False),
        sa.Column("accepted_by", sa.String),
    )
