"""Comparing a value that an agent gave with one that an author wrote."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from simulations.phrases import squeezed
from simulations.spec import AnyCase, Ask, Name, Spec, Value, as_text
from simulations.templates import fill, look_up, placeholders

Test = Annotated[
    Literal["is", "is_not", "contains", "more_than", "less_than", "at_least", "at_most", "one_of"],
    AnyCase,
]
TESTS = (
    ("is", "is"),
    ("is_not", "is not"),
    ("contains", "contains"),
    ("more_than", "is more than"),
    ("less_than", "is less than"),
    ("at_least", "is at least"),
    ("at_most", "is at most"),
    ("one_of", "is one of"),
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_A_TEST = re.compile(r"\s*([<>≤≥]=?\W*\d|[!=]=)")
ORDERINGS = {"more_than": (1,), "less_than": (-1,), "at_least": (0, 1), "at_most": (-1, 0)}


def compare(actual: JsonValue, test: str, expected: JsonValue) -> bool | None:
    """None where the two cannot be compared, as when a word is tested for being more than 5."""
    if test in ORDERINGS:
        order = _order(actual, expected)
        return None if order is None else order in ORDERINGS[test]
    if test == "one_of":
        return any(same(actual, choice) for choice in _choices(expected))
    if test == "contains":
        if actual is None or is_empty(expected):
            return False
        if isinstance(actual, list):
            return any(same(item, expected) for item in actual)
        return _folded(expected) in _folded(actual)
    return (is_empty(actual) if expected is None else same(actual, expected)) == (test == "is")


def may_mean(expected: JsonValue, test: str, actual: JsonValue) -> bool:
    """They differ, but perhaps only as they are written: #A-1 and A-1, or 89 and "> 50"."""
    if test == "one_of":
        return any(may_mean(choice, "is", actual) for choice in _choices(expected))
    if test not in ("is", "is_not") or is_empty(expected) or is_empty(actual):
        return False
    if isinstance(expected, list | dict):
        return type(actual) is not type(expected)
    if isinstance(actual, list):
        return any(may_mean(expected, test, item) for item in actual)
    written = as_text(expected)
    return bool(_A_TEST.match(written)) or _bare(written) == _bare(as_text(actual))


def _bare(text: str) -> Decimal | str:
    number = as_number(re.sub(r"[\s,#$€£]", "", text))
    return squeezed(text) if number is None else number


def _choices(expected: JsonValue) -> Sequence[JsonValue]:
    return expected if isinstance(expected, list) else as_text(expected).split(",")


def is_empty(value: object) -> bool:
    """False and 0 are answers, as in "verified: false"."""
    return (value.strip() if isinstance(value, str) else value) in (None, "", [], {})


def can_be_ordered(value: JsonValue) -> bool:
    return as_number(value) is not None or bool(_DATE.match(as_text(value)))


def _order(left: JsonValue, right: JsonValue) -> int | None:
    one, other = as_number(left), as_number(right)
    if one is not None and other is not None:
        return int(one.compare(other))
    if (
        isinstance(left, str)
        and isinstance(right, str)
        and _DATE.match(left)
        and _DATE.match(right)
    ):
        size = min(len(left), len(right))  # so that any time of a day is on that day
        left, right = left[:size].replace(" ", "T"), right[:size].replace(" ", "T")
        return (left > right) - (left < right)
    return None


def same(left: JsonValue, right: JsonValue) -> bool:
    """Letter case aside. A number equals its text, but two texts such as 007 and 7 differ."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if not (isinstance(left, str) and isinstance(right, str)) and as_number(left) is not None:
        return as_number(left) == as_number(right)
    return _folded(left) == _folded(right)


def as_number(value: JsonValue) -> Decimal | None:
    try:
        number = Decimal(as_text(value))
    except InvalidOperation:
        return None
    # Past this it is a code such as 4E912, and a sum would overflow.
    return number if number.is_finite() and abs(number.adjusted()) < 300 else None


def _folded(value: JsonValue) -> str:
    return as_text(value).strip().casefold()


def check_testable(test: str, value: JsonValue) -> None:
    if test in ("contains", "one_of") and is_empty(value):
        raise ValueError("This test needs a value.")
    if test in ORDERINGS and not can_be_ordered(value) and not placeholders(value):
        raise ValueError("This test needs a plain number or a date, such as 99.50 or 2026-03-31.")


def tests_by(name: str) -> BeforeValidator:
    """Lets {status: open, total: {more_than: 100}} stand for a list of tests."""

    def from_mapping(where: Any) -> Any:
        if not isinstance(where, dict):
            return where
        return [
            {name: subject, "test": test, "value": value}
            for subject, given in where.items()
            for test, value in _tests_in(given).items()
        ]

    return BeforeValidator(from_mapping)


def _tests_in(given: Any) -> dict[str, Any]:
    """Taken for a value, {more_than: 100} would match nothing, and "never" would always pass."""
    names_tests = isinstance(given, dict) and given.keys() & dict(TESTS).keys()
    return dict(given) if names_tests else {"is": given}


class FieldTest(Spec):
    field: Annotated[Name, Ask("Field", example="status")]
    test: Annotated[Test, Ask("Test", options=TESTS)] = "is"
    value: Annotated[Value, Ask("Value", "Empty: it has none.")] = None

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        check_testable(self.test, self.value)
        return self

    def filled(self, values: Mapping[str, Any]) -> Callable[[Mapping[str, Any]], bool]:
        expected = fill(self.value, values)
        return lambda fields: bool(compare(look_up(self.field, fields), self.test, expected))

    def holds(self, fields: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
        return self.filled(values)(fields)

    def __str__(self) -> str:
        value = "empty" if self.value is None else as_text(self.value)
        return f"{self.field} {dict(TESTS)[self.test]} {value}"


FieldTests = Annotated[list[FieldTest], tests_by("field"), Field(max_length=50)]
