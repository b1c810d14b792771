"""A lesson and an exam in Firefox. Playwright needs a build of its own, so this uses Mozilla's driver."""

import os
import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.classes.people import CHAIN
from tests.server import Server

NO_FIREFOX = "No Firefox was found. Install it (on Debian: apt-get install firefox-esr)."
ANSWERS = ("3.91", "4.51", "4.51^2")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    (folder / "problems").mkdir()
    for name in ("lesson", "exam"):
        (folder / "problems" / f"{name}.yaml").write_text(CHAIN)
    with Server(folder / "home", "--no-training", "--problems", str(folder / "problems")) as server:
        yield server.url


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(NO_FIREFOX)
    log = tmp_path_factory.mktemp("gecko") / "gecko.log"
    driver = Marionette(bin=program, headless=True, port=0, gecko_log=str(log))
    driver.start_session()
    yield driver
    driver.cleanup()


def find(firefox, selector, text=""):
    """Waits for an element with this text."""

    def with_text(driver):
        elements = driver.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in elements if text in each.get_property("textContent")), None)

    wait = Wait(firefox, 60, ignored_exceptions=(NoSuchElementException, StaleElementException))
    return wait.until(with_text, message=f"No {selector} says “{text}”")


def test_a_lesson_is_typed_reloaded_and_finished(firefox, site):
    firefox.navigate(f"{site}/problems/lesson")
    find(firefox, ".answer-line input").send_keys("1.7 + 2.3", Keys.ENTER)
    find(firefox, "#feedback", "Not right")
    for number, answer in enumerate(ANSWERS, 1):
        find(firefox, "#step-title", f"Step {number} of")
        find(firefox, ".answer-line input").clear()
        find(firefox, ".answer-line input").send_keys(answer)
        find(firefox, ".preview math", answer[:4])
        firefox.refresh()
        assert find(firefox, ".answer-line input").get_property("value") == answer
        find(firefox, ".answer-line input").send_keys(Keys.ENTER)
        find(firefox, ".outcome", "Right")
        find(firefox, "#step a.primary", "Continue").click()
    find(firefox, ".tally", "2 right first time")


def test_an_exam_is_typed_reloaded_and_handed_in(firefox, site):
    firefox.navigate(f"{site}/problems/exam")
    find(firefox, ".menu summary").click()
    find(firefox, "button", "Take it as an exam sheet").click()
    for number, answer in enumerate((*ANSWERS[:2], "9.02"), 1):
        find(firefox, f"#question-{number} .answer-line input").send_keys(answer)
    firefox.refresh()
    find(firefox, "#question-3 .preview math", "9.02")
    find(firefox, "button", "Hand in").click()
    assert find(firefox, ".score").text == "2 of 3"
