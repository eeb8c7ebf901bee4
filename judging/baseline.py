"""What is kept of a run so that a later one can be held to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError

from judging.totals import Cell, Score, Totals
from simulations.spec import Spec

Trials = Annotated[int, Field(ge=0, le=1_000_000)]


@dataclass(frozen=True, slots=True)
class CellFacts:
    """What the gate knows of a cell beside its results. `judging.fingerprints` makes these."""

    journey: str  # this and the next two are names, where a cell has keys
    scenario: str
    persona: str
    name: str  # the scenario's, with as much more as tells it from the suite's other cells
    tags: tuple[str, ...]
    trials: int
    fingerprint: str


Facts = Mapping[Cell, CellFacts]


class BaselineCell(Spec):
    cell: Cell
    scenario: str
    name: str
    fingerprint: str
    passed: Trials
    failed: Trials

    @property
    def score(self) -> Score:
        return Score(self.passed, self.failed)


class Baseline(Spec):
    cells: list[BaselineCell]
    # What it wrongly failed would count as failing before, and could then never regress.
    judge_was_unfit: bool = False

    @classmethod
    def of(cls, totals: Totals, facts: Facts, judge_was_unfit: bool = False) -> Self:
        return cls(
            judge_was_unfit=judge_was_unfit,
            cells=[
                BaselineCell(
                    cell=cell,
                    scenario=known.scenario,
                    name=known.name,
                    fingerprint=known.fingerprint,
                    **totals.score(cell)._asdict(),
                )
                for cell, known in facts.items()
            ],
        )

    @cached_property
    def by_cell(self) -> dict[Cell, BaselineCell]:
        return {entry.cell: entry for entry in self.cells}

    def keyed_like(self, facts: Facts) -> Self:
        """A file's scenarios get other keys when it is imported, and are the same tests."""
        new = {
            (k.name, k.fingerprint): cell for cell, k in facts.items() if cell not in self.by_cell
        }
        if not new:
            return self

        def rekeyed(entry: BaselineCell) -> BaselineCell:
            if entry.cell not in facts and (cell := new.pop((entry.name, entry.fingerprint), None)):
                return entry.model_copy(update={"cell": cell})
            return entry

        return type(self)(
            cells=list(map(rekeyed, self.cells)), judge_was_unfit=self.judge_was_unfit
        )

    def scores_for(self, facts: Facts) -> dict[Cell, Score]:
        """Of the cells that are still the same test."""
        return {
            cell: entry.score
            for cell, entry in self.by_cell.items()
            if cell in facts and facts[cell].fingerprint == entry.fingerprint
        }


class _Report(BaseModel):
    baseline: Baseline


def baseline_in_report(report: bytes) -> Baseline:
    try:
        return _Report.model_validate_json(report).baseline
    except ValidationError:
        raise ValueError("This holds no baseline. Give a file that --report wrote.") from None
