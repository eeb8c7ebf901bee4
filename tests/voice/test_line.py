import base64
import io
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from simulations.voice import audio, words
from simulations.voice.detector import Detector
from simulations.voice.frames import FRAME, RATE, SILENT, Playback
from simulations.voice.muddying import Muddying, read_noise
from simulations.voice.numbers import SpokenNumber
from simulations.voice.settings import PLACES, CallSettings, Noise
from tests.voice.tones import heard, spoken

SPEECH = audio.as_speech(spoken("It is order A-1042, please."))
NOISY = [place for place, _ in PLACES if place != "quiet"]


def muddied(seed=1, noise=None, **conditions):
    return Muddying(CallSettings(**conditions), noise, seed)


def decibels(samples):
    return 10 * np.log10((samples.astype(float) ** 2).mean())


def sound_file(samples, rate, form="WAV"):
    soundfile.write(file := io.BytesIO(), samples, rate, format=form)
    return file.getvalue()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 2**31 - 1), st.sampled_from(NOISY), st.integers(0, 50))
def test_a_seed_gives_the_same_bytes_whenever_in_the_call_the_words_are_said(seed, place, frames):
    conditions = {"place": place, "snr": 5, "dropped": 10}
    later = muddied(seed, **conditions)
    later.utterance(audio.as_speech(spoken("Hello.")))
    for _ in zip(range(frames), later.background(), strict=False):
        pass
    first = muddied(seed, **conditions).utterance(SPEECH)
    assert later.utterance(SPEECH) == first
    assert muddied(seed + 1, **conditions).utterance(SPEECH) != first
    assert later.utterance(SPEECH) != first  # or a repetition could never be heard better


@pytest.mark.parametrize("place", NOISY)
@pytest.mark.parametrize("snr", [0, 20])
def test_noise_is_as_loud_as_asked(place, snr):
    speech = np.tile(SPEECH, 10)
    noise = audio.decode(muddied(place=place, snr=snr).utterance(speech)) - speech
    assert decibels(speech) - decibels(noise) == pytest.approx(snr, abs=1)


def test_the_line_carries_only_the_telephone_band():
    hiss = np.random.default_rng(1).normal(0, 0.1, 4 * RATE).astype(np.float32)
    carried = audio.decode(muddied(place="car", snr=10).utterance(audio.as_speech(hiss)))
    power = abs(np.fft.rfft(carried)) ** 2
    hertz = np.fft.rfftfreq(len(carried), 1 / RATE)
    assert power[(hertz < 180) | (hertz > 3650)].sum() < power.sum() / 1000


def test_frames_are_lost_at_the_rate_asked():
    line = muddied(place="car", dropped=20).utterance(np.tile(SPEECH, 30))
    frames = [line[at : at + FRAME] for at in range(0, len(line), FRAME)]
    assert frames.count(SILENT) / len(frames) == pytest.approx(0.2, abs=0.03)


def test_noise_changes_what_is_heard():
    assert heard(audio.decode(muddied().utterance(SPEECH))) == "It is order A-1042, please."
    assert "1042" not in heard(audio.decode(muddied(place="cafe", snr=-10).utterance(SPEECH)))


@pytest.mark.parametrize(("form", "rate"), [("WAV", 44100), ("FLAC", 8000), ("MP3", 22050)])
def test_a_noise_of_ones_own_is_played_behind_the_caller(form, rate):
    whistle = 0.3 * np.sin(2 * np.pi * 1000 * np.arange(2 * rate) / rate)
    file = sound_file(np.stack([whistle, whistle], axis=1), rate, form)
    noise = Noise(name="Kettle", audio=base64.b64encode(file).decode())
    frames = muddied(noise=noise).background()
    behind = audio.decode(b"".join(next(frames) for _ in range(50)))
    assert abs(np.fft.rfft(behind)).argmax() == pytest.approx(1000, abs=2)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"not sound", "not a WAV"),
        (sound_file(np.ones(100) / 2, RATE), "shorter than a second"),
        (sound_file(np.zeros(2 * RATE), RATE), "no sound"),
    ],
    ids=["text", "short", "silent"],
)
def test_a_file_that_is_no_noise_is_refused(file, cause):
    with pytest.raises(audio.NotAudio, match=cause):
        read_noise(file)


def decoded_by_multimon(line):
    if not shutil.which("multimon-ng"):
        pytest.skip("multimon-ng is not installed")
    samples = audio.resampled(audio.decode(line), RATE, 22050)
    raw = (samples * 32767).astype("<i2").tobytes()
    command = ["multimon-ng", "-q", "-a", "DTMF", "-t", "raw", "-"]
    printed = subprocess.run(command, input=raw, capture_output=True, check=True).stdout
    return printed.decode().replace("DTMF: ", "").replace("\n", "")


def test_every_key_is_read_by_an_outside_decoder():
    keys = "1234567890*#1100"
    assert decoded_by_multimon(b"".join(map(audio.key_tone, keys))) == keys


def sounds_in(line, detector):
    found = {}
    for at in range(0, len(line), FRAME):
        if detector.hear(line[at : at + FRAME], (at + FRAME) / RATE, 0.5):
            found[detector.began] = detector.ended
    return list(found.items())


@pytest.mark.parametrize("place", ["quiet", *NOISY])
def test_speech_is_found_in_noise(place):
    line = muddied(place=place, snr=12)
    background = line.background()
    before, after = (b"".join(next(background) for _ in range(100)) for _ in range(2))
    found = sounds_in(before + line.utterance(SPEECH) + after, Detector(-38, learns_for=0.6))
    longest = max(found, key=lambda sound: sound[1] - sound[0])
    assert longest == pytest.approx((2, 2 + len(SPEECH) / RATE), abs=0.15)


def test_an_agents_steady_ambience_is_not_taken_for_endless_speech():
    hum = audio.encode(np.random.default_rng(1).normal(0, 0.012, 4 * RATE).astype(np.float32))
    line = SILENT * 10 + hum + audio.encode(SPEECH) + hum
    *_, last = sounds_in(line, Detector(-48))
    assert last == pytest.approx((4.2, 4.2 + len(SPEECH) / RATE), abs=0.05)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.one_of(st.integers(1, 500), st.sampled_from(["play", "clear"])), max_size=30))
def test_a_playback_knows_how_much_was_really_played(steps):
    playback, played = Playback(), 0
    for step in steps:
        if step == "play":
            played += playback.next_frame().count(b"a")
        elif step == "clear":
            playback.clear()
        else:
            playback.add(b"a" * step)
    assert playback.played_of(0, playback.end) == played


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("See https://shop.example.com/a?b=1. Then call.", ["See our website.", "Then call."]),
        ("Use [the form](https://example.com/form) **today**", ["Use the form today"]),
        ("Go to example.com/help, or www.example.org", ["Go to our website, or our website"]),
        ("Try acme.us/help or acme.ca", ["Try our website or our website"]),
        ("- One\n- Two", ["One", "Two"]),
        (
            "Write to help@example.com. It costs $3.50.",
            ["Write to help@example.com.", "It costs $3.50."],
        ),
    ],
)
def test_markup_and_addresses_are_not_spoken(written, said):
    assert words.sentences_to_speak(written, "en") == said


def test_long_numbers_are_read_digit_by_digit_and_amounts_are_not():
    said = words.pronounced("A-1042 cost $1200.50, 30 days ago", "en")
    assert said == "A 1, 0, 4, 2 cost 1,200 dollars 50, 30 days ago"
    assert words.digits_joined(said) == "A 1042 cost 1,200 dollars 50, 30 days ago"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("It is a 1042.", True),
        ("A1042, yes", True),
        ("a one zero four two", True),
        ("A one oh four two", True),
        ("a ten forty-two", True),
        ("Order A-1042, 3 items", True),
        ("A-10425", False),
        ("A 1, 0, 4, 2, 5", False),
        ("B-1042", False),
        ("Canada 1042", False),
        ("A-1024", False),
    ],
)
def test_a_number_is_the_same_however_it_was_written_down(text, holds):
    assert SpokenNumber("A-1042", "en").is_in(text) == holds


@settings(max_examples=200, derandomize=True)
@given(st.text(), st.sampled_from(["en", "de", "zh", "klingon"]))
def test_any_text_can_be_made_ready_to_speak(text, language):
    for sentence in words.sentences_to_speak(text, language):
        assert words.pronounced(sentence, language).strip()
        assert all(words.words_in(sentence, language))


@pytest.mark.parametrize(
    ("heard", "holds"),
    [
        ("One moment, please.", True),
        ("Sure. Let me check that for you.", True),
        ("Hold on while I look.", True),
        ("Please hold on to your receipt.", False),
        ("I have sent a second email.", False),
        ("One moment. It is at the depot.", False),
    ],
)
def test_only_a_request_to_hold_keeps_the_caller_waiting(heard, holds):
    assert words.asks_to_hold(heard) == holds


def test_audio_that_comes_just_in_time_in_odd_pieces_is_played_without_gaps():
    playback, sent, played = Playback(), 0, b""
    for tick in range(1, 100):
        while sent + 101 <= tick * FRAME:
            playback.add(b"a" * 101)
            sent += 101
        played += playback.next_frame()
    assert SILENT[:1] not in played.lstrip(SILENT[:1])
