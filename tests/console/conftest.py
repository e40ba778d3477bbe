"""The console in headless Chromium, which Playwright drives."""

import shutil

import pytest

from tools.server import HOST, REPLY_SECONDS
from tools.web_tools import import_web_tools

SHOP = [
    "CREATE DATABASE shop",
    "CREATE TABLE shop.items (id INT, name STRING, `unit price` DECIMAL(8, 2))",
    "INSERT INTO shop.items VALUES (1, 'pen', 2), (2, 'ink', 8), (3, NULL, -4)",
]


class Console:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.editor = page.get_by_role("textbox", name="SQL")
        self.output = page.get_by_role("region", name="Output")

    def log_in(self, user="root", password=""):
        self.page.get_by_label("User").fill(user)
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_label("Password").press("Enter")

    def write(self, sql):
        self.editor.press("Control+a")
        self.editor.press("Backspace")
        self.page.keyboard.insert_text(sql)

    def run(self, sql):
        self.write(sql)
        with self.page.expect_response("**/api/query?*"):
            self.editor.press("Control+Shift+Enter")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def go(self, name):
        self.page.get_by_role("navigation").get_by_role("link", name=name).click()

    @property
    def cells(self):
        return self.output.locator("td")


@pytest.fixture(scope="module")
def playwright():
    if not shutil.which("chromium"):
        pytest.skip("it needs chromium on PATH")
    import_web_tools()
    from playwright import sync_api

    sync_api.expect.set_options(timeout=REPLY_SECONDS * 1000 / 4)
    return sync_api


@pytest.fixture(scope="module")
def browser(playwright):
    with playwright.sync_playwright() as driver:
        # No name resolves, so the page has nothing but the server.
        offline = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}"
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=[offline])


@pytest.fixture
def expect(playwright):
    return playwright.expect


@pytest.fixture
def visitor(browser, server, query):
    """The login page of a server with shop.items. A script error or a blocked resource fails."""
    for statement in SHOP:
        query(statement)
    faults = []
    with browser.new_context(color_scheme="light") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda entry: "Policy" in entry.text and faults.append(entry.text))
        console = Console(page, f"http://{HOST}:{server.http_port}/")
        page.goto(console.url)
        yield console
    assert faults == []


@pytest.fixture
def console(visitor):
    """The same, once root has logged in."""
    visitor.log_in()
    visitor.editor.wait_for()
    return visitor
