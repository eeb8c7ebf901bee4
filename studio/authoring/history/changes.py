"""What differs between two versions of an item, field by field, in the words of its form."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest

from studio.authoring.history.words import Stretch, compared
from studio.forms.containers import Group, Row, Rows
from studio.forms.controls import Checkbox, Checks, Control, SecretBox, Select, TextBox

Place = tuple[str, ...]
SECRET = "(a secret)"


@dataclass(frozen=True)
class VersionChange:
    place: Place
    before: str
    after: str

    @cached_property
    def sides(self) -> tuple[list[Stretch], list[Stretch]]:
        return compared(self.before, self.after)


def changes_in(
    before: Control | None, after: Control | None, place: Place = ()
) -> Iterator[VersionChange]:
    if before and after and before.data() == after.data():
        return
    if isinstance(before, Group) and isinstance(after, Group):
        for name, control in (before.fields | after.fields).items():
            within = (*place, control.ask.label)
            yield from changes_in(before.fields.get(name), after.fields.get(name), within)
    elif isinstance(before, Rows) and isinstance(after, Rows):
        yield from _changed_rows(before, after, place)
    elif (old := _text(before)) == (new := _text(after)) == SECRET:
        yield VersionChange(place, old, "(another secret)")
    elif old or new:
        yield VersionChange(place, old, new)


def _changed_rows(before: Rows, after: Rows, place: Place) -> Iterator[VersionChange]:
    """Rows are matched by content, so that one inserted at the top is one change."""
    olds, news = ([repr(row.control.data()) for row in side.rows] for side in (before, after))
    for tag, a, b, c, d in SequenceMatcher(None, olds, news).get_opcodes():
        if tag == "equal":
            continue
        for step, (old, new) in enumerate(zip_longest(before.rows[a:b], after.rows[c:d])):
            within = (*place, _row_name(after, new or old, (c if new else a) + step + 1))
            if old and new and old.title == new.title:
                yield from changes_in(old.control, new.control, within)
            else:
                yield VersionChange(within, _row_text(old), _row_text(new))


def _row_name(rows: Rows, row: Row, number: int) -> str:
    named = isinstance(row.control, Group) and _text(row.control.fields.get("name"))
    return named or f"{rows.ask.noun.capitalize()} {number}"


def _row_text(row: Row | None) -> str:
    return "\n".join(filter(None, [row.title, _text(row.control)])) if row else ""


def _text(control: Control | None) -> str:
    match control:
        case SecretBox():
            return SECRET if control.data() else ""
        case Select():
            return dict(control.options).get(control.text, control.text)
        case TextBox():
            return control.text
        case Checkbox():
            return "Yes" if control.checked else "No"
        case Checks():
            return "\n".join(label for _, label, chosen in control.shown_options if chosen)
        case Rows():
            return "\n".join(map(_row_text, control.rows))
        case Group():
            return _group_text(control)
    return ""


def _group_text(group: Group) -> str:
    """Without the folded settings that were left alone."""
    shown = [c for s in group.sections if s.used or not s.folded for c in s.controls if _text(c)]
    if len(shown) == 1:
        return _text(shown[0])
    return "\n".join(f"{control.ask.label}: {_text(control)}" for control in shown)
