"""The run page's picture: a row for each scenario, a column for each persona, a mark a trial."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Q

from judging.comparison import Change, ScenarioChange
from judging.grid import Case
from judging.outcomes import Outcome
from judging.totals import Cell, Totals
from simulations.channels import CHANNEL_NAMES
from studio.figures.changes import Scenario
from studio.runs.models import Conversation, Run
from studio.runs.plans import Plan

ROWS = 25
MARKS = 8  # in one cell; beyond that it also gives its counts
SYMBOLS = {
    "passed": "✓",
    "failed": "✕",
    "error": "!",
    "invalid": "∅",
    "unjudged": "?",
    "playing": "…",
    "judging": "…",
    "skipped": "–",
}


@dataclass(frozen=True, slots=True)
class Mark:
    conversation: str
    trial: int
    status: str
    symbol: str


@dataclass(frozen=True, slots=True)
class Box:
    marks: list[Mark]
    counts: str
    extra: list[Mark]
    extra_counts: str


@dataclass(frozen=True, slots=True)
class Row:
    key: Scenario
    name: str
    boxes: list[Box]
    since: ScenarioChange | None


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[Row]
    page: Page[list[Case]]


Changes = Mapping[Scenario, ScenarioChange]


def mark_of(conversation: UUID, trial: int, status: str) -> Mark:
    return Mark(str(conversation), trial, status, SYMBOLS.get(status, ""))


def grid_of(run: Run, plan: Plan, totals: Totals, since: Changes, page_number: str | None) -> Grid:
    page = Paginator(_scenarios(run, plan, totals, since), ROWS).get_page(page_number)
    marks, extra = _marks(run, [cases[0].scenario.key for cases in page])
    columns = {
        (case.persona.key, case.channel): _heading(case, plan)
        for cases in page
        for case in cases
        if case.cell in marks
    }
    rows = []
    for first, *_ in page:
        cells = [first.cell._replace(persona=p, channel=c) for p, c in columns]
        boxes = [
            Box(marks[c], _counted(totals.cells.get(c)), extra[c], _counted(totals.extra.get(c)))
            for c in cells
        ]
        rows.append(Row(first.cell[:2], first.scenario.name, boxes, since.get(first.cell[:2])))
    return Grid(list(columns.values()), rows, page)


def _scenarios(run: Run, plan: Plan, totals: Totals, since: Changes) -> list[list[Case]]:
    """Regressions, then the worst, once the run is over. Until then rows keep their places."""
    scenarios: dict[str, list[Case]] = defaultdict(list)
    for case in plan.cases.values():
        scenarios[case.scenario.key].append(case)
    if run.partial:
        played = set(run.conversations.values_list("scenario", flat=True).distinct())
        scenarios = {key: cases for key, cases in scenarios.items() if key in played}
    if not run.finished_at:
        return list(scenarios.values())
    failed: Counter[str] = Counter()
    unpassed: Counter[str] = Counter()
    for cell, counts in totals.cells.items():
        failed[cell.scenario] += counts[Outcome.FAILED]
        unpassed[cell.scenario] += counts.total() - counts[Outcome.PASSED]
    fell = {key for (_, key), found in since.items() if found.change == Change.REGRESSED}
    order = sorted(scenarios, key=lambda k: (k not in fell, -failed[k], -unpassed[k]))
    return [scenarios[key] for key in order]


def _marks(run: Run, scenarios: list[str]) -> tuple[dict[Cell, list[Mark]], ...]:
    """Of planned trials, and of extra ones."""
    rows = Conversation.objects.filter(run=run, replaced=False, scenario__in=scenarios)
    if not run.partial:
        rows = rows.filter(Q(trial__lte=MARKS) | Q(extra=True))
    marks: tuple[dict[Cell, list[Mark]], ...] = defaultdict(list), defaultdict(list)
    columns = rows.order_by("position").values_list(
        *Cell._fields, "pk", "trial", "outcome", "state", "extra"
    )
    for *keys, pk, trial, outcome, state, extra in columns:
        if len(own := marks[extra][Cell(*keys)]) < MARKS:
            own.append(mark_of(pk, trial, outcome or state))
    return marks


def _counted(counts: Counter[Outcome] | None) -> str:
    if counts is None or counts.total() <= MARKS:
        return ""
    return f"{counts[Outcome.PASSED]} of {counts.total()} passed"


def _heading(case: Case, plan: Plan) -> str:
    if plan.suite.channels == ["chat"]:
        return case.persona.name
    return f"{case.persona.name} · {dict(CHANNEL_NAMES)[case.channel]}"
