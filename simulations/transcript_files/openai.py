"""Messages as Chat Completions, fine-tuning files and the Responses API write them."""

from typing import Any

from simulations.files import Unreadable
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
from simulations.transcript_files.calls import LoggedCalls

_PARTS: dict[str, Part] = {
    "user": "customer",
    "assistant": "agent",
    "system": "left_out",
    "developer": "left_out",
}
_SPEAKER = ("role", "speaker", "sender", "from")
_CONTENT = ("content", "text", "message", "body", "value", "refusal")
_UNSAID = ("reasoning", "thinking", "redacted_thinking", "tool_use", "tool_result")
_LISTS = ("messages", "turns")


def is_message(record: Record) -> bool:
    return any(name in record for name in _SPEAKER) and any(name in record for name in _CONTENT)


def lines_of(messages: list[Record]) -> list[LogLine]:
    lines: list[LogLine] = []
    calls = LoggedCalls(lines)
    for number, message in enumerate(messages, 1):
        try:
            _add(message, lines, calls)
        except Unreadable as error:
            raise Unreadable(f"Message {number}: {error}") from None
    return lines


def _add(message: Record, lines: list[LogLine], calls: LoggedCalls) -> None:
    speaker, kind = text_at(message, *_SPEAKER), message.get("type")
    content = next((message[name] for name in _CONTENT if message.get(name) is not None), None)
    if kind == "function_call":
        calls.add(message)
    elif kind == "function_call_output":
        calls.answer(message.get("call_id"), message.get("output"))
    elif speaker.lower() in ("tool", "function"):
        call_id = message.get("tool_call_id") or message.get("id")
        calls.answer(call_id, _result(content), bool(message.get("error")))
    elif speaker:
        made = [*records_at(message, "tool_calls"), *filter(None, [message.get("function_call")])]
        if not made and not any(name in message for name in _CONTENT):
            raise Unreadable("It has no “content”.")
        lines.append(LogLine(speaker, _text(content), _PARTS.get(speaker.lower())))
        for call in made:
            calls.add(call)
        _add_blocks(content, calls)
    elif kind not in _UNSAID:
        raise Unreadable("It has no “role”.")


def _add_blocks(content: Any, calls: LoggedCalls) -> None:
    """Some providers put calls and results among a message's parts."""
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and block.get("type") == "tool_use":
            calls.add(block)
        elif isinstance(block, dict) and block.get("type") == "tool_result":
            result = _result(block.get("content"))
            calls.answer(block.get("tool_use_id"), result, bool(block.get("is_error")))


def _result(content: Any) -> Any:
    in_parts = isinstance(content, list) and content
    texts = in_parts and all(isinstance(p, dict) and p.get("type") == "text" for p in content)
    return _text(content) if texts else content


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content).strip()
    if content.get("type") in _UNSAID:
        return ""
    if said := [content[name] for name in ("text", "refusal", "value") if name in content]:
        return _text(said[0])
    if "type" not in content:
        raise Unreadable("Its content should be text, or a list of parts.")
    return f"[{text_at(content, 'type').removesuffix('_url').removeprefix('input_')}]"


def _read(record: Record, around: Surroundings) -> Log:
    messages = records_at(record, next(name for name in _LISTS if name in record))
    replies = [record_at(choice, "message") for choice in records_at(record, "choices")[:1]]
    title = text_at(record, "title", "conversation_id", "id")
    return Log(around.place, lines_of([*messages, *replies]), title)


FORMAT = JsonFormat("OpenAI messages", lambda record: any(n in record for n in _LISTS), _read)
