import os
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from judging.problems import Unfit
from studio.accounts.forms import PASSWORD_RULE
from studio.authoring.kinds import KINDS, OPENAI_URL
from studio.workspaces.models import Member

ROLES: dict[str, str] = {
    Member.Role.VIEWER: "Reads runs, conversations and what the team has authored.",
    Member.Role.REVIEWER: "Also overrides verdicts and comments.",
    Member.Role.EDITOR: "Also authors, runs suites, uses the playground and publishes.",
    Member.Role.OWNER: "Also manages members, tokens, waivers and webhooks, and the audit log.",
}


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Member.Role, initial=Member.Role.REVIEWER)


class InvitationForm(RoleForm):
    email = forms.EmailField(max_length=254)

    field_order = ["email", "role"]


class WorkspaceForm(forms.Form):
    name = forms.CharField(max_length=100)


class NewAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100)
    email = forms.EmailField(label="Email", help_text="You sign in with it.")
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text=PASSWORD_RULE,
    )


class SetupForm(NewAccountForm):
    workspace = forms.CharField(label="Your team's name", max_length=100)
    model = forms.CharField(label="Connect a model (optional)", max_length=200, required=False)

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self._key = os.environ.get("OPENAI_API_KEY")
        self._base_url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        if self._key or self._base_url != OPENAI_URL:
            found = "OPENAI_API_KEY" if self._key else "OPENAI_BASE_URL"
            self.fields["model"].help_text = (
                f"This server has {found} set. To use it with {self._base_url}, type the name "
                "of a model there."
            )
        else:
            del self.fields["model"]

    def clean_model(self) -> dict[str, Any] | None:
        if not (name := self.cleaned_data["model"]):
            return None
        data = {
            "name": name,
            "model": name,
            "base_url": self._base_url,
            "api_key": self._key or None,
        }
        try:
            KINDS["model"].parse(data)
        except Unfit as unfit:
            raise forms.ValidationError(f"OPENAI_BASE_URL cannot be used. {unfit}") from None
        return data


class JoinForm(NewAccountForm):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        del self.fields["email"]  # it is the invitation's
