"""Calls have a lane of their own."""

from uuid import uuid4

from studio.playing import leases, tasks
from studio.playing.desk import open_runs
from studio.runs.lanes import Lane


def run_with_calls(team, chats, calls, at_once):
    run = team.start(team.suite(trials=chats + calls), concurrency=at_once)
    run.conversations.filter(position__gte=chats).update(channel="voice")


def claimed(lane):
    (run,) = open_runs()
    rows = leases.claim_from(run, [run], lane, uuid4(), lane.capacity)
    return [row.channel for row in rows]


def test_chats_leave_calls_their_part_of_the_agents_limit(team):
    run_with_calls(team, chats=10, calls=10, at_once=6)
    assert claimed(Lane.RUNS) == ["chat"] * 3
    assert claimed(Lane.CALLS) == ["voice"] * 3


def test_a_worker_takes_no_more_calls_than_the_lanes_capacity(team):
    run_with_calls(team, chats=0, calls=60, at_once=100)
    assert claimed(Lane.RUNS) == []
    assert len(claimed(Lane.CALLS)) == 50


def test_waking_for_a_run_wakes_for_its_calls(team, monkeypatch):
    run_with_calls(team, chats=0, calls=1, at_once=1)
    woken = []
    monkeypatch.setattr(tasks, "wake", woken.append)
    tasks.play(Lane.RUNS)
    assert woken == [Lane.CALLS]
