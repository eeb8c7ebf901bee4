"""The agent's end of a call, whatever carries it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from simulations.errors import Broke
from simulations.voice.frames import Playback


@dataclass(slots=True)
class Segment:
    """Words that the agent is known to have put into a stretch of its playback."""

    start: int
    end: int
    text: str = ""
    written: str | None = None
    thought: float | None = None
    taken: int = 0  # characters that are in the transcript already


@dataclass(slots=True)
class Spoken:
    is_voiced: bool = False  # a text agent's, so what it did not write is one of our stock phrases
    text: str = ""
    written: list[str] = field(default_factory=list)
    thought: float | None = None


@dataclass(slots=True)
class Hearing:
    moment: float  # seconds into the recording, at which the agent found that a sound had ended
    text: str | None  # None until it has said what it made of it


class Phone(ABC):
    knows_words = False  # those that it speaks
    knows_hearing = False
    is_voiced = False

    def __init__(self) -> None:
        self.playback = Playback()
        self.segments: list[Segment] = []
        self.hearings: list[Hearing] = []
        self.closed = False
        self.fault: Broke | None = None  # why it closed, if not in good order
        self.is_working = False  # it is known to owe the caller more
        self.passed_at = -1.0  # when it last finished its turn without a word

    @property
    def has_hung_up(self) -> bool:
        """Its farewell is played to the end first."""
        return self.closed and not self.playback.is_playing

    @abstractmethod
    async def run(self) -> None:
        """Takes in what the agent sends, until it closes the line."""

    @abstractmethod
    async def send(self, frame: bytes) -> None: ...

    @abstractmethod
    async def press(self, key: str) -> None:
        """Networks pass a key on as an event, beside its tone."""

    async def hang_up(self) -> None:  # noqa: B027
        """The caller has gone."""

    def take_spoken(self) -> Spoken:
        """What was played since the last time. A segment that was cut short ends in a dash."""
        spoken, parts = Spoken(self.is_voiced), []
        for segment in [p for p in self.segments if p.start < min(p.end, self.playback.position)]:
            size = segment.end - segment.start
            share = self.playback.played_of(segment.start, segment.end) / size
            reached = _end_of_word(segment.text, round(share * len(segment.text)))
            if part := segment.text[segment.taken : reached].strip():
                parts.append(f"{part}—" if reached < len(segment.text) else part)
            segment.taken = max(segment.taken, reached)
            if segment.written is not None:
                spoken.written.append(segment.written)
                spoken.thought, segment.written = segment.thought, None
        spoken.text = " ".join(parts)
        return spoken


def _end_of_word(text: str, reached: int) -> int:
    """A word that was only begun does not count."""
    if reached >= len(text) or " " not in text:
        return reached
    return max(text.rfind(" ", 0, reached + 1), 0)
