"""Everything that one student has done, across their attempts."""

from sqlalchemy import select

from tutor.store.database import Database
from tutor.store.tables import Attempt, Response


def history(database: Database, student: str) -> list[tuple[str, Response]]:
    """Oldest first, each response with the snapshot that it was made against."""
    query = select(Attempt.snapshot, Response).join(Attempt).where(Attempt.student == student).order_by(Response.id)
    with database.reading() as session:
        return [(snapshot, response) for snapshot, response in session.execute(query)]
