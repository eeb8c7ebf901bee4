"""Choosing how long conversations are kept, and removing those that are older."""

import time
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from studio.audit.log import record
from studio.runs.models import Conversation, Run
from studio.upkeep.expiry import Expiry
from studio.upkeep.files import RECORDINGS, remove_folder
from studio.upkeep.models import Retention
from studio.upkeep.turns import take_turn_if_free
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id

SECOND_THOUGHTS = timedelta(hours=1)
BATCH = 500  # conversations


@transaction.atomic
def keep_for(days: int, actor: User) -> None:
    chosen = {"days": days, "starts_at": timezone.now() + SECOND_THOUGHTS}
    Retention.objects.update_or_create(workspace_id=current_workspace_id(), defaults=chosen)
    record(actor, "set", "retention", days=days)


@transaction.atomic
def keep_everything(actor: User) -> None:
    if Retention.objects.all().delete()[0]:
        record(actor, "turned off", "retention")


def remove_expired(seconds: float) -> None:
    """In the current workspace. What there is no time for is left to the next call."""
    deadline = time.monotonic() + seconds
    while _remove_some() and time.monotonic() < deadline:
        pass


@transaction.atomic
def _remove_some() -> bool:
    retention = Retention.objects.filter(starts_at__lte=timezone.now()).first()
    if retention is None or not take_turn_if_free():
        return False
    expiry = Expiry(retention.days)
    return _remove_a_run(expiry) or _remove_some_alone(expiry)


def _remove_a_run(expiry: Expiry) -> bool:
    """Its batches share a transaction, so that nobody sees a part of it."""
    run = expiry.runs().select_for_update(skip_locked=True).order_by("pk").first()
    if run is None:
        return False
    ids = list(run.conversations.select_for_update().values_list("pk", flat=True))
    if expiry.runs().filter(pk=run.pk).exists():  # a review may have come before those locks
        for start in range(0, len(ids), BATCH):
            _remove(ids[start : start + BATCH])
        Run.objects.filter(pk=run.pk).delete()
        what = f"run {run.number} of “{run.suite_name}”"
        gate = "" if run.imported else (run.summary or {}).get("decision")
        _audit(what, expiry, conversations=len(ids), gate=gate)
    return True


def _remove_some_alone(expiry: Expiry) -> bool:
    locked = list(expiry.alone().select_for_update().values_list("pk", flat=True)[:BATCH])
    if ids := list(expiry.alone().filter(pk__in=locked).values_list("pk", flat=True)):
        _remove(ids)
        _audit("tries and playground chats", expiry, conversations=len(ids))
    return bool(locked)


def _remove(ids: Sequence[UUID]) -> None:
    Conversation.objects.filter(pk__in=ids).only("pk").delete()
    # Before the commit: after a crash the rows are found again, and files without them never are.
    for pk in ids:
        remove_folder(f"{RECORDINGS}/{pk}")


def _audit(what: str, expiry: Expiry, **details: object) -> None:
    record(None, "removed", what, "", older_than=f"{expiry.days} days", **details)
