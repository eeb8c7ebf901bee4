"""The owner of a benchmark's studio, who reaches it over HTTP."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from django.test import Client

from studio.accounts.setup import create_first_owner
from studio.api.models import Scope
from studio.api.tokens import issue_token
from studio.runs.models import Run
from studio.workspaces.scope import inside
from tests.hosting.launching import wait_for
from tests.stand_in import StandIn
from tests.studio.team import PASSWORD, Team


class HostedTeam(Team):
    """Its runs are played by the studio's own worker."""

    def finish(self, run: Run) -> Run:
        wait_for(Run.objects.filter(pk=run.pk, finished_at__isnull=False).exists, seconds=600)
        return Run.objects.get(pk=run.pk)


@contextmanager
def new_team() -> Iterator[HostedTeam]:
    logging.disable(logging.INFO)  # or each run that is made here would be announced
    member = create_first_owner("Owner", "owner@example.com", PASSWORD, "Our team")
    client = Client(headers={"host": "localhost"})
    client.force_login(member.user)
    with StandIn() as server, inside(member.workspace_id):
        yield HostedTeam(member.user, client, server)


def visitor(team: Team, url: str) -> httpx.Client:
    """Signed in to the pages, and with a token for the API."""
    token = issue_token("Benchmark", Scope.values, team.user.memberships.get())
    csrf = "a" * 32
    return httpx.Client(
        base_url=url,
        cookies={"sessionid": team.client.cookies["sessionid"].value, "csrftoken": csrf},
        headers={"Authorization": f"Bearer {token}", "X-CSRFToken": csrf},
        timeout=600,
        trust_env=False,
    )
