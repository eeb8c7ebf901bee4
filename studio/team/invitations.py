"""The only way in after the first owner: a link that works once, for one email address."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from judging.problems import Unfit
from studio.audit.log import record
from studio.team.models import Invitation
from studio.workspaces.mail import send
from studio.workspaces.models import Member, User
from studio.workspaces.scope import inside

LIFETIME = timedelta(days=7)


@transaction.atomic
def invite(email: str, role: str, inviter: Member) -> tuple[Invitation, str]:
    """Returns its link too, which is not stored. An earlier link for this address stops working."""
    email = email.lower()
    if inviter.workspace.members.filter(user__email=email).exists():
        raise Unfit.because(f"{email} is a member already.")
    token = secrets.token_urlsafe(32)
    invitation, _ = Invitation.objects.update_or_create(
        workspace=inviter.workspace,
        email=email,
        defaults={
            "role": role,
            "token_hash": _hash(token),
            "invited_by": inviter.user,
            "expires_at": timezone.now() + LIFETIME,
        },
    )
    record(inviter.user, "invited", email, role=role)
    return invitation, settings.SITE_URL + reverse("join", args=[token])


def send_invitation(invitation: Invitation, link: str) -> bool:
    subject = f"Join {invitation.workspace.name} on Greenroom"
    context = {"invitation": invitation, "link": link}
    return send(invitation.email, subject, "team/invitation.txt", context)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.everywhere.filter(expires_at__gt=timezone.now())


def invitation_for(token: str) -> Invitation | None:
    return open_invitations().filter(token_hash=_hash(token)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    _use_up(invitation)
    _admit(invitation, user)


@transaction.atomic
def accept_as_new_user(invitation: Invitation, name: str, password: str | None) -> User:
    _use_up(invitation)
    user = User.objects.create_user(invitation.email, password, name)
    _admit(invitation, user)
    return user


def _use_up(invitation: Invitation) -> None:
    """Of two who follow a link at once, one deletes it."""
    if not open_invitations().filter(token_hash=invitation.token_hash).delete()[0]:
        raise Unfit.because("This invitation has been used.")


def _admit(invitation: Invitation, user: User) -> None:
    Member.objects.get_or_create(
        workspace_id=invitation.workspace_id, user=user, defaults={"role": invitation.role}
    )
    with inside(invitation.workspace_id):
        by = invitation.invited_by.email
        record(user, "joined", "the workspace", role=invitation.role, inviter=by)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
