"""What differs between two versions of a sandbox's records, which its form does not hold."""

from collections.abc import Iterator

import orjson

from simulations.sandbox.records import Record
from simulations.wording import counted
from studio.authoring.history.changes import Place, VersionChange
from studio.authoring.kinds import Content
from studio.authoring.records import records_of
from studio.forms.paths import flatten
from studio.workspaces.scope import current_workspace_id

MOST_LISTED = 20


def changed_records(before: Content, after: Content) -> Iterator[VersionChange]:
    olds, news = ({c["name"]: c for c in side.get("collections", [])} for side in (before, after))
    for name in olds | news:
        if olds.get(name) != news.get(name):
            yield from _changed_collection(name, _records(olds.get(name)), _records(news.get(name)))


def _records(collection: Content | None) -> dict[str, Record] | None:
    return records_of(current_workspace_id(), collection["stored"]) if collection else None


def _changed_collection(
    name: str, before: dict[str, Record] | None, after: dict[str, Record] | None
) -> Iterator[VersionChange]:
    place = ("Records", name)
    if before is None or after is None:
        yield VersionChange(place, _count(before), _count(after))
        return
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    added, removed = len(after.keys() - before), len(before.keys() - after)
    tally = f"{added:,} added, {len(keys) - added - removed:,} changed, {removed:,} removed"
    cut = f". The first {MOST_LISTED} follow." if len(keys) > MOST_LISTED else ""
    yield VersionChange(place, _count(before), f"{_count(after)}: {tally}{cut}")
    for key in keys[:MOST_LISTED]:
        yield _changed_record((*place, key), before.get(key), after.get(key))


def _count(records: dict[str, Record] | None) -> str:
    return "" if records is None else counted(len(records), "record")


def _changed_record(place: Place, before: Record | None, after: Record | None) -> VersionChange:
    old, new = _lines(before), _lines(after)
    both = set(old) & set(new)
    return VersionChange(
        place, *("\n".join(x for x in side if x not in both) for side in (old, new))
    )


def _lines(record: Record | None) -> list[str]:
    return [f"{name}: {orjson.dumps(v).decode()}" for name, v in flatten(record or {}).items()]
