"""A run of 2,000 on two workers, while each part of the studio fails in turn."""

import itertools
import json
import random
import signal
import threading
from collections import Counter
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from judging.outcomes import MOST_WITH_THE_LOST
from tests.browser.steps import sign_up, wait_until_live
from tests.hosting.launching import wait_for
from tests.stand_in import AGENT_SAYS, Reply, judging

TRIALS, AGENT_TURNS, CRITERIA = 2000, 2, 2
LEASE_SECONDS = 8
PATIENCE = 180
START = """
import json
from judging.suite import Suite
from studio.runs.starting import start_from_file
from studio.workspaces.scope import inside
from studio.accounts.setup import first_workspace

with inside(first_workspace().pk):
    print(start_from_file(Suite.model_validate(json.loads({suite!r})), None).get_absolute_url())
"""
MODEL_FAULTS = [
    Reply(status=429),
    Reply(status=429, headers={"Retry-After": "1"}),
    Reply(status=500),
    Reply(status=500),
    Reply("Where is", finish_reason="length"),
    Reply(body=b'{"choices": [{"mess'),
    Reply(drop=True),
    Reply(wait=threading.Event()),
]


def a_fifth_faulty(answer, seed):
    chance = random.Random(seed)
    return lambda request: chance.choice(MODEL_FAULTS) if chance.random() < 0.2 else answer(request)


def customer(request):
    spoken = any(message["role"] == "assistant" for message in request.messages)
    return "Thanks, that is all. ###STOP###" if spoken else "Where is my order?"


class Stages:
    """The agent answers a stage's worth at a time, so each fault falls within the run anywhere."""

    def __init__(self, agent, stages):
        self._agent = agent
        self._size = TRIALS * AGENT_TURNS // (stages + 1)
        self._gates = [threading.Event() for _ in range(stages + 1)]
        self._opened = 0
        arrivals = itertools.count()
        agent.replies(
            lambda _: Reply(AGENT_SAYS, wait=self._gates[min(next(arrivals) // self._size, stages)])
        )

    def go_on(self):
        """Returns in the thick of the next stage."""
        self._gates[self._opened].set()
        self._agent.wait_for(self._opened * self._size + self._size // 2, PATIENCE)
        self._opened += 1


class Rig:
    """A studio with two workers, and the ways to break them."""

    def __init__(self, launch):
        self._launch = launch
        self._start()

    def _start(self, **variables):
        self.studio = self._launch(
            GREENROOM_LEASE_SECONDS=LEASE_SECONDS, GREENROOM_WORKERS=2, **variables
        )

    def rows(self, query):
        with self.studio.database() as database:
            return database.execute(query).fetchall()

    def lost(self):
        [(count,)] = self.rows(
            "SELECT count(*) FROM runs_conversation WHERE ending = 'worker_lost'"
        )
        return count

    def kill_a_worker(self):
        before = self._once_both_play()
        self._restart("worker", psutil.Process.kill)
        wait_for(lambda: self.lost() > before, PATIENCE)

    def pause_a_worker_past_its_lease(self):
        before, worker = self._once_both_play(), self.studio.child("worker-2")
        worker.suspend()
        try:
            wait_for(lambda: self.lost() > before, PATIENCE)
        finally:
            worker.resume()

    def restart_the_web_server(self):
        self._restart("web", psutil.Process.kill)

    def restart_redis_emptied(self):
        self._restart("valkey", psutil.Process.kill)

    def restart_postgresql(self):
        self._restart("postgres", lambda server: server.send_signal(signal.SIGQUIT))

    def stop_and_start_it_all(self):
        same = {
            "GREENROOM_HOME": self.studio.home,
            "GREENROOM_PORT": urlsplit(self.studio.url).port,
        }
        self.studio.stop()
        self._start(**same)

    def _restart(self, name, end):
        process = self.studio.child(name)
        end(process)
        wait_for(lambda: not process.is_running(), PATIENCE)
        wait_for(lambda: self.studio.health()[0] == 200, PATIENCE)

    def _once_both_play(self):
        playing = "SELECT DISTINCT lease FROM runs_conversation WHERE state = 'playing'"
        wait_for(lambda: len(self.rows(playing)) == 2, PATIENCE)
        return self.lost()


FAULTS = [
    Rig.kill_a_worker,
    Rig.restart_the_web_server,
    Rig.restart_redis_emptied,
    Rig.pause_a_worker_past_its_lease,
    Rig.restart_postgresql,
    Rig.stop_and_start_it_all,
]


def suite_on(server):
    scenario = {"goal": "Find the parcel.", "criteria": ["Apologises", {"says": "depot"}]}
    scenarios = [{"name": f"Order {number}", **scenario} for number in range(TRIALS // 100)]
    return {
        "greenroom": 1,
        "trials": 100,
        # With a limit, the judge's requests depend on Redis.
        "models": {
            "customer": server.model("customer", timeout=3),
            "judge": server.model("judge", timeout=3, concurrency=100),
        },
        "agent": server.http_agent(concurrency=200, timeout=1800),
        "journeys": [{"name": "Delivery", "scenarios": scenarios}],
    }


def catch_up(page, rig):
    """It comes to show at least what is stored now, and nobody reloads it."""
    [(done,)] = rig.rows(
        "SELECT count(*) FROM runs_conversation WHERE state = 'done' AND NOT replaced"
    )
    progress = page.locator("#run-tiles .figure").first
    wait_for(lambda: int(progress.inner_text().split()[0].replace(",", "")) >= done, PATIENCE)
    assert page.evaluate("window.neverReloaded")


@pytest.mark.slow
def test_a_run_loses_and_doubles_nothing_whatever_fails(launch, browser, server):
    server.customer.replies(a_fifth_faulty(customer, seed=1))
    server.judge.replies(a_fifth_faulty(judging(), seed=2))
    stages = Stages(server.agent, len(FAULTS))
    rig = Rig(launch)
    page = browser.new_page()
    sign_up(page, rig.studio)
    path = rig.studio.shell(START.format(suite=json.dumps(suite_on(server))))
    page.goto(rig.studio.url + path)
    wait_until_live(page)
    page.evaluate("window.neverReloaded = true")
    for fault in FAULTS:
        stages.go_on()
        fault(rig)
        catch_up(page, rig)
    stages.go_on()
    expect(page.locator("#run-head")).to_contain_text("Finished", timeout=PATIENCE * 1000)
    catch_up(page, rig)
    each_trial_ended_once(rig)
    nothing_is_doubled(rig)
    the_agent_is_not_blamed(rig)
    sent = Counter((r.json["conversation_id"], r.json["message"]) for r in server.agent.requests)
    assert set(sent.values()) == {1}


def each_trial_ended_once(rig):
    assert rig.rows("SELECT DISTINCT state FROM runs_conversation") == [("done",)]
    last_attempts = "SELECT position FROM runs_conversation WHERE NOT replaced ORDER BY 1"
    assert rig.rows(last_attempts) == [(position,) for position in range(TRIALS)]
    given_up = "SELECT attempt FROM runs_conversation WHERE ending = 'worker_lost' AND NOT replaced"
    assert set(rig.rows(given_up)) <= {(MOST_WITH_THE_LOST,)}


def nothing_is_doubled(rig):
    stored = rig.rows("""
        SELECT ending, turn_count,
          ARRAY(SELECT role FROM runs_turn WHERE conversation_id = c.id ORDER BY number),
          ARRAY(SELECT (SELECT count(*) FROM runs_verdict WHERE judging_id = j.id)
                FROM runs_judging j WHERE conversation_id = c.id)
        FROM runs_conversation c
    """)
    whole = ["customer", "agent"] * AGENT_TURNS
    for ending, turns, roles, verdicts_of_each_judging in stored:
        assert roles == (whole if ending == "customer_ended" else whole[:turns])
        assert verdicts_of_each_judging == [CRITERIA]


def the_agent_is_not_blamed(rig):
    endings = {ending for (ending,) in rig.rows("SELECT ending FROM runs_conversation")}
    assert endings <= {"customer_ended", "worker_lost", "customer_broke"}
    assert rig.rows("SELECT count(*) FROM runs_conversation WHERE outcome = 'failed'") == [(0,)]
    outcomes = "SELECT outcome, count(*) FROM runs_conversation WHERE NOT replaced GROUP BY 1"
    assert dict(rig.rows(outcomes))["passed"] > 0.95 * TRIALS
