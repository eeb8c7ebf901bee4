"""A real `greenroom up` for a benchmark: its API, its database, its sockets and what it uses."""

import json
import time
import urllib.request
from contextlib import contextmanager, suppress

import psutil
import psycopg
from websockets.asyncio.client import connect

from benchmarks.throwaway import throwaway

SIGN_IN = """
import json
from django.conf import settings
from django.db import connection
from django.test import Client
from studio.api.models import Scope
from studio.api.tokens import issue_token
from studio.workspaces.models import Member, User
from studio.workspaces.scope import inside
from studio.accounts.setup import first_workspace

workspace, cookies = first_workspace(), []
for number in range({people}):
    user = User.objects.create_user(f"person{{number}}@example.com")
    Member.objects.create(user=user, workspace=workspace, role="owner")
    client = Client()
    client.force_login(user)
    cookies.append(client.cookies.output(attrs=[], header="", sep=";").strip())
with inside(workspace.pk):
    token = issue_token("Benchmark", Scope.values, member=None)
print(json.dumps([token, cookies, connection.connection.info.dsn]))
"""


@contextmanager
def hosted(people=1, **variables):
    """With this many members signed in."""
    # Empty means the studio's own default, where tests have one worker.
    with throwaway(**{"GREENROOM_WORKERS": "", **variables}) as studio:
        token, cookies, address = json.loads(studio.shell(SIGN_IN.format(people=people)))
        with psycopg.connect(address, autocommit=True) as database:
            yield Hosted(studio, token, cookies, database)


class Hosted:
    def __init__(self, studio, token, cookies, database):
        self.studio, self.url, self.database = studio, studio.url, database
        self._token, self._cookies = token, cookies

    def post(self, path, **body):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}", json.dumps(body).encode(), headers
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=300) as response:
            return json.load(response)

    def socket(self, page, person=0):
        """The one that this page opens in a browser."""
        return connect(
            f"{self.url.replace('http', 'ws', 1)}/live{page}",
            origin=self.url,
            additional_headers={"Cookie": self._cookies[person]},
            proxy=None,
            max_size=None,
            open_timeout=60,
        )

    def cpu_seconds(self):
        """Of all its processes, PostgreSQL and Valkey included, and those that have ended."""
        return self._summed(lambda process: sum(process.cpu_times()[:4]))

    def megabytes(self):
        """Proportional set size, which counts once what its processes share."""
        return self._summed(lambda process: process.memory_full_info().pss) / 1e6

    def wait_until_idle(self):
        """A finished run leaves work behind it, such as indexing its transcripts."""
        before = float("-inf")
        while (now := self.cpu_seconds()) - before > 0.05:
            before = now
            time.sleep(0.5)

    def _summed(self, measure):
        total = 0
        for process in [psutil.Process(self.studio.process.pid), *self.studio.descendants()]:
            with suppress(psutil.NoSuchProcess):
                total += measure(process)
        return total
