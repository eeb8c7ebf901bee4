"""What people decide about a suite's gate: its rule, its baseline, and waivers."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging.gate import Choice
from judging.problems import Problem, Unfit
from judging.waivers import Waiver
from studio.audit.log import record
from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.runs.feed import announce_on_commit, feed_of
from studio.runs.models import Run, StoredWaiver
from studio.runs.plans import plan_of
from studio.runs.totals import keep_summary
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import Member, User
from studio.workspaces.scope import current_workspace_id

LONGEST_WAIVER_DAYS = 366


def whole_runs() -> QuerySet[Run]:
    """Those that played all of their suite to the end."""
    return _of_the_whole_suite().exclude(finished_at=None)


def _of_the_whole_suite() -> QuerySet[Run]:
    runs = Run.objects.defer("held_to", "versions", "journeys")
    return runs.filter(partial=False, tags=[], stopped_because="")


def is_whole(run: Run) -> bool:
    return whole_runs().filter(pk=run.pk).exists()


def baseline_for(suite_key: str) -> Run | None:
    """It is unfinished while it is being judged again."""
    return _of_the_whole_suite().filter(suite_key=suite_key, is_baseline=True).first()


@transaction.atomic
def make_baseline(run: Run, actor: User | None = None) -> None:
    """Later runs of its suite are compared with it. Earlier ones keep the one that they had."""
    if not is_whole(run):
        raise Unfit.because("Only a finished run of the whole suite can be its baseline.")
    lock_workspace()
    Run.objects.filter(suite_key=run.suite_key, is_baseline=True).update(is_baseline=False)
    Run.objects.filter(pk=run.pk).update(is_baseline=True)
    record(actor, "made a baseline of", f"run {run.number}", run.get_absolute_url())


@transaction.atomic
def choose_gate(suite: Item, choice: Choice, author: User | None) -> None:
    """Its finer rules stay as they are."""
    suite = Item.objects.get(pk=suite.pk)
    gate = {**suite.content["gate"], "choice": choice.value}
    save_item(KINDS["suite"], {**suite.content, "gate": gate}, author, suite, suite.version)


def standing_waivers(suite_key: str) -> QuerySet[StoredWaiver]:
    standing = StoredWaiver.objects.filter(suite_key=suite_key, expires__gt=timezone.now())
    return standing.order_by("pk")


def check_may_waive(user: User) -> None:
    owners = Member.objects.filter(workspace=current_workspace_id(), role=Member.Role.OWNER)
    if not owners.filter(user=user).exists():
        raise PermissionDenied("Only an owner can give or end a waiver.")


def check_waiver(waiver: Waiver) -> None:
    days = (waiver.expires - timezone.now()).total_seconds() / 86400
    if not 0 < days <= LONGEST_WAIVER_DAYS:
        raise Unfit([Problem(("expires",), "Choose a time between now and a year from now.")])


@transaction.atomic
def waive(run: Run, waiver: Waiver, author: User | None) -> StoredWaiver:
    """For this run, and for each later run of its suite until the waiver expires."""
    if author:
        check_may_waive(author)
    check_waiver(waiver)
    if waiver.scenario and not waiver.cells(plan_of(run.snapshot_id).facts):
        message = "This names no one scenario of the run. If two share a name, rename one."
        raise Unfit([Problem(("scenario",), message)])
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    run.waivers = [*run.waivers, waiver.content()]
    run.save(update_fields=["waivers"])
    if run.finished_at:
        keep_summary(run)
    announce_on_commit(feed_of(run.pk))
    record_waiver(waiver, run, author)
    return StoredWaiver.objects.create(
        workspace_id=run.workspace_id,
        suite_key=run.suite_key,
        content=waiver.content(),
        expires=waiver.expires,
        author=author,
    )


@transaction.atomic
def end_waiver(row: StoredWaiver, actor: User | None = None) -> None:
    """Finished runs that used it still show that they did. Those under way lose it."""
    under_way = Run.objects.filter(suite_key=row.suite_key, finished_at=None).order_by("pk")
    for run in under_way.select_for_update(no_key=True):
        run.waivers = [waiver for waiver in run.waivers if waiver != row.content]
        run.save(update_fields=["waivers"])
    StoredWaiver.objects.filter(pk=row.pk, expires__gt=timezone.now()).update(
        expires=timezone.now()
    )
    record(actor, "ended the waiver of", _what(row.waiver, row.suite_key))


def record_waiver(waiver: Waiver, run: Run, actor: User | None) -> None:
    what, link = _what(waiver, run.suite_name), run.get_absolute_url()
    until = f"{waiver.expires:%Y-%m-%d %H:%M %Z}"
    record(actor, "waived", what, link, by=waiver.author, reason=waiver.reason, until=until)


def _what(waiver: Waiver, suite: str) -> str:
    part = f"scenario “{waiver.scenario}”" if waiver.scenario else "the gate"
    return f"{part} of “{suite}”"
