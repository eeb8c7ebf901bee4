"""The controls that hold one value.

A control is filled from stored content (`load`) or from what was posted (`read`). It keeps what
was typed as typed, so a form that fails to save comes back whole.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

import orjson

from judging.criteria.judged import hint_to_split
from simulations.spec import Ask, Plain, read_value

# What was posted, nested by the dots in its names. A control's own values are under "".
Posted = dict[str, Any]
Options = list[tuple[str, str]]


@dataclass
class Control:
    template: ClassVar[str]

    name: str
    ask: Ask
    required: bool = False
    errors: list[str] = field(default_factory=list)

    def load(self, value: Any) -> None:
        raise NotImplementedError

    def read(self, posted: Posted) -> None:
        raise NotImplementedError

    def data(self) -> Any:
        """What goes to validation. None leaves the field to its default."""
        raise NotImplementedError

    def check(self) -> None:
        """Note the errors that `data()` cannot carry, such as a name given twice."""

    def part(self, step: str | int) -> "Control | None":
        """The control that holds this step of `data()`."""
        return None

    @property
    def blank(self) -> bool:
        return not self.data()

    @property
    def has_errors(self) -> bool:
        return bool(self.errors)

    def describe_errors(self) -> list[tuple["Control", str]]:
        return [(self, error) for error in self.errors]


@dataclass
class TextBox(Control):
    template: ClassVar[str] = "forms/text.html"

    text: str = ""
    multiline: bool = False
    numeric: bool = False
    hinted: bool = False

    @property
    def hint(self) -> str:
        return hint_to_split(self.text)

    def load(self, value: Any) -> None:
        whole = isinstance(value, float) and value.is_integer()
        self.text = "" if value is None else str(int(value) if whole else value)

    def read(self, posted: Posted) -> None:
        self.text = posted.get("", [""])[-1].replace("\r\n", "\n")

    def data(self) -> Any:
        return self.text.strip() or None


@dataclass
class DateTimeBox(TextBox):
    def load(self, value: Any) -> None:
        self.text = str(value).replace("T", " ")


@dataclass
class Lines(TextBox):
    def load(self, value: Any) -> None:
        self.text = "\n".join(value or [])

    def data(self) -> Any:
        return [line.strip() for line in self.text.split("\n") if line.strip()] or None


@dataclass
class ValueBox(TextBox):
    """Any value: 42 is a number, true is true, and "42" in quotes is text."""

    def load(self, value: Any) -> None:
        plain = (
            isinstance(value, str)
            and value
            and value.isprintable()
            and _typed(value.strip()) == value
        )
        self.text = value if plain else orjson.dumps(value).decode()

    def data(self) -> Any:
        return _typed(self.text.strip()) if self.text.strip() else None

    @property
    def blank(self) -> bool:
        return not self.text.strip()


def _typed(text: str) -> Any:
    if text.startswith(("[", "{")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
    return read_value(Plain(text))


@dataclass
class Select(TextBox):
    template: ClassVar[str] = "forms/select.html"

    options: Options = field(default_factory=list)
    optional: bool = False

    @property
    def shown_options(self) -> Options:
        """A stored value stays chosen even when it is no longer on offer."""
        offered = not self.text or self.text in dict(self.options)
        return self.options if offered else [*self.options, (self.text, self.text)]

    @property
    def blank(self) -> bool:
        return True  # a choice alone, which every new row has, is not something typed


@dataclass
class Checkbox(Control):
    template: ClassVar[str] = "forms/checkbox.html"

    checked: bool = False

    def load(self, value: Any) -> None:
        self.checked = bool(value)

    def read(self, posted: Posted) -> None:
        self.checked = "" in posted

    def data(self) -> Any:
        return self.checked


@dataclass
class Checks(Control):
    template: ClassVar[str] = "forms/checks.html"

    options: Options = field(default_factory=list)
    chosen: list[str] = field(default_factory=list)

    def load(self, value: Any) -> None:
        self.chosen = list(value or [])

    def read(self, posted: Posted) -> None:
        self.chosen = posted.get("", [])

    def data(self) -> Any:
        return self.chosen

    @property
    def shown_options(self) -> list[tuple[str, str, bool]]:
        """The chosen come first, where they are easy to find, and keep their order."""
        labels = dict(self.options)
        chosen = [(value, labels.pop(value, value), True) for value in self.chosen]
        return [*chosen, *((value, label, False) for value, label in labels.items())]


@dataclass
class SecretBox(Control):
    """Write-only: a stored value is never sent back, only its reference."""

    template: ClassVar[str] = "forms/secret.html"

    typed: str = ""
    stored: str = ""
    forget: bool = False
    shown: bool = False

    def load(self, value: Any) -> None:
        if isinstance(value, str):  # made for this form, and shown this once
            self.typed, self.shown = value, True
        else:
            self.stored = str(value["stored"] or "") if value else ""

    def read(self, posted: Posted) -> None:
        self.typed = posted.get("", [""])[-1].strip()
        self.stored = posted.get("stored", {}).get("", [""])[-1]
        self.forget = "forget" in posted

    def data(self) -> Any:
        kept = {"stored": self.stored} if self.stored and not self.forget else None
        return self.typed or kept
