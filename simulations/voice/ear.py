"""The caller's hearing: it cuts the agent's track into replies, and transcribes each."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

from simulations.voice.call_recorder import CallRecorder, Reservation
from simulations.voice.detector import Detector
from simulations.voice.frames import FRAME_SECONDS, RATE
from simulations.voice.measures import WORDS_FOUND_WITHIN
from simulations.voice.phone import Phone, Spoken
from simulations.voice.record import Span
from simulations.voice.speech import Speech, SpeechBroke
from simulations.voice.wire import Wire

QUIETEST = -48  # dB
FEWEST_LETTERS = 1  # a second; speech has about fifteen
SHORT_PAUSE = 0.5  # between two sentences, and no sign of having stopped
MARGIN = 0.2  # around a sound, for its soft beginning and end
LONGEST_SALVAGE = 5  # seconds, for which it may hold up a stop; a worker that shuts down has 8


@dataclass(slots=True)
class Burst:
    """The agent's sound up to a pause. With words in it, it is a reply."""

    start: float
    end: float
    reservation: Reservation
    spoken: Spoken | None = None
    heard: str = ""


class Ear:
    def __init__(
        self,
        wire: Wire,
        phone: Phone,
        speech: Speech,
        recorder: CallRecorder,
        language: str,
        pause: float,
    ) -> None:
        """A `pause` this long ends a reply."""
        self.open: Burst | None = None
        self.replies: list[Burst] = []
        self.sounds: list[Span] = []
        self.wordless: list[Span] = []
        self.caller_began = -1.0
        self._wire = wire
        self._phone = phone
        self._speech = speech
        self._recorder = recorder
        self._language = language
        self._pause = pause
        self._detector = Detector(QUIETEST)
        self._closed: deque[Burst] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self.open or self._closed)

    @property
    def hears_sound(self) -> bool:
        return self._wire.now - self._detector.ended < 2 * FRAME_SECONDS

    def hear(self, frame: bytes) -> None:
        now, detector = self._wire.now, self._detector
        if detector.hear(frame, now, SHORT_PAUSE):
            if self.sounds and self.sounds[-1].start == detector.began:
                self.sounds[-1] = replace(self.sounds[-1], end=now)
            else:
                self.sounds.append(Span(detector.began, now))
            self.open = self.open or Burst(detector.began, now, self._recorder.hold())
            self.open.end = now
        elif self.open:
            # What follows the caller's words is a new reply, however soon it comes.
            pause = SHORT_PAUSE if self.caller_began > self.open.start else self._pause
            if now - self.open.end > pause or self._phone.has_hung_up or self._has_acted(self.open):
                self._close(self.open)

    async def run(self) -> None:
        while True:
            await self._wire.until(lambda: self._closed)
            with self._wire.held():
                await self._transcribe()

    async def finish(self) -> None:
        """Once the line is dead."""
        if self.open:
            self._close(self.open)
        await self._transcribe()

    async def salvage(self) -> None:
        """What it said before the call broke or was stopped may be what a criterion forbids."""
        try:
            with suppress(SpeechBroke, TimeoutError):
                async with asyncio.timeout(LONGEST_SALVAGE):
                    await self.finish()
        finally:
            self._give_up()

    async def find_first_words(self) -> None:
        """A reply may open with a tune. This comes after the call, so that it delays no turn."""
        for reply in [] if self._phone.is_voiced else self.replies:
            start = reply.start
            while (end := round(start + WORDS_FOUND_WITHIN, 3)) < reply.end:
                if await self._words_between(start, end):
                    break
                start = end
            if start > reply.start:
                self.wordless.append(Span(reply.start, start))
                reply.start = start

    def _give_up(self) -> None:
        """What was not transcribed is kept where its words are known, as is what was not played."""
        if self.open:
            self._close(self.open)
        while self._closed:
            self._keep(self._closed.popleft())
        self._phone.playback.clear()
        if (unplayed := self._phone.take_spoken()).written:
            now = self._wire.now
            self._keep(Burst(now, now, self._recorder.hold(), unplayed))

    def _has_acted(self, burst: Burst) -> bool:
        """What a text agent says after a tool call must not stand before it in the transcript."""
        is_silent = self._phone.is_voiced and not self._phone.playback.is_playing
        return is_silent and self._recorder.has_action_after(burst.reservation)

    def _close(self, burst: Burst) -> None:
        burst.spoken = self._phone.take_spoken() if self._phone.knows_words else None
        self._closed.append(burst)
        self.open = None

    async def _transcribe(self) -> None:
        while self._closed:
            burst = self._closed[0]
            heard = await self._words_between(burst.start, burst.end + MARGIN)
            # A transcriber makes a word or two even of a tune.
            is_speech = len(heard) >= FEWEST_LETTERS * (burst.end - burst.start - 1)
            burst.heard = self._recorder.scrub(heard) if is_speech else ""
            if not (burst.heard or (burst.spoken and burst.spoken.text)):
                self.wordless.append(Span(burst.start, burst.end))
            self._keep(self._closed.popleft(), heard)

    async def _words_between(self, start: float, end: float) -> str:
        sound = self._wire.agent[int(max(0, start - MARGIN) * RATE) : int(end * RATE)]
        heard, _ = await self._speech.transcribe(sound, self._language)
        return heard

    def _keep(self, burst: Burst, doubtful: str = "") -> None:
        """A beep is no turn. `doubtful` words make no reply, but criteria must see them."""
        spoken = burst.spoken or Spoken()
        text = spoken.text or burst.heard
        was_heard = bool(text) or not spoken.written
        text = text or "\n\n".join(spoken.written)
        said = text or ("" if self._phone.is_voiced else doubtful)
        self._recorder.fill(burst.reservation, "agent", said, burst.start, burst.end, was_heard)
        if text:
            self.replies.append(burst)
