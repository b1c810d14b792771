"""Error pages. One that answers a form repeats what was typed, so that it is not lost without JavaScript either."""

from flask import Flask, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tutor.store.work import Closed, Overtaken


def install(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def show(error: HTTPException) -> tuple[str, int]:
        description = error.description
        if isinstance(error, CSRFError):
            description = (
                "That was not saved: you have been signed out, or this browser's cookie has changed. Reload the page."
            )
        heading = {401: "Signed out", 403: "Not open to you"}.get(error.code or 0, error.name)
        return _page(heading, description or "", error.code or 500)

    @app.errorhandler(Closed)
    def closed(error: Closed) -> tuple[str, int]:
        return _page("Closed", str(error), 409)

    @app.errorhandler(Overtaken)
    def overtaken(error: Overtaken) -> tuple[str, int]:
        return _page("Not saved", "This problem was being regraded just then. Send it again.", 409)


def _page(heading: str, line: str, status: int) -> tuple[str, int]:
    try:
        typed = [text for name, text in request.form.items(multi=True) if name.startswith("answer-") and text.strip()]
    except RequestEntityTooLarge:
        typed = []
    return render_template("error.html", heading=heading, lines=[line], typed=typed, signed_out=status == 401), status
