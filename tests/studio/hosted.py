"""Runs on a real `greenroom up`, for agents that call its sandbox."""

import json

import psycopg

from tests.engine.shop import shop
from tests.hosting.launching import wait_for

AUTHOR = """
import json
from django.db import connection
from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS
from studio.runs.starting import start_run
from studio.runs.lanes import Lane, wake
from studio.workspaces.scope import inside
from studio.accounts.setup import create_workspace

with inside(create_workspace("Our team").pk):
    for kind, data in json.loads({items!r}):
        item = save_item(KINDS[kind], data, None)
    run = start_run(item, None)
wake(Lane.RUNS)  # again, in case a frozen worker took the first message
print(json.dumps([run.pk, connection.connection.info.dsn]))
"""


class HostedRun:
    """Of one scripted scenario on the shop, in a workspace of its own."""

    def __init__(self, studio, agent, criteria, trials=1):
        scenario = {"name": "Refund", "journey": "shop", "script": "Hi.", "criteria": criteria}
        items = [
            ("agent", {"name": "Agent", **agent, "calls_sandbox": True}),
            ("sandbox", {"name": "Shop", **shop()}),
            ("journey", {"name": "Shop", "sandbox": "shop"}),
            ("scenario", scenario),
            ("suite", {"name": "Suite", "journeys": ["shop"], "trials": trials}),
        ]
        self._id, self._database = json.loads(studio.shell(AUTHOR.format(items=json.dumps(items))))

    def freeze(self, worker):
        """At a moment when it holds no lock that another worker would wait for."""
        busy = (
            "SELECT 1 FROM pg_stat_activity WHERE xact_start IS NOT NULL"
            " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )

        def frozen():
            worker.suspend()
            with psycopg.connect(self._database) as database:
                return not database.execute(busy).fetchone() or worker.resume()

        wait_for(frozen)

    def attempts(self):
        """Each one's ending and outcome, once the run is over."""
        with psycopg.connect(self._database, autocommit=True) as database:
            over = "SELECT finished_at FROM runs_run WHERE id = %s"
            wait_for(lambda: database.execute(over, [self._id]).fetchone()[0])
            return database.execute(
                "SELECT ending, outcome FROM runs_conversation WHERE run_id = %s"
                " ORDER BY position, attempt",
                [self._id],
            ).fetchall()
