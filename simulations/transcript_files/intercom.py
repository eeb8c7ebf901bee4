"""Conversations as Intercom's API gives them."""

from simulations.transcript_files.base import (
    JsonFormat,
    Log,
    LogLine,
    Part,
    Record,
    Surroundings,
    record_at,
    records_at,
    text_at,
)
from simulations.transcript_files.html_text import said_in

_PARTS: dict[str, Part] = {
    **dict.fromkeys(("user", "lead", "contact"), "customer"),
    **dict.fromkeys(("admin", "bot", "team"), "agent"),
}


def _fits(record: Record) -> bool:
    listed = record.get("type") == "conversation" and "source" in record
    return listed or "conversation_parts" in record


def _read(record: Record, around: Surroundings) -> Log:
    held = record_at(record, "conversation_parts")
    parts = records_at(held or record, "conversation_parts")
    total = held.get("total_count")
    # A list of conversations has only each one's first message, and a long one loses its oldest.
    whole = "conversation_parts" in record and not (isinstance(total, int) and total > len(parts))
    lines = [_line(part) for part in (record_at(record, "source"), *parts)]
    title = text_at(record, "title") or f"Conversation {text_at(record, 'id')}"
    return Log(around.place, lines, title, whole)


def _line(part: Record) -> LogLine:
    author = record_at(part, "author")
    is_note = "note" in text_at(part, "part_type").split("_")
    text = said_in(text_at(part, "body")) or ("[attachment]" if part.get("attachments") else "")
    speaker = text_at(author, "name", "id", "type") or "No author"
    return LogLine(speaker, text, "note" if is_note else _PARTS.get(text_at(author, "type")))


FORMAT = JsonFormat("Intercom", _fits, _read)
