"""Publishing a journey. One that a studio agent runs must first have passed its release suite."""

from contextlib import suppress
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils import timezone

from judging.gate import Decision
from judging.problems import Unfit
from judging.waivers import Waiver
from studio.audit.log import record
from studio.authoring.catalogue import Catalogue
from studio.authoring.models import Item
from studio.authoring.specs import SuiteItem
from studio.runs.models import Publication, Run, StoredWaiver
from studio.runs.plans import plan_of
from studio.runs.totals import grounds_of, summary_of, totals_of
from studio.workspaces.models import User


@dataclass(frozen=True)
class Readiness:
    gated: bool  # a studio agent runs it
    obstacle: str = ""
    run: Run | None = None


def agents_running(journey: Item) -> list[Item]:
    agents = Item.objects.filter(kind="agent", archived=False).order_by("pk")
    return [agent for agent in agents if journey.key in agent.content.get("journeys", [])]


def readiness_of(journey: Item) -> Readiness:
    if not (running := agents_running(journey)):
        return Readiness(gated=False)
    if (suite := journey.release_suite) is None:
        return Readiness(
            True, "A studio agent runs this journey, so choose the suite that it must pass."
        )
    whole = Run.objects.filter(suite=suite, agent__in=running, partial=False, tags=[], agent_url="")
    on_draft = whole.filter(versions__contains={str(journey.pk): journey.version})
    # One that is being judged again still counts, or an earlier pass would take its place.
    played = on_draft.exclude(finished_at=None, first_snapshot=None)
    latest = played.order_by("agent", "-number").distinct("agent")
    if not (runs := [run for run in latest if _followed(run, journey)]):
        return Readiness(True, f"Run all of “{suite.name}” on this draft, with its studio agent.")
    # One agent's pass must not hide another's failure.
    each = [_readiness_after(run, journey) for run in sorted(runs, key=lambda run: -run.number)]
    return next((readiness for readiness in each if readiness.obstacle), each[0])


def _followed(run: Run, journey: Item) -> bool:
    """The agent may have been given the journey only after the run."""
    return journey.key in getattr(plan_of(run.snapshot_id).suite.agent, "journeys", [])


def _readiness_after(run: Run, journey: Item) -> Readiness:
    if not run.finished_at:
        return Readiness(True, "Its latest run is being judged again. Wait for that to end.", run)
    if not run.conversations.filter(journey=journey.key).exists():
        return Readiness(True, f"“{run.suite_name}” has no scenario of this journey.", run)
    if changed := _changed_since(run):
        again = f"Run all of “{run.suite_name}” again"
        return Readiness(
            True, f"{again}, since “{changed.name}” has changed after its last run.", run
        )
    summary = summary_of(
        run, totals_of(run), replace(grounds_of(run), waivers=_in_force(run), now=timezone.now())
    )
    if summary.decision != Decision.PASSED:
        return Readiness(True, f"Its latest run on this draft did not pass. {summary.reason}", run)
    return Readiness(True, run=run)


def _changed_since(run: Run) -> Item | None:
    """The test or the agent. Other journeys have drafts of their own, which must not hold it up."""
    assert run.suite
    catalogue, suite = Catalogue(), SuiteItem.model_validate(run.suite.content)
    with suppress(Unfit):  # what it had used by then is enough to show the change
        catalogue.snapshot(suite, run.agent)
    now = {run.suite: run.suite.version, **catalogue.used}
    changed = (item for item, version in now.items() if run.versions.get(str(item.pk)) != version)
    return next((item for item in changed if item.kind != "journey"), None)


def _in_force(run: Run) -> list[Waiver]:
    ended = StoredWaiver.objects.filter(suite_key=run.suite_key, expires__lte=timezone.now())
    gone = list(ended.values_list("content", flat=True))
    return [Waiver.model_validate(waiver) for waiver in run.waivers if waiver not in gone]


@transaction.atomic
def publish(journey: Item, version: int | None, author: User | None) -> Publication:
    journey = Item.objects.select_for_update(no_key=True).get(pk=journey.pk)
    if version != journey.version:
        raise Unfit.because("The draft has changed since you opened it. Look at it again.")
    readiness = readiness_of(journey)
    if readiness.obstacle:
        raise Unfit.because(f"It cannot be published yet. {readiness.obstacle}")
    Item.objects.filter(pk=journey.pk).update(published=version)
    what = f"journey “{journey.name}”"
    record(author, "published", what, journey.get_absolute_url(), version=version)
    return Publication.objects.create(
        workspace_id=journey.workspace_id,
        journey=journey,
        version=version,
        run=readiness.run,
        author=author,
    )


def choose_release_suite(journey: Item, suite: Item) -> None:
    Item.objects.filter(pk=journey.pk).update(release_suite=suite)
