"""What needs a person's attention, the gravest first. It takes the same queries at any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import F, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from judging.drafting.coverage import change_in
from judging.drafting.covers import Covers
from judging.gate import Decision
from judging.judge_check import Fitness, fingerprint
from studio.authoring.models import AS_JSON, Item
from studio.authoring.specs import ModelItem
from studio.automation.models import Delivery, Firing
from studio.drafting.covering import documents
from studio.drafting.models import Draft
from studio.hosting.health import worker_is_ready
from studio.review.filters import Filters
from studio.review.queue import MOST_COUNTED, Queue
from studio.runs.fitness import scores_of
from studio.runs.models import Run, StoredWaiver
from studio.runs.release import whole_runs
from studio.workspaces.models import User

MOST_OF_A_KIND = 5
WAIVERS_WARN = timedelta(days=7)
_LISTS = {
    "Gate": "/runs/",
    "Schedule": "/schedules/",
    "Webhook": "/webhooks/",
    "Judge": "/judges/",
    "Waiver": "/suites/",
}

# A run takes the place only of earlier ones that tested the same thing.
_TESTED = "suite_key", "agent_key", "at_home", "published"
Tested = tuple[str, str, bool, bool]


@dataclass(frozen=True)
class Notice:
    topic: str
    text: str
    url: str = ""
    about: str = ""
    grave: bool = False


def notices_for(user: User) -> list[Notice]:
    whole = _latest(whole_runs())
    latest = list(whole.values())
    kinds = (_worker(), _gates(whole), _schedules(), _webhooks(), _judges(latest))
    found = [
        notice
        for kind in (*kinds, _reviews(user), _waivers(latest), _documents(), _drafts())
        for notice in _some(list(kind))
    ]
    return sorted(found, key=lambda notice: not notice.grave)


def _latest(runs: QuerySet[Run]) -> dict[Tested, Run]:
    """Newest first. All of an agent's other addresses count as one, as CI has one per change."""
    rows = (
        runs.exclude(Q(suite_key="") | Q(suite__archived=True) | Q(agent__archived=True))
        .annotate(agent_key=Coalesce("agent__key", "agent_name", output_field=TextField()))
        .annotate(at_home=Q(agent_url=""))
        .order_by(*_TESTED, "-number")
        .distinct(*_TESTED)
    )
    return {attrgetter(*_TESTED)(run): run for run in sorted(rows, key=lambda run: -run.number)}


def _some(notices: list[Notice]) -> list[Notice]:
    notices = sorted(notices, key=lambda notice: not notice.grave)
    shown, rest = notices[:MOST_OF_A_KIND], notices[MOST_OF_A_KIND:]
    if not rest:
        return shown
    topic = rest[0].topic
    url = _LISTS.get(topic, "")
    return [*shown, Notice(topic, f"And {len(rest):,} more", url, grave=rest[0].grave)]


def _worker() -> Iterator[Notice]:
    if not worker_is_ready():
        about = "Ask whoever runs Greenroom to start one."
        yield Notice("Worker", "No worker is running, so nothing is played", "", about, grave=True)


def _gates(whole: dict[Tested, Run]) -> Iterator[Notice]:
    """Part of a suite can show a failure, but only the whole of it can clear one."""
    ended = Run.objects.exclude(finished_at=None).defer("held_to", "versions", "journeys")
    stopped = _latest(ended.exclude(stopped_because=""))
    failed = _latest(ended.filter(summary__decision=Decision.FAILED))
    worst = dict(whole)
    for tested, run in [*stopped.items(), *failed.items()]:
        if tested not in whole or run.number >= whole[tested].number:
            worst[tested] = run
    for run in sorted(worst.values(), key=lambda run: -run.number):
        decision, why = run.summary["decision"], run.summary["reason"]
        if grave := decision == Decision.FAILED:
            what = "failed"
        elif run.stopped_because:
            what, why = "was stopped before its end", run.stopped_because
        elif decision != Decision.PASSED:
            what = "was inconclusive"
        else:
            continue
        journeys = ", with the published journeys" if run.published else ""
        about = f"Run {run.number}, on {run.agent_name}{journeys}. {why}"
        yield Notice("Gate", f"“{run.suite_name}” {what}", run.get_absolute_url(), about, grave)


def _schedules() -> Iterator[Notice]:
    """A schedule that was edited since may have been mended."""
    firings = Firing.objects.filter(schedule__archived=False, due_at__gt=F("schedule__updated_at"))
    latest = firings.order_by("schedule_id", "-due_at").distinct("schedule_id")
    for firing in latest.select_related("schedule"):
        if firing.problem:
            text = f"“{firing.schedule.name}” did not run when it was due"
            yield Notice("Schedule", text, firing.schedule.get_absolute_url(), firing.problem)


def _webhooks() -> Iterator[Notice]:
    """By each one's latest message, once that has been tried again, unless it was edited since."""
    sent = Delivery.objects.filter(webhook__archived=False, created_at__gt=F("webhook__updated_at"))
    settled = sent.filter(Q(next_try=None) | Q(tries__gt=1))
    latest = settled.order_by("webhook_id", "-created_at").distinct("webhook_id")
    for delivery in latest.select_related("webhook").defer("message"):
        if delivery.problem:
            text = f"A message to “{delivery.webhook.name}” did not arrive"
            url = reverse("deliveries", args=[delivery.webhook_id])
            yield Notice("Webhook", text, url, delivery.problem)


def _judges(latest: list[Run]) -> Iterator[Notice]:
    """The models that judged the latest runs."""
    judges = {run.judge for run in latest}
    scores = scores_of(judges)
    for item in Item.objects.filter(kind="model", archived=False).order_by("pk"):
        if (own := fingerprint(ModelItem.model_validate(item.content))) not in judges:
            continue
        url = reverse("check_judge", args=[item.pk])
        if own not in scores:
            about = "The judge check shows whether its verdicts can be trusted."
            yield Notice("Judge", f"“{item.name}” has not been checked", url, about)
        elif scores[own].fitness == Fitness.UNFIT:
            about = "A run that it judges cannot pass the gate. Choose a stronger model."
            yield Notice("Judge", f"“{item.name}” is unfit to judge", url, about, grave=True)


def _reviews(user: User) -> Iterator[Notice]:
    conflicts = Filters(outcome="conflict")
    if count := sum(part.count() for part in conflicts.parts(user)):
        text = f"Reviewers disagree on {count:,} conversation{pluralize(count)}"
        about = "None of them can pass until someone settles it."
        yield Notice("Conflict", text, f"{reverse('review')}?{conflicts.query}", about)
    if count := Queue(Filters(), user).count_for_menu():
        many = f"More than {MOST_COUNTED}" if count > MOST_COUNTED else count
        text = f"{many} conversation{pluralize(count, ' is,s are')} waiting for review"
        yield Notice("Review", text, reverse("review"))


def _waivers(latest: list[Run]) -> Iterator[Notice]:
    runs, now = {run.suite_key: run for run in reversed(latest)}, timezone.now()
    soon = StoredWaiver.objects.filter(expires__range=(now, now + WAIVERS_WARN)).order_by("expires")
    for row in soon:
        if run := runs.get(row.suite_key):
            text = f"A waiver of “{run.suite_name}” expires {naturaltime(row.expires)}"
            yield Notice("Waiver", text, run.get_absolute_url(), row.waiver.reason)


def _documents() -> Iterator[Notice]:
    """Scenarios are read only if some article has ever changed."""
    if not Item.objects.filter(Q(version__gt=1) | Q(archived=True), kind="article").exists():
        return
    active, now = Item.objects.filter(archived=False), documents()
    journeys = set(active.filter(kind="journey").values_list("key", flat=True))
    parts = KeyTransform("journey", AS_JSON), KeyTransform("covers", AS_JSON)
    count = sum(
        any(change_in(now, cited) for cited in Covers.model_validate(covers or {}).passages)
        for journey, covers in active.filter(kind="scenario").values_list(*parts)
        if str(journey) in journeys
    )
    if count:
        text = f"{count:,} scenario{pluralize(count, ' cites,s cite')} a document that has changed"
        yield Notice("Document", text, reverse("coverage"))


def _drafts() -> Iterator[Notice]:
    if count := Draft.objects.filter(state=Draft.State.WAITING).count():
        text = f"{count:,} draft{pluralize(count, ' is,s are')} waiting to be accepted or rejected"
        yield Notice("Drafts", text, reverse("generate"))
