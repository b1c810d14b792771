"""Training runs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("student", sa.String, nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id")),
        sa.Column("step", sa.Integer),
        sa.Column("may_download", sa.Boolean, nullable=False),
        sa.Column("status", sa.String, nullable=False, index=True),
        sa.Column("stop_asked", sa.Boolean, nullable=False),
        sa.Column("worker", sa.String),
        sa.Column("message", sa.String, nullable=False),
        sa.Column("epochs_done", sa.Double, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("history", sa.JSON, nullable=False),
        sa.Column("report", sa.JSON),
        sa.Column("weights", sa.LargeBinary),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("started_at", sa.DateTime),
        sa.Column("heard_at", sa.DateTime),
    )
