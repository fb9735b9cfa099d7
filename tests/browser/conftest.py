import pytest
from playwright.sync_api import expect

from tests.browser.tools import SITE, chromium, served

expect.set_options(timeout=30_000)  # for busy machines


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def hosted():
    """The site's address under a sub-path."""
    with served(SITE.parent) as address:
        yield f"{address}/{SITE.name}"


@pytest.fixture
def visit(browser):
    """Open a page, from ``file://`` by default. Errors and outside requests fail the test."""
    contexts, problems = [], []

    def visit(name, *, width=1280, root=None, **options):
        root = root or SITE.as_uri()

        def watch(request):
            if not request.url.startswith((f"{root}/", "data:")):
                problems.append(f"a request leaves the site: {request.url}")

        contexts.append(browser.new_context(viewport={"width": width, "height": 844}, **options))
        page = contexts[-1].new_page()
        page.on("request", watch)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
        page.goto(f"{root}/{name}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
