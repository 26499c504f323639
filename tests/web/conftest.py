import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, Tab, chromium
from tests.support.deployment import TOKEN


# Not for the whole session: Playwright keeps an event loop running, which other tests cannot share.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, embedded):
    """Not yet signed in. Only a request that the server refused may leave a console error."""
    with Tab(browser, embedded.url, viewport={"width": 1200, "height": 900}) as opened:
        yield opened
        assert opened.elsewhere == []
        assert [error for error in opened.errors if "with a status of 4" not in error] == []


@pytest.fixture
def page(tab):
    tab.page.goto(f"/#token={TOKEN}")
    expect(tab.page.get_by_role("button", name="Sign out")).to_be_visible()
    return tab.page
