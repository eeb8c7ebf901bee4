"""Celery beat. It sends tasks by name, and so need not load the project's apps."""

import logging.config
from typing import Any

from celery import beat
from django.conf import settings

from studio.celery import app
from studio.hosting.presence import RENEW_SECONDS, Presence


class Scheduler(beat.Scheduler):
    """Keeps its times in memory: with intervals of seconds, there is nothing worth a file."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._presence = Presence(settings.REDIS_URL, "scheduler")

    def tick(self, *args: Any, **options: Any) -> Any:
        self._presence.renew()
        return super().tick(*args, **options)


def schedule() -> None:
    logging.config.dictConfig(settings.LOGGING)
    beat.Service(app, max_interval=RENEW_SECONDS, scheduler_cls=Scheduler).start()
