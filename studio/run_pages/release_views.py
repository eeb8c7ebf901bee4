from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from judging.gate import Choice
from judging.problems import Unfit
from judging.regression import FEWEST_BASELINE_TRIALS
from studio.parameters import typed_text
from studio.run_pages.waiver_form import WaiverForm
from studio.runs import release
from studio.runs.models import Run, StoredWaiver
from studio.runs.plans import plan_of
from studio.runs.totals import grounds_of, totals_of
from studio.workspaces.access import SignedIn


@require_POST
def make_baseline(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    _make_baseline(request, run)
    return redirect(run)


def _make_baseline(request: SignedIn, run: Run) -> None:
    try:
        release.make_baseline(run, request.user)
    except Unfit as unfit:
        messages.error(request, str(unfit))
        return
    told = f"Run {run.number} is now the baseline. Later runs of this suite are compared with it."
    if plan_of(run.snapshot_id).suite.trials < FEWEST_BASELINE_TRIALS:
        told += f" To prove a regression, it would need {FEWEST_BASELINE_TRIALS} trials or more."
    messages.success(request, told)


@require_POST
def follow_suggestion(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    suggestion = plan_of(run.snapshot_id).suite.gate.suggest(totals_of(run), grounds_of(run))
    if not run.suite or not suggestion or suggestion.choice != request.POST.get("choice"):
        messages.error(request, "That is no longer suggested, so the suite was not changed.")
        return redirect(run)
    try:
        release.choose_gate(run.suite, suggestion.choice, request.user)
    except Unfit as unfit:
        messages.error(request, str(unfit))
        return redirect(run)
    messages.success(request, "The suite's gate is changed. This run keeps the one that it had.")
    if suggestion.choice == Choice.NO_REGRESSION and not release.baseline_for(run.suite_key):
        _make_baseline(request, run)
    return redirect(run)


def waive(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    release.check_may_waive(request.user)
    totals, posted = totals_of(run), request.POST if request.method == "POST" else None
    form = WaiverForm(totals, plan_of(run.snapshot_id).facts, posted)
    if form.is_valid():
        try:
            release.waive(run, form.waiver_by(request.user), request.user)
        except Unfit as unfit:
            form.add_error(None, str(unfit))
        else:
            messages.success(request, "The waiver is saved, for this run and for later ones.")
            return redirect(run)
    standing = release.standing_waivers(run.suite_key)
    context = {"run": run, "form": form, "totals": totals, "standing": standing}
    return render(request, "runs/waive.html", context)


@require_POST
def end_waiver(request: SignedIn, pk: int) -> HttpResponse:
    row = get_object_or_404(StoredWaiver.objects, pk=pk)
    release.check_may_waive(request.user)
    release.end_waiver(row, request.user)
    messages.success(request, "The waiver is ended. Finished runs still show that they used it.")
    back = typed_text(request.POST, "back")
    ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if ours else "runs")
