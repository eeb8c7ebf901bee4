"""An agent that exchanges JSON frames over a WebSocket."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Annotated, ClassVar, Literal, Self

import orjson
from pydantic import Field, JsonValue, model_validator

from simulations.agents.base import Connection
from simulations.agents.events import Event, HungUp
from simulations.agents.line import Line
from simulations.agents.templated import STREAMS, TemplatedAgent
from simulations.agents.templated_connection import TemplatedConnection
from simulations.agents.templated_reading import Reading
from simulations.errors import Broke
from simulations.outbound.client import too_slow
from simulations.outbound.guard import SocketAddress
from simulations.outbound.sockets import Socket
from simulations.spec import AnyCase, Ask, Values

_CONNECTING = "On connecting"


class WebSocketAgent(TemplatedAgent):
    title: ClassVar[str] = "WebSocket"
    summary: ClassVar[str] = "A chat that stays connected, and exchanges messages as JSON."
    stays_connected: ClassVar[bool] = True

    kind: Literal["websocket"]
    url: Annotated[
        SocketAddress,
        Ask("Address", "Each visit opens a connection.", example="wss://agent.example.com/chat"),
    ]
    stream: Annotated[
        Literal["messages", "pieces"],
        AnyCase,
        Ask(
            "Frames are",
            options=(
                ("messages", "Each a message of its own"),
                ("pieces", "Joined into one message"),
            ),
            section=STREAMS,
            folded=True,
        ),
    ] = "messages"
    quiet: Annotated[
        float,
        Field(gt=0, le=60),
        Ask(
            "Seconds of quiet that end a reply",
            "Used where nothing marks its end.",
            section=STREAMS,
            folded=True,
        ),
    ] = 1
    hello: Annotated[
        Values,
        Ask(
            "A first frame",
            "Sent before any message, such as to sign in or start a chat.",
            noun="field",
            section=_CONNECTING,
            folded=True,
        ),
    ] = {}
    greets: Annotated[
        bool,
        Ask(
            "It greets whoever connects",
            "So that its greeting is not taken for its first answer.",
            section=_CONNECTING,
            folded=True,
        ),
    ] = False

    @model_validator(mode="after")
    def _pieces_have_an_end(self) -> Self:
        if self.stream == "pieces" and not self.ends_on:
            raise ValueError("To join frames, say what the reply ends with.")
        return self

    @property
    def templates(self) -> JsonValue:
        return [self.url, self.body, self.hello]

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        connection = _Connection(self, line)
        socket = await connection.open()
        try:
            await connection.say_hello()
            yield connection
        finally:
            await socket.close()


class _Connection(TemplatedConnection):
    _agent: WebSocketAgent
    _socket: Socket
    _greeted = False

    async def open(self) -> Socket:
        line = self._line
        request = self._agent.request(line, self._values(), method="GET", purpose="Handshake")
        self._socket = await line.open_socket(request)
        return self._socket

    async def say_hello(self) -> None:
        if self._agent.hello:
            await self._write(self._agent.hello)

    async def listen(self) -> AsyncIterator[Event]:
        """What came since its last reply is kept, but is no answer to what we now send."""
        agent, asked = self._agent, [self._history.pop()] if self._message else []
        greeting, self._greeted = agent.greets and not self._greeted, True
        reading = Reading(agent, self._line)
        async for event in self._heard(reading, (self._reply if greeting else self._late)(reading)):
            yield event
        self._history += asked
        if greeting and not agent.ends_on:
            self._line.held_up += agent.quiet
        if reading.hung_up:
            yield HungUp()
        elif asked or not greeting:
            async for event in super().listen():
                yield event

    async def _exchange(self, reading: Reading) -> AsyncIterator[Event]:
        await self._write(self._agent.body)
        async for event in self._reply(reading):
            yield event

    async def _write(self, template: JsonValue) -> None:
        await self._socket.send(orjson.dumps(self._fields(template, self._values())))

    async def _late(self, reading: Reading) -> AsyncIterator[Event]:
        reading.joins = self._agent.stream == "pieces"
        while self._socket.has_more and not reading.hung_up:
            for event in await self._next(reading):
                yield event
        if self._agent.runs_tools and reading.calls:
            raise Broke(
                "It asked for a tool after its reply had ended. Say what a reply ends with."
            )

    async def _reply(self, reading: Reading) -> AsyncIterator[Event]:
        agent, now = self._agent, asyncio.get_running_loop().time
        reading.joins, deadline = agent.stream == "pieces", now() + agent.timeout
        quiet_at = float("inf")
        while not self._is_over(reading):
            heard = len(reading.said)
            try:
                async with asyncio.timeout_at(min(deadline, quiet_at)):
                    events = await self._next(reading)
            except TimeoutError:
                if quiet_at <= deadline:
                    return
                raise self._unfinished(reading) from None
            for event in events:
                yield event
            # Only words put the end off, or a heartbeat would do so for ever.
            if len(reading.said) > heard and not agent.ends_on:
                quiet_at = now() + agent.quiet

    async def _next(self, reading: Reading) -> Iterator[Event]:
        piece = await self._socket.receive()
        if piece is None and reading.joins and reading.has_text and not reading.ended:
            raise Broke("It closed the connection in the middle of a message.")
        reading.hung_up = piece is None
        return reading.take(piece) if piece else iter(())

    def _is_over(self, reading: Reading) -> bool:
        if self._results and not reading.has_text:
            reading.ended = False  # that was the end of the reply which asked for the tools
        return reading.ended or reading.hung_up or bool(self._agent.runs_tools and reading.calls)

    def _unfinished(self, reading: Reading) -> Broke:
        agent = self._agent
        if reading.has_text or not reading.last:
            awaited = f" Nothing matched {agent.ends_on}." if agent.ends_on and reading.last else ""
            return Broke(f"{too_slow(agent.timeout)}{awaited}")
        return Broke(
            f"No frame had text at {agent.reply} within {agent.timeout:g} s: {reading.last}"
        )
