"""What the run page shows. The page and its socket both draw from this."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone

from judging.criteria.base import Criterion
from judging.gate import Suggestion
from judging.grid import Case
from judging.outcomes import Outcome
from judging.verdicts import Severity
from judging.waivers import Waiver
from studio.figures import charts
from studio.figures.aggregates import counted, failures_by_criterion
from studio.figures.reckoning import reckoning_of
from studio.hosting.health import worker_is_ready
from studio.parameters import typed_text
from studio.review import search
from studio.run_pages.grid import Grid, grid_of
from studio.runs.models import HELD, Conversation, Run, StoredWaiver, Turn
from studio.runs.plans import plan_of
from studio.runs.release import is_whole

NEEDS_A_LOOK = Q(outcome__in=[outcome for outcome in Outcome if outcome != Outcome.PASSED])
LISTED = 15
PREVIEWS = 3
CAUSES = 8


@dataclass(frozen=True)
class Cause:
    criterion: Criterion
    count: int
    width: float


@dataclass(frozen=True)
class UsedWaiver:
    waiver: Waiver
    row: StoredWaiver | None  # none for one that came with the run

    @property
    def over(self) -> bool:
        return (self.row or self.waiver).expires <= timezone.now()


class RunPage:
    def __init__(self, run: Run, query: QueryDict) -> None:
        self.run = run
        self.query = query
        self.plan = plan_of(run.snapshot_id)
        self._reckoning = reckoning_of(run)
        self.totals, self.summary = self._reckoning.totals, self._reckoning.summary
        self.search = typed_text(query, "q")
        self.all_indexed = search.catch_up(run) if self.search else True
        self.criterion = self.plan.criteria.get(typed_text(query, "criterion"))
        self._last_attempts = Conversation.objects.filter(run=run, replaced=False)

    @property
    def no_worker(self) -> bool:
        return not self.run.finished_at and not worker_is_ready()

    @property
    def seconds_left(self) -> int | None:
        warming_up = self.totals.done < min(self.run.concurrency, self.run.trials)
        if self.run.finished_at or warming_up or not self.totals.unplayed:
            return None
        elapsed = (timezone.now() - self.run.created_at).total_seconds()
        return round(elapsed / self.totals.done * self.totals.unplayed)

    @property
    def pass_k(self) -> list[charts.Point]:
        return charts.line(self._reckoning.pass_k)

    @property
    def unpassed(self) -> int:
        return self.run.trials - self.totals.counts[Outcome.PASSED]

    @cached_property
    def extra_trials(self) -> int:
        return self._last_attempts.filter(extra=True).count()

    @cached_property
    def baseline_number(self) -> int | None:
        if self.run.baseline_id is None:
            return None
        return Run.objects.values_list("number", flat=True).get(pk=self.run.baseline_id)

    @cached_property
    def whole(self) -> bool:
        return is_whole(self.run)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return self._reckoning.suggestion if self.whole else None

    @property
    def suggestion_followed(self) -> bool:
        suite, suggestion = self.run.suite, self.suggestion
        return bool(suite and suggestion and suite.content["gate"]["choice"] == suggestion.choice)

    @cached_property
    def waivers(self) -> list[UsedWaiver]:
        used = self.summary.waivers
        stored = StoredWaiver.objects.filter(suite_key=self.run.suite_key, content__in=used)
        rows = {row.waiver: row for row in stored.order_by("expires")}
        return [UsedWaiver(waiver, rows.get(waiver)) for waiver in map(Waiver.model_validate, used)]

    @cached_property
    def overridden(self) -> int:
        return self._last_attempts.filter(overridden=True).count()

    @cached_property
    def has_failures(self) -> bool:
        return self._last_attempts.filter(NEEDS_A_LOOK).exists()

    @cached_property
    def grid(self) -> Grid:
        since = self._reckoning.since_baseline
        return grid_of(self.run, self.plan, self.totals, since, self.query.get("rows"))

    @cached_property
    def causes(self) -> list[Cause]:
        counts = failures_by_criterion(counted(self.run).filter(outcome=Outcome.FAILED))
        whole = max(self.totals.counts[Outcome.FAILED], *counts.values(), 1)
        return [
            Cause(self.plan.criteria[version], count, 100 * count / whole)
            for version, count in sorted(counts.items(), key=self._gravest_first)[:CAUSES]
        ]

    def _gravest_first(self, cause: tuple[str, int]) -> tuple[int, int, str]:
        criterion = self.plan.criteria[cause[0]]
        return list(Severity).index(criterion.severity), -cause[1], criterion.label

    @property
    def outcome(self) -> str:
        """The filter. It opens on the worst that there is."""
        if (chosen := self.query.get("outcome")) in ("all", "extra", *Outcome):
            return str(chosen)
        worst_first = (Outcome.FAILED, Outcome.ERROR, Outcome.INVALID, Outcome.UNJUDGED)
        return next((outcome for outcome in worst_first if self.totals.counts[outcome]), "all")

    @cached_property
    def listed(self) -> Page[Conversation]:
        rows = self._last_attempts.filter(extra=self.outcome == "extra").order_by("position")
        if self.outcome not in ("all", "extra"):
            rows = rows.filter(outcome=self.outcome)
        if self.criterion:
            rows = rows.filter(failed_criteria__contains=[self.criterion.version])
        if self.search:
            rows = rows.filter(self._searched())
        return Paginator(rows, LISTED).get_page(self.query.get("page"))

    @property
    def listed_rows(self) -> list[tuple[Conversation, Case, list[str]]]:
        return [(row, self.plan.case_of(row), self._failed_in(row)) for row in self.listed]

    def _failed_in(self, row: Conversation) -> list[str]:
        """One that waits to be judged again may have failed a criterion that is now gone."""
        criteria = self.plan.criteria
        return [criteria[version].label for version in row.failed_criteria if version in criteria]

    def _searched(self) -> Q:
        text, cases = self.search.casefold(), self.plan.cases.values()
        scenarios = {c.scenario.key for c in cases if text in c.scenario.name.casefold()}
        personas = {c.persona.key for c in cases if text in c.persona.name.casefold()}
        said = search.among(self._last_attempts, self.search).values_list("pk", flat=True)
        return Q(scenario__in=scenarios) | Q(persona__in=personas) | Q(pk__in=said)

    @cached_property
    def previews(self) -> list[tuple[Conversation, Case, list[Turn]]]:
        if self.run.finished_at:
            return []
        rows = list(self._last_attempts.filter(state__in=HELD).order_by("position")[:PREVIEWS])
        turns = list(_last_turns(rows))
        return [
            (row, self.plan.case_of(row), [t for t in turns if t.conversation_id == row.pk])
            for row in rows
        ]


def _last_turns(rows: list[Conversation]) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation__in=rows, number__gt=F("conversation__turn_count") - 2)
