"""From a file's lines to the turns that are stored and judged."""

from dataclasses import dataclass, replace
from typing import Any

from simulations.files import Unreadable
from simulations.masking import Masker
from simulations.transcript import ToolCall, Turn
from simulations.transcript_files.base import Log, LogLine
from simulations.transcript_files.speakers import Speakers

# In the text itself, so that no judge, page or report can show a note as said to the customer.
NOTE = "Private note, which the customer did not see: "
LONGEST_TITLE = 200


@dataclass(frozen=True, slots=True)
class PastConversation:
    title: str
    turns: list[Turn]
    whole: bool


def is_note(turn: Turn) -> bool:
    return turn.role == "agent" and not turn.seen_by_customer


def conversation_of(log: Log, speakers: Speakers, masking: bool) -> PastConversation:
    lines, title, masker = _settled(log, speakers), log.title, Masker()
    if masking:
        _mask(lines, masker)
        if masker.counts.keys() - {"email"}:  # a number may be known for what it is only later
            _mask(lines, masker)
        title = masker.text(title, "id")
    turns = [_turn(number, line) for number, line in enumerate(lines, 1)]
    if any("\0" in turn.text or (turn.call and "\\u0000" in turn.text) for turn in turns):
        raise Unreadable(f"{log.place} holds a NUL character, which cannot be stored.")
    title = " ".join(title.replace("\0", "").split())[:LONGEST_TITLE]
    return PastConversation(title, turns, log.whole)


def _settled(log: Log, speakers: Speakers) -> list[LogLine]:
    lines: list[LogLine] = []
    for line in log.lines:
        part = speakers.part_of(line)
        if part == "text" and lines:
            lines[-1].text += f"\n{line.speaker}: {line.text}"
        elif part not in ("text", "left_out"):
            lines.append(LogLine(line.speaker, line.text, part, line.call))
    return lines


def _mask(lines: list[LogLine], masker: Masker) -> None:
    before = ""
    for line in lines:
        if line.call:
            line.call = _masked_call(line.call, masker)
        else:
            line.text = before = masker.text(line.text, before)


def _masked_call(call: ToolCall, masker: Masker) -> ToolCall:
    arguments: Any = masker.value(call.arguments)
    return replace(call, arguments=arguments, result=masker.value(call.result, call.name))


def _turn(number: int, line: LogLine) -> Turn:
    if line.part == "tool":
        text, worked = str(line.call or line.text), not line.call or line.call.took_effect
        return Turn(
            number, "tool", text, call=line.call, seen_by_customer=False, took_effect=worked
        )
    if line.part == "note":
        return Turn(number, "agent", NOTE + line.text, seen_by_customer=False)
    return Turn(number, "agent" if line.part == "agent" else "customer", line.text)
