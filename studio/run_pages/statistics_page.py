"""What a run's statistics page shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.urls import reverse

from judging.estimates import models_in_use
from judging.statistics import flaky_scenarios, rates_by
from judging.totals import Score
from simulations.channels import CHANNEL_NAMES
from studio.figures import aggregates, charts
from studio.figures.reckoning import reckoning_of
from studio.figures.trend import trend_of
from studio.runs.models import Run
from studio.runs.plans import plan_of

SHOWN = 10


@dataclass(frozen=True)
class ChartRow:
    name: str
    share: float
    figure: str
    tone: str = "passed"
    interval: tuple[float, float] | None = None
    link: str = ""


@dataclass(frozen=True)
class Ranking:
    key: str
    lines: list[ChartRow]
    count: int  # with those that are not shown


class StatisticsPage:
    def __init__(self, run: Run, in_full: str) -> None:
        self.run = run
        self.plan = plan_of(run.snapshot_id)
        self._reckoning = reckoning_of(run)
        self.totals, self.rate = self._reckoning.totals, self._reckoning.summary.rate
        self.usage = aggregates.usage(run)
        self.handoffs = aggregates.handoffs(run)
        self.latency = aggregates.latency(run)
        self.trend = trend_of(run.suite_key, until=run)
        self._decided = Score.of(self.totals.counts).decided
        self._in_full = in_full

    @property
    def handoff_rate(self) -> float | None:
        """None for an agent that gives no sign of them, which is not the same as having none."""
        visible = self.handoffs or self.plan.suite.agent.handoff.is_set
        return min(self.handoffs / self._decided, 1) if visible and self._decided else None

    @cached_property
    def unpriced(self) -> list[str]:
        models = models_in_use(self.plan.suite, list(self.plan.cases.values()))
        return [role for role, model in models.items() if not model.has_prices]

    @cached_property
    def pass_k(self) -> charts.Plot | None:
        readings = [
            charts.PlottedShare(str(k), f"{charts.percent(chance)}% pass {k} of {k}", chance)
            for k, chance in self._reckoning.pass_k.items()
        ]
        return charts.plot(readings) if len(readings) > 1 else None

    @property
    def flaky(self) -> Ranking:
        names = {cell[:2]: known.scenario for cell, known in self.plan.facts.items()}
        lines = [
            ChartRow(names[key], score.rate or 0, _passed(score), link=self._listed(q=names[key]))
            for key, score in flaky_scenarios(self.totals).items()
        ]
        return self._ranking("flaky", lines)

    @property
    def criteria(self) -> Ranking:
        decided = aggregates.counted(self.run).filter(aggregates.DECIDED)
        failures = aggregates.failures_by_criterion(decided)
        lines = [self._criterion(version, count) for version, count in failures.items()]
        return self._ranking("criteria", sorted(lines, key=lambda line: (-line.share, line.name)))

    @property
    def rates(self) -> list[Ranking]:
        return [self._rates("persona"), self._rates("journey"), self._rates("channel")]

    @property
    def waits(self) -> Ranking:
        slowest = max(self.latency.values(), default=0) or 1
        lines = [
            ChartRow(
                f"{point} in 100 replies", seconds / slowest, f"within {duration(seconds)}", ""
            )
            for point, seconds in self.latency.items()
        ]
        return self._ranking("waits", lines)

    def _criterion(self, version: str, count: int) -> ChartRow:
        criterion = self.plan.criteria[version]
        severity = "" if criterion.severity == "required" else f" ({criterion.severity})"
        share, link = count / max(self._decided, count), self._listed(criterion=version)
        return ChartRow(
            criterion.label + severity, share, f"failed in {count:,}", "failed", link=link
        )

    def _rates(self, part: Literal["journey", "persona", "channel"]) -> Ranking:
        names = {
            getattr(cell, part): getattr(known, part, None) or dict(CHANNEL_NAMES)[cell.channel]
            for cell, known in self.plan.facts.items()
        }
        lines = [
            ChartRow(names[key], rate.value, _passed(rate.score), interval=(rate.low, rate.high))
            for key, rate in rates_by(self.totals, part).items()
        ]
        return self._ranking(part, lines)

    def _ranking(self, key: str, lines: list[ChartRow]) -> Ranking:
        return Ranking(key, lines if key == self._in_full else lines[:SHOWN], len(lines))

    def _listed(self, **query: str) -> str:
        return reverse("run", args=[self.run.pk], query={"outcome": "all", **query})


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def _passed(score: Score) -> str:
    return f"{charts.percent(score.rate or 0)}% · {score.passed:,} of {score.decided:,}"
