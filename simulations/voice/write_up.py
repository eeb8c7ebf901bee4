"""From what happened on the line to the record of a call."""

from collections.abc import Callable
from typing import NamedTuple

from simulations.voice import audio
from simulations.voice.caller import Caller, Made
from simulations.voice.ear import Burst, Ear
from simulations.voice.phone import Phone
from simulations.voice.record import CallRecord, Reply, Utterance, Wait
from simulations.voice.wire import Wire


class Ends(NamedTuple):
    """Those of one visit's call."""

    caller: Caller
    ear: Ear
    phone: Phone


def write_up(
    wire: Wire, visits: list[Ends], seed: int, lent_voice: bool, scrub: Callable[[str], str]
) -> CallRecord:
    return CallRecord(
        seconds=wire.now,
        seed=seed,
        lent_voice=lent_voice,
        utterances=[u for c, _, phone in visits for u in utterances_of(c.made, phone, scrub)],
        replies=[_reply(burst) for _, ear, _ in visits for burst in ear.replies],
        sounds=[sound for _, ear, _ in visits for sound in ear.sounds],
        wordless=[span for _, ear, _ in visits for span in ear.wordless],
        waits=[Wait(s.start, s.end, at.number) for c, _, _ in visits for s, at in c.waits],
        skipped=[moment.caption for caller, _, _ in visits for moment in caller.skipped],
        late=round(wire.late, 3),
        peaks=[audio.peaks(track).hex() for track in (wire.caller, wire.agent)],
    )


def utterances_of(
    made: list[Made], phone: Phone, scrub: Callable[[str], str] = str
) -> list[Utterance]:
    """Whatever the agent heard belongs to the last sound that the caller had begun by then."""
    utterances = []
    for own, following in zip(made, [*made[1:], None], strict=True) if made else ():
        until = following.start if following else float("inf")
        texts = [h.text for h in phone.hearings if own.start < h.moment <= until]
        is_known = phone.knows_hearing and None not in texts and own.act != "mm_hm"
        heard = scrub(" ".join(filter(None, texts))) if is_known else None
        about = scrub(own.text), own.act, own.reservation.number, own.over_agent, heard
        utterances.append(Utterance(own.start, own.end, *about))
    return utterances


def _reply(burst: Burst) -> Reply:
    spoken = burst.spoken
    written = "\n\n".join(spoken.written) if spoken and spoken.is_voiced else None
    thought = spoken.thought if spoken else None
    return Reply(burst.start, burst.end, burst.reservation.number, burst.heard, written, thought)
