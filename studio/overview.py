from django.http import HttpResponse
from django.shortcuts import render

from studio.attention import notices_for
from studio.authoring.models import Item
from studio.figures.trend import latest_trends
from studio.first_steps import first_steps
from studio.runs.models import Run
from studio.runs.totals import with_counts
from studio.sample.views import FIRST_SUITE
from studio.workspaces.access import SignedIn

LATEST_RUNS = 5
TRENDS = 4


def overview(request: SignedIn) -> HttpResponse:
    items = Item.objects.filter(archived=False)
    runs = Run.objects.defer("versions", "held_to").order_by("-number")
    notices = notices_for(request.user)
    context = {
        "notices": notices,
        "of_a_gate": any(notice.topic == "Gate" for notice in notices),
        "steps": first_steps(),
        "sample_suite": items.filter(kind="suite", key=FIRST_SUITE).first(),
        "runs": with_counts(runs[:LATEST_RUNS]),
        "trends": latest_trends(TRENDS),
    }
    return render(request, "overview.html", context)
