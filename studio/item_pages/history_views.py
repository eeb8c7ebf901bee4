from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.problems import Unfit
from studio.authoring.history import versions
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item, Version
from studio.parameters import typed_number
from studio.workspaces.access import SignedIn

VERSIONS_A_PAGE = 20


def history(request: SignedIn, kind: str, pk: int, number: int | None = None) -> HttpResponse:
    """One version beside the list of all: what it changed, or what restoring it would change."""
    item = get_object_or_404(Item.objects, kind=kind, pk=pk)
    shown = get_object_or_404(Version.objects, item=item, number=number or item.version)
    restoring = "restore" in request.GET and shown.number != item.version
    before = item if restoring else item.versions.filter(number=shown.number - 1).first()
    listed = item.versions.select_related("author").defer("content").order_by("-number")
    own_page = (item.version - shown.number) // VERSIONS_A_PAGE + 1
    context = {
        "item": item,
        "kind": KINDS[kind],
        "shown": shown,
        "restoring": restoring,
        "changes": versions.changes_between(
            KINDS[kind], before.content if before else None, shown.content
        ),
        "page": Paginator(listed, VERSIONS_A_PAGE).get_page(request.GET.get("page", own_page)),
    }
    return render(request, "history/item.html", context)


@require_POST
def restore(request: SignedIn, kind: str, pk: int, number: int) -> HttpResponse:
    version = get_object_or_404(Version.objects, item__kind=kind, item=pk, number=number)
    try:
        added = versions.restore(version, request.user, typed_number(request.POST, "_version"))
    except Unfit as unfit:
        messages.error(request, f"Version {number} was not restored. {unfit}")
        return redirect("item_history", kind, pk)
    news = "is back, as a new version" if added else "is the same as the latest"
    messages.success(request, f"Version {number} {news}.")
    return redirect(version.item)
