import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, click, solve_step
from tests.studio.people import LINE, PASSWORD, pages_of
from tests.support import lesson_of

TYPED = [
    "title: A first try",
    "inputs: {x: 1.5, y: 0.2}",
    "parameters: {w: 0.8}",
    "ask: [value/h, grad/w]",
    "model: |",
    "h = tahn(w * x)",
    "L = (y - h)^2",
]


@pytest.fixture(scope="module")
def signed_in(browser, server):
    """The cookies of the first instructor, who follows the link in the terminal."""
    page = browser.new_page()
    page.goto(server.url, timeout=60_000)
    page.goto(re.search(r"http\S+/welcome/\S+", server.log.read_text())[0])
    assert_accessible(page)
    for label, text in (("Username", "teacher"), ("New password", PASSWORD), ("The same again", PASSWORD)):
        page.get_by_label(label).fill(text)
    click(page, "Make the account")
    page.wait_for_url("**/studio")
    state = page.context.storage_state()
    page.close()
    return state


def start_a_problem(page, text=None):
    page.goto("/studio")
    click(page, "Backprop")
    expect(page.locator("#saved")).to_have_text("Saved")
    if text:
        page.fill("#text", text)
        expect(page.locator("#saved")).to_have_text("Saved")


def test_an_instructor_writes_fixes_and_publishes_and_a_student_solves(new_page, signed_in):
    page = new_page(storage_state=signed_in)
    start_a_problem(page)
    page.fill("#text", "")
    page.keyboard.type("\n".join(TYPED))

    error = page.get_by_role("button", name=re.compile("Line 6 .*Did you mean tanh"))
    error.click()
    expect(page.locator(".mirror .error")).to_have_text("  h = tahn(w * x)")
    assert_accessible(page)
    page.keyboard.insert_text("h = tanh(w * x)")
    expect(page.locator("#verdict")).to_contain_text("No errors")
    expect(page.locator("#preview .graph .canvas")).to_contain_text("tanh")
    expect(page.locator("#preview [data-key='value/h'] summary")).to_contain_text("0.8337")
    lesson = lesson_of(page.input_value("#text"))

    click(page, "Publish")
    page.get_by_label("Anyone with the link").check()
    click(page, "Set who can open it")
    link = page.get_by_label("The link for students").input_value()
    assert_accessible(page)
    click(page, "Paper")
    with page.expect_download() as download:
        click(page, "Worked key PDF")
    assert "0.8337" in pages_of(download.value.path().read_bytes())[0]

    student = new_page()
    student.goto(link)
    for placed in lesson.steps:
        solve_step(student, placed)
    expect(student.locator(".tally")).to_contain_text("2 right first time")


def test_two_tabs_and_a_dropped_connection_lose_no_text(new_page, signed_in):
    one = new_page(storage_state=signed_in, expecting_errors=True)
    start_a_problem(one, LINE)
    other = one.context.new_page()
    other.goto(one.url)
    expect(other.locator("#saved")).to_have_text("Saved")
    one.fill("#text", LINE + "# from one")
    expect(one.locator("#saved")).to_have_text("Saved")
    other.fill("#text", LINE + "# from the other")
    with other.expect_navigation():
        click(other, "Keep this text")
    expect(other.locator("#saved")).to_have_text("Saved")
    click(one, "History")
    expect(one.locator("pre", has_text="# from one")).to_have_count(1)

    editor = other.url
    other.route("**/draft", lambda route: route.abort())
    other.fill("#text", LINE + "# while offline")
    expect(other.locator("#trouble")).to_contain_text("kept in this browser")
    other.close()
    one.goto(editor)
    expect(one.locator("#text")).to_have_value(LINE + "# while offline")
    expect(one.locator("#saved")).to_have_text("Saved")
    assert one.request.get(f"{editor}/file").text() == LINE + "# while offline"


def test_the_studio_works_on_a_phone_in_the_dark(new_page, signed_in):
    phone = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    page = new_page(storage_state=signed_in, **phone)
    start_a_problem(page, LINE)
    value = page.locator("#preview [data-key='value/f'] summary")
    expect(value).to_contain_text("=7")
    click(page, "Next variant")
    expect(value).to_contain_text("=" + lesson_of(LINE, 1).parts[0].worked.notation.text("value/f"))
    assert_accessible(page)
    click(page, "Try as a student")
    click(page, "Back to the editor")
    answers = f"student,problem,step,answer\ns,{page.url.rpartition('/')[2]},value/f,7\n"

    click(page, "Studio")
    assert_accessible(page)
    click(page, "Mark a file of answers")
    page.set_input_files("#file", {"name": "quiz.csv", "mimeType": "text/csv", "buffer": answers.encode()})
    click(page, "Mark it")
    with page.expect_download() as download:
        click(page, "Download every mark")
    assert ",correct,1,1," in download.value.path().read_text("utf-8")
    assert_accessible(page)
