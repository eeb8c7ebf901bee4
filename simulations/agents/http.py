"""An agent behind any HTTP endpoint."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Annotated, ClassVar, Literal, Self

from pydantic import JsonValue, model_validator

from simulations.agents.base import Connection
from simulations.agents.events import Event
from simulations.agents.line import Line
from simulations.agents.requests import ENCODINGS, METHOD_NAMES, Method, with_fields
from simulations.agents.templated import STREAMS, WHOLE, TemplatedAgent
from simulations.agents.templated_connection import TemplatedConnection
from simulations.agents.templated_reading import Reading
from simulations.errors import Broke
from simulations.outbound.client import Incoming
from simulations.outbound.guard import Address
from simulations.outbound.streams import Piece, is_stream, pieces_of, text_decoder
from simulations.spec import AnyCase, Ask


class HttpAgent(TemplatedAgent):
    title: ClassVar[str] = "HTTP endpoint"
    summary: ClassVar[str] = "Your own service. Paste a curl command, or fill in a short form."

    kind: Literal["http"]
    url: Annotated[
        Address,
        Ask("Address", "Each message is sent here.", example="https://agent.example.com/chat"),
    ]
    method: Annotated[Method, Ask("Method", options=METHOD_NAMES, folded=True)] = "POST"
    send_as: Annotated[
        Literal["json", "form", "text"],
        AnyCase,
        Ask("Sent as", options=(*ENCODINGS, ("text", "The message alone, as text")), folded=True),
    ] = "json"
    stream: Annotated[
        Literal["auto", "pieces", "messages"],
        AnyCase,
        Ask(
            "Events or lines of JSON are",
            options=(
                ("auto", "Joined, if it says that it streams"),
                ("pieces", "Always joined into one message"),
                ("messages", "Each a message of its own"),
            ),
            section=STREAMS,
            folded=True,
        ),
    ] = "auto"

    @property
    def payload(self) -> JsonValue:
        return "{{ message }}" if self.send_as == "text" else self.body

    @property
    def templates(self) -> JsonValue:
        return [self.url, self.payload]

    @model_validator(mode="after")
    def _text_needs_a_body(self) -> Self:
        if self.send_as == "text" and self.method == "GET":
            raise ValueError("A GET request has no body. Send fields, which go in its query.")
        return self

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        yield _Connection(self, line)


class _Connection(TemplatedConnection):
    _agent: HttpAgent

    async def _exchange(self, reading: Reading) -> AsyncIterator[Event]:
        agent, values = self._agent, self._values()
        request = agent.request(self._line, values, method=agent.method)
        request = with_fields(request, self._fields(agent.payload, values), agent.send_as)
        with closing(await self._line.stream(request)) as incoming:
            if agent.stream != "auto" or is_stream(incoming.media_type):
                read = self._read_stream
            elif agent.reply == WHOLE and not incoming.media_type.endswith(("json", "html")):
                read = _read_text
            else:
                read = _read_json
            async for event in read(incoming, reading):
                yield event

    async def _read_stream(self, incoming: Incoming, reading: Reading) -> AsyncIterator[Event]:
        reading.joins = self._agent.stream != "messages"
        async for piece in pieces_of(incoming):
            for event in reading.take(piece):
                yield event
            if reading.ended:
                return
        if self._agent.ends_on:
            raise Broke(f"Its stream stopped before {self._agent.ends_on}.")


async def _read_text(incoming: Incoming, reading: Reading) -> AsyncIterator[Event]:
    reading.joins, decoder = True, text_decoder()
    async for chunk in incoming.chunks():
        for event in reading.read(text := decoder.decode(chunk), text):
            yield event


async def _read_json(incoming: Incoming, reading: Reading) -> AsyncIterator[Event]:
    response = await incoming.whole()
    for event in reading.read(document := response.json(), response.text):
        yield event
    Piece(response.text, document).check()  # or its apology would pass every check of "never"
