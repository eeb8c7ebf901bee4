"""YAML read as its author meant it: `no`, `0042` and `12:30` stay text until a field says not."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml.reader import ReaderError

from judging.problems import Place
from simulations.spec import Plain

DEEPEST = 40
MOST_VALUES = 2_000_000  # counting each use of an alias in full
HINT = "Indent with spaces, and put text that holds a colon or braces in quotes."
# A word processor's. Kept as text, they would make `never_says: “password”` pass whatever is said.
IN_CURLY_QUOTES = re.compile("[“„][^“”]*[”“]|‘[^‘’]*’")
# In `Where is order #1042?`, YAML takes the number for a comment.
_NUMBER_SIGN = re.compile(r"(?<=\S) #(?=[A-Za-z-]*\d)")
# What pasting leaves behind, and cannot be seen or looks harmless.
_PASTED = {
    b"```": "Remove the lines of ``` around the text.",
    "\u00a0".encode(): "This line or the one above holds a no-break space. Type a plain one.",
    b"\t": "This line or the one above holds a tab. Indent with spaces.",
}


class NotYaml(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class YamlDocument:
    def __init__(self, source: bytes) -> None:
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self._number_signs = {
            (line, sign.start())
            for line, text in enumerate(source.decode(errors="replace").split("\n"))
            if " #" in text
            for sign in _NUMBER_SIGN.finditer(text)
        }
        self._events: Iterator[Any] = yaml.parse(source, Loader=yaml.CSafeLoader)
        try:
            self.data = self._read_all()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = _hint(source.splitlines()[max(line - 2, 0) : line])
            raise NotYaml(line, f"This is not valid YAML: {error.problem}. {hint}") from None
        except ReaderError as error:
            line = source.count(b"\n", 0, error.position) + 1
            raise NotYaml(
                line, "This holds a character that is not UTF-8 text. Save the file as UTF-8."
            ) from None

    def line_of(self, place: Place) -> int:
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)

    def _read_all(self) -> Any:
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                found = self._value(event, ())
                if data is not None and found is not None:
                    raise NotYaml(_line(event), "A second document starts here. Keep to one.")
                data = data if found is None else found
        return data

    def _value(self, event: Any, place: Place) -> Any:
        self._lines.setdefault(place, _line(event))
        before = self._values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise NotYaml(_line(event), f"Nothing above is named &{event.anchor}.")
            value, size = self._anchors[str(event.anchor)]
            self._count(size, event)
            return value
        if len(place) > DEEPEST:
            raise NotYaml(_line(event), f"This is nested more than {DEEPEST} deep.")
        if event.tag and event.tag.startswith("!"):  # ignored, `!include a` would be the text "a"
            raise NotYaml(_line(event), f"{event.tag} is not supported. If it is text, quote it.")
        self._count(1, event)
        if isinstance(event, yaml.ScalarEvent):
            self._check_is_whole(event)
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, i)) for i, item in enumerate(self._children())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _check_is_whole(self, event: Any) -> None:
        end = event.end_mark
        if (
            not event.style
            and (end.line, end.column) in self._number_signs
            and (any(map(str.isalpha, event.value)))
        ):
            advice = "Put the text in quotes, or a space after the # of a comment."
            raise NotYaml(end.line + 1, f"YAML drops all from the # on. {advice}")

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merges = False
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise NotYaml(_line(key), 'Put a placeholder in quotes: "{{ message }}".')
            if key.value in mapping:
                raise NotYaml(_line(key), f"“{key.value}” is given twice.")
            merges |= key.value == "<<" and not key.style
            self._lines[*place, key.value] = _line(key)
            mapping[key.value] = self._value(next(self._events), (*place, key.value))
        merged = mapping.pop("<<") if merges else []
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise NotYaml(self.line_of((*place, "<<")), "Only a mapping can be merged.")
            mapping = other | mapping
        return mapping

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int, event: Any) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise NotYaml(_line(event), f"The file holds more than {MOST_VALUES:,} values.")


def _hint(lines: list[bytes]) -> str:
    return next((hint for mark, hint in _PASTED.items() if mark in b"".join(lines)), HINT)


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if event.style or event.tag:
        return str(event.value)
    if IN_CURLY_QUOTES.fullmatch(event.value):
        raise NotYaml(_line(event), 'These quotes are curly. Put the text in straight ones: "…".')
    return None if event.value in ("", "~", "null") else Plain(event.value)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
