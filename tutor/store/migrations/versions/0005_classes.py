"""Classes and their members, assignments, graded attempts, and regrades."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _needed(type: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, type, nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("accounts", sa.Column("name", sa.String, nullable=False, server_default=""))
    op.add_column("attempts", sa.Column("assigned", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_attempts_snapshot", "attempts", ["snapshot"])
    op.create_table(
        "classes",
        sa.Column("id", sa.String, primary_key=True),
        *_needed(sa.String, "name", "time_zone"),
        sa.Column("owner", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("code", sa.String, nullable=False, unique=True),
        *_needed(sa.Boolean, "joinable"),
        *_needed(sa.DateTime, "made_at"),
    )
    with op.batch_alter_table("invitations") as invitations:
        invitations.add_column(sa.Column("classroom", sa.String))
        invitations.create_foreign_key("fk_invitations_classroom", "classes", ["classroom"], ["id"])
    op.create_table(
        "members",
        sa.Column("classroom", sa.String, sa.ForeignKey("classes.id"), primary_key=True),
        sa.Column("account", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True, index=True),
        *_needed(sa.String, "role"),
        *_needed(sa.DateTime, "joined_at"),
    )
    op.create_table(
        "assignments",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("classroom", sa.String, sa.ForeignKey("classes.id"), nullable=False, index=True),
        *_needed(sa.String, "title", "mode", "time_zone", "solutions"),
        *_needed(sa.Boolean, "published", "released"),
        *_needed(sa.DateTime, "opens_at", "due_at"),
        *_needed(sa.Integer, "attempts", "tries", "hint_cost", "retry_cost", "follow_cost"),
    )
    op.create_table(
        "items",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("assignment", sa.String, sa.ForeignKey("assignments.id"), nullable=False, index=True),
        *_needed(sa.Integer, "position", "steps", "common_steps"),
        *_needed(sa.Double, "points"),
        *_needed(sa.String, "title", "source", "version"),
        *_needed(sa.JSON, "likenesses"),
        *_needed(sa.String, "text"),
        *_needed(sa.JSON, "files"),
    )
    op.create_table(
        "extensions",
        sa.Column("assignment", sa.String, sa.ForeignKey("assignments.id"), primary_key=True),
        sa.Column("account", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        *_needed(sa.DateTime, "due_at"),
        *_needed(sa.Integer, "more_attempts"),
    )
    op.create_table(
        "submissions",
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("item", sa.String, sa.ForeignKey("items.id"), nullable=False),
        sa.Column("account", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False, index=True),
        *_needed(sa.Integer, "number", "seed", "to_review"),
        *_needed(sa.String, "version"),
        *_needed(sa.Boolean, "cut_short", "solution_seen", "finished"),
        *_needed(sa.Double, "score"),
        *_needed(sa.JSON, "terms", "outcome"),
        sa.UniqueConstraint("item", "account", "number"),
    )
    op.create_index("ix_submissions_grades", "submissions", ["item", "account", "score", "to_review", "finished"])
    op.create_table(
        "overrides",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), nullable=False, index=True),
        sa.Column("share", sa.Double),
        *_needed(sa.String, "step", "note", "author"),
        *_needed(sa.DateTime, "made_at"),
    )
    op.create_table(
        "regrades",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("assignment", sa.String, sa.ForeignKey("assignments.id"), nullable=False, unique=True),
        *_needed(sa.JSON, "pinned", "costs"),
        *_needed(sa.DateTime, "made_at"),
    )
    op.create_table(
        "proposals",
        sa.Column("regrade", sa.String, sa.ForeignKey("regrades.id"), primary_key=True),
        sa.Column("attempt", sa.String, sa.ForeignKey("attempts.id"), primary_key=True),
        sa.Column("snapshot", sa.String, sa.ForeignKey("snapshots.digest"), nullable=False),
        *_needed(sa.Integer, "seen"),
        *_needed(sa.Boolean, "fits"),
        *_needed(sa.Double, "score"),
        *_needed(sa.JSON, "marks"),
    )
