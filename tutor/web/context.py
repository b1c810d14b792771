"""What a request can reach: the store, the library, and who is asking."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from flask import abort, current_app, session

from tutor.authoring.library import Library
from tutor.authoring.own import own_problem
from tutor.authoring.problem import Problem
from tutor.course.attempts import Sitting
from tutor.store.work import WorkStore


@dataclass(frozen=True)
class Services:
    home: Path
    store: WorkStore
    library: Library


def services() -> Services:
    found: Services = current_app.extensions["tutor"]
    return found


def student() -> str:
    """A guest is a random id in a signed cookie."""
    if "student" not in session:
        session["student"] = secrets.token_urlsafe(18)
        session.permanent = True
    return str(session["student"])


def sitting_or_404(attempt_id: str) -> Sitting:
    store = services().store
    attempt = store.attempt(attempt_id, student())
    if attempt is None:
        abort(404, "This is someone else's work, or was started in another browser. To share a problem, use “Share”.")
    return Sitting(store, attempt)


def problem_or_404(problem_id: str) -> Problem:
    """Raises `ProblemError` for a file with a fault."""
    if shelved := services().library.shelves().get(problem_id):
        return shelved.sound()
    if fields := services().store.own_function(problem_id):
        return own_problem(fields, problem_id)
    abort(404, "There is no such problem here.")
