"""Queries on students' work."""

import hashlib
import json
import secrets
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sqlalchemy import distinct, func, or_, select
from sqlalchemy.orm import Session

from tutor.lesson.lesson import Lesson
from tutor.lesson.snapshots import FORMAT, freeze, thaw
from tutor.store.database import Database
from tutor.store.tables import Attempt, Draft, OwnFunction, Response, Snapshot, now


class WorkStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        # A snapshot never changes, and a lesson keeps its solution once that is computed.
        self.lesson = lru_cache(maxsize=128)(self._lesson)

    def _lesson(self, digest: str) -> Lesson:
        with self.database.reading() as session:
            snapshot = session.get_one(Snapshot, digest)
        return thaw(zlib.decompress(snapshot.content), snapshot.format)

    def start(self, student: str, problem: str, lesson: Lesson, mode: str, step_count: int) -> Attempt:
        frozen = freeze(lesson)
        snapshot = Snapshot(digest=hashlib.sha256(frozen).hexdigest(), format=FORMAT, content=zlib.compress(frozen))
        attempt = Attempt(
            id=secrets.token_urlsafe(9),
            student=student,
            problem=problem,
            title=lesson.title,
            snapshot=snapshot.digest,
            mode=mode,
            step_count=step_count,
        )
        with self.database.writing() as session:
            session.merge(snapshot)
            session.flush()
            session.add(attempt)
        return attempt

    def attempt(self, id: str, student: str) -> Attempt | None:
        with self.database.reading() as session:
            return session.scalar(select(Attempt).filter_by(id=id, student=student))

    def attempts(self, student: str) -> list[tuple[Attempt, int]]:
        """A student's attempts, newest first, each with how many of its steps are finished."""
        finished = or_(Response.action.in_(("reveal", "seen")), Response.verdict.in_(("correct", "follows")))
        count = select(func.count(distinct(Response.step))).where(Response.attempt == Attempt.id, finished)
        query = select(Attempt, count.scalar_subquery()).where(Attempt.student == student)
        with self.database.reading() as session:
            return [(attempt, done) for attempt, done in session.execute(query.order_by(Attempt.started_at.desc()))]

    def responses(self, attempt: str) -> Sequence[Response]:
        with self.database.reading() as session:
            return session.scalars(select(Response).filter_by(attempt=attempt).order_by(Response.id)).all()

    def append(self, attempt: str, responses: Sequence[Response], hand_in: bool = False) -> bool:
        """All or nothing. False if the attempt was already handed in."""
        with self.database.writing() as session:
            row = session.get_one(Attempt, attempt)
            if row.handed_in_at:
                return False
            row.handed_in_at = now() if hand_in else None
            known = set(session.scalars(select(Response.fingerprint).filter_by(attempt=attempt)))
            session.add_all(response for response in responses if response.fingerprint not in known)
            _keep_drafts(session, attempt, {each.step: each.text for each in responses if each.action == "answer"})
        return True

    def drafts(self, attempt: str) -> dict[str, str]:
        with self.database.reading() as session:
            return {draft.step: draft.text for draft in session.scalars(select(Draft).filter_by(attempt=attempt))}

    def keep_drafts(self, attempt: str, texts: Mapping[str, str]) -> None:
        with self.database.writing() as session:
            _keep_drafts(session, attempt, texts)

    def keep_own_function(self, fields: dict[str, str]) -> str:
        """The same fields give the same id, so sending the form twice makes one problem."""
        id = "own-" + hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:20]
        with self.database.writing() as session:
            if session.get(OwnFunction, id) is None:
                session.add(OwnFunction(id=id, fields=fields))
        return id

    def own_function(self, id: str) -> dict[str, str] | None:
        with self.database.reading() as session:
            return session.scalar(select(OwnFunction.fields).filter_by(id=id))


def _keep_drafts(session: Session, attempt: str, texts: Mapping[str, str]) -> None:
    for step, text in texts.items():
        session.merge(Draft(attempt=attempt, step=step, text=text))
