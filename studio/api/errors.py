"""Every refusal is JSON that names the place and the cause."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import SuspiciousOperation
from django.core.signals import got_request_exception
from django.http import HttpRequest, HttpResponse
from django.utils.log import log_response
from ninja.errors import AuthenticationError, HttpError, ValidationError

from judging.problems import Problem, Unfit
from judging.suite_file import MOST_PROBLEMS, WrongFile, dotted
from studio.api.bodies import as_json
from studio.authoring.saving import EditedMeanwhile
from studio.transfer.results import WouldReplace


@dataclass(frozen=True)
class Error:
    detail: str
    problems: Sequence[Problem] = ()


def refusal(status: int, detail: str, problems: Sequence[Problem] = ()) -> HttpResponse:
    response = as_json(Error(detail, problems), status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def answer_to(request: HttpRequest, error: Exception) -> HttpResponse:
    match error:
        case AuthenticationError():
            return refusal(401, "Send a token, in the header “Authorization: Bearer TOKEN”.")
        case HttpError():
            return refusal(error.status_code, error.message)
        case EditedMeanwhile() | WouldReplace():
            return refusal(409, str(error))
        case Unfit():
            return _unfit(error.problems)
        case ValidationError():  # of a parameter
            return _unfit([Problem(e["loc"][-1:], f"{e['msg']}.") for e in error.errors])
        case WrongFile():
            return refusal(422, str(error))
        case SuspiciousOperation():
            return refusal(400, str(error))
    return _fault(request, error)


@contextmanager
def placed(*place: str | int) -> Iterator[None]:
    """Problems found inside this belong to that part of the body."""
    try:
        yield
    except Unfit as unfit:
        raise Unfit([Problem((*place, *p.place), p.message) for p in unfit.problems]) from None


def _unfit(problems: list[Problem]) -> HttpResponse:
    first = problems[:MOST_PROBLEMS]
    lines = (": ".join(filter(None, [dotted(p.place), p.message])) for p in first)
    return refusal(422, "\n".join(lines), first)


def _fault(request: HttpRequest, error: Exception) -> HttpResponse:
    got_request_exception.send(None, request=request)
    response = refusal(500, "Greenroom met a fault of its own. Its log says more.")
    log_response("Server error: %s", request.path, response=response, exception=error)
    return response
