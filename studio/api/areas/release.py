"""Baselines, waivers and publishing."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from ninja import Query

from judging.waivers import Waiver
from simulations.spec import Name, OptionalName, Spec
from studio.api.access import ApiRequest
from studio.api.areas.runs import Run, shown_run
from studio.api.finding import item_at, item_called, run_at
from studio.api.models import Scope
from studio.api.operations import Area, found
from studio.api.paging import Page, Paging
from studio.journeys import publishing
from studio.runs import models, release

area = Area("Release")


@dataclass(frozen=True)
class StoredWaiver:
    id: int
    suite_key: str
    waiver: Waiver
    in_force: bool
    recorded_by: str | None
    created_at: datetime


@dataclass(frozen=True)
class Publishing:
    draft: int
    published: int | None
    release_suite: str | None
    obstacle: str  # empty where the draft may be published
    run: int | None  # the id of the one that decides it


class WaiverQuery(Paging):
    suite_key: OptionalName = ""


class SuiteChoice(Spec):
    suite: Name


class PublishRequest(Spec):
    version: int


@area.operation("POST /runs/{id}/baseline", Scope.RELEASE, gives=Run)
def make_baseline(request: ApiRequest, id: int) -> Run:
    """Later runs of its suite are compared with it."""
    release.make_baseline(run_at(id), request.auth.user)
    return shown_run(request, run_at(id))


@area.operation(
    "POST /runs/{id}/waivers", Scope.RELEASE, takes=Waiver, gives=StoredWaiver, statuses=(201,)
)
def waive(request: ApiRequest, id: int, body: Waiver) -> StoredWaiver:
    """For this run, and each later one of its suite until the waiver expires."""
    return _shown(release.waive(run_at(id), body, request.auth.user))


@area.operation("GET /waivers", Scope.READ, gives=Page[StoredWaiver])
def list_waivers(request: ApiRequest, query: Query[WaiverQuery]) -> Page[StoredWaiver]:
    """The newest first."""
    rows = models.StoredWaiver.objects.filter(**query.filters()).select_related("author")
    return query.of(rows.order_by("-pk"), lambda page: map(_shown, page))


@area.operation("POST /waivers/{id}/end", Scope.RELEASE, gives=StoredWaiver)
def end_waiver(request: ApiRequest, id: int) -> StoredWaiver:
    row = found(models.StoredWaiver.objects.filter(pk=id), f"waiver with the id {id}")
    release.end_waiver(row, request.auth.user)
    row.refresh_from_db()
    return _shown(row)


@area.operation("GET /journeys/{path:key}/publishing", Scope.READ, gives=Publishing)
def get_publishing(request: ApiRequest, key: Name) -> Publishing:
    journey = item_at("journey", key)
    readiness, suite = publishing.readiness_of(journey), journey.release_suite
    return Publishing(
        draft=journey.version,
        published=journey.published,
        release_suite=suite.key if suite else None,
        obstacle=readiness.obstacle,
        run=readiness.run.pk if readiness.run else None,
    )


@area.operation(
    "PUT /journeys/{path:key}/release-suite", Scope.RELEASE, takes=SuiteChoice, gives=Publishing
)
def choose_release_suite(request: ApiRequest, key: Name, body: SuiteChoice) -> Publishing:
    """The suite that its draft must pass, if a studio agent runs it."""
    publishing.choose_release_suite(item_at("journey", key), item_called("suite", body.suite))
    return get_publishing(request, key)


@area.operation(
    "POST /journeys/{path:key}/publish", Scope.RELEASE, takes=PublishRequest, gives=Publishing
)
def publish(request: ApiRequest, key: Name, body: PublishRequest) -> Publishing:
    """`version` must be its draft's."""
    publishing.publish(item_at("journey", key), body.version, request.auth.user)
    return get_publishing(request, key)


def _shown(row: models.StoredWaiver) -> StoredWaiver:
    return StoredWaiver(
        id=row.pk,
        suite_key=row.suite_key,
        waiver=row.waiver,
        in_force=timezone.now() < row.expires,
        recorded_by=str(row.author) if row.author else None,
        created_at=row.created_at,
    )
