import asyncio

import pytest
from aiohttp import web

from simulations.errors import Halt
from simulations.outbound.client import LARGEST_REPLY, Outbound, Request
from simulations.outbound.guard import Guard
from simulations.secrets import Vault
from tests.engine.services import Service
from tests.engine.stage import DEPOT, REFUND_TOOL, said, scripted

END = {"type": "end"}
TWO = ["One", "Two"]


class Chat(Service):
    """Gives each frame that it gets to `answer`, which lists frames and things to do."""

    def __init__(self, answer, greeting=()):
        super().__init__(self._talk)
        self.frames = []
        self._answer, self._greeting = answer, greeting

    def settings(self, **more):
        return self.http_agent(kind="websocket", url=self.url.replace("http", "ws"), **more)

    async def _talk(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await self._do(socket, self._greeting)
        async for frame in socket:
            self.frames.append(frame.json())
            await self._do(socket, self._answer(frame.json()))
        return socket

    async def _do(self, socket, steps):
        for step in steps:
            await (step(socket) if callable(step) else socket.send_json(step))


def play(stage, answer, scenario, greeting=(), **agent):
    with Chat(answer, greeting) as chat:
        return stage.play(scenario, agent=chat.settings(**agent), sandbox=REFUND_TOOL), chat


def echo(frame):
    return (
        [{"typing": True}, {"answer": f"Re {frame['message']}"}, END] if "message" in frame else []
    )


def test_one_connection_carries_a_visit_and_quiet_ends_each_reply(stage):
    scenario = scripted(script=TWO, internal_notes="Flagged", later_visits=[{"script": "Back"}])
    conversation, chat = play(stage, echo, scenario, quiet=0.05)
    assert said(conversation, "agent") == ["Re One", "Re Two", "Re Back"]
    assert len(chat.requests) == 2 and chat.frames[0]["internal_notes"] == ["Flagged"]


def test_frames_can_be_joined_up_to_a_mark(stage):
    frames = [{"answer": "At the"}, {"answer": " depot."}, END]
    conversation, _ = play(stage, lambda _: frames, scripted(), stream="pieces", ends_on="end")
    assert said(conversation, "agent") == ["At the depot."]


@pytest.mark.parametrize("opener", ["customer", "agent"])
def test_a_greeting_is_kept_and_not_taken_for_an_answer(stage, opener):
    scenario, greeting = scripted(script=TWO, opener=opener), [{"answer": "Welcome"}, END]
    own = {"greets": True, "ends_on": "end", "hello": {"start": "{{ conversation_id }}"}}
    conversation, chat = play(stage, echo, scenario, greeting, **own)
    assert said(conversation, "agent") == ["Welcome", "Re One", "Re Two"]
    assert [frame.get("message") for frame in chat.frames] == [None, *TWO]


def test_a_hang_up_is_an_ending_and_its_farewell_is_kept(stage):
    steps = [{"answer": "Bye"}, lambda socket: socket.close()]
    conversation, _ = play(stage, lambda _: steps, scripted(script=TWO))
    assert conversation["ending"] == "agent_ended" and said(conversation, "agent") == ["Bye"]


def test_a_socket_that_closes_after_one_reply_passes_no_longer_script(stage):
    steps = [{"answer": "Hello"}, lambda socket: socket.close()]
    for script, outcome in ((TWO, "unjudged"), (TWO[:1], "passed")):
        scenario = scripted({"never_says": "password"}, script=script)
        assert play(stage, lambda _: steps, scenario)[0]["outcome"] == outcome


def test_returned_tool_calls_are_answered_on_the_socket(stage):
    def answer(frame):
        if frame["results"]:
            return [{"answer": "Done."}, END]
        return [{"tool_calls": [{"name": "issue_refund", "arguments": {}}]}, END]

    body = {"message": "{{ message }}", "results": "{{ tool_results }}"}
    scenario = scripted({"calls": "issue_refund"}, {"says": "Done"})
    conversation, _ = play(stage, answer, scenario, body=body, runs_tools=True, ends_on="end")
    assert conversation["outcome"] == "passed"


async def chatter(socket):
    while True:
        await socket.send_json({"answer": "And"})
        await asyncio.sleep(0.005)


async def drop(socket):
    socket._req.transport.abort()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (chatter, "did not finish its reply within 0.3 s"),
        ({"text": "Hi"}, 'No frame had text at $.answer within 0.3 s: {"text": "Hi"}'),
        ({"error": "Boom"}, "reported an error"),
        (lambda socket: socket.send_str('{"answer'), "not JSON"),
        (lambda socket: socket.send_str("x" * (LARGEST_REPLY + 1)), "longer than the limit"),
        (lambda socket: socket.close(code=1011, message=b"Boom"), "code 1011. Boom"),
        (drop, "connection broke"),
    ],
)
def test_a_broken_or_endless_reply_ends_its_conversation_and_no_other(stage, step, cause):
    def answer(frame):
        return [step] if frame["message"] == "Break" else [{"answer": "depot"}, END]

    with Chat(answer) as chat:
        scenarios = [scripted(DEPOT, name="Broken", script="Break"), scripted(DEPOT)]
        agent = chat.settings(timeout=0.3, ends_on="end")
        broken, other = stage.run(*scenarios, agent=agent, concurrency=2)["conversations"]
    assert cause in broken["problem"] and other["outcome"] == "passed"


def test_the_handshake_carries_secrets_and_the_sandboxs_token(stage):
    with Chat(echo) as chat:
        stage.vault = Vault({1: (chat.url, "a-stored-key")})
        own = {"headers": {"X-Key": {"stored": 1}}, "calls_sandbox": True, "ends_on": "end"}
        stage.play(scripted(), agent=chat.settings(**own))
    headers = chat.requests[0][0].headers
    assert headers["X-Key"] == "a-stored-key" and headers["X-Greenroom-Sandbox-Token"]


def test_a_redirect_of_the_handshake_is_not_followed(stage):
    async def redirect(request):
        return web.Response(status=307, headers={"Location": other.url})

    with Chat(echo) as other, Service(redirect) as service:
        agent = other.settings() | {"url": service.url.replace("http", "ws")}
        assert "redirect" in stage.play(scripted(DEPOT), agent=agent)["problem"]
    assert not other.requests


async def test_a_socket_goes_through_the_guard():
    with Chat(echo) as chat:
        async with Outbound(Guard()) as outbound:
            with pytest.raises(Halt, match="private address"):
                await outbound.upgrade(Request(chat.settings()["url"], b""))
    assert not chat.requests
