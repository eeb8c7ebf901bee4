from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.criteria.judged import hint_to_split
from simulations.personas import Persona
from simulations.voice.voices import Voice, beyond
from studio.authoring import actions
from studio.authoring.choices import suggestions
from studio.authoring.editing import GREETING, Editor
from studio.authoring.kinds import KINDS
from studio.authoring.models import AS_JSON, Item
from studio.first_steps import with_next_first_step
from studio.judges.checks import check_judge_of
from studio.parameters import typed_text
from studio.workspaces.access import SignedIn

PAGE = 50


def list_items(request: SignedIn, kind: str) -> HttpResponse:
    query, archived = typed_text(request.GET, "q"), "archived" in request.GET
    items = (
        Item.objects.filter(kind=kind, archived=archived)
        .defer("words")
        .order_by(Lower("name"), "pk")
    )
    for word in query.split():
        items = items.filter(words__icontains=word)
    page = Paginator(items, PAGE).get_page(request.GET.get("page"))
    journeys = dict(Item.objects.filter(kind="journey").values_list("key", "name"))
    rows = [
        (item, KINDS[kind].summary(item.content), journeys.get(item.content.get("journey")))
        for item in page
    ]
    context = {"kind": KINDS[kind], "page": page, "rows": rows, "query": query}
    return render(request, "authoring/list.html", {**context, "archived": archived})


def edit_item(request: SignedIn, kind: str, pk: int | None = None) -> HttpResponse:
    if pk is None and request.GET.get("start", "") not in KINDS[kind].starts:
        return render(request, "authoring/starts.html", {"kind": KINDS[kind]})
    editor = Editor.open(request, kind, pk)
    if request.method == "POST" and (saved := editor.save(request.user)):
        if kind == "suite" and check_judge_of(saved, request.user):
            messages.info(request, "Its judge is being checked. The result will be under Judges.")
        if "_run" in request.POST:
            return redirect("new_run", saved.pk)
        news = f"Saved “{saved.name}”."
        messages.success(request, news if pk else with_next_first_step(news))
        return redirect(saved)
    context = {"editor": editor, "kind": editor.kind, "item": editor.item, **_beside(editor)}
    status = 422 if request.method == "POST" else 200
    return render(request, "authoring/edit.html", context, status=status)


def _beside(editor: Editor) -> dict[str, object]:
    """What the panel beside the form may show. Each query runs only if it is used."""
    active = Item.objects.filter(archived=False).only("kind", "key", "name").order_by("pk")
    item = editor.item
    key = item.key if item else ""
    return {
        "agents": active.filter(kind="agent"),
        "personas": active.filter(kind="persona"),
        "own_scenarios": active.filter(kind="scenario")
        .alias(json=AS_JSON)
        .filter(json__journey=key),
        "greeting": GREETING,
        "beyond_speech": lambda: item and _beyond_speech(Persona.model_validate(item.content)),
        "suggestions": suggestions,
        "behaviour": lambda: item and Persona.model_validate(item.content).behaviour(),
    }


def _beyond_speech(persona: Persona) -> str:
    """What the synthesiser that suites use unless told otherwise cannot make of its voice."""
    first = Item.objects.filter(kind="synthesiser", archived=False).order_by("pk").first()
    lacking = beyond(first.content["model"] if first else None, Voice.of(persona))
    engine = f"“{first.name}”" if first else "local speech"
    return f"On the phone, {engine} cannot produce their {' or '.join(lacking)}." if lacking else ""


def new_row(request: SignedIn, kind: str) -> HttpResponse:
    return Editor.open(request, kind).new_row(request)


@require_POST
def hint(request: SignedIn) -> HttpResponse:
    text = " ".join(map(str, request.POST.values()))
    return render(request, "forms/hint.html", {"hint": hint_to_split(text)})


@require_POST
def duplicate_item(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    copy = actions.duplicate_item(get_object_or_404(Item.objects, kind=kind, pk=pk), request.user)
    messages.success(request, "This is the copy. Give it a name of its own.")
    return redirect(copy)


@require_POST
def archive_item(request: SignedIn, kind: str, pk: int, archived: bool) -> HttpResponse:
    item = get_object_or_404(Item.objects, kind=kind, pk=pk)
    actions.set_archived(item, archived, request.user)
    messages.success(request, f"{'Archived' if archived else 'Restored'} “{item.name}”.")
    return redirect("list_items", kind)
