"""Real Chromium. Import `browser` and `page` into a test module to use them."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def chromium_path():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


# Not for the session: Playwright's event loop would stop later tests from calling asyncio.run.
@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH, and $CHROMIUM is not set")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A test fails if its page's script raises."""
    opened, errors = browser.new_page(), []
    opened.set_default_timeout(15_000)
    opened.on("pageerror", lambda error: errors.append(error))
    yield opened
    opened.close()
    assert not errors
