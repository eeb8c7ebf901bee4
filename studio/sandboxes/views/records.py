"""Editing a collection in its table, and one record on its own page."""

from functools import partial

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from judging.problems import Unfit
from studio.authoring.kinds import Content
from studio.authoring.models import Item
from studio.forms.form import read_into, rows_named, show_problems
from studio.parameters import typed_number, typed_text
from studio.sandboxes.access import sandbox_or_404, shown_collection
from studio.sandboxes.actions import by_name, change_records
from studio.sandboxes.edits import Edits
from studio.sandboxes.layout import Layout
from studio.sandboxes.record_form import record_form, with_record
from studio.sandboxes.table import RecordTable
from studio.workspaces.access import SignedIn


def edit_records(request: SignedIn, pk: int) -> HttpResponse:
    item, problems = sandbox_or_404(pk), []
    shown = shown_collection(request, item)
    edits = Edits.read(Layout.of(shown), request.POST)
    version = typed_number(request.POST, "_version")
    try:
        if (column := typed_text(request.POST, "_new_column")) or "_add_column" in request.POST:
            edits.add_column(column)
        if "_add_row" in request.POST or not (request.POST or edits.base.records):
            edits.add_row()
        elif request.POST and "_add_column" not in request.POST:
            version = None  # any clash is about to be shown, so the page moves on to the latest
            change_records(item, shown["name"], edits.applied_to, request.user)
            messages.success(request, f"Saved “{shown['name']}”.")
            return redirect(request.get_full_path())
    except Unfit as unfit:
        problems = unfit.problems
    if version is None:
        shown, version = _latest(request, item, shown)
    table = RecordTable(
        Layout.of(shown), edits, typed_text(request.GET, "q"), request.GET.get("page")
    )
    context = {"item": item, "name": shown["name"], "table": table, "version": version}
    status = 422 if problems else 200
    return render(request, "sandboxes/table.html", {**context, "problems": problems}, status=status)


def _latest(request: SignedIn, item: Item, shown: Content) -> tuple[Content, int | None]:
    """If somebody has removed the collection, the page stays with the version that had it."""
    if collection := by_name(item.content, "collections").get(shown["name"]):
        return collection, item.version
    return shown, typed_number(request.POST, "_version")


def edit_record(request: SignedIn, pk: int) -> HttpResponse:
    item, key = sandbox_or_404(pk), request.GET.get("record", "")
    shown = shown_collection(request, item)
    before = Layout.of(shown).records.get(key)
    table = reverse("edit_records", args=[pk], query=_without_record(request))
    form = record_form(before)
    version: int | None = item.version
    if request.method == "POST":
        read_into(form, request.POST)
        try:
            change = partial(with_record, key=key, before=before, form=form)
            change_records(item, shown["name"], change, request.user)
            messages.success(request, f"Saved “{key}”.")
            return redirect(table)
        except Unfit as unfit:
            show_problems(form, unfit.problems)
            version = _latest(request, item, shown)[1]
    elif before is None:
        raise Http404
    context = {"item": item, "name": shown["name"], "key": key, "table": table, "version": version}
    editor = {"form": form, "row_url": f"{reverse('new_record_field')}?"}
    status = 422 if request.method == "POST" else 200
    return render(request, "sandboxes/record.html", {**context, "editor": editor}, status=status)


def _without_record(request: SignedIn) -> dict[str, str]:
    return {name: str(value) for name, value in request.GET.items() if name != "record"}


def new_record_field(request: SignedIn) -> HttpResponse:
    rows = rows_named(record_form(), "fields")
    rows.add()
    return render(request, "forms/row.html", {"list": rows, "row": rows.rows[-1]})
