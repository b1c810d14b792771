import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, enter, press, skip_to, solve_step
from tests.support import bundled

PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.mark.parametrize(
    "id", ["two-layer-relu", "mlp-gradients", "sequence-filters", "mnist-shapes", "back-through-convolution"]
)
def test_a_tensor_lesson_can_be_finished(page, id):
    page.goto(f"/problems/{id}")
    assert_accessible(page)
    for placed in bundled(id).steps:
        solve_step(page, placed)
    expect(page.locator("#step-title")).to_have_text("Finished")
    assert_accessible(page)


@pytest.mark.parametrize("text", ["1\t2\n3\t4\n", "1 2; 3 4", "[[1, 2], [3, 4]]", "array([[1, 2],\n  [3, 4]])"])
def test_the_grid_takes_pasted_rows(page, text):
    page.goto("/problems/back-through-convolution")
    page.locator(".field input").first.evaluate(PASTE, text)
    assert page.eval_on_selector_all(".field input", "all => all.map(input => input.value)") == list("1234")


def test_the_grid_takes_arrow_keys_and_is_marked_entry_by_entry(phone):
    phone.goto("/problems/back-through-convolution")
    for entry, key in (("-1", "ArrowDown"), ("15", "ArrowRight"), ("0", "ArrowUp"), ("11", "End")):
        phone.keyboard.insert_text(entry)
        phone.keyboard.press(key)
    enter(phone)
    marks = phone.eval_on_selector_all(".field td", "all => all.map(cell => cell.className.split(' ')[0])")
    assert marks == ["right", "right", "right", "wrong"]
    expect(phone.locator(".field input").last).to_be_focused()
    assert_accessible(phone)


def test_an_output_opens_into_its_window_and_a_pool_shows_its_winner(page):
    lesson = bundled("back-through-convolution")
    page.goto("/problems/back-through-convolution")
    page.click('.board [data-entry="value/Z[0,1]"]')
    expect(page.locator(".board .chosen")).to_have_attribute("data-entry", "value/Z[0,1]")
    expect(page.locator(".opened math")).to_be_visible()
    lit = page.eval_on_selector_all('.source[data-entry^="value/X"]', "all => all.map(cell => cell.dataset.entry)")
    assert lit == ["value/X[0,1]", "value/X[0,2]", "value/X[1,1]", "value/X[1,2]"]
    assert "11" not in page.inner_text(".opened")
    skip_to(page, lesson.by_key["pooled/grad/z"].index + 1)
    press(page, "Show me")
    page.click('.board [data-entry="grad/z[1]"]')
    expect(page.locator(".board .source")).to_have_attribute("data-entry", "grad/p[0]")
