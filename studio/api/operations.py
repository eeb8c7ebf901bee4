"""How an operation is declared: its address, the one scope that it needs, and its types."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpResponse
from ninja import Router, Status
from ninja.errors import HttpError
from pydantic import TypeAdapter

from judging.problems import validate
from studio.api.access import ApiRequest, Bearer
from studio.api.bodies import SMALL, as_json, read_json
from studio.api.models import Scope
from studio.workspaces.scope import inside

View = TypeVar("View", bound=Callable[..., Any])
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Operation:
    name: str
    method: str
    path: str
    scope: Scope
    gives: Any
    media_type: str = "application/json"  # of what it gives
    takes: Any = None  # the type of the view's `body`
    largest: int = SMALL
    statuses: tuple[int, ...] = (200,)  # the first, unless the view returns a `Status`

    @cached_property
    def body_type(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.takes)

    def answer(self, view: Callable[..., Any], request: ApiRequest, given: dict[str, Any]) -> Any:
        if self.takes:
            given["body"] = validate(self.body_type, read_json(request, self.largest))
        with inside(request.auth.workspace_id):
            result = view(request, **given)
        if isinstance(result, Status):
            return as_json(result.value, result.status_code)
        return result if isinstance(result, HttpResponse) else as_json(result, self.statuses[0])


class Area:
    def __init__(self, title: str) -> None:
        self.router = Router(tags=[title])
        self.operations: list[Operation] = []

    def operation(
        self, route: str, scope: Scope, *, name: str = "", **details: Any
    ) -> Callable[[View], View]:
        """`route` is such as "GET /runs". The view is called inside its token's workspace."""

        def declare(view: View) -> View:
            method, path = route.split()
            operation = Operation(name or view.__name__, method, path, scope, **details)
            self.operations.append(operation)
            self.router.add_api_operation(
                path,
                [method],
                _for_ninja(operation, view),
                auth=Bearer(scope),
                operation_id=operation.name,
                url_name=operation.name,
                summary=operation.name.replace("_", " ").capitalize(),
            )
            return view

        return declare


def _for_ninja(operation: Operation, view: Callable[..., Any]) -> Callable[..., Any]:
    """It reads the parameters. The body is ours, for its limits and the wording of its problems."""

    @wraps(view)
    def answer(request: ApiRequest, **given: Any) -> Any:
        return operation.answer(view, request, given)

    signature = inspect.signature(view)
    parameters = [p for p in signature.parameters.values() if p.name != "body"]
    vars(answer)["__signature__"] = signature.replace(parameters=parameters)
    return answer


def found(rows: QuerySet[M], what: str) -> M:
    if (row := rows.first()) is None:
        raise HttpError(404, f"There is no {what} in this workspace.")
    return row
