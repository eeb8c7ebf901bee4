"""A conversation by voice."""

import asyncio
import logging
import zlib
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from simulations.agents.base import Agent
from simulations.agents.line import Line
from simulations.agents.speaking import SpeakingAgent
from simulations.briefs import Brief, Visit
from simulations.conversation import Casting, Conversation
from simulations.customers import Customer, Move
from simulations.errors import Broke
from simulations.personas import Persona
from simulations.sandbox.switchboard import Switchboard
from simulations.transcript import Ending, Transcript, Turn
from simulations.voice import audio, words
from simulations.voice.audibility import check_both_were_heard, check_none_was_lost
from simulations.voice.call_recorder import CallRecorder
from simulations.voice.caller import Caller
from simulations.voice.cues import PATIENCE, cues_for
from simulations.voice.ear import Ear
from simulations.voice.frames import RATE
from simulations.voice.listener import LEARNS_FOR
from simulations.voice.mouth import Mouth
from simulations.voice.muddying import Muddying
from simulations.voice.phone import Phone
from simulations.voice.record import Clip, Recordings
from simulations.voice.settings import CallSettings, Noise
from simulations.voice.speech import Speech, SpeechBroke
from simulations.voice.voiced import Voiced
from simulations.voice.voices import Voice
from simulations.voice.wire import Wire
from simulations.voice.write_up import Ends, write_up

log = logging.getLogger(__name__)

LONGEST_CALL = 1800  # seconds
PICKING_UP = 2.5  # an outside voice agent usually greets whoever calls


@runtime_checkable
class Mindful(Protocol):
    def said_aside(self, text: str) -> None:
        """The customer has said this too, though it did not choose to."""


@dataclass(frozen=True)
class Booth:
    """Who calls, from where, and with what."""

    speech: Speech
    persona: Persona
    settings: CallSettings
    noise: Noise | None = None
    recordings: Recordings | None = None
    clips: Sequence[Clip] = ()  # of an earlier call, to be sent again


class Call(Conversation):
    _recorder: CallRecorder
    _was_mute = False  # the customer's last move had no sound, so no answer is due

    def __init__(
        self,
        agent: Agent,
        line: Line,
        transcript: Transcript,
        on_turn: Callable[[Turn], None] | None,
        booth: Booth,
    ) -> None:
        self._wire = Wire(line.clock, real_time=isinstance(agent, SpeakingAgent))
        super().__init__(agent, line, transcript)
        self._recorder = CallRecorder(line, transcript, on_turn, self._wire)
        self._booth = booth
        self._id = line.conversation_id
        seed = booth.clips[0].seed if booth.clips else booth.settings.seed
        self._seed = zlib.crc32(self._id.encode()) // 2 if seed is None else seed
        self._visits_made: list[Ends] = []

    async def play(self, brief: Brief, cast: Casting, switchboard: Switchboard) -> None:
        try:
            await super().play(brief, cast, switchboard)
        finally:
            if self._wire.caller:
                lent, scrub = self._agent.is_lent_a_voice, self._line.vault.scrub
                record = write_up(self._wire, self._visits_made, self._seed, lent, scrub)
                self._transcript.voice = record
                self._transcript.voice = replace(record, recorded=await self._save())

    async def _visit(self, customer: Customer, visit: Visit) -> Ending:
        try:
            return await self._ring(customer, visit)
        except SpeechBroke as broke:
            with self._blaming(broke.who, Ending.SPEECH_BROKE):
                raise broke.cause from None

    async def _ring(self, customer: Customer, visit: Visit) -> Ending:
        booth, wire, recorder = self._booth, self._wire, self._recorder
        language, patience = booth.persona.language, PATIENCE[booth.persona.patience]
        stock = words.stock_in(language)
        if not self._visits_made:
            self._mouth = await self._first_mouth()
        moments = [] if self._visits_made else booth.settings.moments
        cues = await cues_for(moments, patience, stock, self._mouth)
        async with AsyncExitStack() as once_hung_up, self._dial(visit) as phone:
            ear = Ear(wire, phone, booth.speech, recorder, language, patience.pause)
            once_hung_up.push_async_callback(ear.salvage)
            caller = self._caller = Caller(
                wire, phone, self._mouth, ear, recorder, cues, patience, stock, self._agent.timeout
            )
            if isinstance(customer, Mindful):
                caller.on_aside = customer.said_aside
            self._visits_made.append(Ends(caller, ear, phone))
            talk = self._talk_then_hang_up(_Unhurried(customer, wire), visit, phone)
            ending = await _beside(talk, wire.run(caller.tick), ear.run(), phone.run())
            await ear.finish()
        await ear.find_first_words()
        self._close_reply()
        check_both_were_heard(caller, ear, phone, self._left == Ending.HANDED_OFF)
        check_none_was_lost(caller, phone, visit, moments)
        return Ending.HANDED_OFF if self._left == Ending.HANDED_OFF else ending

    async def _first_mouth(self) -> Mouth:
        booth = self._booth
        muddying = await asyncio.to_thread(Muddying, booth.settings, booth.noise, self._seed)
        mouth = Mouth(booth.speech, Voice.of(booth.persona), muddying)
        if booth.clips:
            recorded = booth.recordings and await booth.recordings.load(
                booth.clips[0].conversation_id
            )
            if not recorded:
                raise SpeechBroke("The replay", Broke("The first call's recording is gone."))
            track = audio.callers_side(recorded)
            for clip in booth.clips:
                mouth.reuse(clip.text, track[round(clip.start * RATE) : round(clip.end * RATE)])
        return mouth

    @asynccontextmanager
    async def _dial(self, visit: Visit) -> AsyncIterator[Phone]:
        agent, line, booth = self._agent, self._line, self._booth
        opens = visit.opener == "agent"
        if isinstance(agent, SpeakingAgent):
            async with agent.dial(line, opens, self._wire.now, self._note) as phone:
                yield phone
        else:
            async with agent.connect(line) as connection:
                language = booth.persona.language
                yield Voiced(
                    connection, line, self._wire, booth.speech, language, opens, self._note
                )

    async def _talk_then_hang_up(self, customer: Customer, visit: Visit, phone: Phone) -> Ending:
        ending = await self._talk(customer, visit)
        await self._caller.linger()
        await phone.hang_up()
        return ending

    async def _opening(self, visit: Visit) -> list[str]:
        if visit.opener == "agent":
            return self._after(await self._caller.listen())
        outside = isinstance(self._agent, SpeakingAgent)
        return self._after(await self._caller.greeting(PICKING_UP if outside else LEARNS_FOR + 0.1))

    async def _say(self, text: str) -> None:
        self._was_mute = not await self._caller.say(text)

    async def _listen(self) -> list[str]:
        return [] if self._was_mute else self._after(await self._caller.listen())

    def _after(self, heard: list[str]) -> list[str]:
        caller, _, phone = self._visits_made[-1]
        if caller.has_hung_up:
            self._left = Ending.CUSTOMER_ENDED
        elif phone.has_hung_up and phone.fault:
            raise phone.fault
        elif phone.has_hung_up:
            self._left = Ending.AGENT_ENDED
        elif self._wire.now > LONGEST_CALL:
            self._left = Ending.TURN_LIMIT
        self._close_reply()
        return heard

    async def _save(self) -> bool:
        if (recordings := self._booth.recordings) is None:
            return False
        try:
            wav = await asyncio.to_thread(audio.recording, self._wire.caller, self._wire.agent)
            await recordings.save(self._id, wav)
        except Exception:  # the verdicts do not rest on it, and the page says that it is missing
            log.exception("The recording of %s could not be stored", self._id)
            return False
        return True


class _Unhurried:
    """The time that the customer's model takes is no part of the call."""

    def __init__(self, customer: Customer, wire: Wire) -> None:
        self._customer = customer
        self._wire = wire

    async def respond(self, heard: list[str]) -> Move:
        with self._wire.held():
            return await self._customer.respond(heard)


async def _beside(main: Coroutine[Any, Any, Ending], *others: Coroutine[Any, Any, None]) -> Ending:
    """Runs them all until the first is done, or any of them raises."""
    first, rest = asyncio.create_task(main), [asyncio.create_task(work) for work in others]
    tasks: list[asyncio.Task[Any]] = [first, *rest]
    try:
        while not first.done():
            await asyncio.wait([t for t in tasks if not t.done()], return_when="FIRST_COMPLETED")
            for task in rest:
                if task.done():
                    task.result()
        return first.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
