"""What a visitor is told when the database refuses a value, or does not answer."""

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError, InternalError, OperationalError
from werkzeug.exceptions import BadRequest

from tutor.store.database import TooLargeToStore
from tutor.web.arrival import receipt


def install(app: Flask) -> None:
    @app.errorhandler(TooLargeToStore)
    def refuse(error: TooLargeToStore) -> ResponseReturnValue:
        return app.handle_http_exception(BadRequest("A number or a name in this request is too large."))

    @app.errorhandler(OperationalError)
    @app.errorhandler(InternalError)  # As from a PostgreSQL that has become read-only.
    def apologise(error: DBAPIError) -> Response:
        app.logger.error("The database failed: %s", error.orig)
        headers, fields = {"Retry-After": "5"}, []
        if any(name.startswith(("answer-", "served-")) for name in request.form):
            headers["Receipt"] = receipt()
            fields = [(name, text) for name, text in request.form.items(multi=True) if name != "receipt"]
            fields.append(("receipt", headers["Receipt"]))
        return Response(render_template("unavailable.html", fields=fields), 503, headers)
