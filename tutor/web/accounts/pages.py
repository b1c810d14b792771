"""The pages for signing in and out, accepting an invitation, and changing a password."""

import re
from functools import cache

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from werkzeug.security import check_password_hash, generate_password_hash
from werkzeug.wrappers import Response

from tutor.store.accounts import UsernameTaken, plain_username
from tutor.web.accounts import sessions
from tutor.web.accounts.limits import REFUSED
from tutor.web.context import services

WELCOME = "/welcome"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
Page = str | Response | tuple[str, int]

blueprint = Blueprint("accounts", __name__)


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Page:
    accounts, username = services().accounts, request.form.get("username", "")
    page = {"username": username, "is_first_run": not accounts.has_instructor()}
    if request.method != "POST":
        return render_template("accounts/sign_in.html", errors={}, **page)
    who = accounts.named(username)
    # An unknown name takes as long to refuse as a wrong password.
    if (
        not check_password_hash(who.password_hash if who else _no_ones_hash(), request.form.get("password", ""))
        or not who
    ):
        errors = {"password": "That username and password do not match."}
        return render_template("accounts/sign_in.html", errors=errors, **page), REFUSED
    sessions.sign_in(who)
    wanted = request.args.get("next", "")
    return redirect(wanted if re.fullmatch(r"(/[\w@.-]+)+/?", wanted) else url_for("studio.shelf.index"), 303)


@cache
def _no_ones_hash() -> str:
    return generate_password_hash("")


@blueprint.post("/sign-out")
def sign_out() -> Response:
    sessions.sign_out()
    return redirect(url_for("home.index"), 303)


@blueprint.route(f"{WELCOME}/<token>", methods=["GET", "POST"])
def welcome(token: str) -> Page:
    accounts, username = services().accounts, request.form.get("username", "")
    spent = "This link has been used, or has lapsed. “backprop-tutor invite”, run on the server, prints a new one."
    invitation = accounts.invitation(token) or abort(404, spent)
    resetting = accounts.get(invitation.account) if invitation.account else None
    page = {"username": resetting.username if resetting else username, "resetting": bool(resetting)}
    if request.method != "POST":
        return render_template("accounts/welcome.html", errors={}, **page)
    errors = _new_password_errors()
    if not resetting and not re.fullmatch(r"[\w.@+-]{1,100}", plain_username(username)):
        errors = {"username": "Use up to 100 letters, digits and . @ + - _, with no spaces.", **errors}
    if not errors:
        password_hash = generate_password_hash(request.form["new"])
        try:
            who = accounts.accept(token, username, password_hash, session.get("student", "")) or abort(404, spent)
        except UsernameTaken:
            errors = {"username": "Someone has this username already."}
        else:
            sessions.sign_in(who)
            return redirect(url_for("studio.shelf.index"), 303)
    return render_template("accounts/welcome.html", errors=errors, **page), REFUSED


@blueprint.route("/password", methods=["GET", "POST"])
def change_password() -> Page:
    who = sessions.signed_in()
    if request.method != "POST":
        return render_template("accounts/password.html", errors={})
    errors = _new_password_errors()
    if not check_password_hash(who.password_hash, request.form.get("password", "")):
        errors = {"password": "That is not your password.", **errors}
    if errors:
        return render_template("accounts/password.html", errors=errors), REFUSED
    sessions.sign_in(services().accounts.set_password(who, generate_password_hash(request.form["new"])))
    flash("Your password is changed, and your other browsers are signed out.")
    return redirect(url_for("studio.shelf.index"), 303)


def _new_password_errors() -> dict[str, str]:
    password = request.form.get("new", "")
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        return {"new": f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."}
    return {} if password == request.form.get("again") else {"again": "This is not the same as the one above."}
