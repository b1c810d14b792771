import gc
import os
import shutil
from contextlib import nullcontext
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, settings
from jinja2 import FileSystemBytecodeCache

from tests.postgres import Postgres, find_programs, throwaway_server
from tests.support import NEURON, Student
from tutor.authoring.library import load_problem
from tutor.resources import PROBLEMS
from tutor.store.installation import SQLITE_FILE
from tutor.store.schema import migrate
from tutor.store.sqlite import SQLite
from tutor.web import create_app

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=600, phases=[Phase.generate])

NO_POSTGRES = "No PostgreSQL was found. Install it (on Debian: apt-get install postgresql), or set TEST_POSTGRES_URL."
load_once = cache(load_problem)


def pytest_configure(config):
    # No test touches the real database, or takes on a real installation's settings.
    for name in [name for name in os.environ if name.startswith("BACKPROP_TUTOR_")]:
        del os.environ[name]
    settings.load_profile(config.getoption("--hypothesis-profile") or "seeded")


def pytest_collection_finish():
    # As the server does. Otherwise much of the run goes on looking through the libraries for garbage.
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch, request):
    """No test touches the real data folder."""
    monkeypatch.setenv("BACKPROP_TUTOR_HOME", str(tmp_path / "home"))
    if "either_database" in request.fixturenames:
        request.getfixturevalue("either_database")  # Before any other fixture can open a database.
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def bundled_problems_read_once(monkeypatch):
    """Each test has an app of its own, which would read them all again."""

    def load(path):
        return load_once(path) if path.is_relative_to(PROBLEMS) else load_problem(path)

    monkeypatch.setattr("tutor.authoring.library.load_problem", load)


@pytest.fixture(scope="session")
def postgres():
    url, programs = os.environ.get("TEST_POSTGRES_URL"), find_programs()
    if not url and not programs:
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)(NO_POSTGRES)
    with nullcontext(url) if url else throwaway_server(programs) as url:
        yield Postgres(url)


@pytest.fixture(scope="session")
def postgres_template(postgres):
    with postgres.template() as name:
        yield name


@pytest.fixture
def postgres_url(postgres, postgres_template, monkeypatch):
    """A fresh database, which `app`, `Server` and the commands all find through the environment."""
    with postgres.database(f"TEMPLATE {postgres_template}") as url:
        monkeypatch.setenv("BACKPROP_TUTOR_DATABASE", url)
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request):
    """Runs a test on each. The value says which."""
    if request.param == "postgresql":
        request.getfixturevalue("postgres_url")
    return request.param


@pytest.fixture
def problems(tmp_path):
    folder = tmp_path / "problems"
    folder.mkdir()
    (folder / "neuron.yaml").write_text(NEURON + "stages: [forward, chain, update, result]\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    """Compiling them again for each app would take longer than most tests do."""
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """Empty tables, which are quicker to copy than to make."""
    path = tmp_path_factory.mktemp("template") / SQLITE_FILE
    database = SQLite(path)
    migrate(database)
    database.engine.dispose()
    return path


@pytest.fixture
def app(data_home, problems, compiled_templates, sqlite_template):
    if not data_home.exists() and "BACKPROP_TUTOR_DATABASE" not in os.environ:
        data_home.mkdir(mode=0o700)
        shutil.copy(sqlite_template, data_home)
    app = create_app(data_home, (problems,))
    app.testing = True
    app.jinja_env.bytecode_cache = compiled_templates
    yield app
    app.extensions["tutor"].store.database.engine.dispose()


@pytest.fixture
def student(app):
    return Student(app)
