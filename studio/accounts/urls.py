from allauth.account import views as account
from allauth.mfa.base import views as two_factor
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path, reverse_lazy
from django.views.generic import RedirectView

from studio.accounts.setup import has_owner

# Of django-allauth's pages only these are served: there is none for signing up.
urlpatterns = [
    path(
        "sign-in/",
        account.LoginView.as_view(extra_context={"has_owner": has_owner}),
        name="account_login",
    ),
    path("sign-in/code/", two_factor.authenticate, name="mfa_authenticate"),
    path("sign-out/", login_not_required(account.logout), name="account_logout"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("password/", account.password_change, name="account_change_password"),
    path(
        "password/set/", RedirectView.as_view(pattern_name="mfa_index"), name="account_set_password"
    ),
    path("password/reset/", account.password_reset, name="account_reset_password"),
    path("password/reset/sent/", account.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        account.PasswordResetFromKeyView.as_view(success_url=reverse_lazy("account_login")),
        name="account_reset_password_from_key",
    ),
    path("account/", two_factor.index, name="mfa_index"),
    path("account/confirm/", account.reauthenticate, name="account_reauthenticate"),
    path("account/confirm/code/", two_factor.reauthenticate, name="mfa_reauthenticate"),
    path("account/two-factor/", include("allauth.mfa.totp.urls")),
    path("account/recovery-codes/", include("allauth.mfa.recovery_codes.urls")),
]
