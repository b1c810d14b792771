"""The web app: a factory and thin blueprints."""

import hashlib
from datetime import timedelta
from pathlib import Path

from flask import Flask

from tutor import settings
from tutor.authoring.library import Library
from tutor.resources import STATIC, TEMPLATES
from tutor.store.database import Database
from tutor.store.work import WorkStore
from tutor.web import accounts, classes, errors, exam, home, lab, lesson, own, practice, safety, studio, templating
from tutor.web.context import Services


def open_database(home: Path) -> Database:
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    settings.secret_key(home)
    database = Database(home / "tutor.sqlite")
    database.migrate()
    return database


def create_app(data_home: Path | None = None, problem_folders: tuple[Path, ...] | None = None) -> Flask:
    data_home = data_home or settings.data_home()
    library = Library(settings.problem_folders() if problem_folders is None else problem_folders)
    app = Flask(__name__, template_folder=TEMPLATES, static_folder=STATIC)
    app.extensions["tutor"] = Services(data_home, WorkStore(open_database(data_home)), library)
    secret = settings.secret_key(data_home)
    app.config.update(
        SECRET_KEY=secret,
        # Cookies ignore ports, so two installations on one host would otherwise overwrite each other's.
        SESSION_COOKIE_NAME=f"backprop_tutor_{hashlib.sha256(secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        # The cookie is all that ties a guest to their work, so it lasts as long as browsers allow.
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
        # A page left open overnight must still be able to send its answer.
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=2_000_000,
        MAX_FORM_MEMORY_SIZE=2_000_000,
        MAX_FORM_PARTS=20_000,
    )
    for module in (safety, templating, errors, accounts, classes, studio, lab, practice):
        module.install(app)
    for blueprint in (home.blueprint, lesson.blueprint, exam.blueprint, own.blueprint):
        app.register_blueprint(blueprint)
    return app
