"""Which control a type gets."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeGuard, Union, get_args, get_origin

from pydantic import JsonValue
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from judging.criteria.judged import Judged
from simulations.secrets import Secret
from simulations.spec import Ask, Name, Spec
from studio.forms import controls
from studio.forms.containers import Group, NestedPairs, Pairs, RowKind, Rows
from studio.forms.controls import Control, Options

LONGEST_LINE = 2000  # text that may be longer gets a box that takes line breaks


@dataclass(frozen=True)
class Builder:
    options_for: Callable[[str], Options]  # the items of a kind, to choose among

    def group(self, spec: type[Spec], name: str = "", ask: Ask | None = None) -> Group:
        fields, defaults = {}, {}
        for key, info in spec.model_fields.items():
            if own := ask_of(info):
                annotation = Annotated[info.annotation, *info.metadata]  # type: ignore[name-defined]
                fields[key] = self.control(annotation, f"{name}.{key}" if name else key, own)
                fields[key].required = info.is_required()
                if not info.is_required():
                    defaults[key] = to_jsonable_python(info.default)
        if isinstance(box := fields.get("judged"), controls.TextBox):
            box.hinted = spec is Judged
        first = [name for name in getattr(spec, "first", ()) if name in fields]
        fields = {name: fields[name] for name in [*first, *fields]}
        constants = {
            k: _constant(i.annotation) for k, i in spec.model_fields.items() if k not in fields
        }
        fixed = {name: value for name, value in constants.items() if value is not None}
        return Group(name, ask or Ask(""), fields=fields, defaults=defaults, fixed=fixed)

    def control(self, annotation: Any, name: str, ask: Ask) -> Control:
        (base, *_), notes, optional = unwrap(annotation)
        if base is JsonValue:
            return controls.ValueBox(name, ask, multiline=True)
        if get_origin(base) is list:
            return self._list(get_args(base)[0], name, ask)
        if get_origin(base) is dict:
            return self._mapping(get_args(base)[1], name, ask)
        if base is Secret:
            return controls.SecretBox(name, ask)
        if is_spec(base):
            return self.group(base, name, ask)
        if base is bool:
            return controls.Checkbox(name, ask)
        if (options := self._options(base, ask)) or ask.refers:
            return controls.Select(name, ask, options=options, optional=optional)
        if base is datetime:
            return controls.DateTimeBox(name, ask)
        long = ask.long or any((getattr(n, "max_length", 0) or 0) > LONGEST_LINE for n in notes)
        return controls.TextBox(name, ask, multiline=long, numeric=base in (int, float))

    def _options(self, base: Any, ask: Ask) -> Options:
        if ask.refers:
            return self.options_for(ask.refers)
        return list(ask.options) or [(v, v.replace("_", " ").capitalize()) for v in choices(base)]

    def _list(self, item: Any, name: str, ask: Ask) -> Control:
        if ask.refers or ask.options:
            return controls.Checks(name, ask, options=self._options(str, ask))
        if not ask.noun:
            return controls.Lines(name, ask, multiline=True)
        members = unwrap(item)[0]
        if len(members) == 1:
            build = partial(self.control, item, ask=Ask(ask.noun.capitalize(), example=ask.example))
            return Rows(name, ask, kinds={"row": RowKind("", build)})
        kinds = {
            kind_name(m): RowKind(m.title, partial(self._member, m), partial(_caption, m))
            for m in members
        }
        return Rows(name, ask, kinds=kinds, kind_of=partial(_kind_of, list(kinds)))

    def _member(self, spec: type[Spec], name: str) -> Control:
        group = self.group(spec, name)
        # A row with nothing that must be typed, such as "Never hands off", counts as it stands.
        group.complete = not any(
            c.required and not isinstance(c, Rows) for c in group.fields.values()
        )
        return group

    def _mapping(self, item: Any, name: str, ask: Ask) -> Control:
        def pair(row: str) -> Control:
            key = Ask(ask.noun.capitalize() if ask.options else "Name", options=ask.options)
            value = Ask("Value", example=ask.example)
            fields = {
                "name": self.control(Name, f"{row}.name", key),
                "value": self.control(item, f"{row}.value", value),
            }
            fields["value"].required = True
            return Group(row, Ask(""), fields=fields)

        holder = NestedPairs if item is JsonValue else Pairs
        return holder(name, ask, kinds={"row": RowKind("", pair)})


def ask_of(info: FieldInfo) -> Ask | None:
    return next((note for note in info.metadata if isinstance(note, Ask)), None)


def unwrap(annotation: Any) -> tuple[list[Any], list[Any], bool]:
    """The types that an annotation allows, the notes on them, and whether None is allowed too."""
    if get_origin(annotation) is Annotated:
        inner, *own = get_args(annotation)
        members, notes, optional = unwrap(inner)
        return members, notes + own, optional
    if get_origin(annotation) in (Union, UnionType):
        parts = [unwrap(part) for part in get_args(annotation) if part is not NoneType]
        members = [member for part in parts for member in part[0]]
        return members, parts[0][1], NoneType in get_args(annotation)
    return [annotation], [], False


def _constant(annotation: Any) -> Any:
    """The one value that a field can have, such as an agent's kind."""
    return get_args(annotation)[0] if get_origin(annotation) is Literal else None


def is_spec(base: Any) -> TypeGuard[type[Spec]]:
    return isinstance(base, type) and issubclass(base, Spec)


def choices(base: Any) -> list[str]:
    if isinstance(base, type) and issubclass(base, Enum):
        return [member.value for member in base]
    return [str(value) for value in get_args(base)] if get_origin(base) is Literal else []


def kind_name(member: Any) -> str:
    """A union's member is named by its `kind` field, or by the name of its main field."""
    field = member.model_fields.get("kind")
    return str(get_args(field.annotation)[0] if field else member.kind)


def _caption(member: Any, content: dict[str, Any]) -> str:
    return str(member.model_validate(content).caption)


def _kind_of(kinds: list[str], content: dict[str, Any]) -> str:
    return content.get("kind") or next(kind for kind in kinds if kind in content)
