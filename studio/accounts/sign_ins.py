"""Sign-ins and refused ones, in the audit log of each workspace that the person is in."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest

from studio.audit.log import record
from studio.workspaces.models import User
from studio.workspaces.scope import inside


def signed_in(request: HttpRequest, user: User, **_: Any) -> None:
    _audit(request, user, actor=user, action="signed in", what="to Greenroom")


def wrong_password(request: HttpRequest | None, credentials: dict[str, Any], **_: Any) -> None:
    email = str(credentials.get("email", "")).lower()
    if request and (user := User.objects.filter(email=email).first()):
        _audit(request, user, actor=None, action="refused", what=f"a password for {user.email}")


def wrong_code(request: HttpRequest, user: User, **_: Any) -> None:
    _audit(request, user, actor=None, action="refused", what=f"a two-factor code for {user.email}")


@transaction.atomic
def _audit(request: HttpRequest, user: User, actor: User | None, action: str, what: str) -> None:
    for workspace in user.memberships.values_list("workspace", flat=True):
        with inside(workspace):
            record(actor, action, what, address=request.META.get("REMOTE_ADDR"))
