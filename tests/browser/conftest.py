import shutil
import subprocess
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
PHONE_WIDTH = 375

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    """The machine's Chromium if it has one, or else Playwright's own."""
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def open_page(browser, server):
    """Opens a path in a new browser profile. A script error or a blocked asset fails the test."""
    contexts, errors = [], []

    def open_page(path, client=None):
        contexts.append(context := browser.new_context(base_url=server))
        if client:
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies(
                [{"name": name, "value": client.cookies[name].value, "url": server}]
            )
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="package")
def check_access():
    """Light on a desktop and dark on a phone: no axe violation, and no sideways scrolling."""
    axe = Axe()

    def check(page):
        for width, scheme in ((PHONE_WIDTH, "dark"), (1280, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            results = axe.run(page, options={"resultTypes": ["violations"], "preload": False})
            assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    return check
