from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from judging.problems import Unfit
from judging.suite_file import LARGEST_FILE, WrongFile, parse_suite
from studio.authoring.models import Item
from studio.transfer.exporting import export_suite
from studio.transfer.importing import import_suite
from studio.transfer.results import WouldReplace
from studio.workspaces.access import SignedIn


def export(request: SignedIn, pk: int) -> HttpResponse:
    suite = get_object_or_404(Item.objects, kind="suite", pk=pk)
    try:
        text = export_suite(suite)
    except Unfit as unfit:
        messages.error(request, f"It cannot be exported yet. {unfit}")
        return redirect(suite)
    disposition = content_disposition_header(True, f"{suite.key}.yaml")
    return HttpResponse(
        text, "application/yaml; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def upload(request: SignedIn) -> HttpResponse:
    if (file := request.FILES.get("file")) is None:
        return render(request, "transfer/import.html")
    try:
        suite = parse_suite(str(file.name), file.read(LARGEST_FILE + 1))
        imported = import_suite(suite, request.user, overwrite="overwrite" in request.POST)
    except (WrongFile, Unfit) as error:
        context = {"problems": str(error).splitlines(), "conflict": isinstance(error, WouldReplace)}
        return render(request, "transfer/import.html", context, status=422)
    messages.success(request, imported.summary)
    return redirect(imported.suite)
