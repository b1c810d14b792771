import json
import re
import shutil
from pathlib import Path

import pytest
from itsdangerous import TimestampSigner

from tests.support import Student
from tutor.web import create_app

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/record.json"))
# With none, pytest would skip these tests.
assert RELEASES, "No pinned release was found."


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def record(release):
    return json.loads((release / "record.json").read_text(encoding="utf-8"))


@pytest.fixture
def open_app(data_home, compiled_templates):
    """Opens whatever the test has put in the data folder, or in the database."""
    opened = []

    def open_app():
        app = create_app(data_home, ())
        app.testing = True
        app.jinja_env.bytecode_cache = compiled_templates
        opened.append(app)
        return app

    yield open_app
    for app in opened:
        app.extensions["tutor"].store.database.engine.dispose()


@pytest.fixture
def app(release, data_home, open_app):
    """Today's code, on a copy of the released data folder."""
    shutil.copytree(release / "home", data_home)
    return open_app()


@pytest.fixture
def browser_of(record, monkeypatch):
    """The guest comes back with the released cookie, and anyone else signs in with their old password."""
    # A cookie is refused after 400 days, so its age is counted as on the day after the release.
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda self: record["made_at"] + 86400)

    def browser_of(app, who):
        if who == "guest":
            return Guest(app, record["cookie"])
        browser = Student(app)
        page = browser.post("/sign-in", username=who, password=record["password"])
        assert page.status_code == 200 and page.request.path != "/sign-in"
        return browser

    return browser_of


class Guest(Student):
    def __init__(self, app, cookie):
        self.client = app.test_client()
        self.client.set_cookie(*cookie)
        self.token = re.search(r'name="csrf_token" value="([^"]+)"', self.get("/own").text)[1]
