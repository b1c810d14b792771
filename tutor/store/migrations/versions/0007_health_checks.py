"""A row for the health check to write."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "health_checks",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
