"""The page on which tokens are made and revoked."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from studio.api.access import link
from studio.api.models import Scope, Token
from studio.api.tokens import issue_token
from studio.audit.log import record
from studio.workspaces.access import SignedIn


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100, help_text="Such as “CI”.")
    scopes = forms.MultipleChoiceField(
        label="What it may do",
        choices=Scope.choices,
        initial=[Scope.READ, Scope.RUN],
        widget=forms.CheckboxSelectMultiple,
        help_text="Read and Run are enough to check a release from CI.",
        error_messages={"required": "Choose at least one."},
    )


@never_cache
def tokens(request: SignedIn) -> HttpResponse:
    form, made = TokenForm(request.POST or None, label_suffix=""), None
    if form.is_valid():
        member = request.workspace.members.get(user=request.user)
        # Shown in this answer, since a redirect would need it to be stored on the way.
        made, form = issue_token(member=member, **form.cleaned_data), TokenForm(label_suffix="")
    context = {
        "form": form,
        "made": made,
        "tokens": Token.objects.select_related("member__user").order_by("-pk"),
        "server": link(request, "/").rstrip("/"),
    }
    return render(request, "api/tokens.html", context, status=422 if form.errors else 200)


@require_POST
def revoke(request: SignedIn, pk: int) -> HttpResponse:
    token = get_object_or_404(Token.objects, pk=pk)
    token.delete()
    record(request.user, "revoked", f"token “{token.name}”")
    messages.success(request, f"Revoked “{token.name}”. It no longer works.")
    return redirect("tokens")
