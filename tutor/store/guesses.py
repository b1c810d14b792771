"""Recent guesses at passwords, counted where every web worker sees them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from tutor.store.database import Database
from tutor.store.tables import Base, now

REMEMBERED_MINUTES = 15


class Guess(Base):
    """A guess has a row for each tally that it counts towards."""

    __tablename__ = "guesses"

    id: Mapped[int] = mapped_column(primary_key=True)
    tally: Mapped[str] = mapped_column(index=True)
    made_at: Mapped[datetime] = mapped_column(index=True)


@dataclass(frozen=True)
class GuessStore:
    database: Database

    def count(self, tally: str) -> int:
        with self.database.reading() as session:
            return _counts(session, [tally]).get(tally, 0)

    def admit(self, allowances: Mapping[str, float]) -> list[int]:
        """Count a guess before it is checked, so that many sent at once cannot pass an allowance.

        Returns its rows, or none if one of the tallies is full.
        """
        # A flood of refused guesses takes no turn from those who are writing answers.
        with self.database.reading() as session:
            if _is_any_full(session, allowances):
                return []
        with self.database.writing(only="guesses") as session:
            if _is_any_full(session, allowances):
                return []
            session.execute(delete(Guess).where(Guess.made_at <= _earliest()))
            session.add_all(rows := [Guess(tally=tally, made_at=now()) for tally in allowances])
        return [row.id for row in rows]

    def take_back(self, rows: Iterable[int]) -> None:
        with self.database.writing(only="guesses") as session:
            session.execute(delete(Guess).where(Guess.id.in_(rows)))


def _is_any_full(session: Session, allowances: Mapping[str, float]) -> bool:
    return any(count >= allowances[tally] for tally, count in _counts(session, allowances).items())


def _counts(session: Session, tallies: Iterable[str]) -> dict[str, int]:
    recent = select(Guess.tally, func.count()).where(Guess.tally.in_(list(tallies)), Guess.made_at > _earliest())
    return {row[0]: row[1] for row in session.execute(recent.group_by(Guess.tally))}


def _earliest() -> datetime:
    return now() - timedelta(minutes=REMEMBERED_MINUTES)
