"""Which steps, guardrails and passages have scenarios, and whether those pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from judging.drafting.covers import Citation, Covers
from judging.drafting.passages import Change, Document
from judging.outcomes import Outcome
from judging.suite import Journey


class Standing(StrEnum):
    PASSING = "Passing"
    FAILING = "Failing"
    UNPROVEN = "Not proven"
    NONE = "No scenario"


@dataclass(frozen=True)
class Showing:
    """How a scenario did in its latest run."""

    standing: Standing = Standing.UNPROVEN
    why: str = "Not run yet"
    run: int | None = None
    passed: frozenset[str] = frozenset()  # the versions of the guardrails that were seen to hold
    failed: frozenset[str] = frozenset()

    def on(self, guardrail: str) -> "Showing":
        """A scenario can pass though a guardrail never applied, or is advisory and failed."""
        if guardrail in self.failed:
            return Showing(Standing.FAILING, "It failed this guardrail", self.run)
        if self.standing == Standing.PASSING and guardrail not in self.passed:
            return Showing(Standing.UNPROVEN, "This guardrail was not seen to hold", self.run)
        return self


def standing_of(outcomes: set[str], judge_unfit: bool) -> tuple[Standing, str]:
    if Outcome.FAILED in outcomes:
        return Standing.FAILING, "Failed"
    if outcomes != {Outcome.PASSED}:
        return Standing.UNPROVEN, "Not every trial has a result"
    if judge_unfit:
        return Standing.UNPROVEN, "Its judge was found unfit"
    return Standing.PASSING, "Passed"


@dataclass(frozen=True)
class Covering:
    id: int
    name: str
    journey: str
    covers: Covers
    showing: Showing = Showing()


@dataclass
class CoverageRow:
    """One step, guardrail or passage."""

    what: str
    text: str
    heading: str = ""
    digest: str = ""
    scenarios: list[tuple[Covering, Showing]] = field(default_factory=list)

    @cached_property
    def worst_first(self) -> list[tuple[Covering, Showing]]:
        order = (Standing.FAILING, Standing.UNPROVEN, Standing.PASSING)
        return sorted(self.scenarios, key=lambda pair: order.index(pair[1].standing))

    @property
    def standing(self) -> Standing:
        return self.worst_first[0][1].standing if self.scenarios else Standing.NONE


@dataclass(frozen=True)
class Flag:
    scenario: Covering
    citation: Citation
    change: Change


class Coverage:
    def __init__(self, scenarios: Sequence[Covering], documents: Mapping[str, Document]) -> None:
        self.scenarios, self._documents = scenarios, documents
        self._by: dict[tuple[str, str, str], dict[int, Covering]] = defaultdict(dict)
        for scenario in scenarios:
            covers, journey = scenario.covers, scenario.journey
            places = [("step", journey, text) for text in covers.steps]
            places += [("guardrail", journey, text) for text in covers.guardrails]
            for citation in covers.passages:
                document = documents.get(citation.article)
                if document and (passage := document.cited_by(citation)):
                    places.append(("passage", document.key, passage.digest))
            for place in places:
                self._by[place][scenario.id] = scenario

    def of_journey(self, journey: Journey) -> list[CoverageRow]:
        lines = [self._line("step", journey.key, step.text) for step in journey.steps]
        for guardrail in journey.guardrails:
            lines.append(line := self._line("guardrail", journey.key, guardrail.describe()))
            line.scenarios = [(s, showing.on(guardrail.version)) for s, showing in line.scenarios]
        return lines

    def of_article(self, key: str) -> list[CoverageRow]:
        return [
            CoverageRow(
                "passage", p.text, p.heading, p.digest, self._covering("passage", key, p.digest)
            )
            for p in self._documents[key].passages
        ]

    def _line(self, what: str, journey: str, text: str) -> CoverageRow:
        return CoverageRow(what, text, scenarios=self._covering(what, journey, text))

    def _covering(self, what: str, holder: str, which: str) -> list[tuple[Covering, Showing]]:
        return [(s, s.showing) for s in self._by.get((what, holder, which), {}).values()]

    def flags(self) -> list[Flag]:
        """The gravest first."""
        found = [
            Flag(scenario, citation, change)
            for scenario in self.scenarios
            for citation in scenario.covers.passages
            if (change := change_in(self._documents, citation))
        ]
        return sorted(found, key=lambda flag: list(Change).index(flag.change))

    def unplaced(self) -> list[Covering]:
        nothing = Covers()
        return [scenario for scenario in self.scenarios if scenario.covers == nothing]


def change_in(documents: Mapping[str, Document], citation: Citation) -> Change | None:
    document = documents.get(citation.article)
    return document.change_since(citation) if document else Change.GONE


def tally(lines: Iterable[CoverageRow]) -> Counter[Standing]:
    return Counter(line.standing for line in lines)
