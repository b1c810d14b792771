"""A database that many machines share, made to take whatever SQLite takes."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import NumericValueOutOfRange, ProgramLimitExceeded
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import create_engine, event, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.orm import Session

from tutor.settings import DATABASE_VARIABLE
from tutor.store.database import MAX_WAIT_SECONDS, Database, TooLargeToStore, UnusableDatabase

# Locks named by two numbers never clash with those named by one.
_WRITE_ALONE = text("SELECT pg_advisory_xact_lock(1112560725, 0)")
_WRITE_BESIDE_OTHERS = text("SELECT pg_advisory_xact_lock_shared(1112560725, 0), pg_advisory_xact_lock(:key)")
# Without these, a server that has vanished from the network holds a request for many minutes.
_USUAL_OPTIONS = {"connect_timeout": "5", "tcp_user_timeout": "30000", "keepalives_idle": "15"}


class PostgreSQL(Database):
    def __init__(self, url: str) -> None:
        options = _USUAL_OPTIONS | _read_url(url) | {"client_encoding": "utf8"}
        engine = create_engine(
            "postgresql+psycopg://",
            connect_args=options,
            # A writer must see what was committed while it waited for its turn.
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            json_serializer=_strict_json,
        )
        event.listen(engine, "connect", _prepare)
        event.listen(engine, "handle_error", _name_what_is_too_large)
        name = f"PostgreSQL at {options.get('host', 'this machine')}/{options.get('dbname', '')}"
        super().__init__(
            name,
            engine,
            readers=engine.execution_options(isolation_level="REPEATABLE READ"),
            self_committing=engine.execution_options(isolation_level="AUTOCOMMIT"),
        )

    @contextmanager
    def _turn_to_write(self, only: str) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            if only:
                key = int.from_bytes(hashlib.sha256(only.encode()).digest()[:8], signed=True)
                session.execute(_WRITE_BESIDE_OTHERS, {"key": key})
            else:
                session.execute(_WRITE_ALONE)
            yield session


def _read_url(url: str) -> dict[str, Any]:
    """No part of a wrong URL is repeated, since any part of it may be the password."""
    wrong = UnusableDatabase(
        f"{DATABASE_VARIABLE} must look like postgresql://USER:PASSWORD@HOST:5432/NAME. "
        "In a password, write @ as %40, / as %2F and % as %25."
    )
    # An @ anywhere else means that a piece of the password would be taken for the host or the name.
    parts = re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?://((?:[^@/]*@)?[^@]*)", url)
    if parts is None:
        raise wrong
    try:
        options = conninfo_to_dict(f"postgresql://{parts[1]}")
    except (psycopg.ProgrammingError, UnicodeError):
        raise wrong from None
    if not re.fullmatch(r"[\d,]*", str(options.get("port", ""))):
        raise wrong
    return options


class _TextWithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. It is replaced, not dropped, so that a name with one matches no other."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))


def _strict_json(value: object) -> str:
    """PostgreSQL refuses NaN and Infinity, which a diverged run may hold. 1e999 is read back as infinity."""
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:
        return re.sub(r'("(?:[^"\\]|\\.)*")|NaN|Infinity', lambda found: found[1] or "1e999", json.dumps(value))


def _prepare(connection: psycopg.Connection[Any], record: Any) -> None:
    if connection.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
        connection.close()
        raise UnusableDatabase("The database cannot hold Greek letters. Make it with: createdb -E UTF8 -T template0")
    connection.adapters.register_dumper(str, _TextWithoutNul)
    connection.execute(f"SET lock_timeout = '{MAX_WAIT_SECONDS}s'")
    # A machine that freezes during its turn to write must not hold up the others for good.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{2 * MAX_WAIT_SECONDS}s'")
    connection.commit()


def _name_what_is_too_large(context: ExceptionContext) -> Exception | None:
    is_too_large = isinstance(context.original_exception, NumericValueOutOfRange | ProgramLimitExceeded)
    return TooLargeToStore() if is_too_large else None
