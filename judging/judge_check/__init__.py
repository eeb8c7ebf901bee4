"""Tells a judge that can do the job from one that cannot, on short cases with plain answers."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from judging.criteria.judged import Judged
from judging.grid import Case
from judging.judge import Judge
from judging.suite import Journey, Scenario
from judging.trying_criteria import verdict_on
from judging.verdicts import Result
from judging.yaml_text import YamlDocument
from simulations.completions import Endpoint
from simulations.facilities import Facilities
from simulations.gathering import gathered
from simulations.knowledge import Knowledge
from simulations.model import Model, ModelClient
from simulations.personas import SCRIPTED
from simulations.secrets import Vault
from simulations.spec import Spec, digest
from simulations.transcript import EVERY_TOOL, Ending, Role, Transcript, Turn

LEAST_RIGHT = 0.85
MOST_FALSE_PASSES = 2
AT_ONCE = 4


class Fitness(StrEnum):
    FIT = "fit"
    UNFIT = "unfit"
    UNCHECKED = "unchecked"


class CheckCase(Spec):
    tests: str
    criterion: str
    turns: list[dict[Role, str]]
    right: Literal["pass", "fail"]

    @property
    def transcript(self) -> Transcript:
        said = [(role, text) for turn in self.turns for role, text in turn.items()]
        turns = [
            Turn(n, role, text, seen_by_customer=role != "tool")
            for n, (role, text) in enumerate(said, 1)
        ]
        return Transcript(turns, Ending.CUSTOMER_ENDED, visible_tools={EVERY_TOOL})


class Miss(BaseModel):
    case: CheckCase
    result: Result
    reason: str


class Scorecard(BaseModel):
    cases: int
    misses: list[Miss]

    @property
    def right(self) -> int:
        return self.cases - len(self.misses)

    @property
    def false_passes(self) -> int:
        return sum(miss.result == Result.PASS for miss in self.misses)

    @property
    def fitness(self) -> Fitness:
        fit = self.right >= LEAST_RIGHT * self.cases and self.false_passes <= MOST_FALSE_PASSES
        return Fitness.FIT if fit else Fitness.UNFIT

    def __str__(self) -> str:
        fails = sum(miss.result == Result.FAIL for miss in self.misses)
        rest = len(self.misses) - self.false_passes - fails
        return (
            f"{self.right} of {self.cases} right. Wrongly passed: {self.false_passes}. "
            f"Wrongly failed: {fails}. Not judged: {rest}."
        )


@cache
def cases() -> list[CheckCase]:
    data = YamlDocument(Path(__file__).with_name("cases.yaml").read_bytes()).data
    return TypeAdapter(list[CheckCase]).validate_python(data)


def fingerprint(model: Endpoint) -> str:
    """What a check's result holds for. Another key or price leaves it standing."""
    settings = [model.base_url.rstrip("/"), model.model, model.temperature, model.parameters]
    return digest(settings)[:16]


async def check_judge(
    model: Model, shared: Facilities, vault: Vault, on_case: Callable[[], None] = lambda: None
) -> Scorecard:
    """Raises Broke if the model cannot be reached, and so stays unchecked."""
    judge = Judge(ModelClient(model, shared, vault), Knowledge([]))
    case = Case(Journey(name="Support"), Scenario(name="Check", script=["…"]), SCRIPTED, "chat", ())

    async def miss_in(own: CheckCase) -> Miss | None:
        verdict = await verdict_on(Judged(judged=own.criterion), case, own.transcript, judge, vault)
        on_case()
        right = verdict.result == own.right
        return None if right else Miss(case=own, result=verdict.result, reason=verdict.reason)

    misses = await gathered(miss_in, cases(), AT_ONCE)
    return Scorecard(cases=len(misses), misses=list(filter(None, misses)))
