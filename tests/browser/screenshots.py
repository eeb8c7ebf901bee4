"""Takes docs/images again, on a studio of its own: `python -m tests.browser.screenshots`.

The call needs local speech (`make speech`), and is left as it is without.
"""

import io
import shutil
import tempfile
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import click, go, sign_up, wait_until_live
from tests.browser.tutorial import to_a_first_failure, to_a_published_journey
from tests.hosting.launching import CHECKOUT, Studio
from tests.stand_in import StandIn

SIZE = {"width": 1360, "height": 760}


def shoot(page, name):
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    few_colours = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    few_colours.save(CHECKOUT / f"docs/images/{name}.png", optimize=True)
    print(f"Took {name}.png")


def review(page):
    to_a_first_failure(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("another account's order")
    wait_until_live(page)
    shoot(page, "review")


def call(page):
    go(page, "Suites")
    click(page.locator(".entry", has_text="by phone"), "Run")
    click(page, "Start the run")
    expect(page.locator("#run-head")).to_contain_text("Finished", timeout=400_000)
    page.locator("#run-grid tr", has_text="airport").locator("a.mark").click()
    wait_until_live(page)
    page.set_viewport_size(SIZE | {"height": 1000})
    shoot(page, "call")


@contextmanager
def new_studio(browser):
    with tempfile.TemporaryDirectory() as home:
        studio = Studio(GREENROOM_HOME=home)
        try:
            studio.wait_for_output("Press Ctrl-C")
            with browser.new_context(base_url=studio.url, viewport=SIZE) as context:
                sign_up(page := context.new_page(), studio)
                yield page
        finally:
            studio.clear_up()


def main():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, StandIn() as server:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with new_studio(browser) as page:
            review(page)
            to_a_published_journey(page, server, partial(shoot, page))
            if find_spec("faster_whisper"):
                call(page)


if __name__ == "__main__":
    main()
