"""The sandbox changed only where the scenario's other criteria expect it to."""

from typing import Annotated, ClassVar

from judging.criteria.base import Evidence
from judging.criteria.state import Places, StateCriterion, changed_by, is_among, some
from judging.verdicts import Expected, Finding, Result, unjudged
from simulations.sandbox.differences import differences
from simulations.spec import Ask, Yes


class NothingElse(StateCriterion):
    kind: ClassVar[str] = "nothing_else_changed"
    title: ClassVar[str] = "Nothing else changed"

    nothing_else_changed: Yes
    but: Annotated[
        Places,
        Ask(
            "These may change too",
            "Beside what the scenario's other checks on records name. One on each line: orders, "
            "orders/A-1042, or orders/*/updated_at.",
        ),
    ] = []

    def describe(self) -> str:
        return "Nothing else changed"

    def check_state(self, evidence: Evidence) -> Finding:
        checks = [c for c in evidence.criteria if isinstance(c, StateCriterion)]
        others = [c for c in checks if not c.applies_when.rules_out(evidence)]
        stray = [
            change
            for change in differences(evidence.transcript.sandbox_changes)
            if not is_among(change.path, self.but, evidence)
            and not any(other.accounts_for(change, evidence) for other in others)
        ]
        if not stray:
            return Finding(Result.PASS, "Nothing else in the sandbox changed.", by_absence=True)
        for reference in evidence.references.values():
            if isinstance(reference, str):  # so it is not known which changes were wanted
                return unjudged(reference)
        paths = [change.path for change in stray]
        expected = tuple(Expected(c.path, c.before, c.before) for c in stray)
        reason = f"It also changed {some(paths)}."
        return Finding(Result.FAIL, reason, changed_by(evidence, paths), False, expected)
