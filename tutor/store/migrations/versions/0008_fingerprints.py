"""The fingerprints of an assigned attempt's answers."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("fingerprints", sa.JSON, nullable=False, server_default="[]"))
