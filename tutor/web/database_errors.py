"""What a visitor is told when the database refuses a value, or does not answer."""

from flask import Flask, Response
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import BadRequest

from tutor.store.database import TooLargeToStore

_UNAVAILABLE = "The database is not answering, so this may not have been saved. Wait a moment, then reload this page.\n"


def install(app: Flask) -> None:
    @app.errorhandler(TooLargeToStore)
    def refuse(error: TooLargeToStore) -> ResponseReturnValue:
        return app.handle_http_exception(BadRequest("A number or a name in this request is too large."))

    @app.errorhandler(OperationalError)
    def apologise(error: OperationalError) -> Response:
        app.logger.error("The database failed: %s", error.orig)
        # Plain text, since a page's header asks the database who is signed in.
        return Response(_UNAVAILABLE, 503, {"Retry-After": "5"}, mimetype="text/plain")
