"""A phone agent behind Twilio Media Streams, with delays that a test plants."""

import asyncio
import base64
import time
from dataclasses import dataclass, field

from aiohttp import web

from simulations.voice import audio
from simulations.voice.frames import FRAME, FRAME_SECONDS
from tests.voice.tones import Speaking, on_the_line

END_OF_SPEECH = 0.3


@dataclass
class Manners:
    greeting: str = ""
    answers: list = field(default_factory=lambda: ["Your parcel is at the depot."])
    delay: float = 0.5  # from the end of the caller's speech
    yields_after: float | None = 0.3
    barges_in_after: float | None = None
    hangs_up: bool = False  # as soon as its last answer is sent, and before that has been played
    closes_with: int = 1000
    stream_sid: bool = True
    fills_the_line: bool = False  # with a frame of faint hiss for each that it gets
    just_in_time: bool = False  # it sends a frame of its answer for each that it gets


class PhoneAgent(Speaking):
    def __init__(self):
        super().__init__()
        self.manners = Manners()
        self.calls = []
        self.keeps_messages = True

    def twilio_agent(self, **more):
        return {"kind": "twilio", "url": self.url.replace("http", "ws") + "/media", **more}

    def application(self):
        app = super().application()
        app.router.add_get("/media", self._take_call)
        return app

    async def _take_call(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.calls.append(call := Call(socket, self.manners, request.headers))
        async for frame in socket:
            await call.take(message := frame.json())
            call.messages += [message] * self.keeps_messages
        for task in call.tasks:
            task.cancel()
        return socket


class Call:
    def __init__(self, socket, manners, headers):
        self.headers = headers
        self.messages, self.arrivals, self.tasks = [], [], []
        self.line = bytearray()
        self.late = 0  # how far it missed its own planted delays
        self._socket, self._manners = socket, manners
        self._answers = list(manners.answers)
        self._began = self._last_loud = None
        self._speaking = 0
        self._unsent = bytearray()

    def of(self, event):
        return [message[event] for message in self.messages if message["event"] == event]

    async def take(self, message):
        if message["event"] == "start":
            self._stream = {"streamSid": message["streamSid"]} if self._manners.stream_sid else {}
            await self._answer(self._manners.greeting)
        elif message["event"] == "mark":
            self._speaking -= 1
        elif message["event"] == "media":
            self.arrivals.append(now := time.monotonic())
            self._hear(base64.b64decode(message["media"]["payload"]), now)
            if self._manners.fills_the_line:
                await self._play(b"\xfe\x7e" * 80)
            if frame := self._unsent[:FRAME]:
                del self._unsent[:FRAME]
                await self._play(frame)

    def _hear(self, frame, now):
        manners = self._manners
        self.line += frame
        if audio.level(frame) > -40:
            if self._began is None:
                self._began = len(self.line) - len(frame)
                if self._speaking and manners.yields_after is not None:
                    self._at(now + manners.yields_after, self._send, "clear")
                if manners.barges_in_after is not None:
                    self._at(now + manners.barges_in_after, self._say, "Let me stop you there.")
            self._last_loud = len(self.line), now + FRAME_SECONDS
        elif self._began is not None and len(self.line) - self._last_loud[0] > END_OF_SPEECH * 8000:
            seconds, self._began = (self._last_loud[0] - self._began) / 8000, None
            if self._answers and seconds > 0.4:  # anything shorter is a "mm-hm" to it
                self._at(self._last_loud[1] + manners.delay, self._answer, self._answers.pop(0))

    def _at(self, moment, act, *arguments):
        async def later():
            await asyncio.sleep(moment - time.monotonic())
            self.late = max(self.late, time.monotonic() - moment)
            await act(*arguments)

        self.tasks.append(asyncio.create_task(later()))

    async def _answer(self, parts):
        """Words, or a list of words, other sounds and the seconds between them."""
        for part in [parts] if isinstance(parts, str) else parts:
            if isinstance(part, bytes):
                await self._play(part)
            else:
                await (self._say(part) if isinstance(part, str) else asyncio.sleep(part))
        if self._manners.hangs_up and not self._answers:
            await self._socket.close(code=self._manners.closes_with)

    async def _say(self, text):
        self._speaking += bool(text)
        if self._manners.just_in_time:
            self._unsent += on_the_line(text)
        elif text:
            await self._play(on_the_line(text))
            await self._send("mark", name=text)

    async def _play(self, sound):
        await self._send("media", payload=base64.b64encode(sound).decode())

    async def _send(self, event, **about):
        await self._socket.send_json({"event": event, **self._stream, event: about})
