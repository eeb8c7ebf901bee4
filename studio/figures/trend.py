"""A suite's pass rate across its runs."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F, Max, QuerySet, Window
from django.db.models.functions import RowNumber

from studio.figures import charts
from studio.runs.models import Run
from studio.runs.release import whole_runs
from studio.runs.totals import Summary

RUNS = 20


@dataclass(frozen=True)
class Trend:
    suite_name: str
    plot: charts.Plot


def trend_of(suite_key: str, until: Run | None = None) -> Trend | None:
    runs = whole_runs().filter(number__lte=until.number) if until else whole_runs()
    return next(iter(_trends(runs, [suite_key])), None)


def latest_trends(most: int) -> list[Trend]:
    suites = whole_runs().values("suite_key").annotate(last=Max("number")).order_by("-last")
    return _trends(whole_runs(), [suite["suite_key"] for suite in suites[:most]])


def _trends(runs: QuerySet[Run], suite_keys: Collection[str]) -> list[Trend]:
    age = Window(RowNumber(), partition_by=F("suite_key"), order_by="-number")
    latest = runs.filter(suite_key__in=suite_keys).annotate(age=age).filter(age__lte=RUNS)
    names, readings = {}, defaultdict(list)
    for run in latest.order_by("number"):
        names[run.suite_key] = run.suite_name
        if reading := _reading(run):
            readings[run.suite_key].append(reading)
    return [
        Trend(names[key], charts.plot(readings[key]))
        for key in suite_keys
        if len(readings[key]) > 1
    ]


def _reading(run: Run) -> charts.PlottedShare | None:
    if not run.summary or not (summary := Summary(**run.summary)).rate:
        return None
    rate, *interval = summary.rate
    which = ", ".join(filter(None, [f"Run {run.number}", run.agent_name, run.label]))
    return charts.PlottedShare(
        caption=str(run.number),
        title=f"{which}: {charts.percent(rate)}% passed. Gate: {summary.decision}.",
        share=rate,
        interval=interval,
        series=run.agent_name,
        tone=summary.decision,
        link=run.get_absolute_url(),
    )
