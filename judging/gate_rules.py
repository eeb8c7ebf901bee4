"""The gate's rules. Each gives one sentence if it has something against the run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from judging.baseline import Baseline, CellFacts, Facts
from judging.outcomes import Outcome
from judging.regression import FEWEST_BASELINE_TRIALS, Drift, Forecast, most_extra_trials
from judging.totals import Cell, Score, Totals, added
from judging.waivers import names

MOST_NAMED = 3


@dataclass(frozen=True)
class Bar:
    """What a gate's choice and its finer rules come to."""

    rate: float
    passes: int | None  # in each cell
    half: bool  # of each cell's trials, where `passes` is not given
    must_pass: Sequence[str]
    errors: float
    no_regression: bool


@dataclass
class Rules:
    bar: Bar
    totals: Totals
    facts: Facts
    baseline: Baseline | None

    def failure(self) -> str:
        """Only what would stand even if every undecided conversation were to pass."""
        return self._critical() or self._short_cell() or self._regressed() or self._short_rate()

    def doubt(self) -> str:
        unfit = unfit_rule(self.bar, self.facts)
        return self._undecided() or unfit or self._unproven() or self._unsettled()

    def success(self, waived: int) -> str:
        passed = self.totals.counts[Outcome.PASSED] - waived
        parts = [f"{passed} of {count(self.totals.trials)} passed"]
        if waived:
            parts.append(f"{count(waived, 'known failure')} waived")
        if troubles := sum(self._troubles.values()):
            parts.append(f"{count(troubles, 'error')} tolerated")
        if self.forecast:
            parts.append("nothing is shown to be worse than in the baseline")
            if unsure := len(self.cells_that_are(Drift.SUSPECT)):
                parts.append(f"{count(unsure, 'test')} dipped, but no more than chance explains")
            if new := len(self.facts) - len(self.forecast.before):
                parts.append(f"{count(new, 'new or changed test')} passed without one")
        return f"{'; '.join(parts)}."

    @cached_property
    def forecast(self) -> Forecast | None:
        wanted = self.baseline if self.bar.no_regression else None
        before = wanted.scores_for(self.facts) if wanted else None
        return Forecast(before) if before else None

    @property
    def extra_left(self) -> int:
        return max(most_extra_trials(len(self.facts)) - self.totals.extra_done, 0)

    def cells_that_are(self, wanted: Drift) -> list[Cell]:
        return [cell for cell, drift in self._drifts.items() if drift == wanted]

    @cached_property
    def _drifts(self) -> dict[Cell, Drift]:
        if not (forecast := self.forecast):
            return {}
        return {c: forecast.drift(c, self.totals.score_with_extra(c)) for c in forecast.before}

    def _critical(self) -> str:
        if not (scenarios := self.totals.critical_scenarios):
            return ""
        named = {c[:2]: known.scenario for c, known in self.facts.items() if c[:2] in scenarios}
        which = f": {_listed(named.values())}" if named else ""
        return f"A critical criterion failed in {count(len(scenarios), 'scenario')}{which}."

    def _short_cell(self) -> str:
        short = [
            cell
            for cell, (needed, _) in self._demands.items()
            if self._trials(cell) - self.totals.score(cell).failed < needed <= self._trials(cell)
        ]
        if not short:
            return ""
        cell = max(short, key=lambda cell: self.totals.score(cell).failed)
        failed = f"{self.totals.score(cell).failed} of {count(self._trials(cell), 'trial')}"
        return f"“{self._name(cell)}” failed {failed}, and {self._demands[cell][1]}{_more(short)}."

    def _regressed(self) -> str:
        if not (forecast := self.forecast):
            return ""
        if cells := self.cells_that_are(Drift.REGRESSED):
            now = self.totals.score_with_extra
            cell = min(cells, key=lambda cell: forecast.surprise(cell, now(cell)))
            fall = _fall(forecast.before[cell], now(cell))
            return f"“{self._name(cell)}” got worse: it passed {fall}{_more(cells)}."
        if not self.cells_that_are(Drift.UNKNOWN) and forecast.fell_broadly(self.totals):
            after = added(map(self.totals.score, forecast.before))
            fall = _fall(added(forecast.before.values()), after)
            return f"The suite as a whole got worse: it passed {fall}."
        return ""

    def _short_rate(self) -> str:
        failed, trials = self.totals.counts[Outcome.FAILED], self.totals.trials
        if not failed or (trials - failed) / trials >= self.bar.rate:
            return ""
        return f"{failed} of {count(trials)} failed, and {self._share} must pass."

    @property
    def _share(self) -> str:
        return "all" if self.bar.rate == 1 else f"{self.bar.rate * 100:g}%"

    def _undecided(self) -> str:
        totals = self.totals
        if not totals.trials:
            return "There were no conversations."
        share = sum(self._troubles.values()) / (totals.trials + totals.extra_done)
        if not totals.unplayed and share <= self.bar.errors:
            return ""
        doubts = {"not played": totals.unplayed, **self._troubles}
        return f"{'; '.join(f'{count(n)} {what}' for what, n in doubts.items() if n)}."

    @cached_property
    def _troubles(self) -> dict[str, int]:
        counts = Counter(self.totals.counts)
        for extra in self.totals.extra.values():
            counts.update(extra)
        return {
            "ended in an error": counts[Outcome.ERROR],
            "spoilt by the simulated customer": counts[Outcome.INVALID],
            "not judged": counts[Outcome.UNJUDGED],
            "broken by the agent, then played again": self.totals.replaced_agent_errors,
        }

    def _unproven(self) -> str:
        """Errors may be tolerated, but they never stand in for passes."""
        for cell in self._cells:
            score = self.totals.score(cell)
            if not score.decided:
                return f"“{self._name(cell)}” has no conversation that passed or failed."
            if cell in self._demands and score.passed < self._demands[cell][0]:
                passed = f"{score.passed} of {count(self._trials(cell), 'trial')}"
                return f"“{self._name(cell)}” passed only {passed}, and {self._demands[cell][1]}."
        if (self.totals.pass_rate or 0) < self.bar.rate:
            return f"Too few conversations were decided to show that {self._share} pass."
        return ""

    def _unsettled(self) -> str:
        if not self.bar.no_regression:
            return ""
        if not self.baseline:
            return "There is no baseline to compare with, so choose an earlier run as one."
        if self.baseline.judge_was_unfit:
            return "The baseline's judge was found unfit, so judge or play it with another model."
        if not self.forecast:
            return "Every test is new or has changed since the baseline, so choose a newer one."
        if not self.totals.counts[Outcome.PASSED]:
            return "No conversation passed, so there is nothing to show that the agent works."
        if cells := self.cells_that_are(Drift.UNKNOWN):
            fewest = min(self.forecast.before[cell].decided for cell in cells)
            enough = max(FEWEST_BASELINE_TRIALS, fewest + 1)
            return (
                f"The baseline has too few trials of {_listed(map(self._name, cells))} to show a "
                f"regression, so choose one with at least {enough} of each."
            )
        cells, now = self.cells_that_are(Drift.SUSPECT), self.totals.score_with_extra
        if not self.extra_left:  # in a flaky suite, some cell always looks a little worse
            cells = [cell for cell in cells if self.forecast.nearly_regressed(cell, now(cell))]
        if cells:
            listed = _listed(map(self._name, cells))
            return f"More trials are needed to tell a flake from a regression in {listed}."
        return ""

    @cached_property
    def _cells(self) -> list[Cell]:
        return list(dict.fromkeys([*self.facts, *self.totals.cells]))

    @cached_property
    def _demands(self) -> dict[Cell, tuple[int, str]]:
        return {cell: demand for cell in self._cells if (demand := self._demand(cell))}

    def _demand(self, cell: Cell) -> tuple[int, str] | None:
        """How many of its trials must pass, and how to say so."""
        trials, known = self._trials(cell), self.facts.get(cell)
        if known and any(_picks(name, cell, known) for name in self.bar.must_pass):
            return trials, "it must pass every time"
        if self.bar.passes:
            return self.bar.passes, f"at least {self.bar.passes} must pass"
        if self.forecast and cell not in self.forecast.before:
            return trials, "as a new or changed test with no baseline it must pass every time"
        if self.bar.half and trials == 1:
            return 1, "it takes more than one trial to show a flake"
        return (ceil(trials / 2), "at least half must pass") if self.bar.half else None

    def _trials(self, cell: Cell) -> int:
        if known := self.facts.get(cell):
            return known.trials
        return self.totals.cells[cell].total() + self.totals.unplayed

    def _name(self, cell: Cell) -> str:
        return self.facts[cell].name if cell in self.facts else cell.scenario


def unfit_rule(bar: Bar, facts: Facts) -> str:
    for name in bar.must_pass:
        if not any(_picks(name, cell, known) for cell, known in facts.items()):
            return f"“{name}” must pass, but no scenario here has that name or tag."
    if bar.passes and facts and bar.passes > (trials := min(f.trials for f in facts.values())):
        return f"{bar.passes} trials of each scenario must pass, but the suite plays only {trials}."
    return ""


def count(number: int, noun: str = "conversation") -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _picks(name: str, cell: Cell, known: CellFacts) -> bool:
    return names(name, cell.scenario, known.scenario, *known.tags)


def _fall(before: Score, now: Score) -> str:
    return (
        f"{now.passed} of {count(now.decided, 'trial')}, against {before.passed} of "
        f"{before.decided} in the baseline"
    )


def _more(cells: list[Cell]) -> str:
    return f"; {count(len(cells) - 1, 'other test')} fell short too" if len(cells) > 1 else ""


def _listed(titles: Iterable[str]) -> str:
    quoted = [f"“{title}”" for title in titles]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED:] = [f"{len(quoted) - MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
