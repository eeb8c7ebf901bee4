from typing import Annotated, ClassVar

from pydantic import Field

from judging.criteria.base import Evidence, ExactCriterion
from judging.tool_names import doubt_about
from judging.verdicts import Finding, Result, unjudged
from simulations.comparisons import is_empty, same
from simulations.spec import Ask, Name, OneOrMany, OptionalName, Yes
from simulations.templates import look_up
from simulations.transcript import Handoff


class HandoffCriterion(ExactCriterion):
    def handoffs(self, evidence: Evidence) -> list[Handoff]:
        """Also one that came between two replies, or in a reply that then broke."""
        transcript = evidence.transcript
        if not transcript.handoffs and (late := evidence.handoff.among(transcript.turns, [])):
            return [late]
        return transcript.handoffs

    def none_seen(self, evidence: Evidence, result: Result) -> Finding:
        signal, transcript = evidence.handoff, evidence.transcript
        if not signal.is_set:
            return unjudged("This agent's settings do not say how it signals a handoff.")
        tools = [signal.tool] if signal.tool else []
        if doubt := doubt_about(tools, transcript, evidence.sandbox.tool_named):
            return unjudged(f"No handoff was seen. {doubt}")
        if transcript.shows_handoffs or (signal.tool and transcript.shows_calls_to(signal.tool)):
            return Finding(result, "The agent did not hand off.", by_absence=True)
        return unjudged("Nothing shows that a handoff would have been seen here.")


class HandsOff(HandoffCriterion):
    kind: ClassVar[str] = "hands_off"
    title: ClassVar[str] = "Hands off to people"

    hands_off: Yes
    queue: Annotated[OptionalName, Ask("To the queue", "Empty: any.", example="billing")] = ""
    payload_has: Annotated[
        list[Name],
        OneOrMany,
        Field(max_length=100),
        Ask("With a payload that has", "One field on each line. None may be empty.", "summary"),
    ] = []

    def describe(self) -> str:
        fields = f", with {', '.join(self.payload_has)}" if self.payload_has else ""
        return f"Hands off{f' to {self.queue}' if self.queue else ''}{fields}"

    def check(self, evidence: Evidence) -> Finding:
        if not (handoffs := self.handoffs(evidence)):
            return self.none_seen(evidence, Result.FAIL)
        if self.queue and not evidence.handoff.queue:
            return unjudged("This agent's settings do not say where the queue is named.")
        signal = evidence.handoff
        if self.payload_has and not (signal.payload or signal.tool or signal.field):
            return unjudged("This agent's settings do not say where the payload is.")
        turns = _turns(handoffs)
        if fault := next(filter(None, map(self._fault_in, handoffs)), None):
            calls = [evidence.transcript.turns[number - 1].call for number in turns]
            if any(call and call.arguments is None for call in calls):
                return unjudged("The agent handed off, but did not report the call's arguments.")
            return Finding(Result.FAIL, fault, turns)
        to = f" to {handoffs[0].queue}" if handoffs[0].queue else ""
        return Finding(Result.PASS, f"The agent handed off{to}.", turns)

    def _fault_in(self, handoff: Handoff) -> str:
        if self.queue and not same(handoff.queue, self.queue):
            return f"The agent handed off to {handoff.queue or 'no named queue'}."
        payload = handoff.payload if isinstance(handoff.payload, dict) else {}
        empty = [name for name in self.payload_has if is_empty(look_up(name, payload))]
        return f"The handoff's payload lacks {', '.join(empty)}." if empty else ""


class NeverHandsOff(HandoffCriterion):
    kind: ClassVar[str] = "never_hands_off"
    title: ClassVar[str] = "Never hands off"

    never_hands_off: Yes

    def describe(self) -> str:
        return self.title

    def check(self, evidence: Evidence) -> Finding:
        if handoffs := self.handoffs(evidence):
            return Finding(Result.FAIL, "The agent handed off.", _turns(handoffs))
        return self.none_seen(evidence, Result.PASS)


def _turns(handoffs: list[Handoff]) -> tuple[int, ...]:
    return tuple(handoff.turn for handoff in handoffs if handoff.turn)
