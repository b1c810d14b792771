"""Remake docs/screenshot.png: the flagship lesson, just after a wrong answer. It needs Chromium."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from werkzeug.serving import make_server

from tutor.web import create_app

PICTURE = Path(__file__).parent.parent / "docs" / "screenshot.png"


def press(page: Page, name: str) -> None:
    page.locator("#step").get_by_text(name, exact=True).click()
    page.wait_for_selector("#main:not([aria-busy])")


def stumble(page: Page) -> None:
    for show in ["Show me", *["Show me the rest of this stage"] * 2, *["Show me"] * 6]:
        press(page, show)
        press(page, "Continue")
    page.fill(".answer-line input", "w3 x2(1-x2) h1")
    press(page, "Check")
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0); document.fonts.ready")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = make_server("127.0.0.1", 0, create_app(Path(home), ()), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1440, "height": 680})
        page.goto(f"http://127.0.0.1:{server.server_port}/problems/sigmoid-chain")
        stumble(page)
        page.screenshot(path=PICTURE)
        server.shutdown()


if __name__ == "__main__":
    main()
