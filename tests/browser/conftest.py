import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.driving import PHONE
from tests.server import Server

NO_BROWSER = (
    "No Chromium was found. Install it (on Debian: apt-get install chromium), run `.venv/bin/playwright install "
    "chromium`, or set CHROMIUM to its path."
)
# The first has no windows of its own to draw, and takes a quarter less processor time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Animation is slow to draw without a graphics card, so only the phone has it.
DESKTOP = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        except Error:
            (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "home") as running:
        yield running


@pytest.fixture
def new_page(browser, server):
    """Each page is a new visitor. Any error in its console fails the test, unless it is `expecting_errors`."""
    contexts, errors = [], []

    def make(url=server.url, *, expecting_errors=False, **options):
        contexts.append(browser.new_context(base_url=url, **DESKTOP | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        if not expecting_errors:
            page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def phone(new_page):
    return new_page(**PHONE)
