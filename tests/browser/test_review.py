import json

import pytest
from playwright.sync_api import expect

from tests.browser.colleague import colleague
from tests.browser.steps import click, wait_until_live

SET_UP = """
import json
from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS
from studio.runs.starting import start_run
from studio.workspaces.models import Workspace
from studio.workspaces.scope import inside

with inside(Workspace.objects.get().pk):
    for kind, data in json.loads({items!r}):
        item = save_item(KINDS[kind], data, None)
    start_run(item, None)
"""


@pytest.fixture
def failures(page, studio, server):
    """Ten, in a finished run. Each failed its first criterion and passed its second."""
    scenario = {"name": "Late boots", "journey": "delivery", "script": ["Where is A-1042?"]}
    items = [
        ("agent", {"name": "Agent", **server.http_agent()}),
        ("journey", {"name": "Delivery"}),
        ("scenario", scenario | {"criteria": [{"says": "refund"}, {"says": "depot"}]}),
        ("suite", {"name": "Suite", "journeys": ["delivery"], "trials": 10}),
    ]
    studio.shell(SET_UP.format(items=json.dumps(items)))
    page.goto("/runs/1/")
    expect(page.locator("#run-head")).to_contain_text("Finished")
    page.goto("/review/")


@pytest.fixture
def ann(page, failures):
    with colleague(page, "Ann") as ann:
        ann.goto("/review/")
        yield ann


def press(page, *keys):
    for key in keys:
        expect(page.locator(".htmx-request")).to_have_count(0)
        page.keyboard.press(key)


def write(page, key, text):
    press(page, key)
    expect(page.locator("#dialog textarea")).to_be_focused()
    page.keyboard.type(text)


def save(page):
    press(page, "Control+Enter")
    expect(page.locator("#dialog")).to_be_hidden()


@pytest.mark.slow
def test_a_colleague_sees_an_override_and_a_comment_live_and_loses_no_typing(page, ann):
    for reader in (page, ann):
        click(reader, "Start reviewing")
        wait_until_live(reader)
    expect(page.locator("#team")).to_contain_text("Ann has this open")
    write(ann, "c", "Half a thou")

    write(page, "o", "The depot is answer enough.")
    save(page)
    expect(ann.locator("#status")).to_have_text("Passed")
    expect(ann.locator("#verdicts")).to_contain_text("The depot is answer enough.")
    press(page, "t")
    write(page, "c", "Do you agree, @an")
    expect(page.get_by_role("option")).to_have_text(["Ann"])
    press(page, "Enter")
    save(page)
    expect(ann.locator("#turns .comment")).to_contain_text("Do you agree, @Ann")
    expect(ann.locator("#inbox-count")).to_have_text("1")

    ann.keyboard.type("ght")
    press(ann, "Escape", "c")
    expect(ann.locator("#dialog")).to_be_visible()
    expect(ann.locator("#dialog textarea")).to_be_focused()
    expect(ann.locator("#dialog textarea")).to_have_value("Half a thought")
    save(ann)
    expect(page.locator("#verdicts .comment")).to_contain_text("Half a thought")

    click(ann, "Agree with the original")
    expect(page.locator("#team")).to_contain_text("Reviewers disagree")
    press(page, "t", "s")
    page.get_by_role("radio", name="Pass").check()
    page.get_by_label("Why").fill("We talked.")
    save(page)
    expect(ann.locator("#status")).to_have_text("Passed")

    ann.get_by_role("link", name="Inbox").click()
    click(ann, "Owner mentioned you in Late boots")
    expect(ann.locator("#turns .comment")).to_be_in_viewport()
    expect(ann.locator("#inbox-count")).to_be_hidden()


def test_ten_failures_are_reviewed_with_no_mouse(page, failures):
    press(page, "/")
    page.keyboard.type("a-1042 sorry")
    press(page, "Enter")
    expect(page.locator(".why")).to_have_count(10)
    page.wait_for_load_state()
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    press(page, "Escape", "j", "Enter")
    for key, trial in (("Shift", 1), ("n", 2), ("ArrowLeft", 1)):
        press(page, key)
        expect(page.locator(".head")).to_contain_text(f"trial {trial} of")
        wait_until_live(page)

    for trial in range(1, 11):
        expect(page.locator(".head")).to_contain_text(f"trial {trial} of")
        wait_until_live(page)
        if page.locator(".turn[data-current]").count():  # a search opens at the turn that it found
            press(page, "t")
        if trial % 3:
            press(page, "a")
            expect(page.locator("[data-current]")).to_contain_text("Owner agrees")
        else:
            write(page, "o", "A good enough answer, and no key in it acts.")
            save(page)
            expect(page.locator("#status")).to_have_text("Passed")
        press(page, "j")
        expect(page.locator("[data-current]")).to_contain_text("depot")
        expect(page.locator("[data-current] .opinion")).to_have_count(0)
        press(page, "Control+Enter")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()
    expect(page.locator("#review-count")).to_be_hidden()
    page.goto("/runs/1/")
    expect(page.locator("#gate")).to_contain_text("3 have an override")


def test_many_are_overridden_at_once_and_one_is_replayed(page, failures):
    press(page, "j", "x", "j", "x", "o")
    page.get_by_role("radio", name="Pass").check()
    page.get_by_label("Why").fill("Too strict.")
    press(page, "Control+Enter")
    expect(page.get_by_role("status")).to_have_text("2 conversations overridden.")
    expect(page.locator("#review-count")).to_have_text("8")

    click(page, "Start reviewing")
    wait_until_live(page)
    press(page, "t", "r")
    page.get_by_label("The customer says").fill("And B-7?")
    click(page, "Start the replay")
    expect(page.locator("#turn-1")).to_contain_text("And B-7?")
    expect(page.locator("#status")).to_have_text("Failed")
    click(page, "the original conversation")
    expect(page.locator("#beyond")).to_contain_text("From turn 1, reworded")
