"""The API, put together."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path, resolve
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from studio.api.areas import conversations, items, recordings, records, release, runs, transfer
from studio.api.bodies import as_json
from studio.api.errors import answer_to, refusal
from studio.api.schema import document_of

# Items come last: a key may hold a slash, so their addresses would match the others'.
_AREAS = [
    runs.area,
    conversations.area,
    recordings.area,
    release.area,
    transfer.area,
    records.area,
    *items.AREAS,
]
OPERATIONS = [operation for area in _AREAS for operation in area.operations]

_VIEWS: dict[object, Callable[..., HttpResponse]] = {}  # by the wrapper that is routed to
_api = NinjaAPI(title="Greenroom", version="1", urls_namespace="api", openapi_url=None)
for _area in _AREAS:
    _api.add_router("", _area.router)
for _error in (Exception, HttpError, ValidationError):
    _api.add_exception_handler(_error, answer_to)  # type: ignore[arg-type]


@cache
def document() -> dict[str, Any]:
    return document_of(_api, OPERATIONS)


@require_safe
def _schema(request: HttpRequest) -> HttpResponse:
    return as_json(document(), 200)


def _unknown(request: HttpRequest) -> HttpResponse:
    return refusal(404, "There is no such address. /api/v1/openapi.json lists them.")


def _last_slash_is_encoded(request: HttpRequest) -> bool:
    sent = request.scope.get("raw_path", b"") if isinstance(request, ASGIRequest) else b""
    return b"%2f" in sent.rpartition(b"/")[2].lower()


def _for_the_item_itself(request: HttpRequest) -> HttpResponse:
    """Django decodes before it routes, so the key `a%2Fversions` would give the versions of `a`."""
    match = resolve(request.path_info + "-")  # as no operation's address ends
    return _VIEWS[match.func](request, key=match.kwargs["key"].removesuffix("-"))


def _without_session(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @login_not_required
    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest, **given: Any) -> HttpResponse:
        if "key" in given and _last_slash_is_encoded(request):
            response = _for_the_item_itself(request)
        else:
            response = view(request, **given)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = refusal(405, f"This address takes {allowed}, and not {request.method}.")
            response["Allow"] = allowed
        response["Cache-Control"] = "no-store"
        return response

    return answer


def _patterns() -> list[URLPattern]:
    own = [p for p in _api.urls[0] if isinstance(p, URLPattern)]
    # django-ninja's root is a page that says "not found", but the schema's paths are made from it.
    own = [path("", _unknown, name=p.name) if p.name == "api-root" else p for p in own]
    every = [path("openapi.json", _schema, name="schema"), *own, re_path("", _unknown)]
    for pattern in every:
        view, pattern.callback = pattern.callback, _without_session(pattern.callback)
        _VIEWS[pattern.callback] = view
    return every


app_name = "api"
urlpatterns = _patterns()
