"""Runs in columns, scenarios in rows. Each run after the first is compared with the first."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.http import QueryDict
from django.urls import reverse

from judging.comparison import Change, ScenarioChange
from judging.totals import Score, added
from studio.figures.changes import Scenario, changes_since
from studio.figures.reckoning import reckoning_of
from studio.parameters import typed_text
from studio.runs.models import Run
from studio.runs.totals import Summary

MOST_RUNS = 6
ROWS = 50
OFFERED = 12


@dataclass(frozen=True)
class Column:
    run: Run
    summary: Summary
    as_first: str  # the address of the same comparison, with this run as the first


@dataclass(frozen=True)
class Row:
    key: Scenario
    name: str
    changes: list[ScenarioChange | None]  # one for each run after the first

    @cached_property
    def change(self) -> Change:
        return min((found.change for found in self.changes if found), key=list(Change).index)


def comparison_url(*run_ids: int) -> str:
    return reverse("compare_runs", query={"run": run_ids})


def side_by_side_url(earlier: int, later: int, scenario: Scenario) -> str:
    query = {"run": [earlier, later], "journey": scenario[0], "scenario": scenario[1]}
    return reverse("side_by_side", query=query)


class ComparisonPage:
    def __init__(self, runs: list[Run], query: QueryDict) -> None:
        self.runs = runs
        self.first, *self.others = runs
        self.query = query
        self.search = typed_text(query, "q")
        self.chosen = typed_text(query, "change")
        self._reckonings = {run: reckoning_of(run) for run in runs}
        self._earlier = self._reckonings[self.first].as_baseline

    @property
    def under_way(self) -> bool:
        return not all(run.finished_at for run in self.runs)

    @cached_property
    def columns(self) -> list[Column]:
        return [
            Column(
                run,
                reckoning.summary,
                comparison_url(run.pk, *(other.pk for other in self.runs if other != run)),
            )
            for run, reckoning in self._reckonings.items()
        ]

    @property
    def offered(self) -> list[Run]:
        """The oldest first, so that the form's comparison reads forward in time."""
        same_suite = Run.objects.filter(suite_key=self.first.suite_key)
        latest = same_suite.defer("held_to", "versions").order_by("-number")[:OFFERED]
        baseline = same_suite.defer("held_to", "versions").filter(is_baseline=True)
        return sorted({*latest, *baseline, *self.runs}, key=lambda run: run.number)

    @cached_property
    def counts(self) -> dict[Change, int]:
        counts = Counter(row.change for row in self._rows)
        return {change: counts[change] for change in Change if counts[change]}

    @cached_property
    def listed(self) -> Page[Row]:
        rows = [
            row
            for row in self._rows
            if self.chosen in ("", row.change) and self.search.casefold() in row.name.casefold()
        ]
        return Paginator(rows, ROWS).get_page(self.query.get("page"))

    @property
    def table(self) -> list[tuple[str, Score, list[tuple[ScenarioChange | None, str]]]]:
        before: dict[Scenario, Score] = {}
        for cell, entry in self._earlier.by_cell.items():
            before[cell[:2]] = added([before.get(cell[:2], Score()), entry.score])
        return [(row.name, before.get(row.key, Score()), self._linked(row)) for row in self.listed]

    def _linked(self, row: Row) -> list[tuple[ScenarioChange | None, str]]:
        return [
            (found, side_by_side_url(self.first.pk, run.pk, row.key))
            for run, found in zip(self.others, row.changes, strict=True)
        ]

    @cached_property
    def _rows(self) -> list[Row]:
        each = [changes_since(self._earlier, r, self._reckonings[r].totals) for r in self.others]
        names = {key: found.name for changes in each for key, found in changes.items()}
        rows = [Row(key, name, [own.get(key) for own in each]) for key, name in names.items()]
        return sorted(rows, key=lambda row: list(Change).index(row.change))
