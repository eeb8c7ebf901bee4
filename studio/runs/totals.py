"""A stored run's totals and gate."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Count
from django.utils import timezone

from judging.baseline import Baseline
from judging.gate import Grounds
from judging.judge_check import Fitness
from judging.outcomes import Outcome
from judging.results import ruling_on, unless_unfit
from judging.statistics import pass_rate
from judging.totals import Cell, Totals, Unmet
from judging.verdicts import Severity
from judging.waivers import Waiver
from simulations.transcript import Ending
from studio.runs.models import Conversation, Run, State, Verdict
from studio.runs.plans import plan_of

# Calling an enum is far slower, which shows in a run of many scenarios.
_OUTCOMES, _ENDINGS = {o.value: o for o in Outcome}, {e.value: e for e in Ending}


@dataclass(frozen=True)
class Summary:
    counts: dict[str, int]
    decision: str
    reason: str
    rate: list[float] | None = None  # the pass rate, then the ends of its interval
    waivers: list[dict[str, Any]] = field(default_factory=list)  # those that the gate used

    @property
    def done(self) -> int:
        return sum(self.counts.values())


def totals_of(run: Run) -> Totals:
    totals, criteria = Totals(run.trials), plan_of(run.snapshot_id).criteria
    done = Conversation.everywhere.filter(run=run, state=State.DONE)
    groups = done.values_list(
        *Cell._fields, "outcome", "ending", "critical", "replaced", "extra", "unmet"
    )
    for *cell, outcome, ending, critical, replaced, extra, unmet, times in groups.annotate(
        n=Count("*")
    ):
        totals.add(
            Cell(*cell),
            _OUTCOMES[outcome],
            _ENDINGS[ending],
            critical=critical,
            replaced=replaced,
            times=times,
            extra=extra,
            unmet=unmet and [Unmet(version, criteria[version].label) for version in unmet],
        )
    return totals


def grounds_of(run: Run) -> Grounds:
    """As of its finish, so that a waiver's expiry does not rewrite history."""
    return Grounds(
        plan_of(run.snapshot_id).facts,
        Baseline.model_validate(run.held_to) if run.held_to else None,
        [Waiver.model_validate(waiver) for waiver in run.waivers],
        run.finished_at or timezone.now(),
    )


def held_to(baseline: Run, snapshot_id: UUID) -> dict[str, Any]:
    """What a run of that snapshot keeps of its baseline, whose row the caller has locked."""
    unfit = baseline.judge_fitness == Fitness.UNFIT
    results = Baseline.of(totals_of(baseline), plan_of(baseline.snapshot_id).facts, unfit)
    return results.keyed_like(plan_of(snapshot_id).facts).content()


def summary_of(run: Run, totals: Totals, grounds: Grounds | None = None) -> Summary:
    suite, rate = plan_of(run.snapshot_id).suite, pass_rate(totals)
    ruling = ruling_on(suite, totals, grounds or grounds_of(run), run.stopped_because, run.partial)
    ruling = unless_unfit(ruling, run.judge_fitness, lambda: _failed_exactly(run))
    return Summary(
        {outcome.value: totals.counts[outcome] for outcome in Outcome},
        ruling.decision.value,
        ruling.reason,
        [rate.value, rate.low, rate.high] if rate else None,
        [waiver.content() for waiver in ruling.waivers],
    )


def _failed_exactly(run: Run) -> bool:
    failed = Verdict.everywhere.filter(judging__conversation__run=run, exact=True, result="fail")
    exact = list({*failed.exclude(severity=Severity.ADVISORY).values_list("criterion", flat=True)})
    return Conversation.everywhere.filter(run=run, failed_criteria__overlap=exact).exists()


def keep_summary(run: Run) -> None:
    """After any change to what a finished run adds up to. The caller has locked its row."""
    run.revision = uuid4()
    run.summary = asdict(summary_of(run, totals_of(run)))
    run.save(update_fields=["summary", "revision"])


def with_counts(runs: Iterable[Run]) -> list[tuple[Run, dict[str, int]]]:
    """Of each outcome, in one query for all those that are under way."""
    runs = list(runs)
    so_far = {run.pk: {o.value: 0 for o in Outcome} for run in runs if not run.summary}
    done = Conversation.objects.filter(
        run__in=so_far, state=State.DONE, replaced=False, extra=False
    )
    for pk, outcome, times in done.values_list("run", "outcome").annotate(n=Count("*")):
        so_far[pk][outcome] = times
    return [(run, run.summary["counts"] if run.summary else so_far[run.pk]) for run in runs]
