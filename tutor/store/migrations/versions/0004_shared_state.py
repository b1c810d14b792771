"""What workers share: the secret key, which training workers are running, and recent guesses at passwords."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "secrets",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("value", sa.String, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("has_mnist", sa.Boolean, nullable=False),
        sa.Column("heard_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "guesses",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tally", sa.String, nullable=False, index=True),
        sa.Column("made_at", sa.DateTime, nullable=False, index=True),
    )
