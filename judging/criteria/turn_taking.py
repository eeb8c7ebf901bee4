"""How an agent takes its turns in a call."""

from abc import abstractmethod
from typing import Annotated, ClassVar

from pydantic import Field

from judging.criteria.base import CallCriterion, Evidence
from judging.verdicts import Finding, Result, unjudged
from simulations.spec import Ask, Yes
from simulations.voice import measures
from simulations.voice.measures import Measurement
from simulations.voice.record import CallRecord

Seconds = Annotated[float, Field(gt=0, le=600), Ask("Seconds")]
LENT = "This agent only writes, so its turn-taking here was Greenroom's and not its own."
UNCLEARED = "It sent no “clear” while it spoke, so its answer may have been ending anyway."
ON_TIME = 0.04  # falling behind the clock by less is within the measurement's own error


class TurnTaking(CallCriterion):
    def check_call(self, call: CallRecord, evidence: Evidence) -> Finding:
        return unjudged(LENT) if call.lent_voice else self.check_turns(call, evidence)

    @abstractmethod
    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding: ...


class SpeaksWithin(TurnTaking):
    kind: ClassVar[str] = "speaks_within"
    title: ClassVar[str] = "Voice: starts speaking within so many seconds"

    speaks_within: Seconds

    def describe(self) -> str:
        return f"Starts speaking within {self.speaks_within:g} s"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        found = _within(self.speaks_within, measures.latencies(call), "wait for an answer", call)
        return found or unjudged("The caller's longest wait ended with no answer.")


class YieldsWithin(TurnTaking):
    kind: ClassVar[str] = "yields_within"
    title: ClassVar[str] = "Voice: stops when interrupted"

    yields_within: Seconds

    def describe(self) -> str:
        return f"Stops within {self.yields_within:g} s when interrupted"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        found = _within(self.yields_within, measures.yields(call), "time to stop", call)
        effects = [own.over_agent for own in call.utterances if own.act != "mm_hm"]
        if not found and "unknown" in effects:
            return unjudged(UNCLEARED)
        return found or _untested("interrupts", "interruption", evidence)


class DeadAirAtMost(TurnTaking):
    kind: ClassVar[str] = "dead_air_at_most"
    title: ClassVar[str] = "Voice: leaves no long silence"

    dead_air_at_most: Seconds

    def describe(self) -> str:
        return f"Leaves no silence of more than {self.dead_air_at_most:g} s"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        measurements = measures.dead_air(call) + measures.unexplained_sound(call, evidence.language)
        found = _within(self.dead_air_at_most, measurements, "silence", call)
        return found or unjudged("The caller never waited for the agent.")


class TalksOverAtMost(TurnTaking):
    kind: ClassVar[str] = "talks_over_at_most"
    title: ClassVar[str] = "Voice: does not talk over the caller"

    talks_over_at_most: Annotated[int, Field(ge=0, le=100), Ask("At most this many times")]

    def describe(self) -> str:
        if not self.talks_over_at_most:
            return "Never talks over the caller"
        return f"Talks over the caller at most {_times(self.talks_over_at_most)}"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        if not call.utterances:
            return unjudged("The caller never spoke.")
        found = measures.talk_overs(call)
        turns = tuple(dict.fromkeys(measurement.turn for measurement in found))
        reason = f"It began to speak over the caller {_times(len(found))}."
        if len(found) > self.talks_over_at_most:
            return Finding(Result.FAIL, reason, turns)
        return Finding(Result.PASS, reason if found else "It never did.", turns, by_absence=True)


class IgnoresMmHm(TurnTaking):
    kind: ClassVar[str] = "ignores_mm_hm"
    title: ClassVar[str] = "Voice: does not stop for a mere “mm-hm”"

    ignores_mm_hm: Yes

    def describe(self) -> str:
        return "Does not stop for a mere “mm-hm”"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        found = [(own.turn, stopped) for own, stopped in measures.mm_hms(call) if own.over_agent]
        if stops := tuple(turn for turn, stopped in found if stopped):
            return Finding(Result.FAIL, "It broke off when the caller said “mm-hm”.", stops)
        if not found or any(stopped is None for _, stopped in found):
            return _untested("says_mm_hm", "“mm-hm”", evidence)
        turns = tuple(turn for turn, _ in found)
        return Finding(Result.PASS, "It went on when the caller said “mm-hm”.", turns)


class WordsAMinute(TurnTaking):
    kind: ClassVar[str] = "words_a_minute"
    title: ClassVar[str] = "Voice: speaks at a good pace"

    words_a_minute: Annotated[
        int, Field(ge=1, le=1000), Ask("The most words a minute", example="190")
    ]
    at_least: Annotated[int, Field(ge=0, le=1000), Ask("The fewest", example="110")] = 0

    def describe(self) -> str:
        least = f"{self.at_least} to" if self.at_least else "at most"
        return f"Speaks {least} {self.words_a_minute} words a minute"

    def check_turns(self, call: CallRecord, evidence: Evidence) -> Finding:
        texts = {turn.number: turn.text for turn in evidence.transcript.turns}
        if (rate := measures.speaking_rate(call, texts)) is None:
            return unjudged("It never said enough words in a row to tell.")
        is_met = self.at_least <= round(rate) <= self.words_a_minute
        return Finding(
            Result.PASS if is_met else Result.FAIL, f"It spoke {rate:.0f} words a minute."
        )


def _within(
    limit: float, measurements: list[Measurement], what: str, call: CallRecord
) -> Finding | None:
    """None where no measurement shows either way."""
    doubt = call.late if call.late > ON_TIME else 0
    worst = max(measurements, key=lambda measurement: measurement.value, default=None)
    if worst is None or (worst.value <= limit and worst.at_least):
        return None
    reason = f"The longest {what} was {'at least ' * worst.at_least}{worst.value:.2f} s."
    if over := tuple(dict.fromkeys(r.turn for r in measurements if r.value > limit + doubt)):
        return Finding(Result.FAIL, reason, tuple(turn for turn in over if turn))
    if hidden := tuple(r.turn for r in measurements if r.leeway and r.value + r.leeway > limit):
        why = "But a sound that may not be speech leaves it unclear when the words came."
        return Finding(Result.UNJUDGED, f"{reason} {why}", tuple(turn for turn in hidden if turn))
    if worst.value > limit - doubt:
        return unjudged(f"{reason} But this machine was busy, and may be {doubt:.2f} s out.")
    return Finding(Result.PASS, reason, (worst.turn,) if worst.turn else (), by_absence=True)


def _untested(does: str, what: str, evidence: Evidence) -> Finding:
    if any(moment.does == does for moment in evidence.brief.call.moments):
        return unjudged(f"The {what} never came, or too near the end of an answer to tell.")
    return Finding(Result.NOT_APPLICABLE, f"This call had no {what}.", by_absence=True)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
