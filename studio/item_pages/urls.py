from django.urls import path, register_converter
from django.urls.converters import StringConverter

from studio.authoring.kinds import KINDS
from studio.item_pages import history_views, views


class KindConverter(StringConverter):
    """A kind is written in the plural: /sandboxes/."""

    regex = "|".join(kind.plural for kind in KINDS.values())

    def to_python(self, value: str) -> str:
        return next(kind.name for kind in KINDS.values() if kind.plural == value)

    def to_url(self, value: str) -> str:
        return KINDS[value].plural if value in KINDS else value


register_converter(KindConverter, "kind")

_HISTORY = "<kind:kind>/<int:pk>/history"

urlpatterns = [
    path("<kind:kind>/", views.list_items, name="list_items"),
    path("<kind:kind>/new/", views.edit_item, name="new_item"),
    path("<kind:kind>/row/", views.new_row, name="new_row"),
    path("<kind:kind>/<int:pk>/", views.edit_item, name="edit_item"),
    path("<kind:kind>/<int:pk>/duplicate/", views.duplicate_item, name="duplicate_item"),
    path("<kind:kind>/<int:pk>/archive/", views.archive_item, {"archived": True}, "archive_item"),
    path("<kind:kind>/<int:pk>/restore/", views.archive_item, {"archived": False}, "restore_item"),
    path(f"{_HISTORY}/", history_views.history, name="item_history"),
    path(f"{_HISTORY}/<int:number>/", history_views.history, name="item_version"),
    path(f"{_HISTORY}/<int:number>/restore/", history_views.restore, name="restore_version"),
    path("criteria/hint/", views.hint, name="hint"),
]
