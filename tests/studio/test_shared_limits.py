"""A model's limits hold across runs and workers, and a run's page says what it waits for."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager

import pytest
from django.utils.html import strip_tags

from simulations.model import Model, endpoint_of
from simulations.secrets import Vault
from studio.allowances import key_of
from studio.connecting.probe import probe
from studio.hosting import presence
from studio.playing import desk
from studio.runs.models import Conversation
from tests.hosting.launching import wait_for
from tests.stand_in import AGENT_SAYS, Reply, judging
from tests.studio.team import working


@pytest.fixture
def two_workers(services, monkeypatch):
    monkeypatch.setattr(desk, "workers_present", lambda: 2)

    @contextmanager
    def both():
        with working() as one, working() as other:
            yield lambda: (one.set(), other.set())

    return both


@pytest.fixture
def page_of(team, services):
    """Its words, with a worker present."""
    worker = presence.Presence(services["REDIS_URL"], "worker")

    def read(run):
        worker.renew()
        return " ".join(strip_tags(team.client.get(run.get_absolute_url()).text).split())

    yield read
    worker.withdraw()


def judged_suite(team, **limits):
    team.add("model", name="Judge", **team.server.model("judge", **limits))
    return team.suite({"criteria": ["Apologises"]}, trials=4, judge_model="judge")


def test_requests_at_once_hold_across_runs_and_workers(team, two_workers, page_of):
    release = threading.Event()
    team.server.judge.replies(lambda request: Reply(judging()(request), wait=release))
    suite = judged_suite(team, concurrency=3)
    run, _ = team.start(suite), team.start(suite)
    with two_workers():
        wait_for(lambda: Conversation.objects.filter(state="judging").count() == 8)
        team.server.judge.wait_for(3)
        wait_for(lambda: "at most 3 requests at once" in page_of(run))
        assert len(team.server.judge.requests) == 3
        release.set()
    assert Conversation.objects.filter(outcome="passed").count() == 8
    assert "Waiting for the model" not in page_of(run)


def test_requests_a_minute_hold_across_runs_and_workers(team, two_workers):
    arrivals = []
    team.server.judge.replies(lambda request: arrivals.append(time.time()) or judging()(request))
    suite = judged_suite(team, requests_a_minute=240)
    began = time.time()
    team.start(suite), team.start(suite)
    with two_workers():
        pass
    assert len(arrivals) == 8
    assert all(at - began > (before - 2) / 4 for before, at in enumerate(arrivals))


def test_the_page_names_the_model_and_the_limit(team, two_workers, page_of):
    run = team.start(judged_suite(team, tokens_a_minute=1000))
    with two_workers() as shut_down:
        wait_for(lambda: "Waiting for the model judge, which plays the" in page_of(run))
        assert "at most 1,000 tokens a minute" in page_of(run)
        shut_down()


def test_the_page_says_that_the_agent_refuses_requests(team, two_workers, page_of):
    team.server.agent.replies(Reply(status=429, headers={"Retry-After": "1"}))
    run = team.start(team.suite(trials=20, agent={"concurrency": 20}))
    with two_workers() as shut_down:
        wait_for(lambda: "Waiting for the agent, Agent. It refused some requests" in page_of(run))
        shut_down()


def test_the_page_names_the_run_that_has_the_agent(team, page_of):
    release = threading.Event()
    team.server.agent.replies(Reply(AGENT_SAYS, wait=release))
    suite = team.suite(agent={"concurrency": 1})
    first, second = team.start(suite), team.start(suite)
    with working():
        team.server.agent.wait_for(1)
        assert "takes 1 conversation at once, and is also busy with run 1" in page_of(second)
        assert "Waiting for the agent" not in page_of(first)
        release.set()


def test_the_page_says_that_there_is_no_worker(team):
    run = team.start(team.suite())
    assert "No worker is running" in team.client.get(run.get_absolute_url()).text


def test_limits_are_set_in_a_models_form(team):
    model = team.add("model", name="Judge", **team.server.model("judge"))
    address = model.get_absolute_url()
    team.client.post(address, team.form(address) | {"tokens_a_minute": "90000"})
    assert team.item("model", "judge").content["tokens_a_minute"] == 90_000


def test_a_caller_that_is_done_leaves_its_place_free(team, services):
    model = Model.model_validate(team.server.model("customer", concurrency=1))
    assert not asyncio.run(probe(model, Vault(), "Hello")).problem
    with presence.connect(services["REDIS_URL"]) as redis:
        assert json.loads(redis.get(key_of(endpoint_of(model))))["callers"] == {}
