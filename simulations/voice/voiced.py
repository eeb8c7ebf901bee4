"""A text agent on the telephone: the voice and manners that Greenroom gives it."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, Protocol, runtime_checkable

from simulations.agents.base import Connection
from simulations.agents.events import Event, HungUp, Said
from simulations.agents.line import Line
from simulations.voice import audio, words
from simulations.voice.frames import RATE, SILENT
from simulations.voice.listener import BARGE_IN, LEARNS_FOR, Listener, Sound
from simulations.voice.phone import Hearing, Phone, Segment
from simulations.voice.speech import Speech
from simulations.voice.voices import Voice
from simulations.voice.wire import Wire

SLOW = 2.0  # seconds, after which it says that it is still working
SAYS_SO_EVERY = 5.0
IDLE = 6.0
MISSES_BEFORE_KEYPAD = 2
BETWEEN_SENTENCES = SILENT * 10


@runtime_checkable
class Interruptible(Protocol):
    def cut_short(self) -> None:
        """The customer did not hear the end of its last message."""


class Written(NamedTuple):
    text: str
    thought: float  # seconds that the agent took over it


class Voiced(Phone):
    knows_words = knows_hearing = is_voiced = True

    def __init__(
        self,
        connection: Connection,
        line: Line,
        wire: Wire,
        speech: Speech,
        language: str,
        opens: bool,
        on_event: Callable[[Event], None],
    ) -> None:
        super().__init__()
        self.is_working = opens
        self._connection = connection
        self._line = line
        self._wire = wire
        self._speech = speech
        self._voice = Voice(language, of_agent=True)
        self._stock = words.stock_in(language)
        self._on_event = on_event
        self._listener = Listener(wire.now)
        self._spoke_until = wire.now
        self._to_say: Written | None = None
        self._was_interrupted = False
        self._misses = 0

    async def send(self, frame: bytes) -> None:
        self._listener.hear(frame, self._wire.now, self.playback.is_playing)
        if self.playback.is_playing:
            self._spoke_until = self._wire.now
            if self._listener.is_interrupted:
                self._yield()

    async def press(self, key: str) -> None:
        self._listener.press(key, self._wire.now)

    async def hang_up(self) -> None:
        """What the agent is doing still happens, and so must be seen."""
        self.closed = True
        self.playback.clear()
        await self._wire.until(lambda: not self.is_working)

    async def run(self) -> None:
        sounds = self._listener.sounds
        if self.is_working:
            await self._wire.sleep(LEARNS_FOR)
            await self._answer(None)
        while not self.closed:
            self.is_working = bool(sounds)
            await self._wire.until(lambda: sounds or self._is_idle or self.closed)
            if self.closed:
                break
            self.is_working, self._was_interrupted = True, False
            if not sounds:
                await self._missed(self._stock.still_there)
            elif text := await self._understand(sound := sounds.popleft()):
                await self._answer(text)
            elif sound.seconds >= BARGE_IN:
                await self._missed(self._stock.not_caught)
        self.is_working = False

    @property
    def _is_idle(self) -> bool:
        return not self._listener.hears_caller and self._wire.now - self._spoke_until >= IDLE

    def _yield(self) -> None:
        self.playback.clear()
        self._was_interrupted = True
        if isinstance(self._connection, Interruptible):
            self._connection.cut_short()

    async def _understand(self, sound: Sound) -> str:
        text = ""
        if speech := sound.speech:
            heard = self._wire.caller[max(0, int(speech.start * RATE)) : int(speech.end * RATE)]
            with self._wire.held():
                text, seconds = await self._speech.transcribe(heard, self._voice.language)
            if sound.is_murmur and not words.is_more_than_a_murmur(text):
                return ""
            await self._wire.sleep(seconds)
        text = f"{text} {sound.keys.removesuffix('#') or sound.keys}".strip()
        self.hearings.append(Hearing(sound.end, text))
        return text

    async def _answer(self, text: str | None) -> None:
        thinking = asyncio.create_task(self._think(text))
        patience, spoke, asks = SLOW, False, False
        try:
            with self._wire.held():
                await asyncio.sleep(0)  # until it has begun to think
            while not thinking.done():
                if not await self._wire.until(lambda: self._to_say or thinking.done(), patience):
                    await self._speak(self._stock.working)
                    patience = SAYS_SO_EVERY
                elif written := self._to_say:
                    spoke |= await self._speak(written.text, written.thought)
                    asks, self._to_say = words.asks_for_number(written.text), None
            self.closed |= thinking.result()
        finally:
            thinking.cancel()
        self._misses = self._misses + 1 if asks else 0
        if not spoke and not self._was_interrupted:
            self.passed_at = self._spoke_until = self._wire.now
        elif self._misses >= MISSES_BEFORE_KEYPAD:
            await self._speak(self._stock.keypad)

    async def _think(self, text: str | None) -> bool:
        """Whether the agent ended it. It is not read past a message until that has been spoken."""
        line, ended, thought = self._line, False, 0.0
        events, line.held_up = None, 0
        while True:
            began = line.clock.now()
            with self._wire.thinking():
                if events is None:
                    if text:
                        await self._connection.send(text)
                    events = self._connection.listen()
                event = await anext(events, None)
            thought += line.clock.now() - began
            if event is None:
                return ended
            if isinstance(event, Said):
                seconds = round(max(0, thought - line.held_up), 3)
                self._to_say = Written(line.vault.scrub(event.text), seconds)
                await self._wire.until(lambda: self._to_say is None)
            elif isinstance(event, HungUp):
                ended = True
            else:
                self._on_event(event)

    async def _missed(self, apology: str) -> None:
        self._misses += 1
        offer = self._misses >= MISSES_BEFORE_KEYPAD
        await self._speak(f"{apology} {self._stock.keypad}" if offer else apology)

    async def _speak(self, text: str, thought: float | None = None) -> bool:
        """To its end, if it has any sound. `thought` is given for the agent's own words."""
        is_unwanted = self.closed or self._was_interrupted
        sentences = [] if is_unwanted else words.sentences_to_speak(text, self._voice.language)
        with self._wire.held():
            made = [await self._speech.speak(sentence, self._voice) for sentence in sentences]
        if made:  # only the first sentence is waited for, as with speech that streams
            await self._wire.sleep(made[0][1])
            await self._wire.until(lambda: not self._listener.hears_caller, IDLE)
        written = None if thought is None else text
        sounds = [audio.encode(samples) for samples, _ in made]
        for sentence, sound in zip(sentences or [""], sounds or [SILENT], strict=True):
            self.playback.add(BETWEEN_SENTENCES if self.playback.is_playing else b"")
            start = self.playback.end
            self.playback.add(sound)
            self.segments.append(Segment(start, self.playback.end, sentence, written, thought))
            written = None
        await self._wire.until(lambda: not self.playback.is_playing or self.closed)
        return bool(made)
