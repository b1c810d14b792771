"""The lab, on the real server with its real worker."""

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]


def draw(page, points):
    pad = page.locator(".pad svg")
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    (x, y), *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]
    page.mouse.move(x, y)
    page.mouse.down()
    for x, y in rest:
        page.mouse.move(x, y, steps=6)
    page.mouse.up()


def curve_length(page):
    return page.locator(".plot .training path").first.get_attribute("d").count("L")


def test_a_run_is_watched_stopped_and_shown_a_drawing(page):
    page.goto("/lab")
    page.get_by_label("Layers").fill("conv2d(12, kernel=5)\nrelu\nmaxpool2d(2)\ndense(10)")
    expect(page.locator("#shapes")).to_contain_text("Put flatten before it")
    page.get_by_label("Layers").fill("conv2d(12, kernel=5)\nrelu\nmaxpool2d(2)\nflatten\ndense(100)\nrelu\ndense(10)")
    expect(page.locator("#shapes tfoot")).to_contain_text("174,222")
    page.get_by_label("Epochs").fill("100")
    assert_accessible(page)
    page.get_by_role("button", name="Train").click()

    expect(page.locator(".standing")).to_contain_text("left")
    address, so_far = page.url, curve_length(page)
    page.goto("about:blank")  # The run does not need its tab.
    page.goto(address)
    page.wait_for_function(
        "least => document.querySelector('.plot .training path').getAttribute('d').split('L').length > least",
        arg=max(so_far, curve_length(page)) + 2,
    )
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#status")).to_contain_text("Stopped after")

    draw(page, SEVEN)
    expect(page.locator("#reading .read-as")).to_have_text("Read as 7")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#reading .read-as")).to_have_count(0)
    page.locator("#layer").select_option("W7")
    expect(page.locator(".paths")).to_contain_text("p − y")
    expect(page.locator(".agreement")).to_contain_text("They agree")
    assert_accessible(page)


def test_a_goal_is_reached_on_a_phone(phone):
    phone.goto("/problems/mnist-small-mlp")
    expect(phone.get_by_role("button", name="Check")).to_be_hidden()
    phone.get_by_role("link", name="Open the lab").tap()
    phone.get_by_label("Layers").fill("flatten\ndense(200)\nrelu\ndense(10)")
    phone.get_by_label("Learning rate").fill("0.15")
    phone.get_by_label("The rate").select_option("linear")
    assert_accessible(phone)
    phone.get_by_role("button", name="Train").tap()
    expect(phone.locator("#outcome")).to_contain_text("Goal reached")
    assert_accessible(phone)
    phone.get_by_role("link", name="Back to the lesson").tap()
    expect(phone.locator(".outcome")).to_contain_text("Right")
