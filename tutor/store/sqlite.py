"""A database in one file, for one machine."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from tutor.store.database import MAX_WAIT_SECONDS, Database, TooLargeToStore


class SQLite(Database):
    def __init__(self, path: Path) -> None:
        engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": MAX_WAIT_SECONDS})
        event.listen(engine, "connect", _prepare)
        event.listen(engine, "begin", _begin)
        event.listen(engine, "handle_error", _name_what_is_too_large)
        super().__init__(str(path), engine, readers=engine, self_committing=engine.execution_options(at_once=True))
        self._writers = engine.execution_options(writing=True)
        # SQLite makes a writer sleep and try again, for up to 100 ms at a time. A lock wakes it when its turn comes.
        self._turn = threading.Lock()

    @contextmanager
    def _turn_to_write(self, only: str) -> Iterator[Session]:
        if not self._turn.acquire(timeout=MAX_WAIT_SECONDS):
            raise OperationalError(None, None, sqlite3.OperationalError("database is locked"))
        try:
            with Session(self._writers, expire_on_commit=False) as session, session.begin():
                session.connection()  # The turn begins now, and not at the first query.
                yield session
        finally:
            self._turn.release()

    def empty_log(self) -> bool:
        # Each try is short, since writers wait while it waits for readers.
        with closing(sqlite3.connect(self.name, timeout=0.2)) as connection:
            connection.execute("PRAGMA checkpoint_fullfsync=ON")
            for _ in range(10):
                is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                if not is_busy:
                    return True
                time.sleep(0.2)
        return False


def _prepare(connection: sqlite3.Connection, record: Any) -> None:
    connection.isolation_level = None  # `_begin` opens transactions, in place of the driver.
    _use_write_ahead_log(connection)
    # With `secure_delete`, what is erased does not linger in the file's free pages.
    # Without `fullfsync`, macOS reports a write as done while it is still in the drive's cache.
    for pragma in ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two processes do this to a new file at once, SQLite refuses one of them without waiting."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return


def _begin(connection: Connection) -> None:
    # A writer that starts as a reader fails at once if another got there first. One that starts as a writer waits.
    options = connection.get_execution_options()
    if options.get("writing"):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    elif not options.get("at_once"):  # This cannot fail, so it takes the short way to the driver.
        connection.connection.cursor().execute("BEGIN")


def _name_what_is_too_large(context: ExceptionContext) -> Exception | None:
    return TooLargeToStore() if isinstance(context.original_exception, OverflowError) else None
