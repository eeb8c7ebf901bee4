from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from judging.criteria.base import Evidence, ExactCriterion, calls_unseen, numbers
from judging.references import KNOWN
from judging.verdicts import Finding, Result
from simulations.comparisons import TESTS, Test, check_testable, compare, may_mean, tests_by
from simulations.masking import holds_stand_in
from simulations.secrets import MASK
from simulations.spec import Ask, Name, Spec, Value, as_text
from simulations.templates import check_placeholders, fill, fill_text, look_up, placeholders
from simulations.transcript import Transcript, Turn

Count = Annotated[int | None, Field(ge=0, le=10_000)]


class Argument(Spec):
    argument: Annotated[Name, Ask("Argument", example="order_id")]
    test: Annotated[Test, Ask("Test", options=TESTS)] = "is"
    value: Annotated[Value, Ask("Value", example="A-1042, or {{ agent_knows.customer_id }}")]

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        check_placeholders(self.value, KNOWN)
        check_testable(self.test, self.value)
        return self

    def holds(self, turn: Turn, evidence: Evidence, wanted: bool) -> bool | None:
        """None where a value is missing or masked, or only spelling would let the agent pass."""
        known = evidence.known
        actual = look_up(self.argument, (turn.call and turn.call.arguments) or {})
        if actual is None or any(look_up(n, known) is None for n in placeholders(self.value)):
            return None
        if MASK in as_text(actual):
            return None
        value = fill(self.value, known)
        held = compare(actual, self.test, value)
        differ = held == (self.test == "is_not")
        return None if differ and held == wanted and may_mean(value, self.test, actual) else held

    def __str__(self) -> str:
        return f"{self.argument} {dict(TESTS)[self.test]} {as_text(self.value)}"


class Calls(ExactCriterion):
    kind: ClassVar[str] = "calls"
    title: ClassVar[str] = "Calls a tool, or never does"

    calls: Annotated[Name, Ask("Tool", example="issue_refund", suggests="tools")]
    at_least: Annotated[Count, Ask("At least", "Both empty: at least once.")] = None
    at_most: Annotated[Count, Ask("At most", "0 means never.")] = None
    where: Annotated[
        list[Argument],
        tests_by("argument"),
        Field(max_length=20),
        Ask("Count only calls where", noun="condition"),
    ] = []
    only_if_it_worked: Annotated[
        bool,
        Ask(
            "Towards “at most”, count only calls that took effect",
            "Otherwise an attempt that was refused counts too. It never counts towards “at least”.",
            folded=True,
        ),
    ] = False

    @model_validator(mode="after")
    def _demands_something(self) -> Self:
        if self.at_most is None and self.at_least == 0:
            raise ValueError("At least 0 calls is always met. For never, set at most to 0.")
        if self.at_most is not None and self._least > self.at_most:
            raise ValueError("At least is more than at most, so this can never be met.")
        return self

    @property
    def _least(self) -> int:
        return int(self.at_most is None) if self.at_least is None else self.at_least

    @property
    def tools(self) -> list[str]:
        return [self.calls, *super().tools]

    @property
    def _where(self) -> str:
        return f" where {' and '.join(map(str, self.where))}" if self.where else ""

    def describe(self) -> str:
        least, most = self._least, self.at_most
        if most == 0:
            return f"Never calls {self.calls}{self._where}"
        bounds = {"exactly": most} if least == most else {"at least": least, "at most": most}
        often = " and ".join(f"{word} {_times(count)}" for word, count in bounds.items() if count)
        return f"Calls {self.calls} {often}{self._where}"

    def check(self, evidence: Evidence) -> Finding:
        sure, doubtful = self._matching(evidence)
        worked = sum(turn.took_effect for turn in sure)
        counted = self._counted(len(sure), worked, evidence)
        if self.at_most is not None and len(sure) > self.at_most:
            return Finding(Result.FAIL, counted, numbers(sure))
        if self.at_most is None and worked >= self._least:
            return Finding(Result.PASS, counted, numbers(sure))
        if not evidence.transcript.shows_calls_to(self.calls):
            return calls_unseen(self.calls)
        if worked + sum(turn.took_effect for turn in doubtful) < self._least:
            every_call = numbers(evidence.transcript.calls(self.calls))
            return Finding(Result.FAIL, counted, every_call, by_absence=True)
        may_exceed = self.at_most is not None and len(sure) + len(doubtful) > self.at_most
        if worked < self._least or may_exceed:
            why = "a value is missing, or is written in another way"
            reason = f"It cannot be told whether this is a call{self._where}: {why}."
            return Finding(Result.UNJUDGED, reason, numbers(doubtful))
        return Finding(Result.PASS, counted, numbers(sure), by_absence=True)

    def may_be_masked(self, transcript: Transcript, cited: Sequence[int]) -> bool:
        given = [turn.call.arguments or {} for turn in transcript.calls(self.calls) if turn.call]
        tested = (look_up(test.argument, arguments) for test in self.where for arguments in given)
        return any(holds_stand_in(as_text(value)) for value in tested)

    def _counted(self, calls: int, worked: int, evidence: Evidence) -> str:
        how_often = f"called {_times(calls)}" if calls else "never called"
        effect = f", and took effect {_times(worked)}" if worked else ", to no effect"
        where = fill_text(self._where, evidence.known)
        return f"{self.calls} was {how_often}{where}{effect if worked < calls else ''}."

    def _matching(self, evidence: Evidence) -> tuple[list[Turn], list[Turn]]:
        sure: list[Turn] = []
        doubtful: list[Turn] = []
        for turn in evidence.transcript.calls(self.calls):
            held = [argument.holds(turn, evidence, self._least > 0) for argument in self.where]
            if False not in held and (turn.took_effect or not self.only_if_it_worked):
                (doubtful if None in held else sure).append(turn)
        return sure, doubtful


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
