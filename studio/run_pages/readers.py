"""Who is behind a socket, and whether they may still read."""

from dataclasses import dataclass

from django.contrib.sessions.models import Session
from django.utils import timezone

from studio.workspaces.models import Member


class ShutOut(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Reader:
    member_id: int
    least_role: str
    session_key: str
    session_hash: str  # of the password that they signed in with


def still_members(readers: list[Reader]) -> dict[Reader, Member]:
    """Those still signed in and in their workspace, each with their membership as it is now."""
    sessions = Session.objects.filter(pk__in={reader.session_key for reader in readers})
    signed_in = set(sessions.filter(expire_date__gt=timezone.now()).values_list("pk", flat=True))
    active = Member.objects.filter(user__is_active=True).select_related("user")
    members = active.in_bulk({reader.member_id for reader in readers})
    return {
        reader: member
        for reader in readers
        if reader.session_key in signed_in
        and (member := members.get(reader.member_id))
        and member.is_at_least(reader.least_role)
        and member.user.get_session_auth_hash() == reader.session_hash
    }
