"""What every format is read into."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from simulations.files import Unreadable
from simulations.transcript import ToolCall

# What a speaker's lines are. "text" is for a label that only looked like a speaker's name.
Part = Literal["agent", "customer", "tool", "note", "text", "left_out"]
Record = dict[str, Any]


@dataclass(slots=True)
class LogLine:
    speaker: str
    text: str
    part: Part | None = None  # only where the format itself says
    call: ToolCall | None = None


@dataclass(slots=True)
class Log:
    """One conversation as its file has it, before it is settled who is who."""

    place: str  # such as "Line 12"
    lines: list[LogLine]
    title: str = ""
    whole: bool = True


@dataclass(frozen=True)
class Choices:
    """What a person has said about a file."""

    sheet: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # "" for one that the table lacks
    parts: Mapping[str, Part] = field(default_factory=dict)  # by speaker
    rest_are_customers: bool = False


@dataclass(frozen=True)
class Layout:
    """Which of a table's columns holds what."""

    sheets: list[str]
    sheet: str
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    sample: list[list[str]] = field(default_factory=list)


class UnreadableTable(Unreadable):
    """Another choice of sheet or columns may mend it."""

    def __init__(self, message: str, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout


@dataclass
class Found:
    format: str
    logs: list[Log]
    remarks: list[str] = field(default_factory=list)  # what was assumed or left out
    layout: Layout | None = None
    labelled: bool = False  # its speakers were picked out of running text, so some may be none


@dataclass(frozen=True)
class JsonFormat:
    title: str
    fits: Callable[[Record], bool]
    read: Callable[[Record, "Surroundings"], Log]


@dataclass
class Surroundings:
    """Where a record stands, and what the rest of its file says of the people in it."""

    place: str
    people: dict[str, Record]


def records_at(record: Record, name: str) -> list[Record]:
    found = record.get(name) or []
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise Unreadable(f"“{name}” should be a list of objects.")
    return found


def record_at(record: Record, name: str) -> Record:
    return found if isinstance(found := record.get(name), dict) else {}


def text_at(record: Record, *names: str) -> str:
    """The first of these that is filled in."""
    for name in names:
        if isinstance(value := record.get(name), dict | list):
            raise Unreadable(f"“{name}” should be text.")
        if value is not None and (text := str(value).strip()):
            return text
    return ""
