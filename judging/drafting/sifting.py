"""From the model's reply to drafts. Code checks each one, and says why any was dropped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from pydantic import ValidationError

from judging.drafting.covers import Covers
from judging.drafting.likeness import Gist, among, distinct, same_journey, same_persona
from judging.drafting.passages import quoted
from judging.drafting.prompt import MOST_RULES, PATHS, DraftRequest
from judging.drafting.records import checked_changes
from judging.drafting.replies import Dropped, Reply, SaidGuardrail, SaidJourney, SaidScenario
from judging.suite import Journey, Scenario
from simulations.personas import BEHAVIOUR, Persona
from simulations.sandbox.spec import Sandbox

DRAFT = "draft:"  # how a reference to a draft starts; any other is an item's key


@dataclass
class Drafted:
    kind: str
    content: dict[str, Any]
    quote: str
    ref: str = field(default_factory=lambda: f"{DRAFT}{uuid4().hex}")
    path: str = ""
    records: list[list[str]] = field(default_factory=list)  # each one's collection and key


@dataclass
class Known:
    """The items, and the drafts that wait, by reference."""

    journeys: dict[str, Journey] = field(default_factory=dict)
    personas: dict[str, Persona] = field(default_factory=dict)
    scenarios: list[Gist] = field(default_factory=list)
    sandbox_of: Callable[[str], Sandbox] = lambda journey: Sandbox()
    # Drafts of journeys from earlier passages of this document, which this one may go on with.
    unfinished: set[str] = field(default_factory=set)


class Sifter:
    def __init__(self, question: DraftRequest, known: Known) -> None:
        self.drafts: list[Drafted] = []
        self.notes: list[str] = []
        self._question, self._part, self._known = question, question.part, known
        self._journey = self._part.journey
        self._sandbox = question.sandbox
        self._steps = [step.text for step in question.journey.steps] if question.journey else []
        self._personas: list[str] = []
        self._guardrail_quotes: dict[str, str] = {}

    def sift(self, reply: Reply) -> None:
        if reply.journey and not self._journey:
            with self._noting("journey", reply.journey):
                self._take_journey(SaidJourney.model_validate(reply.journey))
        if isinstance(reply.persona, dict):
            with self._noting("persona", reply.persona):
                self._take_persona(reply.persona)
        for rule in reply.rules:
            self._take_rule(rule)
        if not any(draft.kind == "scenario" for draft in self.drafts):
            # A journey that was only to hold scenarios has none to hold.
            self.drafts = [draft for draft in self.drafts if draft.content.get("steps") != []]
        if not reply.rules:
            self.notes.append("The model found nothing to test here.")
        if len(reply.rules) >= MOST_RULES:
            self.notes.append(f"It may have more than these {MOST_RULES} rules. Add subheadings.")

    @contextmanager
    def _noting(self, kind: str, said: Any) -> Iterator[None]:
        name = str(said.get("name") or "")[:80] if isinstance(said, dict) else ""
        what = f"the {kind} “{name}”" if name else f"a {kind}"
        try:
            yield
        except Dropped as why:
            self.notes.append(f"Dropped {what}: {why}.")
        except ValidationError as error:
            place = next(iter(error.errors()[0]["loc"]), "form")
            self.notes.append(f"Dropped {what}: its {place} is missing or unusable.")

    def _cited(self, quote: object) -> str:
        if found := quoted(str(quote or ""), self._part.text):
            return found
        raise Dropped(f"it cites “{str(quote or '')[:120]}”, which is no sentence of the source")

    def _take_journey(self, said: SaidJourney) -> None:
        quote, guardrails = self._cited(said.quote), []
        for given in said.guardrails:
            with self._noting("guardrail", given):
                guardrail = SaidGuardrail.model_validate(given)
                self._guardrail_quotes[guardrail.criterion] = self._cited(guardrail.quote)
                guardrails.append(guardrail.criterion)
        content = {"steps": list(dict.fromkeys(said.steps)), "guardrails": distinct(guardrails)}
        self._settle(
            Journey.model_validate({"name": said.name, "goal": said.goal} | content), quote
        )
        self._steps = said.steps

    def _settle(self, journey: Journey, quote: str) -> None:
        if ref := self._twin(journey):
            twin, self._sandbox = self._known.journeys[ref], self._known.sandbox_of(ref)
            if ref in self._known.unfinished:
                self._known.journeys[ref] = longer = _continued(twin, journey)
                self.drafts.append(Drafted("journey", longer.content(), quote, ref))
            elif journey.steps:
                self.notes.append(
                    f"The journey “{twin.name}” is there already, and was not changed."
                )
        else:
            self.drafts.append(Drafted("journey", journey.content(), quote))
            self._known.journeys[ref := self.drafts[-1].ref] = journey
        self._journey = ref

    def _twin(self, journey: Journey) -> str | None:
        return next((r for r, j in self._known.journeys.items() if same_journey(journey, j)), None)

    def _take_persona(self, said: dict[str, Any]) -> None:
        quote = self._cited(said.get("quote"))
        traits = {trait: said[trait] for trait, of in BEHAVIOUR.items() if said.get(trait) in [*of]}
        persona = Persona(
            name=said.get("name"), description=said.get("description") or "", **traits
        )
        for ref, other in self._known.personas.items():
            if same_persona(persona, other):
                self._personas = [ref]
                raise Dropped(f"it is nearly the same as “{other.name}”")
        self.drafts.append(Drafted("persona", persona.content(), quote))
        self._personas = [self.drafts[-1].ref]

    def _take_rule(self, rule: dict[str, Any]) -> None:
        paths = self._question.paths
        for path in filter(rule.get, paths):
            with self._noting("scenario", rule[path]):
                quote = self._cited(rule.get("quote"))
                self._take_scenario(SaidScenario.model_validate(rule[path]), quote, path)
        if lacking := ", ".join(PATHS[path].label for path in paths if not rule.get(path)):
            about = str(rule.get("quote", ""))[:80]
            self.notes.append(f"For “{about}” the model wrote none of these: {lacking}.")

    def _take_scenario(self, said: SaidScenario, quote: str, path: str) -> None:
        if not said.criteria:
            raise Dropped("it has no criteria")
        if not self._journey:  # such as for an article of facts, which describes no procedure
            past = self._part.source == "conversation"
            self._settle(Journey(name="Past conversations" if past else self._part.name), quote)
        content = self._scenario(said, quote, path).content()
        gist = Gist.of(content, self._journey)
        if twin := next(filter(gist.repeats, self._known.scenarios), None):
            raise Dropped(f"it is nearly the same as “{twin.name}”")
        self._known.scenarios.append(gist)
        records = [[one.collection, one.key] for one in said.records]
        content["journey"] = self._journey
        self.drafts.append(Drafted("scenario", content, quote, path=path, records=records))

    def _scenario(self, said: SaidScenario, quote: str, path: str) -> Scenario:
        if not self._question.has_sandbox:
            said = said.model_copy(update={"records": []})
        tools = self._sandbox.tool_named.keys()
        must, never = tools & said.calls, tools & said.never_calls
        exact: list[dict[str, Any]] = [{"calls": tool} for tool in sorted(must - never)]
        exact += [{"calls": tool, "at_most": 0} for tool in sorted(never - must)]
        return Scenario.model_validate(
            said.model_dump(include={"goal", "knows", "does_not_know", "has_wrong"})
            | {
                "name": said.name[:200],
                "records": checked_changes(said, self._sandbox),
                "criteria": [*distinct(said.criteria), *exact],
                "personas": self._personas if said.as_persona else [],
                "tags": [PATHS[path].label.lower()],
                "covers": self._covers(said, quote),
            }
        )

    def _covers(self, said: SaidScenario, quote: str) -> Covers:
        journey = self._known.journeys[self._journey]
        reached = [self._steps[n - 1] for n in said.steps if 0 < n <= len(self._steps)]
        if self._part.source == "journey":
            reached += [step.text for step in journey.steps if quoted(quote, step.text)][:1]
        guardrails = [
            g.describe() for g in journey.guardrails if self._is_about(g.describe(), quote)
        ]
        return Covers(
            steps=steps_in(journey, reached),
            guardrails=guardrails,
            passages=self._part.citations(quote),
        )

    def _is_about(self, guardrail: str, quote: str) -> bool:
        source = self._guardrail_quotes.get(guardrail, "")
        return bool(quoted(quote, guardrail) or quoted(quote, source) or quoted(source, quote))


def steps_in(journey: Journey, texts: list[str]) -> list[str]:
    """Those of its steps that these texts stand for."""
    own = [step.text for step in journey.steps]
    found = {among(text, own) for text in texts}
    return [text for text in dict.fromkeys(own) if text in found]


def _continued(first: Journey, rest: Journey) -> Journey:
    steps = distinct((s.text for s in rest.steps), (s.text for s in first.steps))
    guardrails = distinct(*((g.describe() for g in j.guardrails) for j in (rest, first)))
    more = {"steps": [*first.steps, *steps], "guardrails": [*first.guardrails, *guardrails]}
    return Journey.model_validate(first.model_dump(include=set(Journey.model_fields)) | more)
