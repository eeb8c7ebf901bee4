import logging
from typing import Any

from django.apps import AppConfig
from django.db import transaction

from studio.hosting.logs import about

log = logging.getLogger("studio.runs")


class Upkeep(AppConfig):
    name = "studio.upkeep"

    def ready(self) -> None:
        from studio.playing.finishing import run_finished

        run_finished.connect(_log_the_finish)


def _log_the_finish(run: Any, **_: Any) -> None:
    def write() -> None:
        with about(workspace=run.workspace_id, run=run.pk):
            log.info("Run %s finished, and its gate is: %s", run.number, run.summary["decision"])

    transaction.on_commit(write)
