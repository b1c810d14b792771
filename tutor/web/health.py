"""For a load balancer or a monitor."""

from flask import Blueprint, Response, current_app
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from tutor.web.context import services

blueprint = Blueprint("health", __name__)


@blueprint.get("/health")
def check() -> Response:
    said, status = "ok\n", 200
    try:
        with services().store.database.reading() as session:
            session.execute(text("SELECT version_num FROM alembic_version"))
    except SQLAlchemyError as error:
        current_app.logger.error("The health check failed: %s", error)
        said, status = "The database is not answering.\n", 503
    return Response(said, status, {"Cache-Control": "no-store"}, mimetype="text/plain")
