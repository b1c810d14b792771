from functools import cache, partial

import pytest
from click.testing import CliRunner
from werkzeug.security import generate_password_hash

from tests.studio.people import Instructor
from tutor.authoring.library import load_problem
from tutor.cli.main import main
from tutor.resources import PROBLEMS

load_once = cache(load_problem)


@pytest.fixture(autouse=True)
def bundled_problems_read_once(monkeypatch):
    """Each test has an app of its own, which would read them all again."""

    def load(path):
        return load_once(path) if path.is_relative_to(PROBLEMS) else load_problem(path)

    monkeypatch.setattr("tutor.authoring.library.load_problem", load)


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """The real ones are slow on purpose. The browser tests use them."""
    quick = partial(generate_password_hash, method="pbkdf2:sha256:1")
    monkeypatch.setattr("tutor.web.accounts.forms.generate_password_hash", quick)


@pytest.fixture
def instructor(app):
    return Instructor(app)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
