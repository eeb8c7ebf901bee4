"""Stand-in speech: each character is a tone, so the audio itself carries the words.

Noise, lost frames and being cut off change what is heard, as they do for real speech.
"""

import base64
from itertools import groupby

import numpy as np
from aiohttp import web

from simulations.voice import audio
from simulations.voice.frames import FRAME, RATE
from tests.stand_in import StandIn

FRAMES_A_CHARACTER = 3
LOWEST, STEP = 400, 30  # hertz, for the space and for each character after it


def spoken(text, frames=FRAMES_A_CHARACTER):
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8) - 32
    hertz = np.repeat(LOWEST + STEP * codes.astype(float), frames * FRAME)
    return (0.12 * np.sin(2 * np.pi * np.cumsum(hertz) / RATE)).astype(np.float32)


def on_the_line(text):
    return audio.encode(spoken(text))


def tune(seconds):
    """As loud as speech, on the line, and below the lowest character."""
    hertz = np.resize(np.repeat([220, 262, 330], RATE // 4), round(seconds * RATE))
    return audio.encode((0.12 * np.sin(2 * np.pi * np.cumsum(hertz) / RATE)).astype(np.float32))


def hiss():
    """A noise's `audio`."""
    samples = np.random.default_rng(1).normal(0, 0.1, RATE).astype(np.float32)
    return base64.b64encode(audio.wav(samples)).decode()


def heard(samples):
    """The tones need not begin where a frame does, so it looks at short, overlapping windows."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, FRAME), FRAME)[:: FRAME // 2]
    power = abs(np.fft.rfft(windows * np.hanning(FRAME), 1600)) ** 2
    is_tone = (power.max(axis=1) > 1) & (power.max(axis=1) > 0.055 * power.sum(axis=1))
    codes = np.where(is_tone, np.round((power.argmax(axis=1) * 5 - LOWEST) / STEP), -1)
    text = ""
    for code, run in groupby(codes):
        count = round((len(list(run)) + 0.5) / 2 / FRAMES_A_CHARACTER)
        text += chr(32 + int(code)) * count if 0 <= code < 95 else " " * bool(count)
    return " ".join(text.split())


class Speaking(StandIn):
    """Also a synthesiser and a transcriber, at OpenAI's paths."""

    def __init__(self):
        super().__init__()
        self.speeches, self.transcriptions = [], []
        self.fails_with = None
        self.loses = lambda text: False  # whether the transcriber makes nothing of these words

    def speech_models(self):
        return {"speech": self.model("tones"), "transcription": self.model("tones")}

    def application(self):
        app = super().application()
        app.router.add_post("/v1/audio/speech", self._speak)
        app.router.add_post("/v1/audio/transcriptions", self._transcribe)
        return app

    async def _speak(self, request):
        self.speeches.append(asked := await request.json())
        if self.fails_with:
            return self.fails_with()
        brief = asked["input"] == "Mm-hmm."
        return web.Response(body=audio.wav(spoken(asked["input"], 3 - brief)))

    async def _transcribe(self, request):
        form = dict(await request.post())
        samples = audio.read(form.pop("file").file.read(), 600)
        self.transcriptions.append(form)
        return web.json_response({"text": "" if self.loses(text := heard(samples)) else text})
