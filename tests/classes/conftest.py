from functools import cache

import pytest

from tests.classes.people import Pupil, Teacher
from tests.studio.conftest import quick_hashes  # noqa: F401
from tutor.authoring.checking import check_file
from tutor.classes.pinning import pin
from tutor.resources import PROBLEMS

pin_once = cache(pin)


@cache
def check_once(raw):
    return check_file(raw, "problem")


@pytest.fixture(autouse=True)
def problems_examined_once(monkeypatch):
    """Most of these tests publish and pin the same few texts, and each time would build some thirty lessons."""

    def pinned(source, text, folder=None):
        return (pin_once if folder and folder.is_relative_to(PROBLEMS) else pin)(source, text, folder)

    monkeypatch.setattr("tutor.classes.pinning.pin", pinned)
    monkeypatch.setattr("tutor.web.studio.editor.check_file", lambda raw, id: check_once(raw))


@pytest.fixture
def teacher(app):
    return Teacher(app)


@pytest.fixture
def ada(app, teacher):
    return Pupil(app, teacher, "ada")


@pytest.fixture
def ben(app, teacher):
    return Pupil(app, teacher, "ben")
