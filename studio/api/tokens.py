"""Making tokens, and knowing them again."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from studio.api.models import Scope, Token
from studio.audit.log import record
from studio.workspaces.models import Member
from studio.workspaces.scope import current_workspace_id

PREFIX = "greenroom_"  # so that a scanner for leaked secrets can find one
USE_NOTED_EVERY = timedelta(minutes=1)  # so that polling does not write


def issue_token(name: str, scopes: Iterable[str], member: Member | None) -> str:
    """The text is returned this once. Only its hash is kept."""
    text, chosen = PREFIX + secrets.token_hex(24), set(scopes)
    Token.objects.create(
        workspace_id=current_workspace_id(),
        member=member,
        name=name,
        hash=_hash(text),
        ending=text[-4:],
        scopes=[scope for scope in Scope.values if scope in chosen],
    )
    record(
        member.user if member else None, "made", f"token “{name}”", scopes=", ".join(sorted(chosen))
    )
    return text


def use_token(text: str) -> Token | None:
    known = Token.everywhere.filter(hash=_hash(text))
    token = known.select_related("member__user").first()
    if token is None or (token.user and not token.user.is_active):
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY:
        known.update(last_used_at=now)
    return token


def _hash(text: str) -> str:
    # It is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(text.encode()).hexdigest()
