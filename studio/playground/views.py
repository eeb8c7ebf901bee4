from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studio.authoring.choices import options_for
from studio.authoring.models import AS_JSON, Item
from studio.forms.standalone import SpecForm
from studio.parameters import typed_text
from studio.playground import actions
from studio.run_pages.conversation_page import ConversationPage
from studio.runs.models import Conversation
from studio.runs.plans import plan_of
from studio.workspaces.access import SignedIn

LONGEST_MESSAGE = 20_000


def set_up(request: SignedIn) -> HttpResponse:
    editor = SpecForm(
        request, actions.Setup, options_for, _as_last_time(typed_text(request.GET, "agent"))
    )
    if "list" in request.GET:
        return editor.new_row(request)
    if request.method == "POST":
        with editor.showing_problems():
            return redirect("chat", actions.start_chat(editor.value()).pk)
    return render(request, "playground/setup.html", {"editor": editor})


def _as_last_time(agent: str) -> dict[str, object]:
    if (last := Conversation.objects.exclude(typed=None).order_by("created_at").last()) is None:
        sandboxes = [key for key, _ in options_for("sandbox")]
        first = next(iter(options_for("agent")), [None])[0]
        return {"agent": agent or first, "sandbox": sandboxes[0] if len(sandboxes) == 1 else None}
    plan = plan_of(last.snapshot_id)
    return {
        "agent": agent or plan.suite.agent.key,
        "sandbox": plan.suite.sandbox.key,
        "channel": last.channel,
        "agent_knows": plan.case_of(last).scenario.agent_knows,
    }


def chat(request: SignedIn, pk: UUID) -> HttpResponse:
    conversation = _chat(pk)
    suite = plan_of(conversation.snapshot_id).suite
    journeys = Item.objects.filter(kind="journey", archived=False).alias(json=AS_JSON)
    likely = journeys.filter(json__sandbox=suite.sandbox.key).first() or journeys.first()
    editor = SpecForm(request, actions.Keeping, options_for, {"journey": likely and likely.key})
    if request.method == "POST":
        with editor.showing_problems():
            scenario = actions.keep_as_scenario(conversation, editor.value(), request.user)
            messages.success(request, "Saved as a scripted scenario. Add what else must be true.")
            return redirect(scenario)
    context = {"page": ConversationPage(conversation), "editor": editor, "suite": suite}
    return render(request, "playground/chat.html", context)


@require_POST
def say(request: SignedIn, pk: UUID) -> HttpResponse:
    conversation, text = _chat(pk), request.POST.get("text", "").replace("\0", "").strip()
    if conversation.ending or len(text) > LONGEST_MESSAGE:
        return HttpResponse(status=409)
    if text:
        actions.say(conversation, text.replace("\r\n", "\n"))
    return HttpResponse(status=204)


@require_POST
def end(request: SignedIn, pk: UUID) -> HttpResponse:
    actions.end_chat(_chat(pk))
    return redirect("playground")


def _chat(pk: UUID) -> Conversation:
    return get_object_or_404(Conversation.objects.exclude(typed=None), pk=pk)
