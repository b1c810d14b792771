"""Mark a file of answers that were given elsewhere, and add the marks up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from tutor.authoring.answers_file import Row
from tutor.authoring.document import ProblemError
from tutor.authoring.problem import Problem
from tutor.authoring.variants import Variant
from tutor.drawing.prose import to_text
from tutor.lesson.answers import WrittenAnswer
from tutor.lesson.lesson import Lesson
from tutor.lesson.marking import Marker
from tutor.lesson.marks import Mark, literal


@dataclass(frozen=True)
class Marked:
    row: Row
    mark: Mark
    # What the step is worth. None if it is no step, or is one that is never marked.
    worth: float | None = None

    @property
    def points(self) -> float:
        return (self.worth or 0) * (self.mark.verdict in ("correct", "follows"))

    @property
    def feedback(self) -> str:
        return to_text(self.mark.feedback) + (f" (Column {self.mark.column}.)" if self.mark.column else "")


@dataclass(frozen=True)
class Total:
    student: str
    problem: str
    points: float
    out_of: float
    # Answers that a person has to read: the unreadable and the written.
    to_review: int
    mistakes: tuple[str, ...]


@dataclass
class BulkMarker:
    # Raises `ProblemError` for a name that gives no sound problem.
    find: Callable[[str], Problem]
    # By name, why a problem could not be used.
    failures: dict[str, ProblemError] = field(default_factory=dict)
    _lessons: dict[tuple[str, Variant], Lesson | ProblemError] = field(default_factory=dict)
    _markers: dict[tuple[str, str, Variant], Marker] = field(default_factory=dict)

    def mark(self, row: Row) -> Marked:
        """In the light of the same student's earlier rows."""
        lesson = self._lesson(row.problem, row.variant) if row.problem else None
        if isinstance(lesson, ProblemError):
            return Marked(row, Mark("invalid", literal(f"The problem cannot be used: {lesson.messages[0].text}")))
        if row.fault or lesson is None:
            return Marked(row, Mark("invalid", literal(row.fault)), _worth(lesson, row.step) if lesson else None)
        marker = self._markers.setdefault((row.student, row.problem, row.variant), Marker(lesson))
        return Marked(row, marker.mark(row.step, row.answer), _worth(lesson, row.step))

    def _lesson(self, name: str, variant: Variant) -> Lesson | ProblemError:
        if (name, variant) not in self._lessons:
            try:
                self._lessons[name, variant] = variant.of(self.find(name))
            except ProblemError as error:
                self._lessons[name, variant] = self.failures.setdefault(name, error)
        return self._lessons[name, variant]


def _worth(lesson: Lesson, key: str) -> float | None:
    if key not in lesson.answers or isinstance(lesson.answers[key][1], WrittenAnswer):
        return None
    return lesson.by_key[key].step.points if key in lesson.by_key else 1


def totals(marked: Sequence[Marked]) -> list[Total]:
    """For each student and problem, out of every step of it that the file names, for anyone.

    Where a student answers a step twice, the last answer that could be read counts.
    """
    worth: dict[str, dict[str, float]] = defaultdict(dict)
    counted: dict[tuple[str, str], dict[str, Marked]] = defaultdict(dict)
    for each in marked:
        row = each.row
        if each.worth is not None:
            worth[row.problem][row.step] = each.worth
        answers = counted[row.student, row.problem]
        if each.mark.verdict != "invalid" or row.step not in answers:
            answers[row.step] = each
    return [
        Total(
            student,
            problem,
            sum(each.points for each in answers.values()),
            sum(worth[problem].values()),
            sum(
                each.mark.verdict in ("invalid", "ungraded") and bool(each.row.answer.strip())
                for each in answers.values()
            ),
            tuple(dict.fromkeys(id for each in answers.values() for id in each.mark.mistakes)),
        )
        for (student, problem), answers in counted.items()
        if student and problem
    ]


def commonest_mistakes(marked: Iterable[Marked]) -> list[tuple[str, int]]:
    """Each named mistake, with how many students made it."""
    made = dict.fromkeys((id, each.row.student) for each in marked for id in each.mark.mistakes)
    return Counter(id for id, _ in made).most_common()
