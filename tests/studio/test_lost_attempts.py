"""What a fault of Greenroom's own costs a trial."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from judging.engine import Engine
from studio.playing import leases
from studio.runs.models import HELD, Conversation
from tests.stand_in import AGENT_SAYS, Reply
from tests.studio.team import working

HANGS, BREAKS = Reply(wait=threading.Event()), Reply(status=500)
LOST, BROKE, ENDED = "worker_lost", "agent_broke", "customer_ended"


def endings():
    return list(Conversation.objects.order_by("attempt").values_list("ending", flat=True))


@pytest.mark.parametrize(
    ("expected", "decision"),
    [
        ([LOST, LOST, LOST, ENDED], "passed"),
        ([BROKE, LOST, BROKE, LOST, BROKE], "inconclusive"),
        ([BROKE, BROKE, LOST, ENDED], "inconclusive"),
        ([LOST] * 10, "inconclusive"),
    ],
)
def test_an_attempt_that_is_lost_with_its_worker_is_not_one_of_the_three(team, expected, decision):
    replies = {LOST: HANGS, BROKE: BREAKS, ENDED: AGENT_SAYS}
    team.server.agent.replies(*map(replies.get, expected), AGENT_SAYS)
    run = team.start(team.suite())
    for number, ending in enumerate(expected, 1):
        if ending == LOST:
            with working() as shutting_down:
                team.server.agent.wait_for(number)
                shutting_down.set()
    assert team.finish(run).summary["decision"] == decision
    assert endings() == expected


def test_a_conversation_whose_task_crashes_is_not_held_for_ever(team, monkeypatch):
    async def crash(engine, attempt):
        raise OSError

    run = team.start(team.suite())
    with monkeypatch.context() as broken:
        broken.setattr(Engine, "judge", crash)
        with working():
            pass
    Conversation.objects.filter(state__in=HELD).update(lease_until=timezone.now() - timedelta(1))
    leases.abandon_expired()
    assert team.finish(run).summary["decision"] == "passed"
    assert endings()[-1] == ENDED
