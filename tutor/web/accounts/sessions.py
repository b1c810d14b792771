"""Who is signed in, and for how long."""

import time
from dataclasses import dataclass

from flask import Flask, Response, abort, request, session
from flask_login import LoginManager, login_user, logout_user

from tutor.store.accounts import INSTRUCTOR, Account
from tutor.web.context import services, signed_in

# The cookie lasts far longer, since it is also all that a guest has.
SIGN_IN_SECONDS = 14 * 86400


@dataclass(frozen=True)
class _SignedIn:
    """An account, as Flask-Login wants it."""

    account: Account
    is_authenticated = is_active = True

    def get_id(self) -> str:
        return self.account.session_key


def install(app: Flask) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_load)
    app.after_request(_renew_daily)


def _renew_daily(response: Response) -> Response:
    today = int(time.time() // 86400)
    if request.endpoint not in ("static", "health.check") and session.permanent and session.get("day") != today:
        session["day"] = today
    return response


def _load(session_key: str) -> _SignedIn | None:
    found = services().accounts.signed_in(session_key) if session.get("signed_in_until", 0) > time.time() else None
    return _SignedIn(found) if found else None


def guest() -> str:
    """The id of the work that this browser has done with no account, if it has done any."""
    return str(session.get("student", ""))


def sign_in(who: Account) -> None:
    # Work that the account took over is no longer the guest's, or it would still be open after signing out.
    if session.get("student") == who.student:
        del session["student"]
    session["signed_in_until"], session.permanent = time.time() + SIGN_IN_SECONDS, True
    login_user(_SignedIn(who))


def sign_out() -> None:
    session.pop("signed_in_until", None)
    logout_user()


def instructor() -> Account:
    who = signed_in()
    return who if who.role == INSTRUCTOR else abort(403, "The studio is for instructors.")
