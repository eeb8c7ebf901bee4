import re

import pytest
from playwright.sync_api import expect

from tests.browser.colleague import PASSWORD, colleague
from tests.browser.steps import add_row, click, go, new, save
from tests.hosting.launching import GREENROOM, run
from tests.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.studio.test_signing_in import code_for

pytestmark = pytest.mark.slow


def test_a_colleague_joins_and_meets_an_edit_conflict_with_nothing_lost(page):
    new(page, "journey", "Returns")
    page.locator("#field-steps :is(textarea, input)").first.fill("Ask for the order number.")
    save(page)
    with colleague(page, "Sam", "editor") as sam:
        sam.goto(page.url)
        add_row(sam, "steps", "Add step").locator("textarea, input").first.fill("Offer a label.")
        page.locator("#field-name").fill("Returns and refunds")
        save(page)
        click(sam, "Save")
        conflict = sam.get_by_role("alert").filter(has_text="Someone saved this")
        expect(conflict).to_contain_text("Version 2: Owner")
        expect(conflict.locator("ins")).to_contain_text("and refunds")
        click(sam, "Keep both")
        expect(sam.get_by_role("status")).to_contain_text("Saved “Returns and refunds”")

        click(page, "History")
        expect(page.locator("ins")).to_have_text("Offer a label.")
        click(page, "Version 1")
        click(page, "Restore…")
        click(page, "Restore version 1")
        expect(page.locator("#field-name")).to_have_value("Returns")

        go(page, "Members")
        page.get_by_label("Role of Sam").select_option("viewer")
        click(page.locator(".entry", has_text="Sam"), "Change role")
        expect(page.get_by_role("status")).to_contain_text("now viewer")
        sam.reload()
        expect(sam.locator("#field-name")).to_be_disabled()
        expect(sam.get_by_role("button", name="Save")).to_have_count(0)
        expect(sam.locator(".flow")).to_contain_text("Ask for the order number.")


def test_a_form_stays_in_its_workspace_when_another_tab_switches(page):
    new(page, "journey", "In the first")
    other = page.context.new_page()
    other.goto("/workspaces/new/")
    other.get_by_label("Name").fill("Second")
    click(other, "Create the workspace")
    expect(other.locator(".workspace")).to_have_text("Second")
    page.locator("#field-steps :is(textarea, input)").first.fill("Ask.")
    save(page)
    expect(page.locator(".workspace")).to_have_text("Our team")


def sign_in(page, password):
    page.get_by_label("Email").fill("sam@example.com")
    page.get_by_label("Password").fill(password)
    click(page, "Sign in")


def test_somebody_who_lost_their_phone_gets_back_in_by_the_command(page, studio):
    with colleague(page, "Sam") as sam:
        click(sam, "Your account")
        click(sam, "Turn on")
        sam.get_by_label("Password").fill(PASSWORD)
        click(sam, "Confirm")
        key = sam.get_by_label("Or type this key").input_value()
        sam.get_by_label("Code", exact=True).fill(code_for(key))
        click(sam, "Turn on")
        expect(sam.locator(".codes li")).to_have_count(10)
        click(sam, "Sign out")
        sign_in(sam, PASSWORD)
        expect(sam.get_by_role("heading", name="Enter your code")).to_be_visible()

        command = [GREENROOM, "reset-password", "Sam@example.com", "--clear-two-factor"]
        sam.goto(re.search(r"http\S+", run(command, GREENROOM_HOME=studio.home).stdout)[0])
        for box in sam.get_by_label("New Password").all():
            box.fill("one that is new")
        click(sam, "Change password")
        expect(sam.get_by_role("heading", name="Sign in")).to_be_visible()
        sign_in(sam, "one that is new")
        expect(sam.get_by_role("heading", name="Overview")).to_be_visible()


def test_the_content_security_policy_lets_a_browser_sign_in_through_a_provider(launch, browser):
    with Provider() as provider:
        studio = launch(
            GREENROOM_OIDC_ISSUER=provider.url,
            GREENROOM_OIDC_CLIENT_ID=CLIENT_ID,
            GREENROOM_OIDC_CLIENT_SECRET=CLIENT_SECRET,
        )
        studio.shell("User.objects.create_superuser('owner@example.com')")
        provider.knows("owner@example.com")
        page = browser.new_page()
        page.goto(f"{studio.url}/runs/")
        click(page, "Sign in with single sign-on")
        expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()
