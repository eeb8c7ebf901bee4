"""The settings that are the same wherever Greenroom runs."""

from pathlib import Path

from studio.hosting.settings import *  # noqa: F403

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_cotton",
    "django_htmx",
    "django.contrib.postgres",
    "studio.workspaces",
    "studio.accounts",
    "studio.team",
    "studio.audit",
    "studio.authoring",
    "studio.runs",
    "studio.review",
    "studio.playing",
    "studio.run_pages",
    "studio.api",
    "studio.automation",
    "studio.jobs",
    "studio.drafting",
    "studio.upkeep",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "studio.workspaces.access.WorkspaceMiddleware",
    "studio.upkeep.rates.RateMiddleware",
]

ROOT_URLCONF = "studio.urls"
ASGI_APPLICATION = "studio.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "studio.navigation.navigation",
            ],
            "builtins": ["studio.workspaces.tags", "studio.direction"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "media-src": ["'self'", "blob:"],  # a recording is fetched whole, and then played
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
# HSTS for subdomains, and its preloading, would bind the operator's other sites.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Django stores a whole request before any view can refuse it. Each view has a lower limit.
LARGEST_REQUEST = 250_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a suite's form has one for each scenario chosen

AUTH_USER_MODEL = "workspaces.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "studio.accounts.adapters.ClosedSignUp"
ACCOUNT_FORMS = {
    "login": "studio.accounts.forms.SignIn",
    "reauthenticate": "studio.accounts.forms.Confirm",
    "change_password": "studio.accounts.forms.ChangePassword",
    "reset_password": "studio.accounts.forms.AskForLink",
    "reset_password_from_key": "studio.accounts.forms.ChoosePassword",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
# "ip" is REMOTE_ADDR, which the web server takes from X-Forwarded-For only for a trusted proxy.
ACCOUNT_RATE_LIMITS = {
    "login": "30/m/ip",
    "login_failed": "10/m/ip,5/5m/key",  # two-factor codes too
    "reset_password": "10/m/ip,3/15m/key",
    "reset_password_from_key": "20/m/ip",
    "invite": "50/h/user",
    "join": "20/m/ip",
}
MOST_A_MINUTE = {"api": 6000, "starts": 300}  # for each token or person
PASSWORD_RESET_TIMEOUT = 2 * 60 * 60

MFA_ADAPTER = "studio.accounts.adapters.EncryptedTwoFactor"
MFA_FORMS = {
    "authenticate": "studio.accounts.forms.SignInByCode",
    "reauthenticate": "studio.accounts.forms.ConfirmByCode",
    "activate_totp": "studio.accounts.forms.TurnOnTwoFactor",
}
MFA_ALLOW_UNVERIFIED_EMAIL = True  # many servers send no email to verify one with
MFA_TOTP_ISSUER = "Greenroom"
MFA_TOTP_TOLERANCE = 1  # a code typed just as it changes still counts
SOCIALACCOUNT_ADAPTER = "studio.team.single_sign_on.MembersOnly"
SOCIALACCOUNT_LOGIN_ON_GET = True  # the CSP lets no form lead to another site
