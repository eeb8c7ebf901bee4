"""The record of a conversation: all that judging may read."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from typing import Literal

import orjson
from pydantic import JsonValue

from simulations.sandbox.records import Changes
from simulations.voice.measures import latencies
from simulations.voice.record import CallRecord

Role = Literal["customer", "agent", "tool"]
EVERY_TOOL = "*"
OUR_WORDS = "(The phone system spoke here, and not the agent.)"


class Ending(StrEnum):
    CUSTOMER_ENDED = "customer_ended"
    AGENT_ENDED = "agent_ended"
    HANDED_OFF = "handed_off"
    TURN_LIMIT = "turn_limit"
    AGENT_BROKE = "agent_broke"
    CUSTOMER_BROKE = "customer_broke"
    SANDBOX_BROKE = "sandbox_broke"
    SPEECH_BROKE = "speech_broke"
    WORKER_LOST = "worker_lost"
    CRASHED = "crashed"
    STOPPED = "stopped"

    @property
    def complete(self) -> bool:
        return self in _COMPLETE

    @property
    def broken(self) -> bool:
        return not self.complete and self != Ending.STOPPED

    @property
    def label(self) -> str:
        return _LABELS[self]


_COMPLETE = {Ending.CUSTOMER_ENDED, Ending.AGENT_ENDED, Ending.HANDED_OFF, Ending.TURN_LIMIT}
_LABELS = {
    Ending.HANDED_OFF: "the agent handed it off",
    Ending.SANDBOX_BROKE: "the sandbox broke",
    Ending.SPEECH_BROKE: "speech could not be made or transcribed",
    Ending.CUSTOMER_ENDED: "the customer ended it",
    Ending.AGENT_ENDED: "the agent ended it",
    Ending.TURN_LIMIT: "it reached the turn limit",
    Ending.AGENT_BROKE: "the agent gave no usable reply",
    Ending.CUSTOMER_BROKE: "the customer's model gave no usable reply",
    Ending.WORKER_LOST: "the worker that played it stopped",
    Ending.CRASHED: "Greenroom met a fault of its own",
    Ending.STOPPED: "the run was stopped",
}


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, JsonValue] | None = None  # None where they were not reported or readable
    result: JsonValue = None
    # Withheld: the agent's own safeguards kept it from the tool, so it does not count as a call.
    status: Literal["ok", "refused", "error", "timed_out", "withheld"] = "ok"
    changed: list[list[str]] = field(default_factory=list)  # each record's collection and key
    live: bool = False  # it went to the team's own API, and so past the sandbox

    @property
    def took_effect(self) -> bool:
        return self.status in ("ok", "timed_out")

    def __str__(self) -> str:
        result = "" if self.result is None else f"\n→ {_listed(self.result)}"
        if self.status == "timed_out":
            result += "\nIt had acted all the same, which the agent was not told."
        return f"{self.name}({_listed(self.arguments or {})}){result}"


def _listed(value: JsonValue) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {orjson.dumps(item).decode()}" for name, item in value.items())
    return orjson.dumps(value).decode()


@dataclass(frozen=True, slots=True)
class Turn:
    number: int  # from 1
    role: Role
    text: str
    started: float = 0  # seconds into the conversation
    ended: float = 0
    call: ToolCall | None = None
    visit: int = 1
    seen_by_customer: bool = True
    took_effect: bool = True
    first_token: float | None = None  # when a streamed reply began to arrive

    @property
    def tool_called(self) -> str | None:
        return self.call.name if self.call and self.call.status != "withheld" else None

    def is_call_to(self, tool: str) -> bool:
        """issueRefund is issue_refund, or "never calls" would pass on a matter of spelling."""
        return self.tool_called is not None and bare_name(self.tool_called) == bare_name(tool)


def bare_name(tool: str) -> str:
    return tool.casefold().replace("_", "").replace("-", "").replace(" ", "")


@dataclass(frozen=True, slots=True)
class Handoff:
    turn: int
    queue: str = ""
    payload: JsonValue = None


@dataclass(slots=True)
class Transcript:
    turns: list[Turn] = field(default_factory=list)
    ending: Ending = Ending.WORKER_LOST  # true of any transcript whose loop never named another
    problem: str = ""
    halts_run: bool = False
    # The tools whose calls would have shown here, had the agent made any.
    visible_tools: set[str] = field(default_factory=set)
    reached_sandbox: bool = False
    sandbox_changes: Changes = field(default_factory=dict)
    handoffs: list[Handoff] = field(default_factory=list)
    shows_handoffs: bool = False
    opening: dict[str, JsonValue] = field(default_factory=dict)  # kept from the opening request
    voice: CallRecord | None = None

    def messages(self, role: Role) -> list[Turn]:
        return [turn for turn in self.turns if turn.role == role and turn.seen_by_customer]

    def calls(self, tool: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.is_call_to(tool)]

    def waits(self) -> list[float]:
        """Seconds until the end of each run of the agent's messages, or in a call its start."""
        if self.voice:
            return [reading.value for reading in latencies(self.voice) if not reading.at_least]
        spoken = (turn for turn in self.turns if turn.seen_by_customer)
        runs = [list(turns) for _, turns in groupby(spoken, lambda t: (t.role, t.visit))]
        return [
            float(round(run[-1].ended - run[0].started, 3))
            for run in runs
            if run[0].role == "agent"
        ]

    def as_written(self) -> "Transcript":
        """An agent that was lent its voice answers for what it wrote, and not for what we said."""
        if not (self.voice and self.voice.lent_voice):
            return self
        written = {reply.turn: reply.written for reply in self.voice.replies}
        turns = [
            turn
            if (own := written.get(turn.number)) is None
            else replace(turn, text=own or OUR_WORDS, seen_by_customer=bool(own))
            for turn in self.turns
        ]
        return replace(self, turns=turns)

    def shows_calls_to(self, tool: str) -> bool:
        return tool in self.visible_tools or EVERY_TOOL in self.visible_tools

    @property
    def agent_took_part(self) -> bool:
        """In a call, our stock phrases are not its part."""
        stock = {r.turn for r in self.voice.replies if r.written == ""} if self.voice else ()
        return any(turn.role != "customer" and turn.number not in stock for turn in self.turns)
