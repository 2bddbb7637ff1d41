import pytest
from playwright.sync_api import sync_playwright

from tests.harness.programs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


# Not shared across modules: while Playwright runs, its event loop makes Django refuse queries.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Each page has its own cookies. The test fails on a script error or a request that the policy blocks."""
    contexts, problems = [], []

    def open_page(locale="en-US"):
        contexts.append(browser.new_context(locale=locale, viewport={"width": 1360, "height": 900}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def log_in(new_page):
    """Makes a user in the groups, and returns a page on which they are logged in."""

    def log_in(gateway, name, *groups, locale="en-US", superuser=False):
        password = gateway.add_user(name, *groups, superuser=superuser)
        page = new_page(locale)
        page.goto(f"{gateway.url}/admin/")
        page.fill("[name=username]", name)
        page.fill("[name=password]", password)
        page.click("#login-form [type=submit]")
        page.wait_for_url(f"{gateway.url}/admin/")
        return page

    return log_in
