"""Who holds which conversation. The database is the truth, and its clock the only one."""

from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import timedelta
from math import ceil
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Now

from studio.playing.shares import OpenRun, shared_out
from studio.playing.transactions import idle_at_most
from studio.runs.lanes import Lane
from studio.runs.models import HELD, IS_CALL, WAITING, Conversation, State

_IN_LANE = {
    Lane.RUNS: Q(run__isnull=False) & ~IS_CALL,
    Lane.CALLS: Q(run__isnull=False) & IS_CALL,
    Lane.TRIES: Q(run=None),
}


def brief_transaction() -> AbstractContextManager[None]:
    """A worker that waits for a frozen one's locks must still have time to renew its leases."""
    return idle_at_most(settings.LEASE_SECONDS / 2)


def waiting(lane: Lane) -> QuerySet[Conversation]:
    return Conversation.everywhere.filter(_IN_LANE[lane], state__in=WAITING)


def claim_tries(lease: UUID, room: int) -> list[Conversation]:
    with brief_transaction():
        return _claim(waiting(Lane.TRIES), lease, room)


def claim_from(
    run: OpenRun, rivals: list[OpenRun], lane: Lane, lease: UUID, room: int, workers: int = 1
) -> list[Conversation]:
    """No more than keeps its agent within its limit, counting every run and every worker."""
    with brief_transaction():
        _lock_claims(run)
        held, held_here = _held(run, lease)
        limit = max(rival.concurrency for rival in rivals)
        share = _share_of(run, rivals, limit, held)
        free = min(limit - sum(held.values()), share - held[run.pk])
        if lane == Lane.RUNS:  # which would otherwise refill each slot before a call could have it
            free -= unplayed(run, Lane.CALLS, min(share // 2, Lane.CALLS.capacity))
        most = min(room, free, ceil(share / workers) - held_here)
        return _claim(_waiting_in(run, lane), lease, most)


def _lock_claims(run: OpenRun) -> None:
    with connection.cursor() as cursor:
        name = f"claims {run.agent or run.pk}"
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def _held(run: OpenRun, lease: UUID) -> tuple[Counter[int], int]:
    """In each run of its agent, and in this run by this worker."""
    same_agent = Q(run__agent_identity=run.agent, run__first_snapshot=None)
    held = Conversation.everywhere.filter(
        same_agent if run.agent else Q(run=run.pk), state__in=HELD
    )
    counts = list(held.values_list("run", "lease").annotate(Count("state")))
    in_each: Counter[int] = Counter()
    for run_id, _, count in counts:
        in_each[run_id] += count
    return in_each, sum(count for *holder, count in counts if holder == [run.pk, lease])


def _share_of(run: OpenRun, rivals: list[OpenRun], limit: int, held: Counter[int]) -> int:
    if len(rivals) == 1:
        return limit
    wants = {}
    for rival in rivals:
        more = sum(unplayed(rival, lane, rival.concurrency) for lane in (Lane.RUNS, Lane.CALLS))
        wants[rival] = min(rival.concurrency, held[rival.pk] + more)
    return shared_out(limit, wants)[run]


def unplayed(run: OpenRun, lane: Lane, most: int) -> int:
    """How many of its conversations wait in the lane. Counting stops at `most`."""
    return _waiting_in(run, lane)[: max(most, 0)].count()


def held_by(lease: UUID) -> Counter[int]:
    """How many this worker holds in each run."""
    held = Conversation.everywhere.filter(lease=lease, state__in=HELD)
    return Counter(dict(held.values_list("run").annotate(Count("state"))))


def _waiting_in(run: OpenRun, lane: Lane) -> QuerySet[Conversation]:
    rows = waiting(lane).filter(run=run.pk)
    return rows.filter(state=State.ABANDONED) if run.stopped else rows


def _claim(candidates: QuerySet[Conversation], lease: UUID, most: int) -> list[Conversation]:
    """The rows come back in the state in which they were found."""
    free = candidates.select_for_update(skip_locked=True, no_key=True)
    rows = list(free.order_by("position")[: max(most, 0)])
    _by_id(row.pk for row in rows).update(state=State.PLAYING, lease=lease, lease_until=_expiry())
    return rows


def lock_still_held(ids: Iterable[UUID], lease: UUID) -> dict[UUID, int]:
    """Those that this worker may still write, each with the number of its stored turns.

    A lease that ran out is lost even if no sweep has seen it: the worker may have been frozen, and
    would take the time that it slept for the agent's.
    """
    held = _by_id(ids).filter(lease=lease, lease_until__gte=Now()).select_for_update(no_key=True)
    return dict(held.values_list("pk", "turn_count"))


def renew(ids: Iterable[UUID]) -> None:
    _by_id(ids).update(lease_until=_expiry())


def give_back(ids: Iterable[UUID], lease: UUID) -> None:
    _by_id(ids).filter(lease=lease).update(state=State.ABANDONED, lease=None)


def abandon_expired() -> None:
    with brief_transaction():
        expired = Conversation.everywhere.filter(state__in=HELD, lease_until__lt=Now())
        ids = expired.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True)
        _by_id(ids).update(state=State.ABANDONED, lease=None)


def _by_id(ids: Iterable[UUID]) -> QuerySet[Conversation]:
    return Conversation.everywhere.filter(pk__in=list(ids))


def _expiry() -> object:
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
