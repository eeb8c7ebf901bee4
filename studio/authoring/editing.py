"""An item's form, for the request in hand."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse

from simulations.agents.speaking import SpeakingAgent
from studio.authoring.actions import save_item
from studio.authoring.automation_specs import new_signing_key
from studio.authoring.history.conflicts import Conflict, conflict_of, take_in_theirs
from studio.authoring.history.versions import empty_form
from studio.authoring.kinds import KINDS, Content, Kind
from studio.authoring.models import Item
from studio.authoring.saving import EditedMeanwhile, parse_item
from studio.authoring.specs import TranscriberItem
from studio.authoring.starters import PRESELECTED_RUBRIC, own_items
from studio.forms.containers import Group
from studio.forms.form import checked_data, read_into
from studio.forms.standalone import Filling
from studio.parameters import typed_number
from studio.workspaces.access import SignedIn
from studio.workspaces.models import User
from studio.workspaces.permissions import Can

GREETING = "Hello, can you help me?"  # what the Test button sends, unless told otherwise


@dataclass
class Editor(Filling):
    kind: Kind
    form: Group
    item: Item | None
    query: str  # names the same form to the requests that it makes: a new row, a test, a try
    version: int | None  # the one that the person was shown
    base: int | None = None  # the one that they began from, while a conflict is unsettled
    conflict: Conflict | None = None

    @classmethod
    def open(cls, request: SignedIn, kind_name: str, pk: int | None = None) -> "Editor":
        kind = KINDS[kind_name]
        pk = pk or typed_number(request.GET, "item")
        item = None if pk is None else get_object_or_404(Item.objects, kind=kind.name, pk=pk)
        start = request.GET.get("start", "")
        if item is None and start not in kind.starts:
            raise Http404
        content = item.content if item else _new_content(request, kind, start)
        query = f"item={item.pk}" if item else f"start={start}"
        editor = cls(kind, empty_form(kind, content), item, query, item.version if item else None)
        # A read-only form sends no fields, so the panels beside it are drawn from what is stored.
        if request.method == "POST" and Can.of(request.member).edit:
            editor._read(request.POST)
        else:
            editor.form.load(content)
        return editor

    def _read(self, posted: QueryDict) -> None:
        read_into(self.form, posted)
        if self.item is None:
            return
        self.version, base = typed_number(posted, "_version"), typed_number(posted, "_base")
        if "_both" in posted and base and self.version:
            take_in_theirs(self.item, base, self.version, self.form)
        else:
            self.base = base

    def __post_init__(self) -> None:
        self.row_url = f"{reverse('new_row', args=[self.kind.name])}?{self.query}"

    @property
    def beside(self) -> str:
        """The template of the panel beside the form."""
        name = "studio_agent" if self.form.fixed.get("kind") == "studio" else self.kind.name
        return f"authoring/beside/{name}.html"

    @property
    def takes_a_message(self) -> bool:
        """Whether a test sends it words, and not sound."""
        spec = self.kind.spec_for(self.form.fixed)
        return not issubclass(spec, SpeakingAgent | TranscriberItem)

    def save(self, author: User) -> Item | None:
        with self.showing_problems():
            try:
                return save_item(self.kind, self._data(), author, self.item, self.version)
            except EditedMeanwhile:
                assert self.item and self.version is not None
                self.conflict = conflict_of(self.item, self.base or self.version, self.form)
                self.version = self.item.version  # now they know, so they may save over it
        return None

    def draft(self) -> Any:
        """What the form holds now, valid but not saved. It needs no name yet."""
        key = self.item.key if self.item else "unsaved"
        data = {"name": f"New {self.kind.name}", **self._data(), "key": key}
        return parse_item(self.kind, data)

    def _data(self) -> Content:
        """What the form has no field for, such as a sandbox's records, stays as it is."""
        stored = self.item.content if self.item else {}
        return {k: v for k, v in stored.items() if k not in self.form.fields} | checked_data(
            self.form
        )


def _new_content(request: HttpRequest, kind: Kind, start: str) -> Content:
    content = dict(kind.starts[start].content)
    if kind.name == "journey":
        content["steps"] = [{"text": ""}]
    if kind.name == "webhook":
        content["signing_key"] = new_signing_key()
    if kind.name == "scenario":
        active = Item.objects.filter(archived=False)
        preselected = active.filter(kind="rubric", key=PRESELECTED_RUBRIC)
        content["rubrics"] = list(preselected.values_list("key", flat=True))
        latest = active.filter(kind="journey").order_by("-updated_at").first()
        content["journey"] = request.GET.get("journey") or (latest and latest.key)
    if content.get("kind") == "studio":
        content["journeys"] = list(own_items().filter(kind="journey").values_list("key", flat=True))
    return content
