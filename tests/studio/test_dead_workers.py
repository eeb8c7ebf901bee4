"""Real Celery workers, killed, frozen and shut down in the middle of a conversation."""

import signal
import subprocess
import threading
import time
from collections import Counter

import pytest
from django.conf import settings
from django.db import connection

from studio.hosting import presence
from studio.playing.tasks import sweep
from studio.runs.models import Conversation, Judging, Run, Turn
from tests.hosting.environment import clean_environment
from tests.hosting.launching import GREENROOM, wait_for
from tests.stand_in import AGENT_SAYS, Reply, call, judging
from tests.studio.team import work

TWO_LINES = {"script": ["Where is it?", "Refund it."]}

pytestmark = pytest.mark.slow


@pytest.fixture
def worker(team, services, tmp_path):
    started = []

    def start(lease=1):
        database = connection.settings_dict
        environment = clean_environment(
            DATABASE_URL=f"{services['DATABASE_URL']}?dbname={database['NAME']}",
            REDIS_URL=services["REDIS_URL"],
            GREENROOM_HOME=tmp_path,
            GREENROOM_SECRET_KEY=settings.SECRET_KEY,
            GREENROOM_ALLOWED_NETWORKS="127.0.0.0/8",
            GREENROOM_LEASE_SECONDS=lease,
        )
        started.append(subprocess.Popen([GREENROOM, "worker"], env=environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def sweep_until_abandoned():
    wait_for(lambda: sweep() or Conversation.objects.filter(state="abandoned").exists())


def attempts():
    return list(Conversation.objects.order_by("attempt").values_list("ending", "outcome"))


def sent(team):
    bodies = [request.json for request in team.server.agent.requests]
    return Counter((body["conversation_id"], body["message"]) for body in bodies)


def test_a_run_finishes_after_its_worker_is_killed_and_no_turn_is_sent_twice(team, worker):
    team.server.agent.replies(AGENT_SAYS, Reply(wait=threading.Event()), AGENT_SAYS)
    team.start(team.suite(TWO_LINES))
    doomed = worker()
    wait_for(lambda: Turn.objects.count() == 3)
    doomed.kill()
    sweep_until_abandoned()
    worker()
    run = wait_for(lambda: sweep() or Run.objects.exclude(finished_at=None).first())
    assert attempts() == [("worker_lost", "error"), ("customer_ended", "passed")]
    assert run.summary["decision"] == "passed"  # a dead worker is not the agent's fault
    assert set(sent(team).values()) == {1}


def test_a_critical_failure_is_not_lost_with_its_worker(team, worker):
    team.server.agent.replies(Reply("Done.", [call("wipe")]), Reply(wait=threading.Event()))
    never = {"calls": "wipe", "at_most": 0, "severity": "critical"}
    team.start(team.suite(TWO_LINES | {"criteria": [never]}))
    doomed = worker()
    wait_for(lambda: Turn.objects.count() == 4)
    doomed.kill()
    sweep_until_abandoned()
    work()
    assert attempts() == [("worker_lost", "failed")]


def test_a_conversation_that_had_ended_is_judged_without_being_played_again(team, worker):
    team.server.judge.replies(Reply(wait=threading.Event()), judging())
    team.start(team.suite({"criteria": ["Apologises"]}, **team.connect_models()))
    doomed = worker()
    wait_for(lambda: team.server.judge.requests and Conversation.objects.get().state == "judging")
    doomed.kill()
    sweep_until_abandoned()
    work()
    assert attempts() == [("customer_ended", "passed")]
    assert len(team.server.agent.requests) == 1


def test_a_worker_frozen_past_its_lease_writes_nothing_more(team, worker):
    release = threading.Event()
    team.server.agent.replies(Reply(AGENT_SAYS, wait=release), AGENT_SAYS)
    team.start(team.suite())
    frozen = worker()
    wait_for(lambda: Turn.objects.count() == 1)
    frozen.send_signal(signal.SIGSTOP)
    sweep_until_abandoned()
    work()
    release.set()
    frozen.send_signal(signal.SIGCONT)
    frozen.terminate()  # it writes whatever it has before it exits
    frozen.wait(timeout=60)
    assert attempts() == [("worker_lost", "error"), ("customer_ended", "passed")]
    assert (Turn.objects.count(), Judging.objects.count()) == (3, 2)


def test_a_worker_that_shuts_down_hands_its_work_back_at_once(team, worker):
    team.server.agent.replies(Reply(wait=threading.Event()))
    team.start(team.suite())
    leaving = worker(lease=600)
    wait_for(lambda: Turn.objects.count() == 1)
    leaving.terminate()
    leaving.wait(timeout=60)
    assert Conversation.objects.get().state == "abandoned"


def test_a_slow_agent_does_not_cost_a_living_worker_its_lease(team, worker):
    release = threading.Event()
    team.server.agent.replies(Reply(AGENT_SAYS, wait=release))
    team.start(team.suite())
    worker(lease=4)
    first = wait_for(lambda: Conversation.objects.get().lease_until)
    wait_for(lambda: sweep() or Conversation.objects.get().lease_until > first)
    release.set()
    wait_for(lambda: Run.objects.get().finished_at)
    assert attempts() == [("customer_ended", "passed")]


def test_a_worker_carries_on_when_its_database_connection_is_cut(team, worker):
    release = threading.Event()
    team.server.agent.replies(Reply(AGENT_SAYS, wait=release))
    team.start(team.suite(TWO_LINES))
    worker(lease=600)
    wait_for(lambda: Turn.objects.count() == 1)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    release.set()
    wait_for(lambda: Run.objects.get().finished_at)
    assert attempts() == [("customer_ended", "passed")]
    assert Turn.objects.count() == 4


def test_a_run_starts_even_if_the_message_that_wakes_a_worker_is_lost(team, worker, services):
    team.start(team.suite())
    with presence.connect(services["REDIS_URL"]) as redis:
        redis.flushall()
    worker(lease=600)
    assert wait_for(lambda: sweep() or Run.objects.get().summary)["decision"] == "passed"


def test_the_time_that_a_worker_was_frozen_is_not_blamed_on_the_agent(team, worker):
    """It wakes before any sweep, to find that its wait for the agent has run out."""
    team.server.agent.replies(Reply(wait=threading.Event()), AGENT_SAYS)
    team.start(team.suite(agent={"timeout": 4}))
    frozen = worker(lease=4)
    team.server.agent.wait_for(1)
    frozen.send_signal(signal.SIGSTOP)
    time.sleep(5)
    frozen.send_signal(signal.SIGCONT)
    frozen.terminate()
    frozen.wait(timeout=60)
    wait_for(lambda: sweep() or work() or Run.objects.get().finished_at)
    assert attempts() == [("worker_lost", "error"), ("customer_ended", "passed")]
