"""One student's progress in an assignment, as they or the staff see it."""

from dataclasses import dataclass
from functools import cached_property

from tutor.classes.access import AccessPolicy, Attempts, could_go_on, taken_by_the_clock, under_way
from tutor.classes.assigned import attempts_at, note_marks_seen, shows_score
from tutor.store.accounts import STUDENT, Account
from tutor.store.assignments import Item
from tutor.store.classes import Classroom
from tutor.store.submissions import Submission
from tutor.store.tables import Attempt
from tutor.web.context import services


@dataclass
class Task:
    """One problem."""

    access: AccessPolicy
    item: Item
    made: Attempts

    @property
    def under_way(self) -> Attempt | None:
        return under_way(self.made) if self.access.is_open else None

    @property
    def may_start(self) -> bool:
        return self.access.may_start(self.made)

    @property
    def attempts_left(self) -> int:
        return self.access.attempts_left(self.made)

    @property
    def resumes_a_sheet(self) -> bool:
        return self.access.is_open and taken_by_the_clock(self.made) is not None

    @cached_property
    def solution_is_open(self) -> bool:
        return self.access.solution_is_open(self.made)

    def shows_score(self, submission: Submission, attempt: Attempt) -> bool:
        return shows_score(self.access, submission, attempt, solution_is_open=self.solution_is_open)

    @property
    def asks_before_showing(self) -> bool:
        return could_go_on(self.made[-1][0])

    @property
    def finished(self) -> bool:
        return any(submission.finished for submission, _ in self.made) and not self.resumes_a_sheet

    @property
    def points(self) -> float:
        return self.item.points * max((submission.score for submission, _ in self.made), default=0)

    @property
    def points_shown(self) -> float | None:
        """What the student may know of them."""
        scores = [submission.score for submission, attempt in self.made if self.shows_score(submission, attempt)]
        return self.item.points * max(scores) if scores else None


@dataclass
class AssignmentProgress:
    access: AccessPolicy
    tasks: list[Task]

    @property
    def out_of(self) -> float:
        return sum(task.item.points for task in self.tasks)

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def points_shown(self) -> float | None:
        """None until every problem that was started shows its own."""
        shown = [task.points_shown for task in self.tasks if task.made]
        return sum(filter(None, shown)) if shown and None not in shown else None

    @property
    def finished(self) -> int:
        return sum(task.finished for task in self.tasks)


def coursework_of(access: AccessPolicy, who: Account, *, shown_to_student: bool = False) -> AssignmentProgress:
    made = attempts_at(services().store, access, who)
    items = services().assignments.items(access.assignment.id)
    tasks = [Task(access, item, [pair for pair in made if pair[0].item == item.id]) for item in items]
    if shown_to_student:
        for task in tasks:
            note_marks_seen(services().store, access, task.made)
    return AssignmentProgress(access, tasks)


def _policies(classroom: Classroom, who: Account, role: str) -> list[AccessPolicy]:
    store = services().assignments
    published = (assignment for assignment in store.of(classroom.id) if assignment.published)
    return [AccessPolicy(store, each, role, store.extension(each.id, who.id)) for each in published]


def coursework(
    classroom: Classroom, who: Account, role: str, *, shown_to_student: bool = False
) -> list[AssignmentProgress]:
    return [coursework_of(each, who, shown_to_student=shown_to_student) for each in _policies(classroom, who, role)]


def due_soon(who: Account | None) -> list[AssignmentProgress]:
    """What is open and unfinished, in all of someone's classes. Work on closed assignments is not loaded."""
    if who is None:
        return []
    classes = [classroom for classroom, role in services().classes.of(who.id) if role == STUDENT]
    policies = (access for classroom in classes for access in _policies(classroom, who, STUDENT))
    work = (coursework_of(access, who) for access in policies if access.is_open)
    return sorted((each for each in work if each.finished < len(each.tasks)), key=lambda each: each.access.due_at)
