from dataclasses import dataclass
from typing import Any

from ninja import Query
from ninja.errors import HttpError

from simulations.spec import Name
from studio.api.access import ApiRequest
from studio.api.finding import item_at
from studio.api.models import Scope
from studio.api.operations import Area
from studio.api.paging import Page, Paging
from studio.authoring.records import records_of

area = Area("Sandboxes")


@dataclass(frozen=True)
class Record:
    key: str
    fields: dict[str, Any]


class RecordQuery(Paging):
    collection: Name


@area.operation("GET /sandboxes/{path:key}/records", Scope.READ, gives=Page[Record])
def list_records(request: ApiRequest, key: Name, query: Query[RecordQuery]) -> Page[Record]:
    """In their own order. To change them, update the sandbox with the collection's `records`."""
    sandbox = item_at("sandbox", key)
    stored = {c["name"]: c["stored"] for c in sandbox.content["collections"]}
    if query.collection not in stored:
        raise HttpError(404, f"“{sandbox.name}” has no collection named “{query.collection}”.")
    records = records_of(sandbox.workspace_id, stored[query.collection])
    return query.of(list(records), lambda keys: (Record(k, records[k]) for k in keys))
