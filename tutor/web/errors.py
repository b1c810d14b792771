"""Error pages."""

from flask import Flask, render_template
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException


def install(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def show(error: HTTPException) -> tuple[str, int]:
        description = error.description
        if isinstance(error, CSRFError):
            description = "This page was opened under another cookie, or cookies are off. Go back, and reload it."
        return render_template("error.html", heading=error.name, lines=[description]), error.code or 500
