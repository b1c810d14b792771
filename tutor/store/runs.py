"""Training runs: their table, whose turn it is, and what a worker reports."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import JSON, ColumnElement, Double, ForeignKey, delete, func, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from tutor.store.database import Database
from tutor.store.tables import Base, now

ACTIVE = ("waiting", "running")
MAX_ACTIVE_EACH, MAX_WAITING, MAX_KEPT_EACH = 3, 200, 30
# A worker reports twice a second. One that has been silent for this long is dead.
SILENCE = timedelta(seconds=20)
_INTERRUPTED = "The server or its worker stopped during this run. Nothing is wrong with the network: start it again."


class Run(Base):
    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    student: Mapped[str] = mapped_column(index=True)
    # Among the student's own runs, from 1.
    number: Mapped[int]
    # The layers and settings, as typed.
    fields: Mapped[dict[str, str]] = mapped_column(JSON)
    # The goal that it is for, if any: an attempt, and the index of a step.
    attempt: Mapped[str | None] = mapped_column(ForeignKey("attempts.id"))
    step: Mapped[int | None]
    may_download: Mapped[bool] = mapped_column(default=False)
    # "waiting", "running", and then "finished", "stopped", "diverged", "interrupted" or "failed".
    status: Mapped[str] = mapped_column(index=True, default="waiting")
    stop_asked: Mapped[bool] = mapped_column(default=False)
    worker: Mapped[str | None]
    message: Mapped[str] = mapped_column(default="")
    epochs_done: Mapped[float] = mapped_column(Double, default=0)
    seconds: Mapped[float] = mapped_column(Double, default=0)
    history: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    # An .npz file.
    weights: Mapped[bytes | None] = mapped_column(deferred=True)
    queued_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    heard_at: Mapped[datetime | None]


class QueueFull(Exception):
    pass


class RunStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, run: Run) -> None:
        """A run whose id is known is a form that was sent twice, and counts once. Raises `QueueFull`."""
        self._notice_silence()
        own = Run.student == run.student
        with self.database.writing() as session:
            if session.get(Run, run.id):
                return
            if _count(session, own, Run.status.in_(ACTIVE)) >= MAX_ACTIVE_EACH:
                raise QueueFull(
                    f"You have {MAX_ACTIVE_EACH} runs under way, which is the limit. Wait for one, or stop it."
                )
            if _count(session, Run.status == "waiting") >= MAX_WAITING:
                raise QueueFull(f"{MAX_WAITING} runs are waiting, which is the limit. Try again in a few minutes.")
            run.number = (session.scalar(select(func.max(Run.number)).where(own)) or 0) + 1
            session.execute(delete(Run).where(own, Run.number <= run.number - MAX_KEPT_EACH, Run.status.not_in(ACTIVE)))
            session.add(run)

    def run(self, id: str, student: str) -> Run | None:
        self._notice_silence()
        with self.database.reading() as session:
            return session.scalar(select(Run).filter_by(id=id, student=student))

    def runs(self, student: str) -> Sequence[Run]:
        """Newest first."""
        self._notice_silence()
        with self.database.reading() as session:
            return session.scalars(select(Run).filter_by(student=student).order_by(Run.number.desc())).all()

    def weights(self, id: str) -> bytes | None:
        with self.database.reading() as session:
            return session.scalar(select(Run.weights).filter_by(id=id))

    def ahead_of(self, id: str) -> int:
        with self.database.reading() as session:
            line = _line(session)
            return line.index(id) + _count(session, Run.status == "running") if id in line else 0

    def ask_to_stop(self, id: str) -> None:
        with self.database.writing() as session:
            session.execute(update(Run).filter_by(id=id, status="waiting").values(status="stopped"))
            session.execute(update(Run).filter_by(id=id, status="running").values(stop_asked=True))

    def claim_next(self, worker: str) -> Run | None:
        # An idle worker asks several times a second, which must not take a turn from those who are writing.
        with self.database.reading() as session:
            if not _count(session, Run.status == "waiting"):
                return None
        with self.database.writing() as session:
            if not (line := _line(session)):
                return None
            run = session.get_one(Run, line[0])
            run.status, run.worker, run.started_at, run.heard_at = "running", worker, now(), now()
            return run

    def report(self, id: str, **columns: Any) -> bool:
        """Returns whether the run should stop. A worker that was given up on, as after a sleep, takes its run back."""
        columns = {"status": "running", "message": "", "heard_at": now(), **columns}
        self.database.write_at_once(update(Run).filter_by(id=id).values(columns))
        with self.database.reading() as session:
            return session.scalar(select(Run.stop_asked).filter_by(id=id)) is not False

    def interrupt(self, worker: str) -> None:
        """The worker is known to be dead."""
        self._interrupt(Run.worker == worker)

    def _notice_silence(self) -> None:
        self._interrupt(Run.heard_at < now() - SILENCE)

    def _interrupt(self, which: ColumnElement[bool]) -> None:
        with self.database.reading() as session:
            if not _count(session, Run.status == "running", which):
                return
        with self.database.writing() as session:
            session.execute(
                update(Run).where(Run.status == "running", which).values(status="interrupted", message=_INTERRUPTED)
            )


def _count(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.scalar(select(func.count()).select_from(Run).where(*conditions)) or 0


def _line(session: Session) -> list[str]:
    """The waiting runs in the order that they will start: one each in turn, from whoever has waited longest."""
    waiting = session.execute(
        select(Run.id, Run.student, Run.queued_at).filter_by(status="waiting").order_by(Run.queued_at)
    ).all()
    students = Run.student.in_({run.student for run in waiting})
    last_turns = select(Run.student, func.max(Run.heard_at)).where(students).group_by(Run.student)
    served = {row[0]: row[1] for row in session.execute(last_turns)}
    turns: Counter[str] = Counter()
    since: dict[str, datetime] = {}
    places = {}
    for id, student, queued_at in waiting:
        since.setdefault(student, max(queued_at, served[student] or queued_at))
        turns[student] += 1
        places[id] = turns[student], since[student]
    return sorted(places, key=places.__getitem__)
