"""What a request can reach: the store, the library, and who is asking."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from flask import abort, current_app, session
from flask_login import current_user

from tutor.authoring.library import Library
from tutor.authoring.own import own_problem
from tutor.authoring.problem import Problem
from tutor.course.attempts import Sitting
from tutor.course.sharing import may_open, open_authored
from tutor.store.accounts import Account, AccountStore
from tutor.store.authored import AuthoredStore, is_authored
from tutor.store.work import WorkStore


@dataclass(frozen=True)
class Services:
    home: Path
    store: WorkStore
    library: Library

    @property
    def accounts(self) -> AccountStore:
        return AccountStore(self.store.database)

    @property
    def authored(self) -> AuthoredStore:
        return AuthoredStore(self.store.database)


def services() -> Services:
    found: Services = current_app.extensions["tutor"]
    return found


def account() -> Account | None:
    """Whoever is signed in."""
    return current_user.account if current_user.is_authenticated else None


def student() -> str:
    """Whose work this is. A guest is a random id in a signed cookie, and an account keeps one such id."""
    if signed_in := account():
        return signed_in.student
    if "student" not in session:
        session["student"] = secrets.token_urlsafe(18)
        session.permanent = True
    return str(session["student"])


def sitting_or_404(attempt_id: str) -> Sitting:
    store = services().store
    attempt = store.attempt(attempt_id, student())
    if attempt is None:
        abort(404, "This is someone else's work, or was started in another browser. To share a problem, use “Share”.")
    if is_authored(attempt.problem) and not may_open(services().authored, attempt.problem, account()):
        abort(403, "The instructor is not sharing this problem at present. Your work on it is kept.")
    return Sitting(store, attempt)


def problem_or_404(problem_id: str) -> Problem:
    """Raises `ProblemError` for a file with a fault."""
    if is_authored(problem_id) and (problem := open_authored(services().authored, problem_id, account())):
        return problem
    if shelved := services().library.files().get(problem_id):
        return shelved.sound()
    if fields := services().store.own_function(problem_id):
        return own_problem(fields, problem_id)
    abort(404, "There is no such problem here.")
