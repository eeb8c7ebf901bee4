"""What a conversation did to the sandbox, beside what its criteria expected."""

from dataclasses import dataclass
from typing import Any

from judging.verdicts import Expected, Result, Verdict
from simulations.sandbox.differences import Difference, differences, equal, written
from simulations.sandbox.records import Changes
from simulations.spec import as_text
from simulations.templates import look_up

MOST_ROWS = 200


@dataclass(frozen=True)
class Row:
    place: str
    before: str
    after: str
    expected: str
    wrong: bool


def sandbox_table(changes: Changes, verdicts: list[Verdict]) -> list[Row]:
    """The wrong ones first."""
    rows = {d.path: _row(d, None, wrong=False) for d in differences(changes)}
    for verdict in sorted(verdicts, key=lambda verdict: verdict.result == Result.FAIL):
        for expected in verdict.expected:
            change = Difference(expected.path, expected.before, _after(changes, expected))
            differs = bool(expected.test) or not equal(change.after, expected.value)
            rows[expected.path] = _row(change, expected, differs and verdict.result == Result.FAIL)
    return sorted(rows.values(), key=lambda row: not row.wrong)[:MOST_ROWS]


def _after(changes: Changes, expected: Expected) -> Any:
    collection, key, *fields = expected.path
    if key not in changes.get(collection, {}):
        return expected.before
    record = changes[collection][key]["after"]
    return look_up(".".join(fields), record or {}) if fields else record


def _row(change: Difference, expected: Expected | None, wrong: bool) -> Row:
    wanted = f"{expected.test} {_shown(expected.value)}".strip() if expected else ""
    return Row(written(change.path), _shown(change.before), _shown(change.after), wanted, wrong)


def _shown(value: Any) -> str:
    if isinstance(value, dict) and value:
        return "\n".join(f"{name}: {as_text(item)}" for name, item in value.items())
    return "none" if value is None else as_text(value)
