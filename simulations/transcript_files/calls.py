"""Tool calls in a log, each joined to its result."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from simulations.agents.replies import read_call
from simulations.files import Unreadable, is_json, json_values
from simulations.recorder import MOST_TURNS
from simulations.spec import as_text
from simulations.transcript_files.base import LogLine


class LoggedCalls:
    def __init__(self, lines: list[LogLine]) -> None:
        self._lines = lines
        self._unanswered: list[tuple[Any, LogLine]] = []

    def add(self, entry: Any) -> None:
        if not isinstance(entry, dict) or (call := read_call(_with_arguments(entry))) is None:
            raise Unreadable("A tool call has no name.")
        if len(self._unanswered) > MOST_TURNS:
            raise Unreadable(f"A conversation can have at most {MOST_TURNS:,} turns.")
        self._lines.append(line := LogLine("tool", "", "tool", call))
        self._unanswered.append((entry.get("call_id") or entry.get("id"), line))

    def answer(self, call_id: Any, given: Any, failed: bool = False) -> None:
        """Ids may be used again, or be missing, so the earliest call that fits gets it."""
        fitting = (n for n, (own, _) in enumerate(self._unanswered) if call_id in (own, None))
        if (at := next(fitting, None)) is None:
            self._lines.append(LogLine("tool", as_text(given), "tool"))
            return
        line, result = self._unanswered.pop(at)[1], parsed(given)
        assert line.call
        status = "error" if failed or _is_an_error(result) else line.call.status
        line.call = replace(line.call, result=result, status=status)


def parsed(given: Any) -> Any:
    """Logs hold JSON as text. Read, its fields can be checked and masked by their names."""
    if isinstance(given, str) and is_json(given):
        with suppress(ValueError):
            [(_, value)] = json_values(given)
            return value
    return given


def _with_arguments(entry: dict[str, Any]) -> dict[str, Any]:
    """Arguments that are not an object are unknown, whatever another reader makes of them."""
    fields = {**entry, **inner} if isinstance(inner := entry.get("function"), dict) else dict(entry)
    if isinstance(given := fields.get("arguments"), str) and given:
        fields["arguments"] = read if isinstance(read := parsed(given), dict) else None
    return fields | {"function": inner if isinstance(inner, str) else None}


def _is_an_error(result: Any) -> bool:
    if isinstance(result, dict):
        return bool(result.get("error")) or result.get("success", result.get("ok")) is False
    return isinstance(result, str) and result[:5].lower() == "error"
