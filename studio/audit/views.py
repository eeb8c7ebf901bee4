from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from studio.audit.models import AuditEntry
from studio.parameters import typed_number, typed_text
from studio.workspaces.access import SignedIn
from studio.workspaces.models import User

ENTRIES_A_PAGE = 50


def audit_log(request: SignedIn) -> HttpResponse:
    query, action = typed_text(request.GET, "q"), typed_text(request.GET, "action")
    actor = typed_number(request.GET, "actor")
    entries = AuditEntry.objects.select_related("actor").order_by("-pk")
    if action:
        entries = entries.filter(action=action)
    if actor:
        entries = entries.filter(actor=actor)
    for word in query.split():
        entries = entries.filter(Q(what__icontains=word) | Q(details__icontains=word))
    context = {
        "page": Paginator(entries, ENTRIES_A_PAGE).get_page(request.GET.get("page")),
        "verbs": AuditEntry.objects.values_list("action", flat=True).order_by("action").distinct(),
        "actors": User.objects.filter(pk__in=AuditEntry.objects.values("actor")).order_by("email"),
        "query": query,
        "action": action,
        "actor": actor,
    }
    return render(request, "history/audit.html", context)
