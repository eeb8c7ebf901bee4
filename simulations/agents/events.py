"""What an agent does, as its connection tells it."""

from dataclasses import dataclass

from pydantic import JsonValue

from simulations.transcript import ToolCall


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    first_token_at: float | None = None  # by the line's clock, if the reply was streamed


@dataclass(frozen=True, slots=True)
class Replied:
    """A whole reply as JSON, after the events read from it. A handoff's field is sought in it."""

    document: JsonValue


@dataclass(frozen=True, slots=True)
class ToolsVisible:
    """Proof that calls to these tools can be seen, without which their absence shows nothing."""

    names: frozenset[str]


@dataclass(frozen=True, slots=True)
class HungUp:
    pass


# A ToolCall is one that the agent reports. Those run on `line.sandbox` are recorded by it.
Event = Said | ToolCall | Replied | ToolsVisible | HungUp
