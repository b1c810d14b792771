import pytest

from tests.classes.people import Pupil, Teacher
from tests.studio.conftest import quick_hashes  # noqa: F401


@pytest.fixture
def teacher(app):
    return Teacher(app)


@pytest.fixture
def ada(app, teacher):
    return Pupil(app, teacher, "ada")


@pytest.fixture
def ben(app, teacher):
    return Pupil(app, teacher, "ben")
