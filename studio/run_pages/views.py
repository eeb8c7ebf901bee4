from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.outcomes import Outcome
from judging.problems import Unfit
from studio.authoring.editing import Editor
from studio.authoring.models import Item
from studio.figures.trend import trend_of
from studio.parameters import typed_text
from studio.playing import finishing
from studio.review.filters import Filters
from studio.review.queue import Queue, QueueKind
from studio.run_pages.comparison_page import comparison_url
from studio.run_pages.conversation_page import ConversationPage
from studio.run_pages.outlook import outlook_of, warnings_for
from studio.run_pages.run_form import RunForm
from studio.run_pages.run_page import NEEDS_A_LOOK, RunPage
from studio.runs import starting
from studio.runs.models import Conversation, Run
from studio.runs.release import standing_waivers
from studio.runs.totals import with_counts
from studio.workspaces.access import SignedIn

PAGE = 25


def list_runs(request: SignedIn) -> HttpResponse:
    query = typed_text(request.GET, "q")
    runs = Run.objects.defer("versions", "held_to").order_by("-number")
    for word in query.split():
        named = Q(suite_name__icontains=word) | Q(agent_name__icontains=word)
        runs = runs.filter(named | Q(label__icontains=word) | Q(number__iexact=word))
    page = Paginator(runs, PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "runs": with_counts(page), "query": query}
    return render(request, "runs/list.html", context)


def show_run(request: SignedIn, pk: int) -> HttpResponse:
    runs = Run.objects.select_related("suite").defer("versions", "held_to", "suite__words")
    page = RunPage(get_object_or_404(runs, pk=pk), request.GET)
    template = "imports/run.html" if page.run.imported else "runs/run.html"
    return render(request, template, {"page": page, "run": page.run})


def first_failure(request: SignedIn, pk: int) -> HttpResponse:
    """The head of its queue. Errors and what is done are not in that, so they come after."""
    run = get_object_or_404(Run.objects.only("pk"), pk=pk)
    for head in Queue(Filters(run=run.pk), request.user).page(1, 1)[1]:
        if head.kind < QueueKind.SPOT_CHECK:
            return redirect("conversation", head.pk)
    unpassed = run.conversations.filter(NEEDS_A_LOOK, replaced=False)
    return redirect(unpassed.order_by("position").first() or run)


def show_conversation(request: SignedIn, pk: UUID) -> HttpResponse:
    page = ConversationPage(get_object_or_404(Conversation.objects, pk=pk))
    return render(request, "runs/conversation.html", {"page": page})


def new_run(request: SignedIn, pk: int) -> HttpResponse:
    suite = get_object_or_404(Item.objects, kind="suite", pk=pk)
    form = RunForm(suite, request.POST if request.method == "POST" else request.GET)
    refusal = ""
    if request.method == "POST":
        try:
            runs = form.start(request.user)
        except Unfit as unfit:
            refusal = str(unfit)
        else:
            return redirect(comparison_url(*(run.pk for run in runs)) if runs[1:] else runs[0])
    context = {
        "suite": suite,
        "form": form,
        "refusal": refusal,
        "standing": standing_waivers(suite.key),
        "trend": trend_of(suite.key),
    }
    return render(request, "runs/new.html", context)


@require_POST
def count_suite(request: SignedIn) -> HttpResponse:
    editor, outlook = Editor.open(request, "suite"), None
    with editor.showing_problems():
        outlook = outlook_of(editor.draft())
    return render(request, "runs/count.html", {"editor": editor, "outlook": outlook})


def scenario_warnings(request: SignedIn, pk: int) -> HttpResponse:
    scenario = get_object_or_404(Item.objects, kind="scenario", pk=pk)
    return render(request, "runs/warnings.html", {"warnings": warnings_for(scenario)})


@require_POST
def try_it(request: SignedIn) -> HttpResponse:
    editor, page = Editor.open(request, "scenario"), None
    agent, persona = typed_text(request.POST, "_agent"), typed_text(request.POST, "_persona")
    with editor.showing_problems():
        by_phone = "_by_phone" in request.POST
        page = ConversationPage(starting.try_scenario(editor.draft(), agent, persona, by_phone))
    return render(request, "runs/tried.html", {"editor": editor, "page": page})


@require_POST
def stop(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    finishing.stop_run(run.pk, f"{request.user} stopped it.")
    return redirect(run)


@require_POST
def run_again(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects, pk=pk)
    unpassed = run.conversations.filter(replaced=False).exclude(outcome=Outcome.PASSED)
    only = unpassed if "failures" in request.POST else None
    return _started(
        request, lambda: starting.rerun(run, request.user, only), run.get_absolute_url()
    )


@require_POST
def play_again(request: SignedIn, pk: UUID) -> HttpResponse:
    one = Conversation.objects.filter(pk=pk)
    run = get_object_or_404(Run.objects, conversations=pk)
    return _started(request, lambda: starting.rerun(run, request.user, one), run.get_absolute_url())


def _started(request: SignedIn, start: Callable[[], Run], otherwise: str) -> HttpResponse:
    try:
        return redirect(start())
    except Unfit as unfit:
        messages.error(request, str(unfit))
        return redirect(otherwise)
