"""ShareGPT: `conversations` of `from` and `value`, with LLaMA-Factory's tool calls."""

from simulations.files import Unreadable
from simulations.transcript_files.base import (
    JsonFormat,
    Log,
    LogLine,
    Part,
    Record,
    Surroundings,
    records_at,
    text_at,
)
from simulations.transcript_files.calls import LoggedCalls, parsed

_PARTS: dict[str, Part] = {"human": "customer", "gpt": "agent", "system": "left_out"}


def _fits(record: Record) -> bool:
    said = record.get("conversations")
    return isinstance(said, list) and any(isinstance(m, dict) and "from" in m for m in said)


def _read(record: Record, around: Surroundings) -> Log:
    lines: list[LogLine] = []
    calls = LoggedCalls(lines)
    for number, message in enumerate(records_at(record, "conversations"), 1):
        if not (speaker := text_at(message, "from")) or "value" not in message:
            raise Unreadable(f"Message {number} needs both “from” and “value”.")
        if speaker.lower() == "function_call":
            made = parsed(message["value"])
            for call in made if isinstance(made, list) else [made]:
                calls.add(call)
        elif speaker.lower() in ("observation", "function_response", "tool"):
            calls.answer(None, message["value"])
        else:
            lines.append(LogLine(speaker, text_at(message, "value"), _PARTS.get(speaker.lower())))
    return Log(around.place, lines, text_at(record, "id"))


FORMAT = JsonFormat("ShareGPT", _fits, _read)
