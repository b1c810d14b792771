"""Find and open an installation's database, which also holds its secret key."""

import secrets
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Mapped, mapped_column

from tutor import settings
from tutor.store.database import Database, UnusableDatabase
from tutor.store.schema import migrate
from tutor.store.sqlite import SQLite
from tutor.store.tables import Base

SQLITE_FILE = "tutor.sqlite"
# Where the key of a database from before the table of secrets is.
KEY_FILE = "secret-key"
_COOKIE_KEY = "cookies"


class Secret(Base):
    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


def find_database(home: Path) -> Database:
    """As it stands, with nothing made or migrated."""
    if url := settings.database_url():
        from tutor.store.postgresql import PostgreSQL  # Its driver is slow to import.

        return PostgreSQL(url)
    return SQLite(home / SQLITE_FILE)


def open_database(home: Path) -> Database:
    """Ready for use. Raises `UnusableDatabase`."""
    database = find_database(home)
    with database.explaining_failure():
        try:
            if isinstance(database, SQLite):
                _make_private_file(home)
            bring_up_to_date(database, home)
        except OSError as error:
            raise UnusableDatabase(f"The data folder {home} cannot be used: {error.strerror}.") from None
    return database


def bring_up_to_date(database: Database, home: Path) -> None:
    migrate(database)
    if not secret_key(database):
        _make_secret_key(database, home / KEY_FILE)


def secret_key(database: Database) -> str:
    """It signs the cookie that says whose work is whose."""
    with database.reading() as session:
        return session.scalar(select(Secret.value).filter_by(name=_COOKIE_KEY)) or ""


def _make_private_file(home: Path) -> None:
    """Whoever can read the key can pass for anyone. SQLite gives its journal the same mode."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    path = home / SQLITE_FILE
    path.touch(mode=0o600)
    if path.stat().st_mode & 0o007:
        path.chmod(0o600)


def _make_secret_key(database: Database, older_file: Path) -> None:
    """An installation that kept its key in a file goes on with that key, or its guests would lose their work."""
    key = older_file.read_text() if older_file.is_file() else ""
    with database.writing() as session:
        if session.get(Secret, _COOKIE_KEY) is None:
            session.add(Secret(name=_COOKIE_KEY, value=key or secrets.token_hex(32)))
