"""What is kept of a call beside its turns. Times are seconds into its recording."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

# A line is the customer's own move. An aside is planned by the scenario, or says a line again.
# A nudge asks whether anyone is there.
Act = Literal["line", "aside", "nudge", "mm_hm"]
# What became of the agent's audio when the caller made a sound over it. An agent that sends its
# audio just in time, and clears none while it speaks, may have stopped or have finished.
Effect = Literal["cleared", "played_out", "unknown"]


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return round(self.end - self.start, 3)


@dataclass(frozen=True, slots=True)
class Utterance(Span):
    """A sound that the caller made."""

    text: str
    act: Act
    turn: int  # for a "mm-hm", which is no turn, the agent's turn that it fell in
    over_agent: Effect | None = None
    heard: str | None = None  # by the agent, where its hearing is known


@dataclass(frozen=True, slots=True)
class Reply(Span):
    """A stretch of the agent's speech, up to a pause at which the caller could answer."""

    turn: int
    heard: str  # by the caller
    written: str | None = None  # by a text agent, before it was given a voice
    thought: float | None = None  # seconds that the text agent took to write it


@dataclass(frozen=True, slots=True)
class Wait(Span):
    """The line was silent, and the caller was waiting for the agent."""

    turn: int  # the one before it


@dataclass(frozen=True, slots=True)
class CallRecord:
    seconds: float
    seed: int
    # The agent only writes, and is not built here: its ears, voice and turn-taking are ours.
    lent_voice: bool = False
    utterances: list[Utterance] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    sounds: list[Span] = field(default_factory=list)  # the agent's, between its short pauses
    wordless: list[Span] = field(default_factory=list)  # those with no words, such as a tune
    waits: list[Wait] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # the planned moments that never came
    late: float = 0  # the most that this machine fell behind the clock, and so may have mistimed
    peaks: list[str] = field(default_factory=list)  # the caller's and the agent's, as hex bytes
    recorded: bool = False


@dataclass(frozen=True, slots=True)
class Clip(Span):
    """Where an earlier call's recording has the caller saying these words."""

    text: str
    conversation_id: str
    seed: int


class Recordings(Protocol):
    """Where each conversation's WAV file is kept."""

    async def save(self, conversation_id: str, wav: bytes) -> None: ...

    async def load(self, conversation_id: str) -> bytes | None: ...
