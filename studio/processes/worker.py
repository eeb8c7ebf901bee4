"""The Celery worker."""

import socket
import warnings
from typing import Any

from celery import bootsteps
from django.conf import settings

import simulations.outbound.openai_sdk  # noqa: F401  (half a second that the first run would wait)
from studio.celery import app
from studio.hosting.presence import RENEW_SECONDS, Presence
from studio.hosting.tuning import WHILE_PLAYING, tune_interpreter


class ShowPresence(bootsteps.StartStopStep):
    """Part of the consumer, so a worker is present only while it can take tasks."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent, **options)
        self._presence = Presence(settings.REDIS_URL, "worker")
        self._timer: Any = None

    def start(self, parent: Any) -> None:
        self._presence.renew()
        self._timer = parent.timer.call_repeatedly(RENEW_SECONDS, self._presence.renew)

    def stop(self, parent: Any) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._presence.withdraw()

    shutdown = stop


def work() -> int:
    # Celery's fear is pickled messages, and we accept only JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # Our tasks must outlive a lost connection, and the app's configuration says so.
    warnings.filterwarnings("ignore", r"\s*In Celery 5.1 we introduced an optional breaking change")
    app.steps["consumer"].add(ShowPresence)
    worker = app.Worker(
        hostname=f"greenroom@{socket.gethostname()}",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    tune_interpreter(WHILE_PLAYING)
    worker.start()
    return int(worker.exitcode or 0)
