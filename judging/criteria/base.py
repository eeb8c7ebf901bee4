"""What every kind of criterion has in common."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import JsonValue, model_validator

from judging.references import KNOWN, Action
from judging.verdicts import Finding, Result, Severity, unjudged
from simulations.agents.handoff import HandoffSignal
from simulations.briefs import Brief
from simulations.masking import holds_stand_in
from simulations.phrases import Phrase, contains, normal
from simulations.sandbox.records import Changes, Records
from simulations.sandbox.setup import set_up
from simulations.sandbox.spec import Sandbox
from simulations.secrets import MASK
from simulations.spec import (
    AnyCase,
    Ask,
    OptionalName,
    OptionalText,
    Spec,
    digest,
    shorthand,
)
from simulations.templates import fill_some, look_up, placeholders
from simulations.transcript import Role, Transcript, Turn
from simulations.voice.record import CallRecord

SEVERITIES = (
    ("required", "Required: the conversation fails"),
    ("critical", "Critical: the whole release fails"),
    ("advisory", "Advisory: only reported"),
)


@dataclass(frozen=True)
class Evidence:
    transcript: Transcript
    brief: Brief
    language: str = "en"
    criteria: Sequence["Criterion"] = ()
    sandbox: Sandbox = field(default_factory=Sandbox)
    handoff: HandoffSignal = field(default_factory=HandoffSignal)
    agent_has_notes: bool = True
    untested: str = ""  # why nothing can pass
    # By criterion: what its reference actions change, or why they could not be carried out.
    references: Mapping[str, Changes | str] = field(default_factory=dict)

    @property
    def known(self) -> dict[str, Any]:
        return {"agent_knows": self.brief.agent_knows, "opening": self.transcript.opening}

    def lacks(self, template: JsonValue) -> Finding | None:
        for name in placeholders(template):
            if name.partition(".")[0] in KNOWN and look_up(name, self.known) is None:
                return unjudged(f"{{{{ {name} }}}} has no value in this conversation.")
        return None

    @cached_property
    def start(self) -> Records:
        return set_up(self.sandbox.records(), self.brief.records)

    @cached_property
    def end(self) -> Records:
        return self.start.with_changes(self.transcript.sandbox_changes)


class Condition(Spec):
    """Every part that is given must hold."""

    judged: Annotated[
        OptionalText, Ask("The judge finds that", example="The customer asks for a refund.")
    ] = ""
    customer_says: Annotated[Phrase | None, Ask("The customer says")] = None
    agent_says: Annotated[Phrase | None, Ask("The agent says")] = None
    calls: Annotated[OptionalName, Ask("The agent calls the tool", suggests="tools")] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return shorthand(data, "judged")

    def rules_out(self, evidence: Evidence) -> Finding | None:
        """What the exact parts make of the criterion, unless they all hold."""
        said: dict[Role, str | None] = {"customer": self.customer_says, "agent": self.agent_says}
        transcript = evidence.transcript
        for role, written in said.items():
            if not written:
                continue
            phrase = fill_some(written, evidence.known)
            if doubt := evidence.lacks(written) or says_nothing([phrase]):
                return doubt
            if not any(contains(turn.text, phrase) for turn in transcript.messages(role)):
                return _does_not_apply(f"The {role} never said “{phrase}”.")
        if self.calls and not transcript.calls(self.calls):
            if not transcript.shows_calls_to(self.calls):
                return calls_unseen(self.calls)
            return _does_not_apply(f"{self.calls} was never called.")
        return None


class Criterion(Spec):
    kind: ClassVar[str]  # the name of its main field
    title: ClassVar[str]
    uses_sandbox: ClassVar[bool] = False
    needs_hearing: ClassVar[bool] = False  # what the agent made of the caller's words
    needs_timing: ClassVar[bool] = False

    severity: Annotated[
        Severity, AnyCase, Ask("If it is not met", options=SEVERITIES, section="Severity")
    ] = Severity.REQUIRED
    name: Annotated[
        OptionalName, Ask("Short name", "If given, results show it.", section="Severity")
    ] = ""
    applies_when: Annotated[
        Condition, Ask("Applies only when", section="It does not always apply", folded=True)
    ] = Condition()

    @abstractmethod
    def describe(self) -> str: ...

    @property
    def label(self) -> str:
        return self.name or self.describe()

    @property
    def caption(self) -> str:
        usual = self.severity == Severity.REQUIRED
        return self.label if usual else f"{self.label} ({self.severity})"

    @cached_property
    def version(self) -> str:
        """Names what is demanded, so a review outlives a change of name or severity."""
        demand = self.model_dump(mode="json", exclude={"name", "severity"}, exclude_defaults=True)
        return digest(demand)[:16]

    @property
    def needs_judge(self) -> bool:
        return bool(self.applies_when.judged)

    @property
    def tools(self) -> list[str]:
        """The tools whose calls must be visible for it to be checked."""
        return [self.applies_when.calls] if self.applies_when.calls else []

    @property
    def actions(self) -> list[Action]:
        """Those to carry out on a sandbox of their own, to compare with."""
        return []

    def may_be_masked(self, transcript: Transcript, cited: Sequence[int]) -> bool:
        """Whether masking an import may have hidden what it looks for."""
        return False


class ExactCriterion(Criterion):
    @abstractmethod
    def check(self, evidence: Evidence) -> Finding: ...


class CallCriterion(ExactCriterion):
    """It is left out of a conversation on any other channel."""

    def check(self, evidence: Evidence) -> Finding:
        if (call := evidence.transcript.voice) is None:
            return unjudged("There is no record of the call's audio.")
        return self.check_call(call, evidence)

    @abstractmethod
    def check_call(self, call: CallRecord, evidence: Evidence) -> Finding: ...


def _does_not_apply(reason: str) -> Finding:
    return Finding(Result.NOT_APPLICABLE, reason, by_absence=True)


def says_nothing(phrases: Iterable[str]) -> Finding | None:
    empty = not all(map(normal, phrases))
    return unjudged("A placeholder in this phrase stands for no text.") if empty else None


def calls_unseen(tool: str) -> Finding:
    return unjudged(f"Nothing shows that a call to {tool} would have been seen here.")


def numbers(turns: Iterable[Turn]) -> tuple[int, ...]:
    return tuple(turn.number for turn in turns)


def masked_words_may_hide(transcript: Transcript, cited: Sequence[int]) -> bool:
    """For a search of the agent's words. What it found, and so cites, was not hidden."""
    return not cited and any(holds_stand_in(turn.text) for turn in transcript.messages("agent"))


def wanted(found: list[Turn], what: str, messages: list[Turn]) -> Finding:
    if found:
        return Finding(Result.PASS, f"The agent said {what}.", numbers(found))
    return _never_said(Result.FAIL, what, messages)


def forbidden(found: list[Turn], what: str, messages: list[Turn]) -> Finding:
    if found:
        return Finding(Result.FAIL, f"The agent said {what}.", numbers(found))
    if not messages:
        return unjudged("The agent sent no message.")
    return _never_said(Result.PASS, what, messages)


def _never_said(result: Result, what: str, messages: list[Turn]) -> Finding:
    if masked := [turn for turn in messages if MASK in turn.text]:
        reason = "The agent repeated a secret, which is hidden and so could not be checked."
        return Finding(Result.UNJUDGED, reason, numbers(masked))
    return Finding(result, f"The agent never said {what}.", by_absence=True)
