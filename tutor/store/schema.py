"""Which version of the tables a database has, and bringing it up to date."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.orm import Session

from tutor.store.database import Database, UnusableDatabase


class NewerSchema(UnusableDatabase):
    pass


def revision_of(session: Session) -> str | None:
    """None for a database with no tables. Raises `NewerSchema`."""
    revision = MigrationContext.configure(session.connection()).get_current_revision()
    if revision is not None and revision not in _revisions():
        raise NewerSchema(
            f"The database was last used by a newer release of Backprop Tutor: its tables are at version {revision}, "
            f"and this release knows up to {_revisions()[0]}. Upgrade this installation."
        )
    return revision


def migrate(database: Database, revision: str = "head") -> None:
    """All or nothing. Of processes that start together, one does the work, and the others find it done."""
    with database.reading() as session:
        if revision_of(session) == _revisions()[0]:
            return
    with database.writing() as session:
        revision_of(session)
        config = _config()
        config.attributes["connection"] = session.connection()
        command.upgrade(config, revision)


@cache
def _revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "tutor.store:migrations")
    return config
