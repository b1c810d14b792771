"""All that `check` says of a problem."""

from tutor.authoring.building import build_lesson
from tutor.authoring.document import Message, ProblemError
from tutor.authoring.lint import warnings
from tutor.authoring.problem import Problem
from tutor.authoring.prose import prose_faults
from tutor.kinds.spec import SpecError


def check_problem(problem: Problem) -> list[Message]:
    """Every error, or if there is none, every warning."""
    messages = prose_faults(problem.document)
    try:
        lesson = build_lesson(problem)
    except ProblemError as error:
        return ProblemError(*messages, *error.messages).messages
    for entry, part in zip(problem.entries, lesson.parts, strict=True):
        messages += problem.located(entry, SpecError(*warnings(part.worked)), warning=True)
    return ProblemError(*messages).messages
