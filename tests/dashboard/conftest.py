import pytest
from playwright.sync_api import expect, sync_playwright

from gluecrawl.downloads.browser.finding import find_browser
from tests.support.service import make_server, server  # noqa: F401


@pytest.fixture
def page():
    """A tab in a real Chromium. Any error in the dashboard's scripts fails the test."""
    if not find_browser():
        pytest.skip("needs Chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        tab, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        browser.close()
    assert not errors
