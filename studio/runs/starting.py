"""Starting runs and tries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet

from judging.foresight import obstacles
from judging.grid import cases_of
from judging.problems import Problem, Unfit
from judging.selection import selected
from judging.suite import Suite
from judging.totals import Cell
from judging.waivers import Waiver
from simulations.channels import VOICE
from simulations.spec import digest
from studio.authoring.catalogue import Catalogue
from studio.authoring.models import Item, Version
from studio.authoring.records import with_records_stored
from studio.authoring.specs import ScenarioItem, SuiteItem
from studio.runs.bulk import insert_rows
from studio.runs.fitness import judge_columns
from studio.runs.lanes import Lane, wake_on_commit
from studio.runs.models import Conversation, Run
from studio.runs.plans import freeze, plan_of
from studio.runs.release import baseline_for, record_waiver, standing_waivers
from studio.runs.totals import held_to
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id
from studio.workspaces.secrets import with_secrets_stored

Trial = tuple[Cell, int]
NO_AGENT = Problem((), "Connect an agent first.")


@dataclass(frozen=True)
class Options:
    agent: str | None = None  # a key; without it, the suite's own
    published: bool = False
    tags: Sequence[str] = ()
    agent_url: str = ""
    label: str = ""
    baseline: Run | None = None  # without it, the suite's own
    waivers: Sequence[Waiver] = ()  # for this run alone
    concurrency: int | None = None
    idempotency_key: str | None = None
    rerun_of: Run | None = None
    only: Callable[[Trial], bool] = field(default=lambda trial: True, compare=False)
    spending_cap: float | None = None  # without it, the suite's own
    trials: int | None = None  # more than the suite's own, as for a baseline

    def applied_to(self, whole: Suite) -> Suite:
        suite = selected(whole, self.tags, self.agent_url, self.trials)
        return suite.model_copy(update={"spending_cap": self.spending_cap or suite.spending_cap})


@transaction.atomic
def start_run(suite: Item, user: User | None, options: Options = Options()) -> Run:
    lock_workspace()  # so that numbers and idempotency keys cannot collide
    catalogue, spec = Catalogue(options.published), SuiteItem.model_validate(suite.content)
    if (agent := catalogue.agent_for(spec, options.agent)) is None:
        raise Unfit([NO_AGENT])
    snapshot = catalogue.snapshot(spec, agent)
    used = {**catalogue.used, suite: suite.version}
    journeys = [
        {"item": item.pk, "name": item.name, "version": n, "published": n == item.published}
        for item, n in used.items()
        if item.kind == "journey"
    ]
    versions = {item.pk: number for item, number in used.items()}
    return _start(
        snapshot, user, options, suite=suite, agent=agent, versions=versions, journeys=journeys
    )


@transaction.atomic
def start_runs(suite: Item, user: User | None, each: Sequence[Options]) -> list[Run]:
    """All of them, or none."""
    return [start_run(suite, user, options) for options in each]


@transaction.atomic
def start_from_file(suite: Suite, user: User | None, options: Options = Options()) -> Run:
    """Plays exactly what was sent. No item of the workspace is read or changed."""
    lock_workspace()  # so that numbers and idempotency keys cannot collide
    stored = suite.model_copy(update={"sandbox": with_records_stored(suite.sandbox)})
    return _start(stored, user, options)


def rerun(run: Run, user: User, only: QuerySet[Conversation] | None = None) -> Run:
    """A new run of the suite as it is now, so that what was mended since is what gets tested."""
    if run.imported:
        raise Unfit.because("This was imported. Turn a conversation into a scenario first.")
    key = run.agent.key if run.agent else None
    options = Options(key, run.published, run.tags, run.agent_url, run.label, rerun_of=run)
    baseline = baseline_for(run.suite_key) or run.baseline
    options = replace(options, baseline=baseline, **_in_place_of_the_suites(run))
    if only is not None or run.partial:
        chosen = (run.conversations.all() if only is None else only).values_list(
            *Cell._fields, "trial", "extra"
        )
        trials = {(Cell(*cell), 1 if extra else number) for *cell, number, extra in chosen}
        options = replace(options, only=trials.__contains__)
    if run.suite:
        return start_run(run.suite, user, options)
    return start_from_file(plan_of(run.snapshot_id).suite, user, options)


def _in_place_of_the_suites(run: Run) -> dict[str, Any]:
    suite = Version.objects.filter(item=run.suite_id, number=run.versions.get(str(run.suite_id)))
    usual: dict[str, Any] = next((version.content for version in suite), {})
    own = {"spending_cap": run.spending_cap, "trials": plan_of(run.snapshot_id).suite.trials}
    return {name: value for name, value in own.items() if value != usual.get(name)}


def _start(whole: Suite, user: User | None, options: Options, **source: object) -> Run:
    if options.idempotency_key and (
        same := Run.objects.filter(idempotency_key=options.idempotency_key).first()
    ):
        return same
    # An agent at another address keeps its saved secrets only if the host is the same.
    snapshot = playable(options.applied_to(whole))
    snapshot = with_secrets_stored(snapshot)
    grid = [(case.cell, n) for case in cases_of(snapshot) for n in range(1, snapshot.trials + 1)]
    if not (trials := list(filter(options.only, grid))):
        raise Unfit.because("None of those conversations is in the suite any more.")
    key = snapshot.key or snapshot.name
    baseline = _locked_baseline(options.baseline or baseline_for(key))
    waivers = [*snapshot.waivers, *options.waivers, *(row.waiver for row in standing_waivers(key))]
    frozen = freeze(snapshot)
    run = Run.objects.create(
        workspace_id=current_workspace_id(),
        number=Run.next_number(),
        snapshot=frozen,
        suite_key=key,
        suite_name=snapshot.name,
        agent_name=snapshot.agent.name or "The file's agent",
        agent_identity=digest([current_workspace_id(), snapshot.agent.key, snapshot.agent.address]),
        trials=len(trials),
        concurrency=options.concurrency or snapshot.agent.concurrency,
        spending_cap=snapshot.spending_cap,
        partial=len(trials) < len(grid),
        baseline=baseline,
        held_to=held_to(baseline, frozen.pk) if baseline and baseline.finished_at else None,
        waivers=[waiver.content() for waiver in waivers],
        started_by=user,
        tags=list(options.tags),
        **{
            name: getattr(options, name)
            for name in ("published", "agent_url", "label", "idempotency_key", "rerun_of")
        },
        **judge_columns(snapshot),
        **source,
    )
    for waiver in (*snapshot.waivers, *options.waivers):
        record_waiver(waiver, run, user)
    queue_trials(run, trials)
    return run


def _locked_baseline(chosen: Run | None) -> Run | None:
    """Read anew, so that nobody begins to judge it again while its results are counted."""
    if chosen is None:
        return None
    baseline = Run.objects.select_for_update(no_key=True).get(pk=chosen.pk)
    if not (baseline.finished_at or baseline.first_snapshot_id):
        raise Unfit.because(f"Run {baseline.number} has not finished, so it is no baseline.")
    return None if baseline.half_judged else baseline


def queue_trials(run: Run, trials: list[Trial], first_position: int = 0) -> None:
    """Any that come after the run's first are extra."""
    shared = {"workspace_id": run.workspace_id, "run_id": run.pk, "snapshot_id": run.snapshot_id}
    shared["extra"] = first_position > 0
    rows = (
        {"id": uuid4(), **shared, "position": position, **cell._asdict(), "trial": number}
        for position, (cell, number) in enumerate(trials, first_position)
    )
    insert_rows(Conversation, rows)
    wake_on_commit(Lane.RUNS)


@transaction.atomic
def try_scenario(
    scenario: ScenarioItem, agent_key: str, persona: str, by_phone: bool = False
) -> Conversation:
    """One conversation, outside any run, of a scenario that need not be saved."""
    catalogue = Catalogue()
    alone = SuiteItem(name="Try it", scenarios=[scenario.key])
    if (agent := catalogue.agent_for(alone, agent_key)) is None:
        raise Unfit([NO_AGENT])
    known = any(item.key == persona for item in catalogue.active("persona"))
    content = scenario.content() | {"personas": [persona] if known else scenario.personas[:1]}
    content |= {"channels": [VOICE]} if by_phone else {}
    return start_alone(catalogue.snapshot(alone, agent, [content]))


def start_alone(snapshot: Suite, **fields: object) -> Conversation:
    conversation = Conversation.objects.create(
        workspace_id=current_workspace_id(),
        snapshot=freeze(playable(snapshot)),
        **cases_of(snapshot)[0].cell._asdict(),
        **fields,
    )
    wake_on_commit(Lane.TRIES)
    return conversation


def playable(snapshot: Suite) -> Suite:
    if problems := obstacles(snapshot):
        raise Unfit.because(*(problem.message for problem in problems))
    return snapshot
