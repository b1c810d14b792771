"""Attempts, their responses and drafts, and students' own functions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "snapshots",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("student", sa.String, nullable=False, index=True),
        sa.Column("problem", sa.String, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("snapshot", sa.String, sa.ForeignKey("snapshots.digest"), nullable=False),
        sa.Column("mode", sa.String, nullable=False),
        sa.Column("step_count", sa.Integer, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("handed_in_at", sa.DateTime),
    )
    op.create_table(
        "responses",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), nullable=False),
        sa.Column("step", sa.String, nullable=False),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("verdict", sa.String),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("fingerprint", sa.String, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("attempt", "fingerprint"),
    )
    op.create_table(
        "drafts",
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("step", sa.String, primary_key=True),
        sa.Column("text", sa.String, nullable=False),
    )
    op.create_table(
        "own_functions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
