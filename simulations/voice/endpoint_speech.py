"""Speech by OpenAI-compatible audio endpoints."""

from math import ceil

import httpx2

from simulations.errors import Broke
from simulations.languages import base_language, language_name
from simulations.model import ModelClient
from simulations.spec import as_text
from simulations.spending import spend
from simulations.voice import audio
from simulations.voice.audio import NotAudio, Samples
from simulations.voice.frames import RATE
from simulations.voice.voices import Voice, takes_instructions

CALLERS_VOICE, AGENTS_VOICE = "onyx", "alloy"  # most compatible servers know these two
LONGEST = 300  # seconds of one answer


class EndpointSpeech:
    def __init__(self, client: ModelClient) -> None:
        self._client = client
        self._model = client.model

    async def speak(self, text: str, voice: Voice) -> tuple[Samples, float]:
        model = self._model
        usual = model.parameters.get("voice") or (AGENTS_VOICE if voice.of_agent else CALLERS_VOICE)
        more = {
            "speed": voice.speed != 1 and voice.speed,
            "instructions": takes_instructions(model.model) and _instructions(voice),
        }
        fields = {"input": text, "voice": voice.name or usual, "response_format": "wav"}
        body = model.body_with(**fields, **{name: value for name, value in more.items() if value})
        response, seconds = await self._client.post("/audio/speech", body)
        spend(model.spending(len(text)))
        try:
            return audio.read(response.body, LONGEST), seconds
        except NotAudio:
            raise Broke(f"Its reply is not audio: {response.text[:200]}") from None

    async def transcribe(self, samples: Samples, language: str) -> tuple[str, float]:
        code = base_language(language)
        fields = {name: as_text(value) for name, value in self._model.parameters.items()}
        fields |= {"model": self._model.model} | ({"language": code} if len(code) == 2 else {})
        file = {"file": ("speech.wav", audio.wav(samples), "audio/wav")}
        form = httpx2.Request("POST", "/", data=fields, files=file)
        response, seconds = await self._client.post(
            "/audio/transcriptions", form.read(), form.headers["Content-Type"]
        )
        spend(self._model.spending(ceil(len(samples) / RATE)))
        match response.json():
            case {"text": str(text)}:
                return text, seconds
        raise Broke(f"Its reply is not a transcription: {response.text[:200]}")


def _instructions(voice: Voice) -> str:
    manner = [
        voice.accent and f"Speak {language_name(voice.language)} with this accent: {voice.accent}.",
        voice.emotion and f"Sound {voice.emotion}.",
    ]
    return " ".join(filter(None, manner))
