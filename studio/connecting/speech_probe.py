"""The Test button, for what makes or takes sound."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from simulations.agents.line import Line
from simulations.agents.speaking import SpeakingAgent
from simulations.errors import Broke
from simulations.model import ModelClient
from simulations.voice.frames import FRAME_SECONDS, RATE, SILENT
from simulations.voice.voices import Voice

if TYPE_CHECKING:
    from simulations.voice.phone import Phone

SECONDS_TO_LISTEN = 4


async def ring(agent: SpeakingAgent, line: Line) -> str:
    """Calls it, and says nothing."""
    async with agent.around(line), agent.dial(line, True, 0, lambda event: None) as phone:
        line.outbound.exchanges = None  # the frames would bury what was sent before them
        silence = asyncio.create_task(_send_silence(phone))
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(phone.run(), SECONDS_TO_LISTEN)
        finally:
            silence.cancel()
    if phone.fault:
        raise phone.fault
    if seconds := phone.playback.end / RATE:
        return f"It took the call, and sent {seconds:.1f} s of audio."
    if phone.closed:
        raise Broke("It hung up without a sound.")
    return (
        f"It took the call, and was silent for {SECONDS_TO_LISTEN} s. It may wait for the caller."
    )


async def speak(client: ModelClient, message: str) -> str:
    from simulations.voice.endpoint_speech import EndpointSpeech

    samples, _ = await EndpointSpeech(client).speak(message, Voice())
    return f"It made {len(samples) / RATE:.1f} s of speech."


async def transcribe(client: ModelClient, message: str) -> str:
    from simulations.voice import audio
    from simulations.voice.endpoint_speech import EndpointSpeech

    await EndpointSpeech(client).transcribe(audio.decode(audio.key_tone("1") * 5), "en")
    return "It took a second of sound, and answered with a transcription."


async def _send_silence(phone: "Phone") -> None:
    while True:
        await phone.send(SILENT)
        await asyncio.sleep(FRAME_SECONDS)
