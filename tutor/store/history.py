"""Everything that one student has done, across their attempts."""

from sqlalchemy import select

from tutor.store.database import Database
from tutor.store.tables import Attempt, Response


def history(database: Database, student: str) -> list[tuple[str, Response]]:
    """Oldest first, each response with the snapshot that it was made against."""
    query = select(Attempt.snapshot, Response).join(Attempt).where(Attempt.student == student).order_by(Response.id)
    # An assigned exam's verdicts may still be withheld, and an estimate of mastery would give them away.
    query = query.where(~(Attempt.assigned & (Attempt.mode == "exam")))
    with database.reading() as session:
        return [(snapshot, response) for snapshot, response in session.execute(query)]
