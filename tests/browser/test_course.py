"""The course's own inputs, pictures and pages."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, press, swapping
from tests.support import bundled


def jump_to(page, id, key):
    """Have every step before this one shown."""
    page.goto(f"/problems/{id}")
    attempt, number = page.url, bundled(id).by_key[key].index + 1
    form = {"csrf_token": page.locator("[name=csrf_token]").first.input_value(), "action": "reveal"}
    for earlier in range(1, number):
        page.request.post(f"{attempt}/steps/{earlier}", form=form, max_redirects=0)
    page.reload()


def assert_right(page):
    press(page, "Check")
    expect(page.locator(".outcome .correct")).to_be_visible()


def test_roc_points_are_plotted_by_clicking_and_survive_a_reload(page):
    jump_to(page, "roc-by-hand", "roc")
    pegs = page.locator(".peg")
    with page.expect_response(lambda response: "/draft" in response.url and response.request.post_data.endswith("=0")):
        for across, up in ((5, 5), (3, 5), (2, 4), (2, 3), (1, 2), (0, 0)):
            box = pegs.nth(6 * across + up).bounding_box()
            page.mouse.click(box["x"] + 4, box["y"] - 1)
    page.reload()
    expect(page.get_by_label("True positive rate at 0.4")).to_have_value("4/5")
    expect(page.locator(".plotting .marker[visibility=visible]")).to_have_count(6)
    assert_accessible(page)
    assert_right(page)


def test_the_slider_links_the_scores_the_matrix_and_the_curve(phone):
    jump_to(phone, "roc-by-hand", "explore")
    before = phone.locator(".marker").get_attribute("cx"), phone.locator(".called").get_attribute("x")
    phone.get_by_label("Threshold").press("End")
    expect(phone.locator("[data-count]")).to_have_text(["0", "5", "0", "5"])
    expect(phone.locator(".says")).to_contain_text("undefined")
    assert phone.locator(".marker").get_attribute("cx") != before[0]
    assert phone.locator(".called").get_attribute("x") != before[1]
    assert_accessible(phone)


@pytest.mark.parametrize(
    ("id", "key", "texts"),
    [
        ("roc-by-hand", "confusion/0.5", ["3", "2", "2", "3"]),
        ("function-families", "cover/family", ["(x + b1)^2 + b2 cos x", "0, -1", "3, 0", "-3, 20"]),
        (
            "language-model-samples",
            "cut/pairs/window",
            ["the river at -> dawn\nwe walked along -> the\nwalked along the -> river\nalong the river -> at"],
        ),
    ],
)
def test_answers_with_inputs_of_their_own(phone, id, key, texts):
    jump_to(phone, id, key)
    for box, text in zip(phone.locator(".field :is(input, textarea)").all(), texts, strict=True):
        box.fill(text)
    assert_accessible(phone)
    assert_right(phone)


def test_the_other_tied_split_is_accepted_and_the_tree_grows(phone):
    jump_to(phone, "tree-by-hand", "split/2")
    expect(phone.locator(".tree .leaf")).to_have_count(1)
    phone.get_by_label("exercises", exact=True).check()
    assert_right(phone)
    expect(phone.locator(".tree .leaf")).to_have_count(3)
    assert_accessible(phone)


def test_another_plane_can_be_chosen(page):
    jump_to(page, "diabetes-trees", "fit/cuts")
    page.get_by_role("combobox", name="Up").select_option("age")
    page.get_by_role("button", name="Draw").click()
    expect(page.locator(".plane figcaption")).to_contain_text("bmi goes across and age up")
    assert_accessible(page)


def test_practice_starts_from_the_home_page_and_comes_back_to_it(phone):
    phone.goto("/gates")
    assert_accessible(phone)
    phone.goto("/")
    phone.get_by_role("button", name="Practise", exact=True).click()
    expect(phone.locator("#prompt")).to_contain_text("Worked for you")
    while phone.locator("#prompt", has_text="Worked for you").count():
        press(phone, "Continue")
    swapping(phone, phone.get_by_role("button", name="Hint").click)
    phone.goto("/")
    expect(phone.get_by_role("button", name="The chain rule")).to_contain_text("0 of 1 unaided")
    expect(phone.get_by_role("link", name="Continue")).to_contain_text("Practice: The chain rule")
    assert_accessible(phone)
