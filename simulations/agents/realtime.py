"""A speech-to-speech model behind the OpenAI Realtime protocol, with the sandbox's tools."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import quote

from pydantic import model_validator

from simulations.agents import replies
from simulations.agents.base import MOST_STEPS, endless_tools
from simulations.agents.events import Event
from simulations.agents.line import Line
from simulations.agents.prompted import briefing
from simulations.agents.speaking import SpeakingAgent
from simulations.completions import Endpoint
from simulations.errors import Broke, Halt
from simulations.outbound.client import too_slow
from simulations.outbound.sockets import Socket
from simulations.outbound.throttle import SPENT_QUOTA
from simulations.spec import AnyCase, Ask, OptionalName, OptionalText, as_text
from simulations.voice.frames import RATE
from simulations.voice.phone import Hearing, Phone, Segment
from simulations.voice.socket_phone import SocketPhone, decoded, encoded

TELEPHONE = {"type": "audio/pcmu"}
FRAMES_AFTER_KEYS = 40  # the keys are passed on once none has been pressed for this long
# A reply was asked for, or cut short, just as the server did so by itself.
_RACES = ("conversation_already_has_active_response", "response_cancel_not_active")


class RealtimeAgent(Endpoint, SpeakingAgent):
    title: ClassVar[str] = "OpenAI Realtime (voice)"
    summary: ClassVar[str] = "A model that listens and speaks, with your instructions."

    kind: Literal["realtime"]
    temperature: None = None  # its sessions have none
    instructions: Annotated[OptionalText, Ask("Instructions", long=True)] = ""
    voice: Annotated[OptionalName, Ask("Voice", "Empty: the model's own.", example="marin")] = ""
    transcribes_with: Annotated[
        OptionalName,
        Ask(
            "Model that writes down what it hears",
            "Without one, its hearing is not known, and cannot be checked.",
            folded=True,
        ),
    ] = "gpt-4o-mini-transcribe"
    turn_detection: Annotated[
        Literal["server_vad", "semantic_vad"],
        AnyCase,
        Ask(
            "It takes its turn",
            options=(("server_vad", "After a silence"), ("semantic_vad", "By what was said")),
            folded=True,
        ),
    ] = "server_vad"

    @model_validator(mode="after")
    def _parameters_can_be_sent(self) -> Self:
        for name in self.parameters.keys() & {
            "audio",
            "instructions",
            "output_modalities",
            "tools",
        }:
            raise ValueError(f"Greenroom sets the session's {name}, so it cannot be a parameter.")
        return self

    @property
    def is_offered_tools(self) -> bool:
        return not self.needs_gateway

    @property
    def prompt_length(self) -> int:
        return len(self.instructions)

    @property
    def hearing_is_known(self) -> bool:
        return bool(self.transcribes_with)

    @asynccontextmanager
    async def dial(
        self, line: Line, opens: bool, at: float, on_event: Callable[[Event], None]
    ) -> AsyncIterator[Phone]:
        request = self.request(self.url_of("/realtime"), b"", line.vault, self.timeout)
        url = f"{request.url}{'&' if '?' in request.url else '?'}model={quote(self.model, safe='')}"
        socket = await line.open_socket(
            replace(request, url=url, purpose="Handshake", method="GET")
        )
        try:
            phone = _Session(socket, self, line, at)
            await phone.set_up(opens)
            yield phone
        finally:
            await socket.close()

    def session(self, line: Line) -> dict[str, Any]:
        hearing = {"format": TELEPHONE, "turn_detection": {"type": self.turn_detection}}
        if self.transcribes_with:
            hearing["transcription"] = {"model": self.transcribes_with}
        speaking = {"format": TELEPHONE} | ({"voice": self.voice} if self.voice else {})
        tools = line.sandbox.definitions() if self.is_offered_tools else []
        return {
            **self.parameters,
            "type": "realtime",
            "instructions": "\n\n".join(filter(None, [self.instructions, *briefing(line)])),
            "output_modalities": ["audio"],
            "audio": {"input": hearing, "output": speaking},
            "tools": [{"type": "function", **tool} for tool in tools],
        }


class _Session(SocketPhone):
    knows_words = True

    def __init__(self, socket: Socket, agent: RealtimeAgent, line: Line, at: float) -> None:
        super().__init__(socket)
        self.knows_hearing = agent.hearing_is_known
        self._agent = agent
        self._line = line
        self._began = at
        self._said: dict[str, Segment] = {}  # by item
        self._heard: dict[str, Hearing] = {}
        self._cut: set[str] = set()
        self._whole: set[str] = set()
        self._keys, self._frames_since_key = "", 0
        self._caller_is_speaking = False
        self._steps = 0
        self._tools: asyncio.Queue[list[Any]] = asyncio.Queue()

    async def set_up(self, opens: bool) -> None:
        try:
            async with asyncio.timeout(self._agent.timeout):
                await self._await("session.created")
                session = self._agent.session(self._line)
                await self.write({"type": "session.update", "session": session})
                await self._await("session.updated")
        except TimeoutError:
            raise too_slow(self._agent.timeout) from None
        if opens:
            await self._ask_for_reply()

    async def run(self) -> None:
        """Tools run beside the reading, since a slow one must not hold up the audio."""
        tools = asyncio.create_task(self._run_tools())
        try:
            await super().run()
        finally:
            tools.cancel()

    async def send(self, frame: bytes) -> None:
        await self.write({"type": "input_audio_buffer.append", "audio": encoded(frame)})
        self._frames_since_key += 1
        if self._keys and self._frames_since_key > FRAMES_AFTER_KEYS:
            await self._pass_on_keys()

    async def press(self, key: str) -> None:
        self._keys, self._frames_since_key = self._keys + key, 0

    async def take(self, message: dict[str, Any]) -> None:
        item = str(message.get("item_id"))
        match message:
            case {"type": "response.created"}:
                self.is_working = True
            case {"type": "response.output_audio.delta", "delta": audio} if item not in self._cut:
                segment = self._segment(item)
                self.playback.add(decoded(audio))
                segment.end = self.playback.end
            case {"type": "response.output_audio_transcript.delta", "delta": str(text)}:
                self._segment(item).text += "" if item in self._cut else text
            case {"type": "response.output_audio_transcript.done", "transcript": str(text)}:
                self._segment(item).text = self._segment(item).text if item in self._cut else text
            case {"type": "input_audio_buffer.speech_started"}:
                self._caller_is_speaking, self._steps = True, 0
                await self._stop_playing()
            case {"type": "input_audio_buffer.speech_stopped", "audio_end_ms": int(ended)}:
                self._caller_is_speaking = False
                self._heard[item] = Hearing(self._began + ended / 1000, None)
                self.hearings.append(self._heard[item])
            case {"type": "conversation.item.input_audio_transcription.completed"}:
                if item in self._heard and not self._keys:
                    self._heard[item].text = str(message.get("transcript") or "")
            case {"type": "response.done", "response": dict(response)}:
                self._done(response)
            case {"type": "error", "error": dict(error)} if error.get("code") not in _RACES:
                raise _trouble(error)

    async def _await(self, kind: str) -> None:
        while piece := await self.socket.receive():
            if piece.is_a(kind):
                return
            if piece.is_a("error"):
                raise Halt(f"It refused the session: {piece.text}")
        raise Broke("It closed the connection before the call began.")

    def _segment(self, item: str) -> Segment:
        if item not in self._said:
            self._said[item] = Segment(self.playback.end, self.playback.end)
            self.segments.append(self._said[item])
        return self._said[item]

    async def _stop_playing(self) -> None:
        """Audio arrives faster than it is played, so the model must be told how far it got."""
        position = self.playback.position
        unplayed = {i: p for i, p in self._said.items() if p.end > position and i not in self._cut}
        self.playback.clear()
        for item, segment in unplayed.items():
            self._cut.add(item)
            if item not in self._whole:  # its words may be far ahead of its audio
                segment.text = ""
            played = max(0, position - segment.start) * 1000 // RATE
            cut = {"item_id": item, "content_index": 0, "audio_end_ms": played}
            await self.write({"type": "conversation.item.truncate", **cut})

    def _done(self, response: dict[str, Any]) -> None:
        self._agent.charge(response, 0, 0)
        if response.get("status") == "failed":
            raise _trouble(response.get("status_details"))
        self._whole |= self._said.keys()
        # A cancelled response announces its calls too, but the model no longer stands by them.
        output = response.get("output") if response.get("status") == "completed" else None
        items = (
            [item for item in output if isinstance(item, dict)] if isinstance(output, list) else []
        )
        calls = [item for item in items if item.get("type") == "function_call"]
        self.is_working, self._steps = bool(calls), self._steps + bool(calls)
        if self._steps > MOST_STEPS:
            raise endless_tools()
        if calls:
            self._tools.put_nowait(calls)

    async def _run_tools(self) -> None:
        while calls := await self._tools.get():
            for entry in calls:
                asked = replies.read_call(entry)
                name, arguments = (asked.name, asked.arguments) if asked else ("", None)
                result = as_text((await self._line.sandbox.call(name, arguments)).result)
                call_id = entry.get("call_id")
                await self._add(
                    {"type": "function_call_output", "call_id": call_id, "output": result}
                )
            await self._ask_for_reply()

    async def _pass_on_keys(self) -> None:
        """The protocol has no event for a key, so they go as text, as a phone bridge sends them."""
        text, self._keys = f"The caller pressed these keys: {self._keys}", ""
        content = [{"type": "input_text", "text": text}]
        await self._add({"type": "message", "role": "user", "content": content})
        await self._ask_for_reply()

    async def _add(self, item: dict[str, Any]) -> None:
        await self.write({"type": "conversation.item.create", "item": item})

    async def _ask_for_reply(self) -> None:
        """Unless the caller is speaking: then the server replies by itself once they stop."""
        self.is_working = not self._caller_is_speaking
        if self.is_working:
            await self.write({"type": "response.create"})


def _trouble(details: Any) -> Broke:
    text = as_text(details)
    kind = Halt if any(word in text.encode() for word in SPENT_QUOTA) else Broke
    return kind(f"It reported an error: {text}")
