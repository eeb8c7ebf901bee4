"""Reading messages and tool calls out of an agent's JSON."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

import jsonpath_rfc9535 as jsonpath
import orjson
from pydantic import AfterValidator, JsonValue

from simulations.errors import Broke
from simulations.spec import OptionalName, as_text
from simulations.transcript import ToolCall

_ERROR_IN_WORDS = re.compile(r"\s*(\w*error:|error (executing|calling)|an error occurred)", re.I)


@lru_cache(maxsize=1024)
def _compiled(path: str) -> jsonpath.JSONPathQuery:
    return jsonpath.compile(path)


def checked(path: str) -> str:
    if path and not path.startswith("$"):
        path = f"${path}" if path.startswith("[") else f"$.{path}"
    try:
        _compiled(path or "$")
    except jsonpath.JSONPathError:
        raise ValueError("This is not a path. Write one like $.answer or $[*].text.") from None
    return path


Path = Annotated[OptionalName, AfterValidator(checked)]


def _matches(path: str, document: Any) -> list[Any]:
    try:
        return _compiled(path).find(document).values()
    except jsonpath.JSONPathError:
        raise Broke("Its reply is nested too deeply to search.") from None


def find(path: str, document: Any) -> list[Any]:
    """Every value at the path, but for nulls. A list found there counts as its items."""
    lists = [value if isinstance(value, list) else [value] for value in _matches(path, document)]
    return [item for items in lists for item in items if item is not None]


def first(path: str, document: Any) -> JsonValue:
    """The first value at the path. A list found there stays whole."""
    return next(iter(_matches(path, document)), None)


def carries(path: str, document: Any) -> bool:
    """Whether the field is there at all, even if empty."""
    return bool(_matches(re.sub(r"\.*(\[\*\]|\*)$", "", path), document))


def is_yes(value: Any) -> bool:
    return bool(value) and str(value).lower() not in ("false", "no", "none")


def texts_at(path: str, document: Any) -> Iterator[str]:
    for value in find(path, document):
        if isinstance(value, dict | list):
            raise Broke(f"{path} should lead to text, but leads to {as_text(value)}")
        yield as_text(value)


def read_call(entry: Any) -> ToolCall | None:
    if isinstance(entry, str) and entry.replace("-", "_").replace(".", "_").isidentifier():
        return ToolCall(entry)
    if isinstance(entry, dict):
        fields = (
            {**entry, **entry["function"]} if isinstance(entry.get("function"), dict) else entry
        )
        name = _first(fields, "name", "tool", "tool_name", "toolName", "function")
        if name and isinstance(name, str):
            arguments = _first(fields, "arguments", "args", "input", "parameters", "params")
            result = _first(fields, "result", "output", "response")
            result = fields.get("error") if result is None else result
            failed = _tells_of_failure(fields) or _has_error(result)
            return ToolCall(name, _as_object(arguments), result, "error" if failed else "ok")
    return None


def _tells_of_failure(call: dict[str, Any]) -> bool:
    """A result's own `status` is not read, since it may be that of the record looked up."""
    state = str(_first(call, "status", "state")).lower()
    return _has_error(call) or state in ("error", "failed", "failure", "output-error")


def _has_error(value: Any) -> bool:
    """Most frameworks give a tool's result as text: its JSON, or "Error: …"."""
    if isinstance(value, str):
        return bool(_ERROR_IN_WORDS.match(value)) or _has_error(_as_object(value))
    if not isinstance(value, dict):
        return False
    flagged = any(is_yes(value.get(name)) for name in ("error", "is_error", "isError"))
    return flagged or _first(value, "success", "ok") is False


def calls_at(path: str, document: Any) -> tuple[list[tuple[JsonValue, ToolCall]], Broke | None]:
    """Each call with its id. A complaint is kept apart, so that the others are still checked."""
    entries = find(path, document) if path else []
    read = [(entry, read_call(entry)) for entry in entries]
    complaint = next((nameless(entry) for entry, call in read if call is None), None)
    return [(_call_id(entry), call) for entry, call in read if call], complaint


def _call_id(entry: Any) -> JsonValue:
    names = ("call_id", "tool_call_id", "toolCallId", "id")
    return _first(entry, *names) if isinstance(entry, dict) else None


def nameless(entry: Any) -> Broke:
    return Broke(f"It reported a tool call with no name: {as_text(entry)}")


def _first(fields: dict[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _as_object(given: Any) -> dict[str, JsonValue] | None:
    if isinstance(given, str):
        with suppress(orjson.JSONDecodeError):
            given = orjson.loads(given or "{}")
    return given if isinstance(given, dict) else None
