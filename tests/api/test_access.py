"""Every operation meets no token, each missing scope, and another workspace's token."""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from studio.api.models import Scope, Token
from studio.api.root import OPERATIONS
from studio.authoring.kinds import KINDS
from studio.recordings import name_of
from studio.workspaces.models import Member, User
from tests.api.calling import Api, refusal, waiver
from tests.api.furnishing import furnish, parameters_for
from tests.studio.conftest import new_member, signed_in

BODIES = {
    "waive": waiver(),
    "publish": {"version": 1},
    "choose_release_suite": {"suite": "ours"},
    "override_verdict": {"result": "fail", "reason": "Wrong."},
    "settle_conflict": {"result": "fail", "reason": "Wrong."},
}


def anywhere(operation):
    return re.sub("{.*?}", "1", operation.path)


def test_a_cookie_opens_nothing(team):
    for operation in OPERATIONS:
        answer = team.client.generic(operation.method, f"/api/v1{anywhere(operation)}")
        assert (answer.status_code, answer["WWW-Authenticate"]) == (401, "Bearer"), operation.name


def test_each_operation_needs_its_scope_and_no_other(team):
    only = {scope: Api.with_token(scopes=[scope]) for scope in Scope}
    rest = {scope: Api.with_token(scopes=set(Scope) - {scope}) for scope in Scope}
    for operation in OPERATIONS:
        request = operation.method, anywhere(operation)
        needs = f"This needs a token with the scope “{operation.scope}”."
        assert refusal(rest[operation.scope].call(*request)) == (403, needs), operation.name
        assert only[operation.scope].call(*request).status_code not in (401, 403), operation.name


def test_the_read_scope_only_reads():
    assert {o.method for o in OPERATIONS if o.scope == Scope.READ} == {"GET"}


def test_another_workspaces_rows_are_not_found(team, api, outsider, stored_files):
    rows = furnish(team)
    default_storage.save(name_of(rows["conversations"]), ContentFile(b"RIFF"))
    for operation in (o for o in OPERATIONS if "{" in o.path):
        path = operation.path.replace("path:", "").format(**parameters_for(operation.path, rows))
        request = operation.method, f"{path}?version=1&collection=orders"
        body = BODIES.get(operation.name, {})
        if operation.method == "GET":
            body = None
            assert api.call(*request).status_code == 200, operation.name
        assert outsider.call(*request, body).status_code == 404, operation.name


def test_another_workspaces_lists_and_references_hold_nothing_of_ours(team, outsider):
    furnish(team)
    for path in ("runs", "waivers", *(kind.plural for kind in KINDS.values())):
        assert '"ours"' not in outsider.get(f"/{path}").text, path
    assert outsider.post("/runs", {"suite": "ours"}).status_code == 422


def test_the_token_chooses_the_workspace_whatever_cookie_comes_with_it(team, outsider):
    team.add("journey", name="Returns")
    headers = {"Authorization": f"Bearer {outsider.token}"}
    assert team.client.get("/api/v1/journeys", headers=headers).json()["count"] == 0


@pytest.mark.parametrize(
    "end",
    [
        lambda team: team.client.post(f"/tokens/{Token.objects.get().pk}/revoke/"),
        lambda team: Member.objects.all().delete(),
        lambda team: User.objects.update(is_active=False),
    ],
    ids=["revoked", "its maker left", "its maker was deactivated"],
)
def test_a_token_stops_working(team, api, end):
    assert api.get("/runs").status_code == 200
    end(team)
    assert refusal(api.get("/runs")) == (401, "This token is not known here, or has been revoked.")


def test_a_token_is_shown_once_stored_hashed_and_its_use_is_noted(team):
    page = team.client.post("/tokens/", {"name": "Nightly", "scopes": ["read"]})
    [text] = re.findall("greenroom_[0-9a-f]+", page.text)
    assert "no-store" in page["Cache-Control"]
    assert text[10:-4] not in str(Token.objects.values().get())
    assert "Never" in team.client.get("/tokens/").text
    assert [Api(text).get("/runs").status_code, Api(text).post("/runs").status_code] == [200, 403]
    assert not re.search(f"Never|{text}", team.client.get("/tokens/").text)


def test_a_token_needs_a_scope(team):
    assert "Choose at least one" in team.client.post("/tokens/", {"name": "Nightly"}).text
    assert not Token.objects.exists()


def test_another_workspace_can_neither_see_nor_revoke_a_token(api):
    stranger = signed_in(new_member("stranger@example.com", "Another team").user)
    assert "No tokens yet" in stranger.get("/tokens/").text
    assert stranger.post(f"/tokens/{Token.objects.get().pk}/revoke/").status_code == 404


@pytest.mark.parametrize("role", ["editor", "reviewer", "viewer"])
def test_a_token_stops_working_when_its_maker_is_no_longer_an_owner(team, role):
    member = Member.objects.get(user=team.user)
    api = Api.with_token(member)
    Member.objects.filter(pk=member.pk).update(role=role)
    answers = {api.call(o.method, anywhere(o)).status_code for o in OPERATIONS}
    assert answers == {403}
