"""Answers that arrived after their attempt had closed. They count only if staff accept them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey, exists, func, select, update
from sqlalchemy.orm import Mapped, mapped_column

from tutor.store.accounts import Account
from tutor.store.assignments import Item
from tutor.store.database import Database
from tutor.store.submissions import Submission
from tutor.store.tables import Attempt, Base, Response


class LateAnswer(Base):
    """The latest for each step."""

    __tablename__ = "late_answers"

    attempt: Mapped[str] = mapped_column(ForeignKey(Attempt.id), primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]
    arrived_at: Mapped[datetime]
    # Whether its student had opened the solution by then.
    solution_seen: Mapped[bool]
    # A username, which outlasts its account.
    accepted_by: Mapped[str | None]


@dataclass(frozen=True, slots=True)
class LateWork:
    attempt: str
    student: str
    problem: str
    answers: int


@dataclass(frozen=True)
class LateAnswerStore:
    database: Database

    def keep(self, attempt: str, texts: Mapping[str, str], arrived_at: datetime) -> None:
        """The same text, sent again, keeps its first time."""
        with self.database.writing(only=attempt) as session:
            seen = session.get_one(Submission, attempt).solution_seen
            for step, text in texts.items():
                earlier = session.get(LateAnswer, (attempt, step))
                if earlier is None or earlier.text != text:
                    answer = LateAnswer(attempt=attempt, step=step, text=text, arrived_at=arrived_at)
                    answer.solution_seen, answer.accepted_by = seen, None
                    session.merge(answer)

    def of(self, attempt: str) -> dict[str, LateAnswer]:
        with self.database.reading() as session:
            return {each.step: each for each in session.scalars(select(LateAnswer).filter_by(attempt=attempt))}

    def note_accepted(self, attempt: str, steps: Collection[str], username: str) -> None:
        chosen = update(LateAnswer).where(LateAnswer.attempt == attempt, LateAnswer.step.in_(steps))
        with self.database.writing(only=attempt) as session:
            session.execute(chosen.values(accepted_by=username))

    def waiting(self, assignment: str) -> Sequence[LateWork]:
        """The attempts with late answers that have not been accepted, nor sent again under an extension."""
        sent_again = exists().where(
            Response.attempt == LateAnswer.attempt, Response.step == LateAnswer.step, Response.text == LateAnswer.text
        )
        columns = LateAnswer.attempt, Account.name, Account.username, Item.title
        query = (
            select(*columns, func.count())
            .join(Submission, Submission.attempt == LateAnswer.attempt)
            .join(Item)
            .join(Account, Account.id == Submission.account)
            .where(Item.assignment == assignment, LateAnswer.accepted_by.is_(None), ~sent_again)
            .group_by(*columns)
            .order_by(Account.name, Item.title)
        )
        with self.database.reading() as session:
            rows = session.execute(query)
            return [LateWork(id, name or username, title, count) for id, name, username, title, count in rows]
