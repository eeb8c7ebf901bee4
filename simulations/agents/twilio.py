"""A phone agent behind Twilio Media Streams. We play Twilio, so no phone number is needed."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any, ClassVar, Literal
from uuid import uuid4

from pydantic import JsonValue

from simulations.agents.addressed import AddressedAgent
from simulations.agents.events import Event
from simulations.agents.line import Line
from simulations.agents.speaking import SpeakingAgent
from simulations.errors import Broke
from simulations.outbound.guard import SocketAddress
from simulations.outbound.sockets import Socket
from simulations.spec import Ask, Values, as_text
from simulations.templates import fill, placeholders
from simulations.voice.frames import FRAME_SECONDS, RATE
from simulations.voice.phone import Phone
from simulations.voice.socket_phone import SocketPhone, decoded, encoded

ACCOUNT = "AC" + "0" * 32
MOST_MARKS = 10_000


class TwilioAgent(SpeakingAgent, AddressedAgent):
    title: ClassVar[str] = "Phone agent (Twilio Media Streams)"
    summary: ClassVar[str] = "Greenroom calls it as Twilio would. No phone number is needed."
    first: ClassVar = ("name", "url", "parameters", "headers")

    kind: Literal["twilio"]
    url: Annotated[
        SocketAddress,
        Ask(
            "Address",
            "The one in your TwiML's <Stream>. Turn off anything that asks Twilio itself to hang "
            "up, such as Pipecat's auto_hang_up.",
            example="wss://agent.example.com/media",
        ),
    ]
    parameters: Annotated[
        Values,
        Ask(
            "Parameters",
            "Sent as the call's customParameters. They can hold {{ conversation_id }}, "
            "{{ agent_knows }}, {{ internal_notes }} and {{ sandbox.tools_url }}.",
            noun="parameter",
            section="What to send",
        ),
    ] = {
        "conversation_id": "{{ conversation_id }}",
        "context": "{{ agent_knows }}",
        "internal_notes": "{{ internal_notes }}",
    }

    @property
    def templates(self) -> JsonValue:
        return [self.url, self.parameters]

    @property
    def hearing_is_known(self) -> bool:
        return False

    def is_told(self, name: str) -> bool:
        used = placeholders([self.templates, self.opening.templates])
        return name in {placeholder.partition(".")[0] for placeholder in used}

    @asynccontextmanager
    async def dial(
        self, line: Line, opens: bool, at: float, on_event: Callable[[Event], None]
    ) -> AsyncIterator[Phone]:
        self.begin_visit(line)
        values = self.values(line)
        handshake = self.request(line, values, method="GET", purpose="Handshake")
        phone = _Stream(await line.open_socket(handshake))
        try:
            filled = {name: fill(value, values) for name, value in self.parameters.items()}
            await phone.start({name: as_text(v) for name, v in filled.items() if v is not None})
            yield phone
        finally:
            await phone.stop()


class _Stream(SocketPhone):
    def __init__(self, socket: Socket) -> None:
        super().__init__(socket)
        self._stream = f"MZ{uuid4().hex}"
        self._call = {"accountSid": ACCOUNT, "callSid": f"CA{uuid4().hex}"}
        self._sequence = self._chunks = 0
        self._marks: deque[tuple[int, JsonValue]] = deque()

    async def start(self, parameters: dict[str, str]) -> None:
        await self.write({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        form = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
        about = {"tracks": ["inbound"], "mediaFormat": form, "customParameters": parameters}
        await self._event("start", streamSid=self._stream, **self._call, **about)

    async def stop(self) -> None:
        try:
            with suppress(Broke):
                await self._event("stop", **self._call)
        finally:
            await self.socket.close()

    async def send(self, frame: bytes) -> None:
        began = str(round(self._chunks * FRAME_SECONDS * 1000))
        self._chunks += 1
        about = {"track": "inbound", "chunk": str(self._chunks), "timestamp": began}
        await self._event("media", **about, payload=encoded(frame))
        while self._marks and self._marks[0][0] <= self.playback.position:
            await self._event("mark", name=self._marks.popleft()[1])

    async def press(self, key: str) -> None:
        await self._event("dtmf", track="inbound_track", digit=key)

    async def take(self, message: dict[str, Any]) -> None:
        if message.get("streamSid") != self._stream:  # Twilio would drop it, and play nothing
            raise Broke("A message lacks the call's streamSid, so Twilio would ignore it.")
        match message:
            case {"event": "media", "media": {"payload": payload}}:
                self.playback.add(decoded(payload))
            case {"event": "mark", "mark": {"name": name}} if len(self._marks) < MOST_MARKS:
                self._marks.append((self.playback.end, name))
            case {"event": "clear"}:
                self.playback.clear()

    async def _event(self, event: str, /, **about: Any) -> None:
        self._sequence += 1
        numbered = {"sequenceNumber": str(self._sequence), "streamSid": self._stream}
        await self.write({"event": event, **numbered, event: about})
