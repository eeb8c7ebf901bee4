"""Sandbox calls on their way through the web server and Redis to a worker."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, suppress

import pytest
import uvicorn
from redis.asyncio.client import PubSub

from simulations.clock import RealClock
from simulations.errors import Broke
from simulations.sandbox.scripts import ScriptRunner
from simulations.sandbox.session import Session
from simulations.sandbox.spec import Sandbox
from simulations.sandbox.switchboard import TOKEN_HEADER
from studio.hosting import network, presence
from studio.relay import RelayedSwitchboard, with_gateway, worker
from studio.relay.listening import Subscriber
from studio.runs.models import Conversation
from tests.engine.shop import LOOK, NOTHING_ELSE, ONE_REFUND, REFUND, by_http, fetch, shop, use
from tests.hosting.launching import GREENROOM, wait_for
from tests.stand_in import Reply
from tests.studio.hosted import HostedRun

PASSED, LOST = ("customer_ended", "passed"), ("sandbox_broke", "error")


@pytest.fixture
def gateway(services, settings):
    """The web server's side of the relay, on a thread of this process."""
    config = uvicorn.Config(
        lambda: with_gateway(None), factory=True, lifespan="off", ws="none", log_config=None
    )
    web, listener = uvicorn.Server(config), socket.create_server(("127.0.0.1", 0))
    settings.SANDBOX_URL = network.local_url(listener)
    thread = threading.Thread(target=web.run, args=([listener],))
    thread.start()
    yield f"{settings.SANDBOX_URL}/sandbox"
    web.should_exit = True
    thread.join()


@pytest.fixture
def redis(services):
    with presence.connect(services["REDIS_URL"]) as redis:
        yield redis


@asynccontextmanager
async def conversation(board):
    session = Session(Sandbox.model_validate(shop()), ScriptRunner(), RealClock())
    async with board.open(session) as token:
        yield token


async def look(gateway, token):
    url = f"{gateway}/t/{token}/tools/look"
    return (await asyncio.to_thread(fetch, url, LOOK["arguments"]))[0]


async def test_a_token_dies_with_its_conversation_and_with_its_worker(gateway):
    async with RelayedSwitchboard() as board, conversation(board) as token:
        async with conversation(board) as over:
            pass
        assert [await look(gateway, t) for t in (token, over, "made-up")] == [200, 401, 401]
    assert await look(gateway, token) == 401


async def test_a_subscription_that_was_cut_is_an_error_though_it_is_mended(gateway, redis):
    async with RelayedSwitchboard() as board:
        with pytest.raises(Broke, match="may not have reached"):
            async with conversation(board):
                redis.client_kill_filter(_type="pubsub")
                async with conversation(board) as later:
                    assert await look(gateway, later) == 200


async def test_a_call_that_redis_refused_is_known_of_by_the_time_the_agent_is(gateway, redis):
    async with RelayedSwitchboard() as board:
        with pytest.raises(Broke, match="may not have reached"):
            async with conversation(board) as token:
                redis.execute_command("ACL SETUSER default -publish")
                try:
                    assert await look(gateway, token) == 502
                finally:
                    redis.execute_command("ACL SETUSER default +publish")


async def test_with_no_web_server_a_conversation_does_not_begin(services, settings, monkeypatch):
    # Apart from any web server that an earlier test left listening.
    monkeypatch.setitem(settings.CHANNEL_LAYERS["default"]["CONFIG"], "prefix", "alone")
    monkeypatch.setattr(worker, "SECONDS_TO_WAIT", 0.2)
    async with RelayedSwitchboard() as board:
        with pytest.raises(Broke, match="web server"):
            async with conversation(board):
                pytest.fail("It began.")


async def test_a_subscriber_closes_though_redis_swallows_the_cancellation(services, monkeypatch):
    subscribing, subscribe = asyncio.Event(), PubSub.subscribe

    async def swallowing(*arguments):
        subscribing.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await subscribe(*arguments)

    monkeypatch.setattr(PubSub, "subscribe", swallowing)
    subscriber = Subscriber(lambda: "channel", print)
    await subscribing.wait()
    await asyncio.wait_for(subscriber.close(), 30)
    assert subscriber.subscriptions == 1 and not subscriber.ready.is_set()


@pytest.mark.parametrize(
    ("calls", "outcomes", "decision"),
    [
        ([LOOK], ["passed", "failed", "passed"], "failed"),
        ([], ["unjudged"] * 3, "inconclusive"),
    ],
)
def test_conversations_that_made_no_call_are_settled_by_one_that_did(
    team, gateway, calls, outcomes, decision
):
    team.server.agent.replies("Hi.", "Hi.", by_http(*calls))
    scenarios = [{"criteria": [c]} for c in (NOTHING_ELSE, ONE_REFUND, NOTHING_ELSE)]
    suite = team.suite(*scenarios, agent={"calls_sandbox": True, "concurrency": 1})
    team.add("sandbox", name="Shop", **shop())
    team.edit(team.item("journey", "delivery"), sandbox="shop")
    assert team.play(suite).summary["decision"] == decision
    assert [c.outcome for c in Conversation.objects.order_by("position")] == outcomes


@pytest.mark.slow
def test_each_call_finds_the_worker_that_holds_its_conversation(launch, server):
    studio, release = launch(GREENROOM_LEASE_SECONDS=600), threading.Event()
    server.agent.replies(Reply("Done.", wait=release))
    runs = [HostedRun(studio, server.http_agent(), [ONE_REFUND], trials=2)]
    server.agent.wait_for(2)
    first = studio.child("worker")
    runs[0].freeze(first)  # so that the next run goes to the other
    try:
        launch((GREENROOM, "worker"), until="", GREENROOM_HOME=studio.home)
        runs.append(HostedRun(studio, server.http_agent(), [ONE_REFUND], trials=2))
        server.agent.wait_for(4)
    finally:
        first.resume()
    requests = server.agent.requests
    assert len({request.headers[TOKEN_HEADER].partition(".")[0] for request in requests}) == 2
    assert [use(request, REFUND)[1]["number"] for request in requests] == ["new-1"] * 4
    release.set()
    assert [run.attempts() for run in runs] == [[PASSED] * 2] * 2
    assert {use(request, REFUND)[0] for request in requests} == {401}


@pytest.mark.slow
def test_a_lost_web_server_or_redis_is_an_error_and_the_relay_recovers(launch, server):
    studio, back = launch(), [threading.Event(), threading.Event()]
    server.agent.replies([Reply("Sorry.", wait=event) for event in back], by_http(REFUND))
    run = HostedRun(studio, server.http_agent(), [ONE_REFUND])
    for number, name in enumerate(["web", "valkey"]):
        server.agent.wait_for(number + 1)
        doomed = studio.child(name)
        doomed.kill()
        wait_for(lambda: studio.child(name) != doomed)  # noqa: B023
        back[number].set()
    assert run.attempts() == [LOST, LOST, PASSED]
