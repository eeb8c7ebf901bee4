"""Every page is accessible, fits a phone, logs no error and asks nothing of another origin."""

import socket
import threading

import pytest
import uvicorn
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from studio.accounts.setup import setup_token
from studio.asgi import application
from studio.authoring.kinds import KINDS
from tests.browser.inspector import Inspector
from tests.browser.steps import click, go
from tests.browser.worldly import fill
from tests.studio.conftest import outsider, team  # noqa: F401
from tests.studio.people import invite, sign_in, teammate
from tests.studio.team import PASSWORD
from tests.voice.phone_agent import PhoneAgent

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("stored_files"),
    pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume"),
]

# Any other route that gives nobody a page, a part of one or a file has been missed.
NO_PAGE = {
    "account_set_password",  # these four lead on to another page
    "compare_run",
    "first_failure",
    "new_noise",
    "openid_connect_login",  # these two are for the identity provider
    "openid_connect_callback",
    "new_row",  # a part of a form
    "recording",  # the call's page fetches its own
    "set_up",  # only before there is an owner, so it has a test of its own
}


@pytest.fixture
def server():
    with PhoneAgent() as server:
        yield server


@pytest.fixture
def every(team):  # noqa: F811
    """Asked for before the browser, whose event loop would leave none for the worker."""
    skipped = (
        "API",
        "review, search for a word",
        "review, page",
        "run, last",
    )  # nothing new to see
    return {name: address for name, address in fill(team).items() if not name.startswith(skipped)}


@pytest.fixture
def inspector(transactional_db, browser):
    """Of the real application, sockets and all, on the test's own database."""
    listener = socket.create_server(("127.0.0.1", 0))
    web = uvicorn.Server(uvicorn.Config(application, log_config=None, lifespan="off"))
    (thread := threading.Thread(target=web.run, args=[[listener]])).start()
    inspector = Inspector(browser, "http://{}:{}".format(*listener.getsockname()))
    yield inspector
    inspector.page.close()
    web.should_exit = True
    thread.join()


def tour(inspector, client, addresses):
    """Visits those that give this client a page. Returns the names of all that answer it."""
    inspector.become(client)
    answered = set()
    for name, address in addresses.items():
        answer = inspector.page.request.get(address, max_redirects=0)
        assert answer.status != 500, address
        if answer.status not in (302, 404):
            answered.add(name)
            if answer.body().startswith(b"<!doctype html>"):
                inspector.visit(address)
    return answered


def ways_in(team, every):  # noqa: F811
    """Who sees the pages of signing in, and where."""
    careful = (colleague := teammate("viewer")).member.user
    between_steps = {"mfa_authenticate": every["mfa_authenticate"]}
    two_factor = {name: address for name, address in every.items() if name.startswith("mfa_")}
    colleague.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    yield colleague, {"mfa_activate_totp": every["mfa_activate_totp"]}
    TOTP.activate(careful, generate_totp_secret())
    RecoveryCodes.activate(careful)
    yield colleague, two_factor
    yield sign_in(careful.email), between_steps
    key = [user_pk_to_url_str(team.user), default_token_generator.make_token(team.user)]
    reset = (stranger := Client()).get(reverse("account_reset_password_from_key", args=key)).url
    join = invite(team.client, "next@example.com")
    yield stranger, {"account_login": every["account_login"], "join": join, "reset": reset}


def test_every_page_holds_up_empty_and_full(team, outsider, every, inspector):  # noqa: F811
    answered = tour(inspector, team.client, every)
    new = {f"new {kind}": reverse("new_item", args=[kind]) for kind in KINDS}
    # The outsider's workspace is empty, and is told that it has none of the team's rows.
    tour(inspector, outsider, every | new)
    inspector.visit(every["run"])
    for client, addresses in ways_in(team, every):
        answered |= tour(inspector, client, addresses)

    inspector.become(team.client)
    page = inspector.page
    inspector.visit(new["new scenario"])
    click(page, "Save")
    expect(page.locator("p.error").first).to_be_visible()
    inspector.look()
    inspector.visit(every["conversation, in a sandbox"])
    for key in "?ocg":
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        inspector.look()
        page.keyboard.press("Escape")
    assert not inspector.faults, "\n".join(inspector.faults)
    assert set(every) - answered == NO_PAGE


def test_so_do_the_pages_of_those_who_cannot_edit(team, every, inspector):  # noqa: F811
    typeable = "main form[method=post] :is(input, select, textarea):enabled"
    inspector.also_faulty = f"{typeable}:not([readonly], [type=hidden], [type=password])"
    assert {"run", "edit_records, orders"} < tour(inspector, teammate("viewer"), every)
    tour(inspector, teammate("reviewer"), {n: every[n] for n in ("review", "review_one")})
    assert not inspector.faults, "\n".join(inspector.faults)


def test_so_do_the_refusals(team, inspector, monkeypatch, settings):  # noqa: F811
    def sent(change):
        inspector.visit("/")
        with page.expect_navigation():
            page.evaluate(f"{change}; act.submit()")
        inspector.look()

    def says(heading):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        expect(page.get_by_role("link", name="Go to the overview")).to_be_visible()

    page = inspector.page
    inspector.become(team.client)
    inspector.visit("/nothing/")
    says("There is no such page")
    sent("act.csrfmiddlewaretoken.remove()")
    says("That form has expired")
    sent("act.csrfmiddlewaretoken.value = 'a'.repeat(3e6)")
    says("That could not be accepted")
    settings.MOST_A_MINUTE = {"starts": 0}
    sent(f"act.action = '{reverse('rerun', args=[1])}'")
    says("Too many tries")
    click(page, "Go back")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    monkeypatch.setattr("studio.overview.notices_for", lambda user: 1 / 0)
    inspector.visit("/")
    says("Something went wrong")
    assert not inspector.faults, "\n".join(inspector.faults)


def test_on_a_phone_the_menu_is_one_row_until_it_is_opened(team, inspector):  # noqa: F811
    inspector.become(team.client)
    inspector.visit("/")
    menu = (page := inspector.page).get_by_role("navigation", name="Main")
    assert menu.bounding_box()["height"] < 60
    click(menu, "Menu")
    inspector.look()
    go(page, "Judges")
    expect(page.get_by_role("heading", level=1)).to_have_text("Judges")
    assert not inspector.faults, "\n".join(inspector.faults)


def test_so_does_the_first_page_of_all(inspector):
    inspector.visit(reverse("set_up", args=[setup_token()]))
    expect(inspector.page.get_by_label("Your team's name")).to_be_visible()
    assert not inspector.faults, "\n".join(inspector.faults)


def test_the_inspector_sees_each_kind_of_fault(inspector, server):
    inspector.visit(reverse("set_up", args=[setup_token()]))
    inspector.page.evaluate("""() => {
      console.error("Planted");
      document.querySelector("h1").style.cssText = "width: 500px; color: light-dark(#000, #222)";
      document.querySelector("button").textContent = "";
    }""")
    inspector.look()
    inspector.page.goto(server.url)
    found = "\n".join(inspector.faults)
    for fault in ("Planted", "light, button-name", "dark, color-contrast", "window of 390"):
        assert fault in found
    assert f"a request for {server.url}" in found
