"""The changes that can be made to items."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from studio.audit.log import record
from studio.authoring.kinds import KINDS, Kind
from studio.authoring.models import Item
from studio.authoring.saving import in_words, saving
from studio.workspaces.models import User


def save_item(
    kind: Kind,
    data: Mapping[str, Any],
    author: User | None,
    item: Item | None = None,
    based_on: int | None = None,
) -> Item:
    """Adds a version, unless nothing changed. A new item keeps a `key` that the data gives."""
    with saving(author) as saver:
        if item:
            item.refresh_from_db()
        return saver.save(kind, data, item, based_on)


def duplicate_item(item: Item, author: User | None) -> Item:
    copy = {**item.content, "key": "", "name": f"{item.name[:190]} (copy)"}
    return save_item(KINDS[item.kind], copy, author)


@transaction.atomic
def set_archived(item: Item, archived: bool, actor: User | None = None) -> None:
    if archived != item.archived:
        action = "archived" if archived else "unarchived"
        record(actor, action, in_words(item), item.get_absolute_url())
    item.archived = archived
    item.save(update_fields=["archived", "updated_at"])
