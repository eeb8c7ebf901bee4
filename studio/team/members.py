"""The changes that can be made to a workspace and its members."""

from django.db import transaction

from judging.problems import Unfit
from studio.accounts.setup import create_workspace
from studio.audit.log import record
from studio.runs.feed import announce_on_commit
from studio.team.models import Invitation
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import Member, User, Workspace
from studio.workspaces.scope import inside


@transaction.atomic
def add_workspace(name: str, owner: User) -> Member:
    workspace = create_workspace(name)
    with inside(workspace.pk):
        record(owner, "created", f"workspace “{name}”")
    return Member.objects.create(workspace=workspace, user=owner, role=Member.Role.OWNER)


@transaction.atomic
def rename_workspace(workspace: Workspace, name: str, actor: User) -> None:
    Workspace.objects.filter(pk=workspace.pk).update(name=name)
    record(actor, "renamed", f"workspace “{workspace.name}”", to=name)


@transaction.atomic
def change_role(member: Member, role: str, actor: User) -> None:
    member = _locked(member)
    if role == member.role:
        return
    _give_up_ownership(member, actor)
    record(actor, "changed the role of", member.user.email, was=member.role, now=role)
    member.role = role
    member.save(update_fields=["role"])
    announce_on_commit(member.feed)


@transaction.atomic
def remove_member(member: Member, actor: User) -> None:
    member = _locked(member)
    _give_up_ownership(member, actor)
    if actor == member.user:
        record(actor, "left", "the workspace", role=member.role)
    else:
        record(actor, "removed", member.user.email, role=member.role)
    announce_on_commit(member.feed)
    member.delete()


def _locked(member: Member) -> Member:
    """So that two owners who leave at the same moment cannot each count on the other."""
    lock_workspace()
    if (current := Member.objects.filter(pk=member.pk).first()) is None:
        raise Unfit.because(f"{member.user} is no longer a member.")
    return current


def _give_up_ownership(member: Member, actor: User) -> None:
    if member.role != Member.Role.OWNER:
        return
    owners = member.workspace.members.filter(role=Member.Role.OWNER, user__is_active=True)
    if not owners.exclude(pk=member.pk).exists():
        raise Unfit.because("A workspace needs an owner. Make somebody else an owner first.")
    # Otherwise a token that they made, or a link that they saw, would still act as an owner.
    for token in member.tokens.all():
        record(actor, "revoked", f"token “{token.name}”", of=member.user.email)
        token.delete()
    for invitation in Invitation.objects.filter(invited_by=member.user):
        revoke_invitation(invitation, actor)


@transaction.atomic
def revoke_invitation(invitation: Invitation, actor: User) -> None:
    record(actor, "revoked the invitation of", invitation.email)
    invitation.delete()
