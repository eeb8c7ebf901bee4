"""How an agent's limit and a worker's room are shared among runs, workspaces and workers."""

import random
import threading
from collections import Counter

import pytest

from studio.playing import desk
from studio.playing.shares import shared_out
from studio.runs.lanes import Lane
from studio.runs.models import HELD, Conversation, Run
from studio.runs.plans import plan_of
from studio.runs.starting import start_alone
from studio.workspaces.scope import inside
from tests.hosting.launching import wait_for
from tests.stand_in import AGENT_SAYS, Reply
from tests.studio.conftest import new_member
from tests.studio.team import Team, work, working


@pytest.fixture
def held_back(team):
    """The agent answers nobody until this is set."""
    release = threading.Event()
    team.server.agent.replies(Reply(AGENT_SAYS, wait=release))
    return release


def held(column):
    return Counter(Conversation.everywhere.filter(state__in=HELD).values_list(column, flat=True))


def test_shares_are_equal_but_for_those_who_want_less():
    chance = random.Random(1)
    for _ in range(500):
        total = chance.randrange(30)
        wants = {key: chance.randrange(12) for key in range(chance.randrange(6))}
        shares = shared_out(total, wants)
        assert sum(shares.values()) == min(total, sum(wants.values()))
        for key, share in shares.items():
            assert share == wants[key] or max(shares.values()) - 1 <= share < wants[key]


def test_two_runs_of_one_agent_share_its_limit(team, held_back):
    suite = team.suite(trials=20, agent={"concurrency": 6})
    first, second = team.start(suite), team.start(suite)
    with working(), working():
        team.server.agent.wait_for(6)
        assert held("run") == {first.pk: 3, second.pk: 3}
        held_back.set()
    assert Conversation.objects.filter(outcome="passed").count() == 40


def test_a_run_takes_what_another_of_its_agent_leaves(team, held_back):
    suite = team.suite(trials=20, agent={"concurrency": 6})
    small, large = team.start(suite, concurrency=1), team.start(suite)
    with working():
        team.server.agent.wait_for(6)
        assert held("run") == {small.pk: 1, large.pk: 5}
        held_back.set()


def test_each_worker_takes_its_part_of_a_run(team, held_back, monkeypatch):
    monkeypatch.setattr(desk, "workers_present", lambda: 2)
    team.start(team.suite(trials=20, agent={"concurrency": 6}))
    with working(), working():
        team.server.agent.wait_for(6)
        assert list(held("lease").values()) == [3, 3]
        held_back.set()


@pytest.fixture
def neighbour(team, monkeypatch):
    """Starts a run in another workspace. A worker has room for twenty conversations."""
    monkeypatch.setattr(Lane, "capacity", 20)
    owner = new_member("neighbour@example.com", "Another team")

    def start():
        with inside(owner.workspace_id):
            other = Team(owner.user, None, team.server)
            return other.start(other.suite(trials=30, agent={"concurrency": 30}))

    return start


def test_more_runs_gain_a_workspace_no_more_of_a_worker(team, held_back, neighbour):
    suite = team.suite(trials=30, agent={"concurrency": 100})
    many = [team.start(suite) for _ in range(3)]
    one = neighbour()
    with working():
        team.server.agent.wait_for(20)
        assert held("workspace") == {many[0].workspace_id: 10, one.workspace_id: 10}
        held_back.set()


def test_a_workspace_whose_agent_hangs_does_not_keep_another_out(team, held_back, neighbour):
    team.start(team.suite(trials=40, agent={"concurrency": 100}))
    with working():
        team.server.agent.wait_for(20)
        team.server.agent.replies(AGENT_SAYS)
        late = neighbour()
        wait_for(lambda: late.refresh_from_db(from_queryset=Run.everywhere) or late.finished_at)
        assert not Conversation.objects.filter(state="done").exists()
        held_back.set()
    assert late.summary["decision"] == "passed"


def test_a_try_does_not_wait_for_a_run_that_has_all_of_the_agents_limit(team, held_back):
    run = team.start(team.suite(trials=5, agent={"concurrency": 2}))
    with working():
        team.server.agent.wait_for(2)
        team.server.agent.replies(AGENT_SAYS)
        start_alone(plan_of(run.snapshot_id).suite)
        work(Lane.TRIES)
        assert Conversation.objects.get(state="done").run is None
        held_back.set()
