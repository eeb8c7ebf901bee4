import threading
from typing import Any

import uvloop
from celery import signals

from studio.celery import app
from studio.playing import leases
from studio.playing.finishing import settle_run
from studio.playing.loop import LaneLoop
from studio.runs.lanes import Lane, wake
from studio.runs.models import Run

# The tasks are named by hand, since messages that wait in Redis outlive an upgrade.

_shutting_down = threading.Event()
_wanted = {lane: threading.Event() for lane in Lane}
_playing = {lane: threading.Lock() for lane in Lane}


@signals.worker_shutting_down.connect
def _shut_down(**_: Any) -> None:
    _shutting_down.set()


@signals.worker_ready.connect
def _join_in(**_: Any) -> None:
    """A worker does not hear what was said before it started."""
    sweep.delay()


@app.task(name="studio.runs.tasks.play")
def play(lane_name: str) -> None:
    """One loop for each lane serves every run, which leaves the other threads free."""
    lane = Lane(lane_name)
    if lane == Lane.RUNS and leases.waiting(Lane.CALLS).exists():
        wake(Lane.CALLS)
    _wanted[lane].set()
    # Checked again after each loop, for a message that came just as the loop found no more work.
    while _wanted[lane].is_set() and _playing[lane].acquire(blocking=False):
        try:
            _wanted[lane].clear()
            uvloop.run(LaneLoop(lane, _shutting_down).play())
        finally:
            _playing[lane].release()


@app.task(name="studio.runs.tasks.sweep")
def sweep() -> None:
    """Mends whatever a dead worker or a lost message left behind."""
    leases.abandon_expired()
    for run_id in Run.everywhere.filter(finished_at=None).values_list("pk", flat=True):
        settle_run(run_id)
    for lane in Lane:
        if leases.waiting(lane).exists():
            wake(lane)
