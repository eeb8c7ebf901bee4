"""A finished run's report as a file."""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from judging.formats.csv import as_csv
from judging.formats.html import as_html
from judging.formats.junit import as_junit
from judging.report import report_of
from studio.review.results import results_of
from studio.runs.models import Run
from studio.workspaces.access import SignedIn


class Format(NamedTuple):
    extension: str
    content_type: str
    write: Callable[[dict[str, Any]], str | bytes]


FORMATS = {
    "json": Format("json", "application/json", orjson.dumps),
    "csv": Format("csv", "text/csv; charset=utf-8", as_csv),
    "junit": Format("xml", "application/xml", as_junit),
    "html": Format("html", "text/html; charset=utf-8", as_html),
}


def download(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    if (chosen := FORMATS.get(request.GET.get("format", "json"))) is None:
        raise Http404
    if not run.finished_at:
        messages.error(request, "The report can be downloaded once the run has finished.")
        return redirect(run)
    disposition = content_disposition_header(True, f"run-{run.number}.{chosen.extension}")
    return HttpResponse(
        chosen.write(report_of(results_of(run))),
        chosen.content_type,
        headers={"Content-Disposition": disposition},
    )
