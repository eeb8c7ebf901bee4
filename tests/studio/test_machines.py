"""Two workers that share nothing but PostgreSQL and Redis, each in its own network namespace."""

import os
import shutil
import subprocess
import threading
from collections import Counter

import pytest
from django.conf import settings
from django.db import connection

from studio.hosting.health import workers_present
from studio.playing.tasks import sweep
from studio.runs.models import Conversation, Run, Turn
from tests.hosting.environment import clean_environment
from tests.hosting.launching import GREENROOM, wait_for
from tests.hosting.namespaces import HUB, Network
from tests.stand_in import AGENT_SAYS, Reply, StandIn, judging

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="Only root can make network namespaces."),
    pytest.mark.skipif(not shutil.which("ip"), reason="This test needs iproute2's `ip` on PATH."),
]


@pytest.fixture
def network():
    with Network() as network:
        yield network


@pytest.fixture
def server(network):
    with StandIn(network.listener()) as server:
        yield server


@pytest.fixture
def machines(team, network, tmp_path):
    """The address of each, once its worker is there."""
    database = network.offer(settings.SOCKETS / ".s.PGSQL.5432")
    redis = network.offer(settings.SOCKETS / "valkey.sock")
    addresses = []
    for number in (1, 2):
        address, on_it = network.machine(number)
        environment = clean_environment(
            DATABASE_URL=f"postgresql://greenroom@{database}/{connection.settings_dict['NAME']}",
            REDIS_URL=f"redis://{redis}",
            GREENROOM_HOME=tmp_path / str(number),
            GREENROOM_SECRET_KEY=settings.SECRET_KEY,
            GREENROOM_ALLOWED_NETWORKS=HUB,
        )
        worker = network.enter_context(
            subprocess.Popen([*on_it, GREENROOM, "worker"], env=environment)
        )
        network.callback(worker.kill)
        addresses.append(address)
    wait_for(lambda: workers_present() == 2)
    yield addresses
    network.close()  # before the database is emptied


def test_two_machines_share_a_run_and_its_limits(team, machines):
    agent_may, judge_may = threading.Event(), threading.Event()
    agent, judge = team.server.agent, team.server.judge
    agent.replies(Reply(AGENT_SAYS, wait=agent_may))
    judge.replies(lambda request: Reply(judging()(request), wait=judge_may))
    team.add("model", name="Judge", **team.server.model("judge", concurrency=3))
    scenario = {"criteria": ["Apologises"]}
    team.start(team.suite(scenario, trials=100, judge_model="judge", agent={"concurrency": 10}))

    wait_for(lambda: sweep() or Turn.objects.count() == len(agent.requests) == 10)
    assert Counter(request.sender for request in agent.requests) == dict.fromkeys(machines, 5)

    agent_may.set()
    wait_for(lambda: Conversation.objects.filter(state="judging").count() == 10)
    judge.wait_for(3)
    assert len(judge.requests) == 3

    judge_may.set()
    run = wait_for(lambda: sweep() or Run.objects.exclude(finished_at=None).first(), 120)
    assert run.summary["decision"] == "passed"
    assert len({request.json["conversation_id"] for request in agent.requests}) == 100
    assert (len(agent.requests), len(judge.requests)) == (100, 100)
    assert {request.sender for request in judge.requests} == set(machines)
