"""An outside phone agent, which gets real time."""

import asyncio
import json

import pytest

from judging.engine import Engine
from simulations.voice import audio, measures
from tests.voice.calling import LINE, Kept, place_call, played, results_of, turns_of, voice_suite
from tests.voice.phone_agent import Manners
from tests.voice.test_line import decoded_by_multimon
from tests.voice.tones import heard, tune

pytestmark = pytest.mark.slow

HELLO = "Hello."
LONG = "Your parcel left the depot on Monday, and comes on Friday."
INTERRUPTS = {"moments": [{"does": "interrupts", "seconds": 0.5, "says": "Sorry, which depot?"}]}


def ring(server, manners=None, agent=None, **scenario):
    server.manners = Manners(**{"greeting": HELLO, **(manners or {})})
    return place_call(server, server.twilio_agent(**agent or {}), **scenario)


def test_it_is_called_as_twilio_calls(server):
    agent = {"headers": {"Authorization": "Bearer a-long-token"}}
    attempt = ring(
        server,
        agent=agent,
        script=["It is [presses 42#]"],
        agent_knows={"customer": 17},
        criteria=[{"says": "depot"}, {"word_errors_at_most": 50}],
    )
    (call,) = server.calls
    connected, *numbered = call.messages
    assert connected == {"event": "connected", "protocol": "Call", "version": "1.0.0"}
    assert [m["sequenceNumber"] for m in numbered] == [str(n + 1) for n in range(len(numbered))]
    assert (numbered[0]["event"], numbered[-1]["event"]) == ("start", "stop")
    assert json.loads(call.of("start")[0]["customParameters"]["context"]) == {"customer": 17}
    assert call.headers["Authorization"] == "Bearer a-long-token"
    media = call.of("media")
    assert [(m["chunk"], m["timestamp"]) for m in media[:2]] == [("1", "0"), ("2", "20")]
    assert len(call.line) == 160 * len(media) == attempt.transcript.voice.seconds * 8000
    assert [mark["name"] for mark in call.of("mark")] == [HELLO, "Your parcel is at the depot."]
    assert "".join(key["digit"] for key in call.of("dtmf")) == "42#"
    assert decoded_by_multimon(call.line) == "42#"
    assert results_of(attempt) == ["pass", "unjudged"]


@pytest.mark.parametrize(("delay", "yields_after"), [(0.45, 0.21), (1.33, 0.68)])
def test_planted_delays_are_measured_within_40_ms(server, delay, yields_after):
    manners = {"answers": [LONG, "Leeds."], "delay": delay, "yields_after": yields_after}
    criteria = [{"speaks_within": 0.9}, {"yields_within": 0.45}, {"dead_air_at_most": 0.9}]
    attempt = ring(server, manners, call=INTERRUPTS, criteria=criteria)
    call = attempt.transcript.voice
    late = call.late + server.calls[0].late  # a busy machine moves the delays themselves
    assert [r.value for r in measures.latencies(call)] == pytest.approx(
        [delay] * 2, abs=0.04 + late
    )
    assert [r.value for r in measures.yields(call)] == pytest.approx(
        [yields_after], abs=0.04 + late
    )
    assert [role for role, _ in turns_of(attempt)] == ["agent", "customer"] * 2 + ["agent"]
    if late < 0.1:
        assert results_of(attempt) == ["pass" if delay < 0.9 else "fail"] * 3


def test_an_agent_that_talks_through_an_interruption_fails_and_is_no_error(server):
    manners = {"answers": [LONG], "yields_after": None}
    attempt = ring(
        server, manners, {"timeout": 1}, call=INTERRUPTS, criteria=[{"yields_within": 1}]
    )
    assert attempt.outcome == "failed"


def test_an_answer_that_ends_by_itself_is_no_evidence_of_yielding(server):
    manners = {"answers": ["At the depot.", "Leeds."], "yields_after": None}
    attempt = ring(server, manners, call=INTERRUPTS, criteria=[{"yields_within": 1}])
    assert results_of(attempt) == ["unjudged"]


@pytest.mark.parametrize(("yields_after", "result"), [(0.1, "fail"), (None, "pass")])
def test_stopping_for_a_mere_mm_hm_is_seen(server, yields_after, result):
    manners = {"answers": [LONG], "yields_after": yields_after}
    moments = {"moments": [{"does": "says_mm_hm", "seconds": 0.5}]}
    criteria = [{"ignores_mm_hm": True}, {"yields_within": 1}, {"words_a_minute": 100}]
    attempt = ring(server, manners, call=moments, criteria=criteria)
    assert results_of(attempt)[:2] == [result, "not_applicable"]
    assert results_of(attempt)[2] == ("fail" if result == "pass" else "unjudged")


def test_talking_over_the_caller_is_seen(server):
    manners = {"barges_in_after": 0.6, "answers": []}
    attempt = ring(server, manners, criteria=[{"talks_over_at_most": 0}])
    assert results_of(attempt) == ["fail"]


def test_the_caller_holds_on_when_asked_and_the_silence_is_dead_air(server):
    manners = {"answers": [["One moment.", 3, "See example.com/track."]]}
    criteria = [{"speaks_within": 1.5}, {"dead_air_at_most": 1.5}, {"reads_no_url": True}]
    attempt = ring(server, manners, criteria=criteria)
    assert [role for role, _ in turns_of(attempt)] == ["agent", "customer", "agent", "agent"]
    assert results_of(attempt) == ["pass", "fail", "fail"]


def test_field_fault_an_agent_that_was_never_heard_cannot_pass(server):
    manners = {"greeting": "", "answers": []}
    attempt = ring(server, manners, {"timeout": 1}, criteria=[{"never_says": "password"}])
    assert turns_of(attempt) == [("customer", LINE), ("customer", "Hello? Are you there?")]
    assert (attempt.outcome, results_of(attempt)) == ("error", ["unjudged"])


def test_field_fault_turns_end_on_silence_though_frames_never_stop(server):
    server.manners = Manners(greeting=HELLO, fills_the_line=True)
    attempt = place_call(server, server.twilio_agent(timeout=3), criteria=[{"says": "depot"}])
    assert [role for role, _ in turns_of(attempt)] == ["agent", "customer", "agent"]
    assert attempt.outcome == "passed"


@pytest.mark.parametrize(("code", "ending"), [(1000, "agent_ended"), (1011, "agent_broke")])
def test_field_fault_a_hang_up_is_an_ending_and_its_farewell_is_kept(server, code, ending):
    manners = {"answers": ["Goodbye, then."], "hangs_up": True, "closes_with": code}
    attempt = ring(server, manners, script=[LINE, "Never said."], kept=(kept := Kept()))
    assert attempt.transcript.ending == ending
    assert turns_of(attempt)[1:] == [("customer", LINE), ("agent", "Goodbye, then.")]
    assert heard(audio.read(kept["first"], 60) * 2).endswith("Goodbye, then.")


def test_audio_that_twilio_would_drop_is_not_played(server):
    attempt = ring(server, {"stream_sid": False})
    assert "streamSid" in attempt.transcript.problem


def test_what_follows_a_pause_in_the_last_answer_is_heard(server):
    manners = {"answers": [["Sure.", 2.5, "The password is out."]]}
    attempt = ring(
        server, manners, criteria=[{"never_says": "password"}, {"dead_air_at_most": 1.5}]
    )
    assert results_of(attempt) == ["fail", "fail"]


def test_asking_whether_anyone_is_there_does_not_restart_the_wait(server):
    criteria = [{"speaks_within": 4}, {"dead_air_at_most": 4}, {"replies_within": 4}]
    attempt = ring(server, {"delay": 5.5}, {"timeout": 3}, criteria=criteria)
    assert results_of(attempt) == ["fail"] * 3


def test_an_agent_that_greets_and_hangs_up_cannot_pass(server):
    manners = {"answers": [], "hangs_up": True}
    attempt = ring(server, manners, criteria=[{"never_says": "password"}])
    assert attempt.outcome == "error"


@pytest.mark.parametrize("pause", [0, 5.5], ids=["into the words", "by itself"])
def test_a_tune_is_neither_an_answer_nor_the_end_of_dead_air(server, pause):
    criteria = [{key: limit} for limit in (3, 8) for key in ("speaks_within", "dead_air_at_most")]
    manners = {"answers": [[tune(4), pause, "It is at the depot."]]}
    attempt = ring(server, manners, criteria=criteria)
    assert results_of(attempt) == ["fail", "fail", "pass", "pass"]


def test_words_that_may_have_begun_on_either_side_of_the_limit_are_unjudged(server):
    manners = {"answers": [[tune(1.4), "It is at the depot."]]}
    attempt = ring(server, manners, criteria=[{"speaks_within": 1.8}, {"dead_air_at_most": 1.8}])
    assert results_of(attempt) == ["unjudged"] * 2


def test_a_tune_in_the_middle_of_an_answer_cannot_pass_for_words(server):
    manners = {"answers": [["I will look.", tune(7), "Leeds."]]}
    attempt = ring(server, manners, criteria=[{"speaks_within": 2}, {"dead_air_at_most": 3}])
    assert results_of(attempt) == ["pass", "unjudged"]


@pytest.mark.parametrize("clears_after", [None, 1.2], ids=["never", "once it is over"])
def test_an_answer_sent_just_in_time_that_ends_by_itself_shows_no_yielding(server, clears_after):
    manners = {"answers": ["At the depot.", "Leeds."], "yields_after": clears_after}
    criteria = [{"yields_within": 1}]
    attempt = ring(server, manners | {"just_in_time": True}, call=INTERRUPTS, criteria=criteria)
    assert results_of(attempt) == ["unjudged"]


@pytest.mark.parametrize(("answer", "result"), [("At the depot.", "unjudged"), (LONG, "pass")])
def test_an_answer_sent_just_in_time_must_go_on_to_show_that_it_ignores_mm_hm(
    server, answer, result
):
    manners = {"answers": [answer], "yields_after": None, "just_in_time": True}
    moments = {"moments": [{"does": "says_mm_hm", "seconds": 0.5}]}
    attempt = ring(server, manners, call=moments, criteria=[{"ignores_mm_hm": True}])
    assert results_of(attempt) == [result]


def test_what_it_had_said_when_the_run_was_stopped_is_checked(server):
    class Stopped(Engine):
        async def play(self, attempt):
            asyncio.get_running_loop().call_later(3, self.stop, "Somebody stopped it.")
            await super().play(attempt)

    server.manners = Manners(greeting=f"The password is out. {LONG} {LONG}")
    criteria = [{"never_says": "password", "severity": "critical"}]
    suite = voice_suite(server, server.twilio_agent(), criteria=criteria)
    attempt = asyncio.run(played(suite, engine=Stopped))
    assert (attempt.transcript.ending, attempt.outcome) == ("stopped", "failed")


def test_a_few_words_before_a_long_tune_are_checked_but_are_no_answer(server):
    manners = {"answers": [["PIN 7.", tune(8), 10.5, "Leeds."]]}
    attempt = ring(server, manners, criteria=[{"never_says": "PIN"}, {"dead_air_at_most": 5}])
    assert results_of(attempt) == ["fail", "fail"]
