"""How long the staff's pages take to open, on the real server, with a very large class's work stored.

Some students work every problem through the tutor's own marking, a third of their answers wrongly. The rest of the
class are stored as copies of them. Set BACKPROP_TUTOR_DATABASE to an empty PostgreSQL database to use that. The last
line is JSON: for each page, its slowest opening of five in milliseconds, the first after a start included.
"""

import json
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from crowd import TEACHER, Browser, Server, make_class, right_answer, set_work, wrong_answer
from sqlalchemy import func, insert, select

from tutor.classes.access import AccessPolicy
from tutor.classes.assigned import assigned_session, start_assigned
from tutor.store.accounts import STUDENT, Account
from tutor.store.assignments import Assignment, AssignmentStore, Item
from tutor.store.installation import open_database
from tutor.store.submissions import Submission
from tutor.store.tables import Attempt, Base, Response
from tutor.store.work import WorkStore

# The first is the flagship, whose 49 steps make the largest class view.
PROBLEMS = ("sigmoid-chain", "chain-rule", "three-gates", "node-used-twice", "logistic-regression", "l2-penalty")
ORIGINALS = 12


def work_through(store: WorkStore, assignment: Assignment, item: Item, who: Account) -> str:
    rng = random.Random(f"{who.username} {item.source}")
    id = start_assigned(store, AccessPolicy(AssignmentStore(store.database), assignment, STUDENT), item, who, ())
    for placed in assigned_session(store, id).lesson.steps:
        right, turn = right_answer(placed), 0
        while placed.step.answer and placed.step.answer.kind in ("number", "formula") and rng.random() < 1 / 3:
            assigned_session(store, id).answer(placed, wrong_answer(placed, right, rng), turn := turn + 1)
        session = assigned_session(store, id)
        session.answer(placed, right, 0) if right else session.give_up(placed)
    return id


def copy_work(store: WorkStore, originals: Sequence[str], item: Item, students: Sequence[Account]) -> None:
    def rows(table: type[Base], column: Any, id: str) -> list[dict[str, Any]]:
        return [dict(row) for row in session.execute(select(table.__table__).where(column == id)).mappings()]

    with store.database.writing() as session:
        stored = [
            (
                rows(Attempt, Attempt.id, id)[0],
                rows(Submission, Submission.attempt, id)[0],
                rows(Response, Response.attempt, id),
            )
            for id in originals
        ]
        attempts, submissions, responses = [], [], []
        for number, who in enumerate(students):
            (attempt, submission, answers), id = stored[number % len(stored)], f"{item.id}-{who.id}"
            attempts.append(attempt | {"id": id, "student": who.student})
            submissions.append(submission | {"attempt": id, "account": who.id, "item": item.id})
            responses += [{name: row[name] for name in row if name != "id"} | {"attempt": id} for row in answers]
        for table, values in ((Attempt, attempts), (Submission, submissions), (Response, responses)):
            session.connection().execute(insert(table), values)


def slowest(browser: Browser, path: str) -> int:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        browser.get(path)
        times.append(time.perf_counter() - began)
    return round(1000 * max(times))


@click.command(help=__doc__)
@click.option("--students", "size", default=3000, show_default=True, type=click.IntRange(ORIGINALS + 1))
@click.option(
    "--weeks", default=10, show_default=True, type=click.IntRange(1), help="Assignments, of two problems each."
)
def main(size: int, weeks: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = WorkStore(open_database(Path(folder)))
        classroom, students = make_class(store, size)
        originals: dict[str, list[str]] = {}
        for week in range(weeks):
            problems = [PROBLEMS[(2 * week + n) % len(PROBLEMS)] for n in range(2)]
            assignment = set_work(store, classroom, f"Week {week + 1}", problems)
            for item in AssignmentStore(store.database).items(assignment.id):
                copied = students if item.source in originals else students[ORIGINALS:]
                if item.source not in originals:
                    originals[item.source] = [
                        work_through(store, assignment, item, who) for who in students[:ORIGINALS]
                    ]
                copy_work(store, originals[item.source], item, copied)
                if item.source == PROBLEMS[0]:
                    flagship = f"/assignments/{assignment.id}", item.id
        with store.database.reading() as session:
            counts = [session.scalar(select(func.count()).select_from(table)) for table in (Submission, Response)]
        store.database.engine.dispose()
        print(f"{size:,} students, {counts[0]:,} attempts and {counts[1]:,} answers.")
        pages = {
            "gradebook": f"/classes/{classroom}/grades",
            "class_view": f"{flagship[0]}/problems/{flagship[1]}",
            "gradebook_by_total": f"/classes/{classroom}/grades?order=total",
            "gradebook_csv": f"/classes/{classroom}/grades.csv",
            "assignment": f"{flagship[0]}/overview",
            "assignment_grades": f"{flagship[0]}/grades",
        }
        with Server(Path(folder), "--no-training") as server:
            browser = Browser(server.port).sign_in(TEACHER)
            print(json.dumps({f"{name}_ms": slowest(browser, path) for name, path in pages.items()}))


if __name__ == "__main__":
    main()
