"""Speech endpoints count in costs, estimates and spending caps."""

import pytest

from judging.estimates import estimate_of
from judging.foresight import obstacles
from judging.grid import cases_of
from tests.voice.calling import LINE, place_call, voice_suite

CAPPED = {"spending_cap": 1}


def priced(server, characters=0, minute=0):
    return {
        "speech": server.model("tones", characters_price=characters),
        "transcription": server.model("tones", minute_price=minute),
    }


def test_speech_is_charged_by_the_character(server):
    server.agent.replies("At the depot.")
    spending = place_call(server, models=priced(server, characters=1000)).spending
    assert spending.cost == pytest.approx(len(LINE + "At the depot.") / 1000)
    assert (spending.calls, spending.tokens) == (len(server.speeches + server.transcriptions), 0)


def test_transcription_is_charged_by_the_second_begun(server):
    server.agent.replies("At the depot.")  # with its margins, each side is between 1 and 2 s
    assert place_call(server, models=priced(server, minute=60)).spending.cost == pytest.approx(4)


def test_speech_stops_a_run_at_its_cap(server):
    attempt = place_call(server, models=priced(server, characters=100_000), settings=CAPPED)
    assert attempt.transcript.ending == "stopped"
    assert not server.agent.requests


def test_a_cap_needs_the_prices_of_the_speech_that_is_used(server):
    first, second = obstacles(voice_suite(server, settings=CAPPED))
    assert "prices of the synthesiser's model" in first.message
    assert "prices of the transcriber's model" in second.message
    assert not obstacles(voice_suite(server, settings=CAPPED, models=priced(server)))
    assert not obstacles(voice_suite(server, settings=CAPPED, channels=["chat"]))


def test_an_estimate_counts_speech_for_calls_alone_and_names_what_has_no_price(server):
    def estimate(**scenario):
        suite = voice_suite(server, **scenario)
        return estimate_of(suite, cases_of(suite))

    models = priced(server, 15, 0.006)
    calls = estimate(models=models)
    assert [own.cost > 0 for own in calls.by_role.values()] == [True, True]
    assert estimate(models=models, channels=["voice", "chat"]) == calls
    assert estimate().unpriced == ["synthesiser", "transcriber"]
