"""The training workers that are running, wherever they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from tutor.store.database import Database
from tutor.store.runs import SILENCE
from tutor.store.tables import Base, now


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    # Whether it can train on all of MNIST without a download.
    has_mnist: Mapped[bool]
    heard_at: Mapped[datetime]


@dataclass(frozen=True)
class WorkerStore:
    database: Database

    def announce(self, name: str, *, has_mnist: bool) -> None:
        if self.database.write_at_once(update(Worker).filter_by(name=name).values(has_mnist=has_mnist, heard_at=now())):
            return
        with self.database.writing(only="workers") as session:
            session.execute(delete(Worker).where(Worker.heard_at < now() - SILENCE))
            session.merge(Worker(name=name, has_mnist=has_mnist, heard_at=now()))

    def forget(self, name: str) -> None:
        with self.database.writing(only="workers") as session:
            session.execute(delete(Worker).filter_by(name=name))

    def alive(self) -> Sequence[Worker]:
        with self.database.reading() as session:
            return session.scalars(select(Worker).where(Worker.heard_at >= now() - SILENCE)).all()
