"""The forms of django-allauth, in the studio's words."""

from typing import Any

from allauth.account import forms as account
from allauth.mfa.base import forms as two_factor
from allauth.mfa.totp import forms as totp
from django import forms

PASSWORD_RULE = "At least 8 characters."
_LABELS = {
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "New password, once more",
    "code": "Code",
}


class _Reworded(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            field.label = _LABELS.get(name, field.label)
            field.help_text = PASSWORD_RULE if name == "password1" else ""
            field.widget.attrs.pop("placeholder", None)  # it only repeats the label


class SignIn(_Reworded, account.LoginForm):  # type: ignore[misc]
    pass


class Confirm(_Reworded, account.ReauthenticateForm):  # type: ignore[misc]
    pass


class ChangePassword(_Reworded, account.ChangePasswordForm):  # type: ignore[misc]
    pass


class AskForLink(_Reworded, account.ResetPasswordForm):  # type: ignore[misc]
    pass


class ChoosePassword(_Reworded, account.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class SignInByCode(_Reworded, two_factor.AuthenticateForm):  # type: ignore[misc]
    pass


class ConfirmByCode(_Reworded, two_factor.ReauthenticateForm):  # type: ignore[misc]
    pass


class TurnOnTwoFactor(_Reworded, totp.ActivateTOTPForm):  # type: ignore[misc]
    pass
