"""Stopping and finishing runs."""

from django.db import transaction
from django.db.models import Max, Q
from django.dispatch import Signal
from django.utils import timezone

from judging.extra_trials import next_round
from judging.totals import Cell
from simulations.transcript import Ending
from studio.playing.transactions import idle_at_most
from studio.review.intake import take_in
from studio.review.models import Review
from studio.review.standing import restate
from studio.runs.feed import announce_on_commit, feed_of
from studio.runs.models import HELD, WAITING, Conversation, Run, State
from studio.runs.plans import plan_of
from studio.runs.starting import queue_trials
from studio.runs.stored import add_judgings, latest_judging
from studio.runs.totals import grounds_of, held_to, keep_summary, totals_of
from studio.workspaces.scope import inside

LONGEST_SUMMING_UP = 60  # seconds between two statements, as a large run's gate is worked out
_UNFINISHED = Q(state__in=WAITING) | Q(state__in=HELD)

# Sent with `run`, within the transaction that finishes it, and inside its workspace.
run_finished = Signal()


@transaction.atomic
def stop_run(run_id: int, because: str) -> None:
    """Workers end what they hold when they next write."""
    open_run = Run.everywhere.filter(pk=run_id, finished_at=None, stopped_because="")
    if open_run.update(stopped_because=because):
        settle_run(run_id)
        announce_on_commit(feed_of(run_id))


def settle_run(run_id: int) -> None:
    """Once nothing of it is left to do, it gets its extra trials, or else it finishes."""
    under_way = Conversation.everywhere.filter(run=run_id, run__stopped_because="")
    if not under_way.filter(_UNFINISHED).exists():
        with idle_at_most(LONGEST_SUMMING_UP):
            _settle(run_id)


def _settle(run_id: int) -> None:
    """It waits for no other process, which may be frozen: the sweep comes back to it."""
    open_run = Run.everywhere.filter(pk=run_id, finished_at=None).defer("held_to", "versions")
    if (run := open_run.select_for_update(no_key=True, skip_locked=True).first()) is None:
        return
    if run.stopped_because:
        run.conversations.filter(state=State.QUEUED).update(state=State.SKIPPED)
    if run.conversations.filter(_UNFINISHED).exists():
        return
    with inside(run.workspace_id):
        if run.awaits_baseline and not _settle_baseline(run):
            return
        _settle_early_ones(run)
        if run.first_snapshot_id:
            _settle_judged_again(run)
        if not _queue_extra_trials(run):
            run.finished_at = timezone.now()
            run.save(update_fields=["finished_at"])
            keep_summary(run)
            if not run.imported:  # which has no gate to announce
                take_in(run)
                run_finished.send(Run, run=run)
    announce_on_commit(feed_of(run_id))


def _settle_baseline(run: Run) -> bool:
    """False while it must go on waiting for its baseline to be judged again."""
    assert run.baseline_id
    judged = Run.objects.filter(pk=run.baseline_id).exclude(finished_at=None)
    baseline = judged.select_for_update(no_key=True, skip_locked=True).first()
    if baseline is None and not run.stopped_because:
        return False
    if baseline is None or baseline.half_judged:
        run.baseline = None
    else:
        run.held_to = held_to(baseline, run.snapshot_id)
    run.save(update_fields=["baseline", "held_to"])
    return True


def _settle_early_ones(run: Run) -> None:
    """Those judged before any conversation had shown that the agent reaches the sandbox."""
    waiting = list(run.conversations.filter(awaits_reach=True))
    if waiting and run.conversations.filter(reached_sandbox=True).exists():
        add_judgings([(c, j.now_reached()) for c in waiting if (j := latest_judging(c))])
        for conversation in waiting:
            restate(conversation)


def _settle_judged_again(run: Run) -> None:
    """That took no account of reviews, or of a replaced attempt that now turns out to count."""
    reviewed = Q(pk__in=Review.objects.values("conversation"))
    whole = Q(ending__in=[ending for ending in Ending if ending.complete])
    for conversation in run.conversations.filter(
        reviewed | Q(whole | Q(critical=True), replaced=True)
    ):
        restate(conversation)


def _queue_extra_trials(run: Run) -> bool:
    if run.baseline_id is None or run.stopped_because or run.partial or run.first_snapshot_id:
        return False
    needed = next_round(plan_of(run.snapshot_id).suite.gate, totals_of(run), grounds_of(run))
    if needed:
        cells = run.conversations.values_list(*Cell._fields).annotate(last=Max("trial"))
        last = {Cell(*cell): number for *cell, number in cells}
        trials = [(c, last[c] + n) for c, more in needed.items() for n in range(1, more + 1)]
        queue_trials(run, trials, run.conversations.aggregate(last=Max("position"))["last"] + 1)
    return bool(needed)
