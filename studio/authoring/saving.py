"""Saving items. Each is checked as it comes, and all are written at once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils.text import slugify

from judging.problems import Problem, Unfit
from simulations.sandbox.spec import Sandbox
from simulations.secrets import secrets_in
from simulations.spec import Spec, digest
from studio.audit.log import entry_for
from studio.audit.models import AuditEntry
from studio.authoring.kinds import KINDS, Kind
from studio.authoring.models import Item, Version
from studio.authoring.records import with_records_stored
from studio.forms.build import ask_of
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id
from studio.workspaces.secrets import with_secrets_stored

ROWS_A_STATEMENT = 500
_CHANGING = ["name", "content", "words", "version", "updated_at"]


class EditedMeanwhile(Unfit):
    def __init__(self) -> None:
        message = "Someone has saved this since you opened it. Look at their version first."
        super().__init__([Problem((), message)])


class Keys(dict[str, set[str]]):
    """Those that are taken, by kind. Each kind's are read when they are first needed."""

    def __missing__(self, kind: str) -> set[str]:
        self[kind] = set(Item.objects.filter(kind=kind).values_list("key", flat=True))
        return self[kind]

    def free_for(self, kind: Kind, name: str) -> str:
        key = stem = slugify(name, allow_unicode=True)[:60] or kind.name
        number = 1
        while key in self[kind.name]:
            number += 1
            key = f"{stem}-{number}"
        return key


def parse_item(kind: Kind, data: Mapping[str, Any], keys: Keys | None = None) -> Any:
    """Valid in itself, and referring only to what exists."""
    spec = kind.parse(dict(data))
    if problems := list(_broken_references(spec, Keys() if keys is None else keys)):
        raise Unfit(problems)
    return spec


@contextmanager
def saving(author: User | None, from_file: str = "") -> Iterator["Saver"]:
    """All that is saved inside it, or none."""
    with transaction.atomic():
        # Saves in one workspace take turns, so that keys and version numbers cannot collide.
        lock_workspace()
        yield (saver := Saver(author, from_file))
        saver.write()


class Saver:
    def __init__(self, author: User | None, from_file: str) -> None:
        self._author, self._from_file = author, from_file
        self._keys = Keys()
        self._stored: dict[str, dict[str, Item]] = {}
        self._unwritten: list[Version] = []

    def stored(self, kind: str, key: str) -> Item | None:
        """As it was before this saving began. All of the kind are read at once."""
        if kind not in self._stored:
            self._stored[kind] = {item.key: item for item in Item.objects.filter(kind=kind)}
        return self._stored[kind].get(key)

    def save(
        self,
        kind: Kind,
        data: Mapping[str, Any],
        item: Item | None = None,
        based_on: int | None = None,
    ) -> Item:
        """`item` must have been read inside this saving. A new one gets its id when written."""
        if item is None:
            key = data.get("key") or self._keys.free_for(kind, str(data.get("name", "")))
            item = Item(workspace_id=current_workspace_id(), kind=kind.name, key=key)
        if based_on not in (None, item.version):
            raise EditedMeanwhile
        spec = parse_item(kind, {**data, "key": item.key}, self._keys)
        if not spec.name:
            raise Unfit([Problem(("name",), "This is needed.")])
        if any(secrets_in(spec)):
            spec = with_secrets_stored(spec)
        if isinstance(spec, Sandbox):
            spec = with_records_stored(spec)
        if (content := spec.content()) != item.content:
            self._add_version(item, content)
        return item

    def write(self) -> None:
        versions, self._unwritten = self._unwritten, []
        items = {id(version.item): version.item for version in versions}.values()
        new, changed = [i for i in items if i.pk is None], [i for i in items if i.pk]
        Item.objects.bulk_create(new, ROWS_A_STATEMENT)
        # An upsert, since `bulk_update` takes time that grows with the square of the rows.
        Item.objects.bulk_create(
            changed,
            ROWS_A_STATEMENT,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=_CHANGING,
        )
        Version.objects.bulk_create(versions, ROWS_A_STATEMENT)
        AuditEntry.objects.bulk_create(map(self._audited, versions), ROWS_A_STATEMENT)

    def _add_version(self, item: Item, content: dict[str, Any]) -> None:
        if item.version == 0:
            self._keys[item.kind].add(item.key)
        item.version += 1
        item.name, item.content, item.words = content["name"], content, "\n".join(_words(content))
        version = Version(
            workspace_id=item.workspace_id,
            item=item,
            number=item.version,
            hash=digest(content),
            content=content,
            author=self._author,
            from_file=self._from_file,
        )
        self._unwritten.append(version)

    def _audited(self, version: Version) -> AuditEntry:
        item, number = version.item, version.number
        link = reverse("item_version", args=[item.kind, item.pk, number])
        action = "created" if number == 1 else "changed"
        return entry_for(self._author, action, in_words(item), link, version=number)


def in_words(item: Item) -> str:
    return f"{item.kind} “{item.name}”"


def _broken_references(spec: Spec, keys: Keys) -> Iterator[Problem]:
    for name, info in type(spec).model_fields.items():
        ask, value = ask_of(info), getattr(spec, name)
        if ask and ask.refers in KINDS and value:
            named = value if isinstance(value, list) else [value]
            if not keys[ask.refers].issuperset(named):
                yield Problem((name,), f"There is no such {ask.refers}.")


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, dict):
        yield from _words([item for name, item in value.items() if name != "audio"])
    elif isinstance(value, list):
        for item in value:
            yield from _words(item)
