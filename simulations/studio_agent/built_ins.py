"""The tools that every studio agent has of its own."""

from collections.abc import Callable
from typing import Any

from pydantic import JsonValue

from simulations.knowledge import Knowledge
from simulations.phrases import squeezed
from simulations.procedures import Procedure, Step
from simulations.sandbox.tools.base import Refusal
from simulations.sandbox.tools.fixed import Fixed
from simulations.studio_agent.progress import JourneyProgress
from simulations.studio_agent.trimming import trimmed

HAND_OFF = "hand_off"
SUPERVISOR = "supervisor"
STEP_LIMIT = "step_limit"
PASSAGES_FOUND = 4


def _tool(name: str, description: str, *arguments: Any) -> Fixed:
    return Fixed(kind="fixed", name=name, description=description, arguments=list(arguments))


TOOLS = {
    tool.name: tool
    for tool in (
        _tool("choose_journey", "Start the journey that fits, or change to another.", "name"),
        _tool(
            "note_fact",
            "Note a fact that a step gathers, once the customer has given it.",
            "name",
            {"name": "value", "description": "In the customer's own words."},
        ),
        _tool(
            "finish_step",
            "Say that you have done a step which names no fact, article or tool.",
            {"name": "number", "type": "integer"},
        ),
        _tool("search_knowledge", "Search the company's articles.", "question"),
        _tool("read_article", "Read one of the company's articles.", "name"),
        _tool(
            HAND_OFF,
            "Hand the customer over to people. This ends your part.",
            "queue",
            {"name": "summary", "description": "For the colleague who takes over."},
            {"name": "next_action", "description": "What you suggest that they do first."},
            {"name": "message", "description": "What to tell the customer.", "optional": True},
        ),
    )
}
RESERVED = frozenset({*TOOLS, SUPERVISOR, STEP_LIMIT})


class BuiltIns:
    """All but the handoff, which ends the loop and so is the loop's own."""

    def __init__(self, progress: JourneyProgress, knowledge: Knowledge, channel: str) -> None:
        self.customer_said = ""
        self._progress = progress
        self._knowledge = knowledge
        self._channel = channel

    def on_offer(self) -> list[str]:
        steps, journey = self._progress.steps().values(), self._progress.journey
        tracked = bool(journey and journey.strict) or any(step.verifies for step in steps)
        wanted = {
            "choose_journey": len(self._progress.journeys) > 1,
            "note_fact": any(step.gathers for step in steps),
            "finish_step": tracked and any(not step.is_observable for step in steps),
            "search_knowledge": bool(self._knowledge.articles),
            "read_article": bool(self._knowledge.articles),
        }
        return [name for name in TOOLS if wanted.get(name, True)]

    def run(self, name: str, arguments: dict[str, JsonValue]) -> JsonValue:
        method: Callable[..., JsonValue] = getattr(self, f"_{name}")
        return method(*(arguments[parameter.name] for parameter in TOOLS[name].arguments))

    def describe(self, journey: Procedure) -> dict[str, Any]:
        steps = self._progress.steps(journey)
        order = "in this order, skipping none" if journey.strict else "in the order that fits"
        return {
            "journey": journey.name,
            "goal": journey.goal,
            f"steps, {order}": [f"{n}. {self._instruction(step)}" for n, step in steps.items()],
            "on this channel": journey.variants_for(self._channel),
        }

    def _instruction(self, step: Step) -> str:
        article = self._knowledge.named(step.cites or "")
        parts = {
            f"Then note_fact “{step.gathers}”.": step.gathers,
            f"First read_article “{article and article.name}”.": step.cites,
            f"Call {step.calls}.": step.calls,
            f"Use hand_off, to the queue “{step.hands_off}”.": step.hands_off,
            "Only where it applies.": step.optional,
        }
        return " ".join([step.text, *(part for part, given in parts.items() if given)])

    def _choose_journey(self, name: str) -> JsonValue:
        for journey in self._progress.journeys:
            if name.casefold() in (journey.name.casefold(), journey.key.casefold()):
                self._progress.journey = journey
                return self.describe(journey)
        names = ", ".join(journey.name for journey in self._progress.journeys)
        raise Refusal(f"There is no such journey. There are: {names}.")

    def _note_fact(self, name: str, value: str) -> JsonValue:
        if not squeezed(value) or squeezed(value) not in squeezed(self.customer_said):
            raise Refusal("The customer has not said that. Ask them, and note their own words.")
        self._progress.gathered(name)
        return {"noted": name}

    def _finish_step(self, number: int) -> JsonValue:
        if why_not := self._progress.declare_done(number):
            raise Refusal(why_not)
        return {"done": number}

    def _search_knowledge(self, question: str) -> JsonValue:
        passages = self._knowledge.search(question, PASSAGES_FOUND)
        self._progress.read(*(name for p in passages for name in (p.key, p.article)))
        return [{"article": passage.article, "text": passage.text} for passage in passages]

    def _read_article(self, name: str) -> JsonValue:
        if (article := self._knowledge.named(name)) is None:
            raise Refusal("There is no such article. Try search_knowledge.")
        self._progress.read(article.key, article.name)
        return trimmed({"article": article.name, "text": article.text})
