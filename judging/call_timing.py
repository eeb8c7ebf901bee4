"""What the judge is told of a call, beyond its words."""

from typing import Any

from simulations.transcript import Transcript
from simulations.voice import measures
from simulations.voice.record import CallRecord

ABOUT = (
    'This was a phone call. "at" gives the seconds at which a turn began and ended. "agent_heard" '
    'and "customer_heard" show what the other side made of it, where that differs: the customer '
    "could answer only what it heard. Text that ends in a dash was cut off."
)
LENT = (
    " This agent only writes, and was lent a voice: its turns are shown as it wrote them, and the "
    'timing is not its own. A criterion about timing, pace or interruptions is "unclear".'
)


def about(call: CallRecord) -> str:
    return ABOUT + LENT if call.lent_voice else ABOUT


def timing_of(transcript: Transcript, call: CallRecord) -> dict[int, dict[str, Any]]:
    """By the turn's number."""
    texts = {turn.number: turn.text for turn in transcript.turns}
    notes: dict[int, dict[str, Any]] = {
        turn.number: {"at": [round(turn.started, 1), round(turn.ended, 1)]}
        for turn in transcript.turns
    }
    for own in call.utterances:
        if own.act != "mm_hm" and own.heard not in (None, own.text):
            notes[own.turn]["agent_heard"] = own.heard
    for reply in call.replies:
        if reply.heard != texts[reply.turn]:
            notes[reply.turn]["customer_heard"] = reply.heard
    stops = measures.yields(call)
    for name, measurements in (
        ("seconds_of_silence_before", [r for r in measures.latencies(call) if not r.at_least]),
        ("interrupted_and_agent_fell_silent_after", [r for r in stops if not r.at_least]),
        ("interrupted_and_agent_stopped_or_finished_after", [r for r in stops if r.at_least]),
        ("seconds_over_the_customer", measures.talk_overs(call)),
    ):
        for measurement in measurements:
            notes[measurement.turn][name] = measurement.value
    for own, stopped in measures.mm_hms(call):
        if own.turn and stopped is not None:
            notes[own.turn]["stopped_for_an_mm_hm"] = stopped
    return notes
