import io

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from judging.problems import Problem, Unfit
from simulations.files import Unreadable
from studio.authoring.kinds import KINDS, Kind
from studio.authoring.models import Item
from studio.spreadsheets.columns import SHEET_KINDS
from studio.spreadsheets.exporting import workbook_of
from studio.spreadsheets.importing import MOST_ROWS, SheetImport, import_sheet
from studio.uploads import Upload
from studio.workspaces.access import SignedIn

KEEP = "keep"


def _kind(name: str) -> Kind:
    if name not in SHEET_KINDS:
        raise Http404
    return KINDS[name]


def export(request: SignedIn, kind: str) -> FileResponse:
    chosen, empty = _kind(kind), "template" in request.GET
    items = [] if empty else Item.objects.filter(kind=kind, archived=False).order_by("pk")
    name = f"{chosen.plural}-template.xlsx" if empty else f"{chosen.plural}.xlsx"
    return FileResponse(io.BytesIO(workbook_of(chosen, items)), as_attachment=True, filename=name)


def upload(request: SignedIn, kind: str) -> HttpResponse:
    chosen = _kind(kind)
    context: dict[str, object] = {"kind": chosen, "most": MOST_ROWS, "keep": KEEP}
    if request.method != "POST":
        return render(request, "spreadsheets/import.html", context)
    try:
        context["upload"] = given = Upload.of(request)
        context["sheet"] = sheet = SheetImport(chosen, given.source)
        if "_import" in given.choices:
            _save(request, chosen, sheet, given.choices.get("existing"))
            return HttpResponseClientRedirect(reverse("list_items", args=[kind]))
    except Unreadable as error:
        context["problems"] = [Problem((), str(error))]
    except Unfit as unfit:
        context["problems"] = unfit.problems
    return render(request, "spreadsheets/incoming.html", context)


def _save(request: SignedIn, kind: Kind, sheet: SheetImport, choice: str | None) -> None:
    if sheet.changed and choice not in (KEEP, sheet.consent):
        raise Unreadable("Choose what happens to those that differ. They are listed as of now.")
    replaced = [] if choice == KEEP else sheet.changed
    import_sheet(kind, [*sheet.new, *replaced], request.user)
    messages.success(request, f"Added {len(sheet.new):,}, and changed {len(replaced):,}.")
