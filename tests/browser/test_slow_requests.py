"""A request that takes a while says so, and a second click does not send it again."""

import threading
from contextlib import contextmanager

import pytest
from django.core.signals import request_started
from playwright.sync_api import expect

from studio.runs.models import Run
from tests.browser.steps import click
from tests.browser.test_every_page import inspector  # noqa: F401
from tests.studio.conftest import team  # noqa: F401

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("stored_files"),
    pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume"),
]
# Playwright asks nothing of a page that is being left, so the page clicks and reports by itself.
_TWICE = """(selector) => {
  const click = () => document.querySelector(selector).click();
  setTimeout(click);
  setTimeout(() => (click(), console.info(working.textContent)), 500);
}"""


def click_twice(page, selector):
    """Returns what the page then says. It looks twice, since a live page replaces its buttons."""
    with page.expect_console_message(lambda line: line.type == "info") as said:
        page.evaluate(_TWICE, selector)
    return said.value.text


@pytest.fixture
def run(team):  # noqa: F811
    return team.play(team.suite())


@pytest.fixture
def page(team, run, inspector):  # noqa: F811
    inspector.become(team.client)
    inspector.page.goto(run.get_absolute_url())
    return inspector.page


@contextmanager
def held(path):
    """Requests for it wait until the block ends. Gives all that arrive, then or later."""
    arrived, released = [], threading.Event()

    def hold(scope, **rest):
        if path in scope["path"]:
            arrived.append(scope["path"])
            released.wait(30)

    request_started.connect(hold)
    try:
        yield arrived
    finally:
        released.set()
        request_started.disconnect(hold)


def test_a_form(page):
    with held("again") as arrived:
        assert click_twice(page, "[formaction$='again/']") == "Working…"
    expect(page.get_by_role("heading", level=1)).to_contain_text("Run 2")
    assert (len(arrived), Run.objects.count()) == (1, 2)


def test_a_download(page):
    with page.expect_download() as download, held("report") as arrived:
        assert click_twice(page, "[href$=csv]") == "Making the file…"
    assert (len(arrived), download.value.suggested_filename) == (1, "run-1.csv")
    assert "Scenario 1" in download.value.path().read_text()
    expect(page.locator("#working")).to_be_empty()


def test_an_import(page):
    page.goto("/imports/new/")
    page.get_by_label("Or paste").fill("Customer: Where is it?\nAgent: At the depot.")
    expect(page.locator("#incoming")).to_contain_text("1 conversation")
    with held("imports/new"):
        click_twice(page, "[name=_import]")
        expect(page.locator(".busy")).to_be_visible()
    page.wait_for_url("**/runs/**")
    assert Run.objects.filter(suite_key="").count() == 1


def test_a_file_past_the_limit_on_a_request_is_not_sent(page, settings):
    settings.LARGEST_REQUEST = 10
    page.goto("/suites/")
    click(page, "Import a file")
    box = page.locator("[type=file]")
    box.set_input_files({"name": "a.yaml", "mimeType": "text/yaml", "buffer": b"a" * 11})
    expect(page.get_by_role("alert")).to_contain_text("too large to send")
    expect(box).to_have_value("")
