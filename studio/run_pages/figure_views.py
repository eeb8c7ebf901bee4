from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studio.parameters import typed_number, typed_text
from studio.run_pages.comparison_page import MOST_RUNS, ComparisonPage, comparison_url
from studio.run_pages.side_by_side import SideBySide
from studio.run_pages.statistics_page import StatisticsPage
from studio.runs.models import Run
from studio.runs.release import whole_runs
from studio.workspaces.access import SignedIn


def statistics(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    if run.imported:  # it has no trials and no timing
        return redirect(run)
    page = StatisticsPage(run, typed_text(request.GET, "all"))
    return render(request, "runs/figures/statistics.html", {"page": page, "run": run})


def compare_with_earlier(request: SignedIn, pk: int) -> HttpResponse:
    """With its baseline, or else the last whole run before it."""
    run = get_object_or_404(Run.objects, pk=pk)
    before = whole_runs().filter(suite_key=run.suite_key, number__lt=run.number).order_by("number")
    earlier = run.baseline_id or before.values_list("pk", flat=True).last()
    return redirect(comparison_url(earlier, run.pk) if earlier else comparison_url(run.pk))


def compare(request: SignedIn) -> HttpResponse:
    if not (runs := _named_runs(request)):
        messages.error(request, "Open a run, then choose Compare.")
        return redirect("runs")
    if len(runs) > MOST_RUNS:
        messages.error(request, f"At most {MOST_RUNS} runs fit side by side. These are the first.")
    page = ComparisonPage(runs[:MOST_RUNS], request.GET)
    return render(request, "runs/figures/comparison.html", {"page": page})


def side_by_side(request: SignedIn) -> HttpResponse:
    if len(runs := _named_runs(request)) != 2:
        raise Http404
    page = SideBySide(runs[0], runs[1], request.GET)
    return render(request, "runs/figures/side_by_side.html", {"page": page})


def _named_runs(request: SignedIn) -> list[Run]:
    named = dict.fromkeys(typed_number({"run": pk}, "run") for pk in request.GET.getlist("run"))
    ids = list(named)[: MOST_RUNS + 1]
    runs = Run.objects.defer("versions", "held_to").in_bulk([pk for pk in ids if pk])
    if len(runs) < len(ids):
        raise Http404
    return [runs[pk] for pk in ids]
