"""The real server, beside an app on the same database through which a test sets the class up."""

import pytest

from tests.classes.conftest import ada, ben, problems_examined_once, quick_hashes, teacher  # noqa: F401
from tests.forked import ForkedServer


@pytest.fixture
def server(app, problems, monkeypatch):
    monkeypatch.setenv("BACKPROP_TUTOR_PROBLEMS", str(problems))
    with ForkedServer() as running:
        yield running
