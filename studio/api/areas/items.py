"""The same operations for each kind of item, typed by that kind."""

from collections.abc import Callable
from dataclasses import dataclass, make_dataclass
from datetime import datetime
from functools import partial, update_wrapper
from typing import Annotated, Any

from django.db import IntegrityError
from django.db.models.functions import Lower
from ninja import Query
from ninja.errors import HttpError
from pydantic import SkipValidation, TypeAdapter

from judging.problems import validate
from simulations.spec import Name, OptionalName
from studio.api.access import ApiRequest, link
from studio.api.bodies import LARGE
from studio.api.errors import placed
from studio.api.finding import item_at
from studio.api.models import Scope
from studio.api.operations import Area
from studio.api.paging import Page, Paging
from studio.authoring import actions, models
from studio.authoring.kinds import KINDS, Content, Kind

_KEY: TypeAdapter[str] = TypeAdapter(OptionalName)


@dataclass(frozen=True)
class Item:
    key: str
    name: str
    version: int
    archived: bool
    updated_at: datetime
    url: str
    content: Content


@dataclass(frozen=True)
class Version:
    number: int
    hash: str
    author: str | None
    created_at: datetime
    content: Content


class ItemQuery(Paging):
    q: OptionalName = ""
    archived: bool = False


def _list(kind: Kind, request: ApiRequest, query: Query[ItemQuery]) -> Page[Item]:
    """By name. `q` keeps those that hold each of its words."""
    items = models.Item.objects.filter(kind=kind.name, archived=query.archived).defer("words")
    for word in query.q.split():
        items = items.filter(words__icontains=word)
    ordered = items.order_by(Lower("name"), "pk")
    return query.of(ordered, lambda page: (_shown(request, item) for item in page))


def _create(kind: Kind, request: ApiRequest, body: Content) -> Item:
    """Without a `key`, one is made from its name. 409 where the key is taken."""
    with placed("key"):
        key = validate(_KEY, body.get("key") or "")
    try:
        return _shown(request, actions.save_item(kind, body | {"key": key}, request.auth.user))
    except IntegrityError:
        raise HttpError(409, f"Another {kind.name} has the key “{key}”.") from None


def _get(kind: Kind, request: ApiRequest, key: Name) -> Item:
    return _shown(request, item_at(kind.name, key))


def _update(kind: Kind, request: ApiRequest, key: Name, version: int, body: Content) -> Item:
    """Replaces its content. `version` is the one that you read: 409 if it has changed since."""
    item = actions.save_item(kind, body, request.auth.user, item_at(kind.name, key), version)
    return _shown(request, item)


def _archive(kind: Kind, request: ApiRequest, key: Name) -> Item:
    actions.set_archived(item := item_at(kind.name, key), True, request.auth.user)
    return _shown(request, item)


def _restore(kind: Kind, request: ApiRequest, key: Name) -> Item:
    actions.set_archived(item := item_at(kind.name, key), False, request.auth.user)
    return _shown(request, item)


def _duplicate(kind: Kind, request: ApiRequest, key: Name) -> Item:
    return _shown(request, actions.duplicate_item(item_at(kind.name, key), request.auth.user))


def _versions(kind: Kind, request: ApiRequest, key: Name, query: Query[Paging]) -> Page[Version]:
    """The newest first."""
    versions = item_at(kind.name, key).versions.select_related("author").order_by("-number")
    return query.of(versions, lambda page: map(_shown_version, page))


def _shown(request: ApiRequest, item: models.Item) -> Item:
    url = link(request, item.get_absolute_url())
    return Item(
        item.key, item.name, item.version, item.archived, item.updated_at, url, item.content
    )


def _shown_version(row: models.Version) -> Version:
    author = str(row.author) if row.author else None
    return Version(row.number, row.hash, author, row.created_at, row.content)


def _area_of(kind: Kind) -> Area:
    area, every, one = Area(kind.plural.capitalize()), f"/{kind.plural}", kind.name
    at = every + "/{path:key}"
    item, version = _typed(Item, kind), _typed(Version, kind)
    # Saving validates it, against the workspace too.
    body = {"takes": Annotated[kind.type, SkipValidation], "largest": LARGE}

    def add(name: str, route: str, scope: Scope, view: Callable[..., Any], **details: Any) -> None:
        bound = update_wrapper(partial(view, kind), view)
        del vars(bound)["__wrapped__"]  # or its signature would still ask for the kind
        area.operation(route, scope, name=name, **{"gives": item} | details)(bound)

    add(f"list_{kind.plural}", f"GET {every}", Scope.READ, _list, gives=_page_of(item))
    add(f"create_{one}", f"POST {every}", Scope.AUTHOR, _create, statuses=(201,), **body)
    add(
        f"list_{one}_versions",
        f"GET {at}/versions",
        Scope.READ,
        _versions,
        gives=_page_of(version),
    )
    add(f"archive_{one}", f"POST {at}/archive", Scope.AUTHOR, _archive)
    add(f"restore_{one}", f"POST {at}/restore", Scope.AUTHOR, _restore)
    add(f"duplicate_{one}", f"POST {at}/duplicate", Scope.AUTHOR, _duplicate, statuses=(201,))
    add(f"get_{one}", f"GET {at}", Scope.READ, _get)
    add(f"update_{one}", f"PUT {at}", Scope.AUTHOR, _update, **body)
    return area


def _typed(shape: type, kind: Kind) -> type:
    """Such as `AgentVersion`: generated clients name their types after these."""
    name = kind.name.capitalize() + ("Version" if shape is Version else "Entry")
    return make_dataclass(name, [("content", kind.type)], bases=(shape,), frozen=True)


def _page_of(shape: type) -> Any:
    return Page[shape]  # type: ignore[valid-type]


AREAS = [_area_of(kind) for kind in KINDS.values()]
