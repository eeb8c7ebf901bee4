import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from judging.problems import Unfit
from studio.api.models import Scope
from studio.api.tokens import issue_token
from studio.audit.models import AuditEntry
from studio.authoring.models import Item
from studio.run_pages import consumers
from studio.team.members import remove_member
from studio.team.models import Invitation
from studio.workspaces.models import Member, User, Workspace
from studio.workspaces.scope import inside
from tests.studio.people import invite, is_in, sign_in, teammate
from tests.studio.team import PASSWORD, posted_by
from tests.studio.test_live import connect  # noqa: F401

JOINING = {"name": "New", "password": PASSWORD}


def test_an_invitation_makes_a_member_with_its_role(team):
    newcomer = Client()
    newcomer.post(invite(team.client, "New@Example.com", "editor"), JOINING | {"role": "owner"})
    assert Member.objects.get(user__email="new@example.com").role == "editor"
    assert is_in(newcomer)
    assert is_in(sign_in("NEW@example.com"))


def test_a_link_is_shown_once_and_never_stored(team):
    link = invite(team.client)
    assert link not in team.client.get("/members/").text
    stored = [Invitation.objects.values(), AuditEntry.objects.values()]
    assert link.split("/")[2] not in str(list(map(list, stored)))


@pytest.mark.parametrize("fate", ["used", "expired", "revoked", "replaced", "inviter demoted"])
def test_a_link_ends(team, fate):
    inviter = teammate("owner")
    link = invite(inviter)
    assert Client().get(link).status_code == 200
    if fate == "used":
        Client().post(link, JOINING)
    elif fate == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif fate == "revoked":
        team.client.post(f"/invitations/{Invitation.objects.get().pk}/revoke/")
    elif fate == "replaced":
        invite(inviter)
    else:
        team.client.post(f"/members/{inviter.member.pk}/role/", {"role": "editor"})
    assert Client().post(link, JOINING).status_code == 410


def test_a_link_does_not_open_an_account_that_exists(team, outsider):
    link, holder = invite(team.client, "outsider@example.com"), Client()
    assert "Sign in to join" in holder.post(link, JOINING | {"password": "one of my own"}).text
    assert "not for you" in teammate("viewer").post(link).text
    assert not is_in(holder)
    assert "Our team" in outsider.post(link, follow=True).text
    assert User.objects.get(email="outsider@example.com").check_password(PASSWORD)


def test_a_weak_password_does_not_use_up_the_link(team):
    link = invite(team.client)
    assert "too short" in Client().post(link, JOINING | {"password": "abc"}).text
    assert Client().post(link, JOINING).status_code == 302


def test_a_member_is_not_invited_twice(team):
    page = team.client.post("/members/invite/", {"email": "OWNER@example.com", "role": "viewer"})
    assert "is a member already" in page.text


def test_an_invitation_is_emailed_where_email_is_set_up(team, settings, mailoutbox):
    invite(team.client)
    assert not mailoutbox
    settings.SENDS_EMAIL = True
    assert settings.SITE_URL + invite(team.client) in mailoutbox[0].body
    assert mailoutbox[0].to == ["new@example.com"]


def test_the_last_owner_stays(team):
    own = team.user.memberships.get()
    for address in ("/members/leave/", f"/members/{own.pk}/remove/", f"/members/{own.pk}/role/"):
        assert "needs an owner" in team.client.post(address, {"role": "editor"}, follow=True).text
    teammate("owner")
    assert "in no workspace" in team.client.post("/members/leave/", follow=True).text


def test_of_two_owners_who_leave_at_once_one_stays(team):
    def leave(member):
        with inside(member.workspace_id):
            try:
                remove_member(member, member.user)
            except Unfit:
                return "stayed"
            finally:
                connection.close()

    with ThreadPoolExecutor(2) as pool:
        fates = list(pool.map(leave, [team.user.memberships.get(), teammate("owner").member]))
    assert fates.count("stayed") == Member.objects.count() == 1


def test_removal_ends_pages_tokens_and_sockets_at_once(team, connect, monkeypatch):  # noqa: F811
    monkeypatch.setattr(consumers, "LOOK_ANYWAY_SECONDS", 3600)  # so only being told can end it
    leaver = teammate("owner")
    bearer = {"Authorization": f"Bearer {issue_token('CI', [Scope.READ], leaver.member)}"}
    socket = connect(team.start(team.suite()), leaver)
    socket.until("run-head", "run-live")
    assert Client().get("/api/v1/runs", headers=bearer).status_code == 200
    team.client.post(f"/members/{leaver.member.pk}/remove/")
    assert socket.next() == {"type": "websocket.close", "code": 4403}
    assert Client().get("/api/v1/runs", headers=bearer).status_code == 401
    assert not is_in(leaver)


@pytest.fixture
def second(team):
    """The owner's other workspace, to which they have switched. A tab still shows the first."""
    team.tab = team.form("/personas/new/") | {"name": ["From the old tab"]}
    team.client.post("/workspaces/new/", {"name": "Second"})
    return Workspace.objects.get(name="Second")


def place_of(client):
    return re.search(r'class="workspace"[^>]*>([^<]*)', client.get("/").text)[1]


def test_workspaces_are_made_and_switched_between(team, second, outsider):
    first = team.user.memberships.exclude(workspace=second).get().workspace
    assert place_of(team.client) == "Second"
    team.client.post(f"/workspaces/{first.pk}/switch/")
    assert place_of(team.client) == "Our team"
    assert outsider.post(f"/workspaces/{first.pk}/switch/").status_code == 404


def test_a_form_posts_to_the_workspace_that_it_was_opened_in(team, second):
    saved = team.client.post("/personas/new/", team.tab, follow=True)
    assert Item.everywhere.get(name="From the old tab").workspace.name == "Our team"
    assert posted_by(saved)["name"] == ["From the old tab"]


def test_a_post_that_names_no_workspace_of_ones_own_is_refused(team, second):
    assert team.client.post("/personas/new/", {"name": "Lost"}).status_code == 403
    Member.objects.exclude(workspace=second).delete()
    assert team.client.post("/personas/new/", team.tab).status_code == 403


def test_a_background_request_neither_follows_nor_makes_a_switch(team, second):
    team.add("persona", name="Only in the first")
    headers = {"HX-Request": "true", "X-Workspace": team.tab["_workspace"][0]}
    assert "Only in the first" in team.client.get("/personas/", headers=headers).text
    assert place_of(team.client) == "Second"


def test_a_link_into_another_workspace_brings_its_role(team, second, connect):  # noqa: F811
    run, persona = team.start(team.suite()), team.add("persona", name="Calm")
    Member.objects.exclude(workspace=second).update(role="viewer")
    assert connect(run).accepted
    assert team.client.post(persona.get_absolute_url(), {"name": "Mine"}).status_code == 403
    assert "As a viewer" in team.client.get(persona.get_absolute_url()).text
    assert place_of(team.client) == "Our team"


def test_a_viewer_is_shown_what_is_stored_beside_a_read_only_form(team):
    journey = team.add("journey", name="Returns", steps=["Ask for the receipt."])
    diagram = teammate("viewer").post(f"/journeys/diagram/?item={journey.pk}")
    assert "Ask for the receipt." in diagram.text


def test_the_menu_offers_only_what_a_role_can_open(team):
    for role in Member.Role.values:
        client = teammate(role)
        menu = client.get("/").text.partition("</nav>")[0].partition("<nav")[2]
        paths = re.findall(r'href="(/[^"]*)"', menu)
        assert {client.get(path, follow=True).status_code for path in paths} == {200}
        assert ("/audit/" in paths) == (role == "owner")
