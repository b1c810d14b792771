"""Error pages. One that answers a form repeats what was typed, so that it is not lost without JavaScript either."""

from flask import Flask, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tutor.store.work import Closed, Overtaken

_HEADINGS = {
    401: "Signed out",
    403: "Not open to you",
    404: "Nothing here",
    413: "Too large",
    429: "Too many tries",
    500: "Something went wrong",
    503: "Busy",
}
# For an error that was raised with no description of its own.
_DESCRIPTIONS = {
    400: "Part of that form was missing or unreadable. Go back, reload the page, and send it again.",
    404: "No page has this address. If you followed a link, what it led to may have been deleted.",
    405: "This address only takes a form. Go back to the page that has the form.",
    413: "That is more than the server takes. A problem file can be up to 1 MB.",
    500: "The server failed, and its log says why. Your earlier work is safe. Go back, and try again.",
}
_STALE_TOKEN = "That was not saved: you have been signed out, or this browser's cookie has changed. Reload the page."


def install(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def show(error: HTTPException) -> tuple[str, int]:
        status, description = error.code or 500, error.description or ""
        if isinstance(error, CSRFError):
            description = _STALE_TOKEN
        elif "description" not in vars(error):
            description = _DESCRIPTIONS.get(status, description)
        return _page(_HEADINGS.get(status, "That did not work"), description, status)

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
