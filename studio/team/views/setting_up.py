from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.debug import sensitive_post_parameters

from studio.accounts.setup import AlreadySetUp, create_first_owner, has_owner, setup_token
from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS
from studio.team.forms import SetupForm
from studio.workspaces.scope import inside


@login_not_required
@sensitive_post_parameters()
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if has_owner():
        return _used(request)
    if not constant_time_compare(token, setup_token()):
        raise Http404
    form = SetupForm(request.POST or None)
    if not form.is_valid():
        return render(request, "workspaces/setup.html", {"form": form})
    given = form.cleaned_data
    try:
        owner = create_first_owner(
            given["name"], given["email"], given["password"], given["workspace"]
        )
    except AlreadySetUp:
        return _used(request)
    if given.get("model"):
        with inside(owner.workspace_id):
            save_item(KINDS["model"], given["model"], owner.user)
    login(request, owner.user)
    return redirect("overview")


def _used(request: HttpRequest) -> HttpResponse:
    messages.info(request, "Greenroom is already set up, so that link no longer works.")
    return redirect("account_login")
