from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from ninja import Query, Status
from ninja.params import models as params

from judging.foresight import blind_spots
from judging.gate import Decision
from judging.report import report_of
from simulations.spec import OptionalName
from studio.api.access import ApiRequest, link
from studio.api.bodies import LARGE
from studio.api.finding import run_at
from studio.api.models import Scope
from studio.api.operations import Area
from studio.api.paging import Page, Paging
from studio.api.run_requests import RunRequest, start_once
from studio.playing import finishing
from studio.review.results import results_of
from studio.runs import models
from studio.runs.plans import plan_of
from studio.runs.totals import with_counts

area = Area("Runs")


@dataclass(frozen=True)
class ListedRun:
    id: int
    number: int
    url: str
    suite: str
    suite_key: str
    agent: str
    label: str
    created_at: datetime
    finished: bool
    stopped_because: str
    is_baseline: bool
    trials: int
    done: int
    counts: dict[str, int]
    gate: Decision  # inconclusive until it has finished
    gate_reason: str


@dataclass(frozen=True)
class Run(ListedRun):
    notes: list[str]


class RunQuery(Paging):
    suite_key: OptionalName = ""
    label: OptionalName = ""
    number: int | None = None
    is_baseline: bool | None = None


_IDEMPOTENCY_KEY = params.Header("", alias="Idempotency-Key")
UNFINISHED = Decision.INCONCLUSIVE, "The run has not finished."


@area.operation("GET /runs", Scope.READ, gives=Page[ListedRun])
def list_runs(request: ApiRequest, query: Query[RunQuery]) -> Page[ListedRun]:
    """The newest first."""
    runs = models.Run.objects.filter(**query.filters()).defer("versions", "held_to")
    return query.of(runs.order_by("-number"), lambda page: _listed(request, page))


@area.operation(
    "POST /runs", Scope.RUN, takes=RunRequest, gives=Run, largest=LARGE, statuses=(201, 200)
)
def start_run(
    request: ApiRequest,
    body: RunRequest,
    key: Annotated[OptionalName, _IDEMPOTENCY_KEY] = "",
) -> Status[Run]:
    """A repeated key is answered with its run, and 200. A waiver needs the scope `release` too."""
    run, is_new = start_once(body, request.auth, key or None)
    return Status(201 if is_new else 200, shown_run(request, run))


@area.operation("GET /runs/{id}", Scope.READ, gives=Run)
def get_run(request: ApiRequest, id: int) -> Run:
    return shown_run(request, run_at(id))


@area.operation("GET /runs/{id}/report", Scope.READ, gives=dict[str, Any])
def get_report(request: ApiRequest, id: int) -> dict[str, Any]:
    """What `greenroom run --report` writes, and the run's `url`."""
    run = run_at(id)
    report = report_of(results_of(run)) | {"url": link(request, run.get_absolute_url())}
    if not run.finished_at:
        report["gate"], report["gate_reason"] = UNFINISHED
    return report


@area.operation("POST /runs/{id}/stop", Scope.RUN, gives=Run)
def stop_run(request: ApiRequest, id: int) -> Run:
    """It finishes once the workers have ended the conversations that they hold."""
    finishing.stop_run(run_at(id).pk, f"{request.auth} stopped it.")
    return shown_run(request, run_at(id))


def shown_run(request: ApiRequest, run: models.Run) -> Run:
    plan = plan_of(run.snapshot_id)
    notes = blind_spots(plan.suite, list(plan.cases.values()))
    if run.awaits_baseline:
        notes.append("Its baseline is being judged again. This run finishes once that is done.")
    return Run(**vars(_listed(request, [run])[0]), notes=notes)


def _listed(request: ApiRequest, runs: list[models.Run]) -> list[ListedRun]:
    return [_one(request, run, counts) for run, counts in with_counts(runs)]


def _one(request: ApiRequest, run: models.Run, counts: dict[str, int]) -> ListedRun:
    gate, reason = (run.summary["decision"], run.summary["reason"]) if run.summary else UNFINISHED
    return ListedRun(
        id=run.pk,
        number=run.number,
        url=link(request, run.get_absolute_url()),
        suite=run.suite_name,
        suite_key=run.suite_key,
        agent=run.agent_name,
        label=run.label,
        created_at=run.created_at,
        finished=run.finished_at is not None,
        stopped_because=run.stopped_because,
        is_baseline=run.is_baseline,
        trials=run.trials,
        done=sum(counts.values()),
        counts=counts,
        gate=gate,
        gate_reason=reason,
    )
