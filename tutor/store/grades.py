"""Queries over a whole class's work. They read stored grades, and never a lesson or a response."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Select, String, case, cast, func, select

from tutor.store.assignments import Assignment, Item
from tutor.store.classes import Member
from tutor.store.database import Database
from tutor.store.submissions import BY_A_STUDENT, Submission


@dataclass(frozen=True, slots=True)
class Result:
    """One student's points, from their best attempt at each problem."""

    points: float
    to_review: int
    # How many of the problems they have finished.
    finished: int


@dataclass(frozen=True)
class GradeStore:
    database: Database

    def by_assignment(self, items: Collection[str]) -> dict[tuple[int, str], Result]:
        """An assignment's points are its grade, and are rounded. Those of its problems are not."""
        results = self._results(items, Item.assignment)
        return {key: replace(result, points=round(result.points, 2)) for key, result in results.items()}

    def by_item(self, items: Collection[str]) -> dict[tuple[int, str], Result]:
        return self._results(items, Item.id)

    def _results(self, items: Collection[str], column: Any) -> dict[tuple[int, str], Result]:
        best = (
            select(
                Submission.item,
                Submission.account,
                func.max(Submission.score).label("score"),
                func.sum(Submission.to_review).label("to_review"),
                func.max(case((Submission.finished, 1), else_=0)).label("finished"),
            )
            .where(Submission.item.in_(items))
            .group_by(Submission.item, Submission.account)
            .subquery()
        )
        sums = func.sum(best.c.score * Item.points), func.sum(best.c.to_review), func.sum(best.c.finished)
        query = select(best.c.account, column, *sums).join(Item, Item.id == best.c.item)
        with self.database.reading() as session:
            rows = session.connection().execute(query.group_by(best.c.account, column)).all()
        return {(who, key): Result(points, int(review), int(done)) for who, key, points, review, done in rows}

    def first_outcomes(self, item: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each student's first attempt at an item, and what came of it."""
        query = _of_students(select(Submission.attempt, Submission.outcome))
        with self.database.reading() as session:
            rows = session.connection().execute(query.where(Item.id == item, Submission.number == 1))
            yield from ((attempt, outcome) for attempt, outcome in rows)

    def rules_in_use(self, assignment: str) -> list[tuple[str, str, str, int]]:
        """Each item, version and terms (as JSON) that students' attempts are marked under, and how many are."""
        columns = Submission.item, Submission.version, cast(Submission.terms, String)
        query = _of_students(select(*columns, func.count())).where(Assignment.id == assignment).group_by(*columns)
        with self.database.reading() as session:
            return [(item, version, terms, count) for item, version, terms, count in session.execute(query)]


def _of_students(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    return query.select_from(Submission).join(Item).join(Assignment).join(Member, BY_A_STUDENT)
