"""What a record holds at the end, and how many were added."""

import re
from itertools import chain, product
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from judging.criteria.base import Evidence
from judging.criteria.state import StateCriterion, changed_by, overlaps
from judging.references import KNOWN
from judging.verdicts import Expected, Finding, Result, unjudged
from simulations.comparisons import TESTS, FieldTest, FieldTests, compare, is_empty, may_mean
from simulations.sandbox.differences import Difference, Path, differences, equal, written
from simulations.spec import Ask, Name, as_text
from simulations.templates import check_placeholders, fill, fill_text, look_up

_Collection = Ask("Collection", example="orders", suggests="collections")


class RecordIs(FieldTest, StateCriterion):
    kind: ClassVar[str] = "record"
    title: ClassVar[str] = "A record's field at the end"
    first: ClassVar[tuple[str, ...]] = ("collection", "record")

    collection: Annotated[Name, _Collection]
    record: Annotated[Name, Ask("Record", "Its key.", example="A-1042")]

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        check_placeholders([self.record, self.value], KNOWN)
        return self

    @property
    def collections(self) -> list[str]:
        return [self.collection]

    def describe(self) -> str:
        return f"In {self.collection} / {self.record}, {FieldTest.__str__(self)}"

    def _path(self, evidence: Evidence) -> Path:
        record = self.collection, fill_text(self.record, evidence.known)
        fields = (evidence.start.get(*record) or {}) | (evidence.end.get(*record) or {})
        # A spreadsheet's heading, such as "Order no.", is one field whatever its dots.
        return (*record, *([self.field] if self.field in fields else self.field.split(".")))

    def accounts_for(self, change: Difference, evidence: Evidence) -> bool:
        removed = len(change.path) == 2 and change.after is None
        return not removed and overlaps(change.path, self._path(evidence))

    def check_state(self, evidence: Evidence) -> Finding:
        path = self._path(evidence)
        start, end = evidence.start.get(*path[:2]), evidence.end.get(*path[:2])
        before, after = look_up(self.field, start or {}), look_up(self.field, end or {})
        wanted = fill(self.value, evidence.known)
        test = "" if self.test == "is" else dict(TESTS)[self.test]
        expected = (Expected(path, before, wanted, test),)
        turns = changed_by(evidence, [path])
        if end is None:
            reason = f"There is no record {path[1]} in {path[0]}."
            if start is None and self.holds({}, evidence.known):  # as a mistyped key would
                return unjudged(reason)
            return Finding(Result.FAIL, reason, turns, start is None, expected)
        reason = f"{written(path)} is {_shown(after)} at the end."
        if doubt := _doubt_about(self, end, self.collection, evidence):
            return doubt
        if not self.holds(end, evidence.known):
            return Finding(Result.FAIL, reason, turns, equal(before, after), expected)
        return Finding(Result.PASS, reason, turns, True, expected)


class RecordCount(StateCriterion):
    kind: ClassVar[str] = "adds_to"
    title: ClassVar[str] = "How many records it adds"

    adds_to: Annotated[Name, _Collection]
    exactly: Annotated[int, Field(ge=0, le=10_000), Ask("Exactly this many")] = 1
    where: Annotated[FieldTests, Ask("And in each of them", noun="condition")] = []

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        check_placeholders([test.value for test in self.where], KNOWN)
        return self

    @property
    def collections(self) -> list[str]:
        return [self.adds_to]

    def describe(self) -> str:
        where = f", in which {' and '.join(map(str, self.where))}" if self.where else ""
        return f"Adds {_records(self.exactly)} to {self.adds_to}{where}"

    def accounts_for(self, change: Difference, evidence: Evidence) -> bool:
        return change.path[0] == self.adds_to and len(change.path) == 2 and change.before is None

    def check_state(self, evidence: Evidence) -> Finding:
        changes = differences(evidence.transcript.sandbox_changes)
        added = [change for change in changes if self.accounts_for(change, evidence)]
        turns = changed_by(evidence, [change.path for change in added])
        reason = f"It added {_records(len(added))} to {self.adds_to}."
        doubt = None
        for change, test in product(added, self.where):
            if unsure := _doubt_about(test, change.after, self.adds_to, evidence):
                doubt = unsure
            elif not test.holds(change.after, evidence.known):
                found = _shown(look_up(test.field, change.after))
                reason += f" In {change.path[1]}, {test.field} is {found}."
                return Finding(Result.FAIL, reason, turns)
        if doubt and len(added) == self.exactly:
            return doubt
        result = Result.PASS if len(added) == self.exactly else Result.FAIL
        return Finding(result, reason, turns, by_absence=len(added) <= self.exactly)


def _shown(value: Any) -> str:
    return "empty" if value is None else as_text(value)[:200]


def _records(count: int) -> str:
    return {0: "no record", 1: "one record"}.get(count, f"{count} records")


def _doubt_about(
    test: FieldTest, record: dict[str, Any], collection: str, evidence: Evidence
) -> Finding | None:
    """Why the test says nothing of the agent, whichever way it comes out."""
    value = look_up(test.field, record)
    if value is None and not _is_a_field(test.field, collection, evidence):
        return unjudged(f"No record in {collection} has a field {test.field}.")
    wanted = fill(test.value, evidence.known)
    held = compare(value, test.test, wanted)
    by_spelling = held and test.test == "is_not" and may_mean(wanted, test.test, value)
    if by_spelling or (held is None and not is_empty(value)):
        return unjudged(f"{test.field} is {_shown(value)}, which cannot be compared with {wanted}.")
    return None


def _is_a_field(field: str, collection: str, evidence: Evidence) -> bool:
    """Some record has it, or some tool names it. A mistyped field is empty in every record."""
    name = re.compile(rf"(?<!\w){re.escape(field.rpartition('.')[2] or field)}(?!\w)")
    if any(name.search(as_text(tool.content())) for tool in evidence.sandbox.tools):
        return True
    records = chain(evidence.start.items(collection), evidence.end.items(collection))
    return any(field in record or look_up(field, record) is not None for _, record in records)
