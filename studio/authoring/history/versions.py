"""Comparing an item's versions, and going back to one."""

from functools import cache

from django.db import transaction

from studio.audit.log import record
from studio.authoring.actions import save_item
from studio.authoring.choices import options_for
from studio.authoring.history.changes import VersionChange, changes_in
from studio.authoring.history.records import changed_records
from studio.authoring.kinds import KINDS, Content, Kind
from studio.authoring.models import Version
from studio.forms.build import Builder
from studio.forms.containers import Group
from studio.workspaces.models import User


def empty_form(kind: Kind, content: Content) -> Group:
    return Builder(cache(lambda refers: options_for(refers, content))).group(kind.spec_for(content))


def filled_form(kind: Kind, content: Content) -> Group:
    form = empty_form(kind, content)
    form.load(content)
    return form


def changes_between(kind: Kind, before: Content | None, after: Content) -> list[VersionChange]:
    """With nothing before, what differs from an empty form."""
    old = filled_form(kind, before) if before else empty_form(kind, after)
    return [*changes_in(old, filled_form(kind, after)), *changed_records(before or {}, after)]


@transaction.atomic
def restore(version: Version, author: User, based_on: int | None) -> bool:
    """Adds a version with the old content. False if the item has that content already."""
    item = save_item(KINDS[version.item.kind], version.content, author, version.item, based_on)
    if item.version == based_on:
        return False
    what = f"version {version.number} of {item.kind} “{item.name}”"
    record(author, "restored", what, item.get_absolute_url())
    return True
