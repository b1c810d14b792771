"""Whether the database takes writes."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from tutor.store.database import Database
from tutor.store.tables import Base, now

MAX_WRITE_SECONDS = 3
# A success stands for this long, so that a flood of checks does not become a flood of writes.
REUSE_SECONDS = 1


class HealthCheck(Base):
    """It has one row."""

    __tablename__ = "health_checks"

    name: Mapped[str] = mapped_column(primary_key=True)
    made_at: Mapped[datetime]


class WriteProbe:
    """It writes from a thread of its own, since a locked database keeps a writer waiting for longer than a monitor."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._writer, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._write: Future[None] | None = None
        self._good_until = 0.0

    def check(self) -> None:
        """Raises the database's error, or `TimeoutError`."""
        with self._lock:
            if time.monotonic() < self._good_until:
                return
            if self._write is None or self._write.done():
                self._write = self._writer.submit(self._write_row)
            write = self._write
        write.result(MAX_WRITE_SECONDS)

    def _write_row(self) -> None:
        with self.database.writing(only="health") as session:
            session.merge(HealthCheck(name="latest", made_at=now()))
        self._good_until = time.monotonic() + REUSE_SECONDS
