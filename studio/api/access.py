"""Who is calling, and whether they may. Cookies count for nothing here."""

from django.conf import settings
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from studio.api.models import Scope, Token
from studio.api.tokens import use_token
from studio.workspaces.models import Member


class ApiRequest(HttpRequest):
    """A request whose token has been checked."""

    auth: Token


class Bearer(HttpBearer):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        if (known := use_token(token.strip())) is None:
            raise HttpError(401, "This token is not known here, or has been revoked.")
        if known.member and not known.member.is_at_least(Member.Role.OWNER):
            raise HttpError(403, "This token's maker is no longer an owner. Make a new one.")
        require(known, self.scope, "This")
        return known


def require(token: Token, scope: Scope, what: str) -> None:
    if not token.allows(scope):
        raise HttpError(403, f"{what} needs a token with the scope “{scope}”.")


def link(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
