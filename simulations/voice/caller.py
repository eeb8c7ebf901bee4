"""The caller's manners: when it speaks, how long it waits, and what the scenario has it do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simulations.errors import Broke
from simulations.voice import words
from simulations.voice.call_recorder import CallRecorder, Reservation
from simulations.voice.cues import ANY_ANSWER, Cue, Patience
from simulations.voice.ear import SHORT_PAUSE, Burst, Ear
from simulations.voice.frames import RATE
from simulations.voice.measures import REACTION
from simulations.voice.mouth import Mouth, Prepared
from simulations.voice.phone import Phone
from simulations.voice.record import Act, Effect, Span
from simulations.voice.settings import Moment
from simulations.voice.wire import Wire

LONGEST_REPLY = 300  # seconds
LINGER = 4.0  # for more, where it cannot be known whether an answer is over
MOST_AFTERTHOUGHTS = 3


@dataclass(slots=True)
class Made:
    """A sound of the caller's."""

    start: float
    end: float
    text: str
    act: Act
    reservation: Reservation
    over_agent: Effect | None = None


class Caller:
    def __init__(
        self,
        wire: Wire,
        phone: Phone,
        mouth: Mouth,
        ear: Ear,
        recorder: CallRecorder,
        cues: Sequence[Cue],
        patience: Patience,
        stock: words.Stock,
        timeout: float,
    ) -> None:
        self.made: list[Made] = []
        self.waits: list[tuple[Span, Reservation]] = []
        self.has_hung_up = False
        self.on_aside: Callable[[str], None] = lambda text: None
        self._wire = wire
        self._phone = phone
        self._mouth = mouth
        self._ear = ear
        self._recorder = recorder
        self._cues = list(cues)
        self._patience = patience
        self._stock = stock
        self._timeout = timeout
        self._lines = self._replies_told = 0
        self._asked = Span(wire.now - 1, wire.now)  # the last words that call for an answer
        self._waiting_since = wire.now  # which a nudge does not put off

    async def tick(self) -> None:
        frame, key = self._mouth.next_frame()
        if key:
            await self._phone.press(key)
        heard = self._phone.playback.next_frame()
        self._wire.caller += frame
        self._wire.agent += heard
        self._ear.hear(heard)
        await self._phone.send(frame)

    async def greeting(self, seconds: float) -> list[str]:
        """For a caller who speaks first, unless the agent picks up with words of its own."""
        if await self._wire.until(lambda: self._ear.is_busy or self._is_dead, seconds):
            await self._hear_out()
        await self._carry_out_the_rest()
        return self._news()

    async def say(self, text: str) -> bool:
        """False if it has no sound, as an emoji has none."""
        with self._wire.held():
            prepared = await self._mouth.prepare(text)
        if not prepared.sound:
            return False
        await self._wire.until(lambda: not self._ear.open or self._is_dead, LONGEST_REPLY)
        if not self._is_dead:
            self._lines += 1
            await self._utter(prepared, "line")
        return True

    async def listen(self) -> list[str]:
        await self._await_answer()
        if self._was_not_caught:  # as anyone would, and a script could not
            await self._say_unprompted(self.made[-1].text, "aside")
            await self._await_answer()
        await self._carry_out_the_rest()
        return self._news()

    async def linger(self) -> None:
        """Before hanging up on an agent that may only have paused, as for a tool."""
        for _ in range(0 if self._phone.knows_words else MOST_AFTERTHOUGHTS):
            last, waits = self._last_reply, len(self.waits)
            went_on = await self._wait(LINGER) and not self._is_dead
            if not went_on or (last and last.heard.endswith("?")):
                del self.waits[waits:]  # it was the caller's turn
            if not went_on:
                return
            await self._hear_out()

    @property
    def skipped(self) -> list[Moment]:
        return [cue.moment for cue in self._cues if cue.moment.answer != ANY_ANSWER]

    async def _carry_out_the_rest(self) -> None:
        for cue in self._due("interrupts", "goes_silent", "hangs_up"):
            self._cues.remove(cue)
            if self._is_dead:
                break
            if cue.moment.does == "goes_silent":
                await self._stay_silent(cue.moment.seconds)
            else:  # the answer was over before its moment came
                await self._carry_out(cue)
                await self._await_answer()

    @property
    def _is_dead(self) -> bool:
        return self.has_hung_up or self._phone.has_hung_up

    def _news(self) -> list[str]:
        new, self._replies_told = self._ear.replies[self._replies_told :], len(self._ear.replies)
        return [reply.heard for reply in new if reply.heard]

    async def _await_answer(self) -> None:
        has_nudged, since = False, self._wire.now
        while True:
            await self._hear_out()
            if self._is_dead or self._is_answered:
                return
            if self._wire.now - max(since, self._asked.end) > self._timeout + LONGEST_REPLY:
                raise Broke(f"It gave no answer within {self._timeout + LONGEST_REPLY:g} s.")
            waits, was_talked_through = len(self.waits), self._was_talked_through
            seconds = LINGER if was_talked_through else self._patience.silence
            seconds = self._timeout if has_nudged else min(self._timeout, seconds)
            if await self._wait(seconds, lambda: self._is_answered):
                continue
            if was_talked_through:
                del self.waits[waits:]
                return
            if has_nudged and self._is_held:  # it may have meant something else by it
                return
            if has_nudged:
                raise Broke(f"It said nothing for {seconds:g} s, though the caller asked again.")
            has_nudged = True
            await self._say_unprompted(self._stock.hello, "nudge")

    @property
    def _is_answered(self) -> bool:
        asked, last = self._asked, self._last_reply
        # Any other agent may fill its playback with silence, and never stop.
        if self._phone.is_working or (self._phone.knows_words and self._phone.playback.is_playing):
            return False
        if self._phone.passed_at > asked.end:
            return True
        return bool(last and last.start > asked.end - REACTION) and not self._is_held

    @property
    def _was_not_caught(self) -> bool:
        """The voice of a text agent made out no word, and has not offered the keypad."""
        spoken = self._last_reply and self._last_reply.spoken
        if not (spoken and spoken.is_voiced and self.made) or self.made[-1].act == "mm_hm":
            return False
        return not spoken.written and self._stock.keypad not in spoken.text

    @property
    def _was_talked_through(self) -> bool:
        """The agent spoke while the caller did, and that may or may not have been its answer."""
        last = self._last_reply
        overlaps = last is not None and last.end > self._asked.start
        return overlaps and not self._is_held and not self._phone.is_working

    @property
    def _last_reply(self) -> Burst | None:
        return self._ear.replies[-1] if self._ear.replies else None

    @property
    def _is_held(self) -> bool:
        last = self._last_reply
        return bool(last and not self._phone.knows_words and words.asks_to_hold(last.heard))

    async def _wait(self, seconds: float, or_until: Callable[[], bool] = lambda: False) -> bool:
        """In silence, for the agent. False if the time ran out."""
        ear, reservation = self._ear, self._recorder.mark()
        quiet_from = max(self._waiting_since, ear.sounds[-1].end if ear.sounds else 0)
        try:
            return await self._wire.until(lambda: ear.open or self._is_dead or or_until(), seconds)
        finally:
            end = ear.open.start if ear.open else self._wire.now
            if end > quiet_from:
                self.waits[:] = [wait for wait in self.waits if wait[0].start != quiet_from]
                self.waits.append((Span(quiet_from, end), reservation))

    async def _stay_silent(self, seconds: float) -> None:
        end = self._wire.now + seconds
        while self._wire.now < end and not self._is_dead:
            await self._wait(end - self._wire.now)
            await self._hear_out()

    async def _hear_out(self) -> None:
        """Until the agent has paused and been understood, doing meanwhile what is planned."""
        while self._ear.is_busy and not self.has_hung_up:
            await self._wire.until(
                lambda: not self._ear.is_busy or self._ripe() or self._is_droning(LONGEST_REPLY)
            )
            if self._is_droning(LONGEST_REPLY):
                raise Broke(f"It made sound for {LONGEST_REPLY} s with no pause.")
            if cue := self._ripe():
                self._cues.remove(cue)
                await self._carry_out(cue)

    def _is_droning(self, seconds: float) -> bool:
        return self._ear.open is not None and self._wire.now - self._ear.open.start >= seconds

    def _due(self, *doings: str) -> list[Cue]:
        return [p for p in self._cues if p.moment.answer == self._lines and p.moment.does in doings]

    def _ripe(self) -> Cue | None:
        if not self._cues or not self._ear.hears_sound:
            return None
        due = self._due("interrupts", "says_mm_hm", "hangs_up")
        due += [cue for cue in self._cues if cue.moment.answer == ANY_ANSWER]
        return next((cue for cue in due if self._is_droning(cue.moment.seconds)), None)

    async def _carry_out(self, cue: Cue) -> None:
        if cue.prepared is None:
            self.has_hung_up = True
        else:
            await self._utter(cue.prepared, "mm_hm" if cue.moment.does == "says_mm_hm" else "aside")

    async def _say_unprompted(self, text: str, act: Act) -> None:
        with self._wire.held():
            prepared = await self._mouth.prepare(text)
        if not self._ear.is_busy and not self._is_dead:
            await self._utter(prepared, act)

    async def _utter(self, prepared: Prepared, act: Act) -> None:
        start = self._wire.now
        span = Span(start, round(start + len(prepared.sound) / RATE, 3))
        made = Made(span.start, span.end, prepared.text, act, self._recorder.hold())
        is_turn, is_over_agent = act != "mm_hm", self._ear.hears_sound
        self._recorder.fill(
            made.reservation, "customer", prepared.text if is_turn else "", span.start, span.end
        )
        self.made.append(made)
        if is_turn:
            self._asked, self._ear.caller_began = span, start
            self._recorder.new_reply()
        if act in ("line", "aside"):
            self._waiting_since = span.end
        if act in ("aside", "nudge"):
            self.on_aside(prepared.text)
        self._mouth.begin(prepared)
        if is_over_agent:
            made.over_agent = await self._effect(span)
        await self._wire.until(lambda: not self._mouth.is_speaking)

    async def _effect(self, own: Span) -> Effect:
        playback, wire = self._phone.playback, self._wire
        clears, queued = len(playback.cleared), playback.end
        # An agent may decide to stop only after the caller's sound has ended.
        await wire.until(lambda: len(playback.cleared) > clears, own.seconds + SHORT_PAUSE)
        was_all_sent = playback.end == queued or self._phone.knows_words
        # Some clear whenever the caller speaks, even if their answer has ended by itself.
        was_speaking = any(wire.now - sound.end <= REACTION for sound in self._ear.sounds[-1:])
        for gap in playback.cleared[clears:]:
            if gap.start < queued or (not was_all_sent and was_speaking):
                return "cleared"
        return "played_out" if was_all_sent else "unknown"
