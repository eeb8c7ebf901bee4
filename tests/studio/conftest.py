import pytest
from django.test import Client

from studio.accounts.setup import create_workspace
from studio.workspaces.models import Member, User
from studio.workspaces.scope import inside
from tests.stand_in import StandIn
from tests.studio.team import PASSWORD, Team


def new_member(email, workspace_name):
    user = User.objects.create_user(email, PASSWORD)
    workspace = create_workspace(workspace_name)
    return Member.objects.create(user=user, workspace=workspace, role=Member.Role.OWNER)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def team(transactional_db, server, settings):
    """Real commits, since workers and sockets read on connections of their own."""
    settings.ALLOWED_NETWORKS = ["127.0.0.0/8"]
    owner = new_member("owner@example.com", "Our team")
    with inside(owner.workspace_id):
        yield Team(owner.user, signed_in(owner.user), server)


@pytest.fixture
def outsider(team):
    return signed_in(new_member("outsider@example.com", "Another team").user)
