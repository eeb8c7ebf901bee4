"""From a request for a run to the run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Self

from django.db import transaction
from django.utils import timezone
from pydantic import Field, StringConstraints, model_validator

from judging.problems import Problem, Unfit
from judging.selection import MOST_ADDED_TRIALS
from judging.suite import Names
from judging.suite_file import parse_suite
from judging.waivers import Waiver
from simulations.spec import OptionalName, Spec
from studio.api.access import require
from studio.api.errors import placed
from studio.api.finding import item_called
from studio.api.models import Scope, Token
from studio.runs.models import Run
from studio.runs.release import check_waiver
from studio.runs.starting import Options, start_from_file, start_run
from studio.workspaces.locking import lock_workspace


class RunRequest(Spec):
    suite: Annotated[OptionalName, Field(description="A suite's key or name.")] = ""
    file: Annotated[str, Field(description="A suite file's text, in place of `suite`.")] = ""
    agent: Annotated[OptionalName, Field(description="A key or name.")] = ""
    published: bool = False
    tags: Names = []
    agent_url: Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")] = ""
    trials: Annotated[int, Field(ge=1, le=MOST_ADDED_TRIALS, description="At least.")] | None = None
    label: OptionalName = ""
    baseline: Annotated[int, Field(ge=1, description="A run's number.")] | None = None
    waivers: Annotated[list[Waiver], Field(max_length=200)] = []
    concurrency: Annotated[int, Field(ge=1, le=10_000)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, data: Any) -> Any:
        return {name: value for name, value in data.items() if value is not None}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.suite) == bool(self.file):
            raise ValueError("Give either `suite` or `file`.")
        if self.file and (self.agent or self.published):
            raise ValueError("A file is played as it is, so `agent` and `published` need `suite`.")
        return self


def start_once(asked: RunRequest, token: Token, key: str | None) -> tuple[Run, bool]:
    """The run, and whether it is new. A repeat is answered even if it could not start now."""
    if earlier := _started_with(key):
        return earlier, False
    start = _prepared(asked, token, key)  # before the lock, since a large file is slow to read
    with transaction.atomic():
        lock_workspace()
        earlier = _started_with(key)
        return earlier or start(), earlier is None


def _started_with(key: str | None) -> Run | None:
    return Run.objects.filter(idempotency_key=key).first() if key else None


def _prepared(asked: RunRequest, token: Token, key: str | None) -> Callable[[], Run]:
    _allow(token, list(enumerate(asked.waivers)), "waivers")
    options = Options(
        agent=item_called("agent", asked.agent).key if asked.agent else None,
        published=asked.published,
        tags=asked.tags,
        agent_url=asked.agent_url,
        trials=asked.trials,
        label=asked.label,
        baseline=_numbered(asked.baseline) if asked.baseline else None,
        waivers=asked.waivers,
        concurrency=asked.concurrency,
        idempotency_key=key,
    )
    if asked.suite:
        return partial(start_run, item_called("suite", asked.suite), token.user, options)
    suite = parse_suite("file", asked.file.encode(), playable=True)
    in_force = [(n, w) for n, w in enumerate(suite.waivers) if w.in_force(timezone.now())]
    _allow(token, in_force, "file", "waivers")
    return partial(start_from_file, suite, token.user, options)


def _allow(token: Token, waivers: Sequence[tuple[int, Waiver]], *place: str) -> None:
    for position, waiver in waivers:
        require(token, Scope.RELEASE, "A waiver")
        with placed(*place, position):
            check_waiver(waiver)


def _numbered(number: int) -> Run:
    if (run := Run.objects.filter(number=number).first()) is None:
        raise Unfit([Problem(("baseline",), f"There is no run {number}.")])
    return run
