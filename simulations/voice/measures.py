"""What a call's record shows of the agent's turn-taking and hearing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from simulations.voice.record import CallRecord, Reply, Span, Utterance
from simulations.voice.words import KEYS, words_in

# An agent that begins this soon after the caller did had not heard it yet.
REACTION = 0.3
# Or this near the end of the caller's words, which it could tell were over.
ANTICIPATION = 0.1
STOPS_WITHIN = 1.0  # of the end of a "mm-hm", if that is why it stopped
FEWEST_WORDS = 5
WORDS_FOUND_WITHIN = 1.0  # where other sound comes first, the words begin within this of `start`
SLOWEST_SPEECH = 1.5  # words a second
_ASKS = ("line", "aside")  # the acts that begin a wait for an answer


class Measurement(NamedTuple):
    turn: int
    value: float
    at: Span
    # It shows no more than that the value was at least this, as when no answer ever came.
    at_least: bool = False
    leeway: float = 0  # how much more it may have been, where other sound hides the words


def latencies(call: CallRecord) -> list[Measurement]:
    """From the end of each of the caller's turns to the first sound of the agent's words."""
    measurements, turns = [], [u for u in call.utterances if u.act in _ASKS]
    for own, following in zip(turns, [*turns[1:], None], strict=True) if turns else ():
        until = following.start if following else call.seconds
        later = [r for r in _audible(call) if r.end > own.end and own.start < r.start < until]
        waited = [wait.end for wait in call.waits if own.end <= wait.start < until]
        if later and later[0].start >= own.end - ANTICIPATION:
            wait = _measurement(later[0].turn, min(own.end, later[0].start), later[0].start)
            measurements.append(_with_leeway(call, wait))
        elif waited and not later:
            measurements.append(_measurement(own.turn, own.end, max(waited), at_least=True))
    return measurements


def yields(call: CallRecord) -> list[Measurement]:
    """From the start of each interruption until the agent was silent."""
    return [
        # Unless it cleared its audio, it may just have had nothing more to say.
        _measurement(own.turn, own.start, _silent_at(call, own), own.over_agent != "cleared")
        for own in call.utterances
        if own.over_agent and own.act != "mm_hm"
    ]


def talk_overs(call: CallRecord) -> list[Measurement]:
    """Each time that the agent began while the caller was speaking, and for how long both did."""
    return [
        _measurement(_turn_at(call, sound, own), sound.start, min(sound.end, own.end))
        for own in call.utterances
        for sound in call.sounds
        if own.act != "mm_hm" and own.start + REACTION < sound.start < own.end - ANTICIPATION
    ]


def mm_hms(call: CallRecord) -> list[tuple[Utterance, bool | None]]:
    """Each with whether the agent stopped for it, or None if it may simply have finished."""
    found: list[tuple[Utterance, bool | None]] = []
    for own in call.utterances:
        if own.act == "mm_hm":
            went_on = _silent_at(call, own) > own.end + STOPS_WITHIN
            stopped = own.over_agent == "cleared"
            found.append((own, stopped if stopped or went_on else None))
    return found


def dead_air(call: CallRecord) -> list[Measurement]:
    """Each time that the caller waited, and heard no words. Its own thinking is none."""
    pauses = [
        _measurement(reply.turn, sound.end, following.start)
        for sound, following in pairwise(call.sounds)
        for reply in call.replies
        if reply.start <= sound.end and following.end <= reply.end
    ]
    waits = [_measurement(wait.turn, wait.start, wait.end) for wait in call.waits]
    joined: list[Measurement] = []
    for own in sorted([*waits, *pauses, *_wordless(call)], key=lambda own: own.at.start):
        if joined and own.at.start <= (last := joined[-1]).at.end:
            joined[-1] = _measurement(last.turn, last.at.start, max(last.at.end, own.at.end))
        else:
            joined.append(own)
    return [_with_leeway(call, own) for own in joined]


def unexplained_sound(call: CallRecord, language: str) -> list[Measurement]:
    """How much longer each reply was than its words can have taken, as with a tune among them."""
    spare = [
        (reply, reply.seconds - len(words_in(reply.heard, language)) / SLOWEST_SPEECH)
        for reply in call.replies
        if reply.written is None  # the voice that we give a text agent only speaks
    ]
    return [Measurement(reply.turn, 0, reply, leeway=over) for reply, over in spare if over > 0]


def speaking_rate(call: CallRecord, texts: dict[int, str]) -> float | None:
    """Words a minute. `texts` holds each turn's words."""
    counted = [(len(texts[r.turn].split()), r.seconds) for r in _audible(call)]
    long_enough = [(words, seconds) for words, seconds in counted if words >= FEWEST_WORDS]
    if not long_enough:
        return None
    return 60 * sum(words for words, _ in long_enough) / sum(s for _, s in long_enough)


def word_errors(call: CallRecord, language: str) -> tuple[float, list[int]] | None:
    """The share of the caller's words that the agent misheard, and the turns in which it did."""
    from rapidfuzz.distance import Levenshtein

    known = [u for u in call.utterances if u.heard is not None and not KEYS.search(u.text)]
    pairs = {u.turn: (words_in(u.text, language), words_in(u.heard or "", language)) for u in known}
    errors = {turn: Levenshtein.distance(said, heard) for turn, (said, heard) in pairs.items()}
    if not (total := sum(len(said) for said, _ in pairs.values())):
        return None
    return sum(errors.values()) / total, [turn for turn, count in errors.items() if count]


def _audible(call: CallRecord) -> list[Reply]:
    return [reply for reply in call.replies if reply.seconds]


def _wordless(call: CallRecord) -> Iterator[Measurement]:
    """Only since the caller's last words, before which it was not waiting."""
    for span in call.wordless:
        before = [own for own in call.utterances if own.act in _ASKS and own.start < span.end]
        if (start := max([span.start, *(own.end for own in before)])) < span.end:
            yield _measurement(before[-1].turn if before else 0, start, span.end)


def _with_leeway(call: CallRecord, wait: Measurement) -> Measurement:
    first_words = {span.end for span in call.wordless} & {reply.start for reply in call.replies}
    return wait._replace(leeway=WORDS_FOUND_WITHIN) if wait.at.end in first_words else wait


def _silent_at(call: CallRecord, own: Span) -> float:
    ends = [sound.end for sound in call.sounds if sound.start < own.end - ANTICIPATION]
    return max([own.start, *ends])


def _turn_at(call: CallRecord, sound: Span, otherwise: Utterance) -> int:
    return next((r.turn for r in call.replies if r.start <= sound.start < r.end), otherwise.turn)


def _measurement(turn: int, start: float, end: float, at_least: bool = False) -> Measurement:
    return Measurement(turn, (span := Span(start, end)).seconds, span, at_least)
