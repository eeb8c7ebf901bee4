"""Fields for a tool's arguments, made from its JSON Schema."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from simulations.sandbox.schemas import listed, mapping
from simulations.sandbox.tools.base import Tool
from simulations.spec import Ask, as_text, digest
from simulations.templates import placeholders
from studio.forms.containers import Group, RowKind, Rows
from studio.forms.controls import Control, Posted, Select, TextBox, ValueBox

KNOWN = "agent_knows."
_KNOWN_IN_SCRIPT = re.compile(r"""agent_knows(?:\[|\.get\()["']([^"']+)""")


@dataclass
class Fields(Group):
    """An argument's name may hold any character, so its field is named by a digest of it."""

    def data(self) -> Any:
        given = {control.ask.label: control.data() for control in self.children()}
        return {name: value for name, value in given.items() if value is not None} or None

    @property
    def blank(self) -> bool:
        return self.data() is None


@dataclass
class Entries(Rows):
    template: ClassVar[str] = "sandboxes/entries.html"
    ordered: ClassVar[bool] = False

    def read(self, posted: Posted) -> None:
        if posted:  # otherwise it keeps its one empty row
            super().read(posted)

    def data(self) -> Any:
        given = [value for row in self.children() if (value := row.data()) is not None]
        return given or ([] if self.required else None)


@dataclass
class ValueSelect(Select):
    values: list[Any] = field(default_factory=list)

    def data(self) -> Any:
        return next((value for value in self.values if as_text(value) == self.text), None)


def argument_form(tool: Tool) -> Group:
    """Its arguments, and whatever it reads of what the agent knows at the start."""
    known = [n.removeprefix(KNOWN) for n in placeholders(tool.templates) if n.startswith(KNOWN)]
    known += _KNOWN_IN_SCRIPT.findall(getattr(tool, "script", ""))
    told: dict[str, Any] = {"properties": {name.partition(".")[0]: {} for name in known}}
    fields: dict[str, Control] = {
        "_arguments": _fields(tool.definition["parameters"], "_arguments", Ask("")),
        "_known": _fields(
            told, "_known", Ask("What the agent knows at the start" if known else "")
        ),
    }
    return Group("", Ask(""), fields=fields)


def _fields(schema: dict[str, Any], name: str, ask: Ask) -> Fields:
    fields: dict[str, Control] = {}
    for label, inner in mapping(schema.get("properties")).items():
        step, required = digest(label)[:8], label in listed(schema.get("required"))
        words = ["" if required else "Optional.", str(mapping(inner).get("description", ""))]
        fields[step] = _control(inner, f"{name}.{step}", ask=Ask(label, " ".join(words).strip()))
        fields[step].required = required
    return Fields(name, ask, fields=fields)


def _control(given: Any, name: str, ask: Ask) -> Control:
    schema = mapping(given)
    if choices := listed(schema.get("anyOf") or schema.get("oneOf")):
        schema = mapping(choices[0]) | schema
    types = listed(schema.get("type")) or [schema.get("type")]
    values = listed(schema.get("enum"))
    if values or "boolean" in types:
        values = values or [True, False]
        options = [(as_text(value), as_text(value)) for value in values if value is not None]
        return ValueSelect(name, ask, options=options, optional=True, values=values)
    if schema.get("properties"):
        return _fields(schema, name, ask)
    if "array" in types:
        build = partial(_control, schema.get("items"), ask=Ask(ask.label))
        entries = Entries(name, replace(ask, noun="item"), kinds={"row": RowKind("", build)})
        entries.add()
        return entries
    return TextBox(name, ask) if "string" in types else ValueBox(name, ask)
