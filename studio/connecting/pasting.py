"""From a curl command to the fields of an agent's form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

import orjson

from simulations.agents.requests import FORM, METHODS
from simulations.field_keys import SURE_NAMES, lift_fields
from simulations.files import Unreadable
from simulations.phrases import squeezed
from simulations.secrets import lift_keys
from studio.connecting.curl import CurlCommand
from studio.forms.containers import Group, Rows
from studio.forms.controls import Control
from studio.forms.paths import DEEPEST

MOST_FIELDS = 200

# Names in lower case, with no separators. The likeliest first.
_MESSAGE = [
    *("message", "usermessage", "chatinput", "query", "question", "text", "userinput"),
    *("input", "inputtext", "utterance", "prompt", "content", "msg", "body", "q"),
]
_ID = re.compile("(conversation|session|thread|chat|dialog)(id)?|sender(id)?")
# More than are taken for keys elsewhere, since the form shows what was, before it is saved.
_CREDENTIAL = re.compile(f"{SURE_NAMES.pattern}|(pass|key)$|^(auth|pin|sig|signature|code)$|cookie")
_VARIABLE = re.compile(r"\$\{?[A-Z_]{3,}|<[\w -]+>|YOUR[_-]")

Place = tuple[dict[str, Any], str]  # a field, as its holder and its name


@dataclass
class Pasted:
    values: dict[str, Any]
    headers: dict[str, str]
    secrets: dict[str, str]
    notes: list[str] = field(default_factory=list)

    def fill(self, form: Group) -> None:
        for name, value in self.values.items():
            form.fields[name].load(value)
        for name, typed in (("headers", self.headers), ("secrets", self.secrets)):
            _type_secrets(form.fields[name], typed)


def pasted_from(command: CurlCommand, *, is_message: bool) -> Pasted:
    if command.method not in METHODS:
        raise Unreadable(f"Its method is {command.method}. Greenroom sends {', '.join(METHODS)}.")
    headers = {n: v for n, v in command.headers.items() if not _is_usual(n, v)}
    url, send_as, body = _body(command)
    if send_as == "text" and not is_message:
        raise Unreadable("Its body is neither JSON nor a web form.")
    places = list(_places(body))
    if len(places) > MOST_FIELDS:
        raise Unreadable(f"Its body has more than {MOST_FIELDS} fields.")
    notes = _mark_message(places) if is_message and send_as != "text" else []
    url, secrets = lift_keys(url)
    body, in_fields = lift_fields(body, secrets, _CREDENTIAL)
    secrets |= in_fields
    if hidden := [*headers, *secrets]:
        notes.append(f"Kept secret once you save: {', '.join(hidden)}.")
    for name, value in (headers | secrets).items():
        if _VARIABLE.search(value):
            notes.append(f"{name} seems to hold a stand-in. Type the real value there.")
    values = {"url": url, "method": command.method, "send_as": send_as, "body": body}
    return Pasted(values, headers, secrets, notes)


def _is_usual(name: str, value: str) -> bool:
    usual = {"content-type": ("application/json", FORM, "text/plain"), "accept": ("*/*",)}
    return value.partition(";")[0].strip().lower() in usual.get(name.lower(), ())


def _body(command: CurlCommand) -> tuple[str, str, dict[str, Any]]:
    """The address, how the fields are sent, and the fields."""
    text = command.body.strip()
    if command.method == "GET":
        url, _, query = command.url.partition("?")
        return url, "json", dict(parse_qsl(f"{query}&{text}", keep_blank_values=True))
    if text.startswith("["):
        raise Unreadable("Its body is a list. Greenroom sends named fields.")
    if text.startswith("{") or not text:
        try:
            return command.url, "json", orjson.loads(text or "{}")
        except orjson.JSONDecodeError as error:
            raise Unreadable(f"Its body is not valid JSON: {error}.") from None
    if re.match(r"[^\s=]+=", text):
        return command.url, "form", dict(parse_qsl(text, keep_blank_values=True))
    return command.url, "text", {}


def _places(value: Any, depth: int = 0) -> Iterator[Place]:
    if depth >= DEEPEST:
        raise Unreadable(f"Its body is nested more than {DEEPEST} deep.")
    if isinstance(value, dict):
        yield from ((value, name) for name in value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _places(item, depth + 1)


def _mark_message(places: list[Place]) -> list[str]:
    """Puts placeholders where the example's own words and id stood, and says so."""
    texts = [place for place in places if isinstance(place[0][place[1]], str)]
    history = next((place for place in places if _is_history(place[0][place[1]])), None)
    named = (p for name in _MESSAGE for p in texts if squeezed(p[1]) == name)
    in_history = history[0][history[1]] if history else []
    outside = (p for p in named if not any(p[0] is entry for entry in in_history))
    message = next(outside, None)
    identity = next((place for place in texts if _ID.fullmatch(squeezed(place[1]))), None)
    marks = [
        (message, "message", "what the customer says"),
        (history, "history", "all that was said so far"),
        (identity, "conversation_id", "a new id for each conversation"),
    ]
    notes = []
    for place, placeholder, meaning in marks:
        if place:
            place[0][place[1]] = f"{{{{ {placeholder} }}}}"
            notes.append(f"The field “{place[1]}” now holds {meaning}.")
    if not message and not history:
        notes.append("Type {{ message }} in the field that holds the customer's words.")
    return notes


def _is_history(value: Any) -> bool:
    entries = value if isinstance(value, list) else []
    return bool(entries) and all(
        isinstance(entry, dict) and "role" in entry and isinstance(entry.get("content"), str)
        for entry in entries
    )


def _type_secrets(rows: Control, typed: dict[str, str]) -> None:
    assert isinstance(rows, Rows)
    rows.load({})
    for name, value in typed.items():
        rows.add().read({"name": {"": [name]}, "value": {"": [value]}})
