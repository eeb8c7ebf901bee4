"""One scenario in two runs: a transcript from each, and their verdicts."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from django.http import Http404, QueryDict

from judging.comparison import Change
from judging.outcomes import Outcome
from judging.totals import Cell
from studio.figures.changes import changes_since
from studio.figures.reckoning import reckoning_of
from studio.parameters import typed_number, typed_text
from studio.review.standing import Reviewed
from studio.run_pages.conversation_page import ConversationPage
from studio.run_pages.grid import Mark, mark_of
from studio.runs.models import Conversation, Run, Turn

MOST_TRIALS = 40
_PASSED_THEN_FAILED = (Outcome.PASSED, Outcome.FAILED)


@dataclass(frozen=True)
class Side:
    run: Run
    marks: list[Mark]
    page: ConversationPage | None

    @cached_property
    def turns(self) -> list[Turn]:
        return list(self.page.turns()) if self.page else []

    @cached_property
    def verdicts(self) -> dict[str, Reviewed]:
        standing = self.page and self.page.standing
        return {v.verdict.criterion: v for v in standing.verdicts} if standing else {}


class SideBySide:
    def __init__(self, earlier: Run, later: Run, query: QueryDict) -> None:
        self.earlier, self.later, self.query = earlier, later, query
        key = typed_text(query, "journey"), typed_text(query, "scenario")
        before, totals = reckoning_of(earlier).as_baseline, reckoning_of(later).totals
        if not (found := changes_since(before, later, totals).get(key)):
            raise Http404
        self.scenario = found
        wanted = typed_text(query, "persona"), typed_text(query, "channel")
        self.shown = next((c for c in found.cells if c.cell[2:] == wanted), found.cells[0])

    @cached_property
    def sides(self) -> list[Side]:
        runs, sides = (self.earlier, self.later), []
        trials = [_trials(run, self.shown.cell) for run in runs]
        telling = self._telling_pair(*trials)
        for run, rows, usual, name in zip(runs, trials, telling, ("left", "right"), strict=True):
            row = next((r for r in rows if r.trial == typed_number(self.query, name)), usual)
            marks = [mark_of(r.pk, r.trial, r.outcome or r.state) for r in rows]
            sides.append(Side(run, marks, ConversationPage(row) if row else None))
        return sides

    @cached_property
    def parting(self) -> int | None:
        """The first turn that differs."""
        pairs = zip(*(side.turns for side in self.sides), strict=False)
        return next((a.number for a, b in pairs if (a.role, a.text) != (b.role, b.text)), None)

    @property
    def verdicts(self) -> list[tuple[str, list[Reviewed | None]]]:
        """Those that differ come first."""
        left, right = (side.verdicts for side in self.sides)
        rows = [
            (reviewed.verdict.label, [left.get(key), right.get(key)])
            for key, reviewed in (right | left).items()
        ]
        return sorted(rows, key=lambda row: -len({own and own.result for own in row[1]}))

    def _telling_pair(
        self, left: list[Conversation], right: list[Conversation]
    ) -> tuple[Conversation | None, Conversation | None]:
        """Two trials that show the change, where there are any."""
        wanted = _PASSED_THEN_FAILED[:: -1 if self.shown.change == Change.FIXED else 1]
        if not left or not right:
            return next(iter(left), None), next(iter(right), None)
        return max(
            product(left, right),
            key=lambda p: ((p[0].outcome, p[1].outcome) == wanted, p[0].outcome != p[1].outcome),
        )


def _trials(run: Run, cell: Cell) -> list[Conversation]:
    rows = Conversation.objects.filter(run=run, replaced=False, **cell._asdict())
    return list(rows.order_by("trial")[:MOST_TRIALS])
