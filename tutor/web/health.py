"""For a load balancer or a monitor."""

from flask import Flask, Response
from sqlalchemy.exc import SQLAlchemyError

from tutor.store.health import WriteProbe


def install(app: Flask) -> None:
    probe = WriteProbe(app.extensions["tutor"].store.database)

    @app.get("/health", endpoint="health.check")
    def check() -> Response:
        said, status = "ok\n", 200
        try:
            probe.check()
        except (SQLAlchemyError, TimeoutError) as error:
            app.logger.error("The health check failed: %r", error)
            said, status = "The database is not taking writes.\n", 503
        return Response(said, status, {"Cache-Control": "no-store"}, mimetype="text/plain")
