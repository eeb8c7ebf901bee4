"""Two people edited one item. Each field is kept from whoever changed it."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.shortcuts import get_object_or_404

from studio.authoring.history.changes import VersionChange
from studio.authoring.history.versions import changes_between, filled_form
from studio.authoring.kinds import KINDS, Content
from studio.authoring.models import Item, Version
from studio.forms.containers import Group
from studio.forms.controls import Control


@dataclass(frozen=True)
class Conflict:
    base: int  # the version that this person began from
    versions: list[Version]  # those saved since
    theirs: list[VersionChange]
    clashes: list[Control]  # the fields that both changed, to different things


def conflict_of(item: Item, base: int, mine: Group) -> Conflict:
    kind, began = KINDS[item.kind], _content(item, base)
    since = item.versions.filter(number__gt=base, number__lte=item.version)
    changed = _changed_by_them(filled_form(kind, began), mine, filled_form(kind, item.content))
    return Conflict(
        base,
        list(since.select_related("author").defer("content").order_by("number")),
        changes_between(kind, began, item.content),
        [group.fields[name] for group, name, _, clash in changed if clash],
    )


def take_in_theirs(item: Item, base: int, theirs: int, mine: Group) -> None:
    """Changes the form in place. Where both changed a field, it keeps what was typed."""
    began, saved = (filled_form(KINDS[item.kind], _content(item, n)) for n in (base, theirs))
    for group, name, control, clash in list(_changed_by_them(began, mine, saved)):
        if not clash:
            group.fields[name] = control


def _changed_by_them(
    base: Group, mine: Group, theirs: Group
) -> Iterator[tuple[Group, str, Control, bool]]:
    """For each such field: its group in my form, its name, their control, and if I changed it."""
    for name, own in mine.fields.items():
        old, other = base.fields.get(name), theirs.fields.get(name)
        if isinstance(old, Group) and isinstance(own, Group) and isinstance(other, Group):
            yield from _changed_by_them(old, own, other)
        elif old and other and other.data() not in (old.data(), own.data()):
            yield mine, name, other, own.data() != old.data()


def _content(item: Item, number: int) -> Content:
    content: Content = get_object_or_404(Version.objects, item=item, number=number).content
    return content
