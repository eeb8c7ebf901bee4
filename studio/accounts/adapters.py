"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from studio.audit.log import record
from studio.workspaces.mail import send
from studio.workspaces.models import User
from studio.workspaces.scope import inside
from studio.workspaces.secrets import cipher


class ClosedSignUp(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email and password do not match. Check both.",
        "enter_current_password": "That is not your current password.",
        "incorrect_password": "That is not your password.",
        "too_many_login_attempts": "Too many failed tries. Wait a few minutes, then try again.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("mfa_index")

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        """A failure is only logged, or the page would tell which addresses have an account."""
        link = {"link": reset_link(user)}
        send(user.email, "Choose a new password for Greenroom", "account/reset.txt", link)


class EncryptedTwoFactor(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_generate_recovery_codes": "Turn on two-factor sign-in first.",
        "incorrect_code": "That code is wrong or used. Type the one that your app shows now.",
    }

    def encrypt(self, text: str) -> str:
        return cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise ValidationError(
                "Codes cannot be checked, because this server's secret key has changed. Ask "
                "whoever runs it to clear your two-factor sign-in."
            ) from None


def reset_link(user: User) -> str:
    """From the configured address, and never from a request's Host header."""
    key = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
    return str(settings.SITE_URL) + reverse("account_reset_password_from_key", args=key)


@transaction.atomic
def reset_by_operator(user: User, clear_two_factor: bool) -> str:
    if clear_two_factor:
        Authenticator.objects.filter(user=user).delete()
    for member in user.memberships.all():
        with inside(member.workspace_id):
            cleared = "cleared" if clear_two_factor else ""
            record(None, "made a password link for", user.email, two_factor=cleared)
    return reset_link(user)
