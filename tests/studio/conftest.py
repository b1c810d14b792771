from functools import partial

import pytest
from click.testing import CliRunner
from werkzeug.security import generate_password_hash

from tests.studio.people import Instructor
from tutor.cli.main import main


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
