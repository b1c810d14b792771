"""Transactions that mean the same on SQLite and on PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from sqlalchemy import Engine, Executable
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

MAX_WAIT_SECONDS = 30


class UnusableDatabase(Exception):
    """The message is for whoever runs the server, and never holds a password."""


class TooLargeToStore(Exception):
    """A number does not fit its column, or a text its index."""


class Database(ABC):
    def __init__(self, name: str, engine: Engine, readers: Engine, self_committing: Engine) -> None:
        # For messages.
        self.name = name
        self.engine, self._readers, self._self_committing = engine, readers, self_committing
        self._shared: ContextVar[Session | None] = ContextVar("shared", default=None)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Sees the database as it was at its first query, and holds up no writer."""
        if shared := self._shared.get():
            yield shared
        else:
            with Session(self._readers, expire_on_commit=False) as session:
                yield session

    @contextmanager
    def sharing_reads(self) -> Iterator[None]:
        """For a short request with many small reads. Those between two writes share one transaction."""
        with Session(self._readers, expire_on_commit=False, autoflush=False) as session:
            token = self._shared.set(session)
            try:
                yield
            finally:
                self._shared.reset(token)

    def writing(self, only: str = "") -> AbstractContextManager[Session]:
        """Writers take turns, so keep these short, never nest them, and mark answers before opening one.

        One that names the `only` thing it changes may run beside those that name another, where the database allows.
        """
        if shared := self._shared.get():
            shared.close()  # So that the next read sees what is written.
        return self._turn_to_write(only)

    def write_at_once(self, statement: Executable) -> int:
        """One statement, which the driver also commits, so no lock is held while Python is busy with another thread.

        Returns how many rows it changed.
        """
        with self._self_committing.connect() as connection:
            return connection.execute(statement).rowcount

    def empty_log(self) -> bool:
        """Remove the old copies of rows from a log that this program looks after. False if it was in use."""
        return True

    @abstractmethod
    def _turn_to_write(self, only: str) -> AbstractContextManager[Session]: ...

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        """For commands, which should end with a line and not a traceback."""
        try:
            yield
        except DBAPIError as error:
            reason = " ".join(str(error.orig).partition("\n")[0].split()).rstrip(".")
            raise UnusableDatabase(f"The database ({self.name}) cannot be used: {reason}.") from None
