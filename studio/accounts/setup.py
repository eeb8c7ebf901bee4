"""The first owner and workspace."""

from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from studio.authoring.starters import add_starters
from studio.workspaces.models import Member, User, Workspace
from studio.workspaces.scope import inside


class AlreadySetUp(Exception):
    pass


def setup_token() -> str:
    return salted_hmac("greenroom.setup", "first owner", algorithm="sha256").hexdigest()[:40]


def has_owner() -> bool:
    return Member.objects.filter(role=Member.Role.OWNER).exists()


def setup_path() -> str | None:
    """The path of the one-time link, which works only until there is an owner."""
    return None if has_owner() else f"/setup/{setup_token()}/"


@transaction.atomic
def create_workspace(name: str) -> Workspace:
    workspace = Workspace.objects.create(name=name)
    with inside(workspace.pk):
        add_starters()
    return workspace


@transaction.atomic
def first_workspace() -> Workspace:
    """Made if there is none, and then with no owner until the set-up link is followed."""
    _lock_members()
    return Workspace.objects.order_by("pk").first() or create_workspace("My team")


@transaction.atomic
def create_first_owner(name: str, email: str, password: str, workspace_name: str) -> Member:
    _lock_members()
    if has_owner():
        raise AlreadySetUp
    user = User.objects.create_user(email, password, name)
    workspace = first_workspace()
    workspace.name = workspace_name
    workspace.save(update_fields=["name"])
    return Member.objects.create(user=user, workspace=workspace, role=Member.Role.OWNER)


def make_owner(user: User, **_: object) -> None:
    Member.objects.create(user=user, workspace=first_workspace(), role=Member.Role.OWNER)


def _lock_members() -> None:
    """So that of two who set up at once, only one makes the workspace or becomes its owner."""
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {Member._meta.db_table} IN EXCLUSIVE MODE")
