"""A visit to an agent that has a format of its own."""

from abc import abstractmethod
from collections.abc import AsyncIterator
from typing import Any

from pydantic import JsonValue

from simulations.agents.base import MOST_STEPS, endless_tools
from simulations.agents.events import Event, HungUp
from simulations.agents.line import Line
from simulations.agents.templated import TemplatedAgent
from simulations.agents.templated_reading import Reading
from simulations.completions import Message, as_requested
from simulations.errors import Broke
from simulations.spec import as_text
from simulations.templates import fill, placeholders
from simulations.transcript import ToolCall


class TemplatedConnection:
    def __init__(self, agent: TemplatedAgent, line: Line) -> None:
        agent.begin_visit(line)
        self._agent = agent
        self._line = line
        self._history: list[Message] = []
        self._message = ""
        self._results: list[dict[str, JsonValue]] = []

    @abstractmethod
    def _exchange(self, reading: Reading) -> AsyncIterator[Event]:
        """Sends the fields once, and reads what comes back."""

    async def send(self, text: str) -> None:
        self._message, self._results = text, []
        self._history.append({"role": "user", "content": text})

    async def listen(self) -> AsyncIterator[Event]:
        for _ in range(MOST_STEPS):
            reading = Reading(self._agent, self._line)
            async for event in self._heard(reading, self._exchange(reading)):
                yield event
            if reading.hung_up:
                yield HungUp()
                return
            self._check(reading)
            if not (self._agent.runs_tools and reading.calls):
                return
            await self._run(reading.calls)
        raise endless_tools()

    async def _heard(self, reading: Reading, events: AsyncIterator[Event]) -> AsyncIterator[Event]:
        fault = None
        try:
            async for event in events:
                yield event
        except Broke as error:
            fault = error
        for event in reading.flush():
            yield event
        self._history += [{"role": "assistant", "content": text} for text in reading.said]
        if fault:
            raise fault

    def _check(self, reading: Reading) -> None:
        agent = self._agent
        # It may act in silence, but a path that leads nowhere would hide all that it says.
        silent = reading.has_field and (reading.calls or self._results)
        if not (reading.said or silent or (agent.runs_tools and reading.calls)):
            raise Broke(f"Its reply has no text at {agent.reply}: {reading.last or '(empty)'}")
        if agent.own_id and self._line.agents_id is None:
            raise Broke(f"Its reply has no conversation id at {agent.own_id}: {reading.last}")

    async def _run(self, calls: list[tuple[JsonValue, ToolCall]]) -> None:
        self._message, self._results = "", []
        asked = [(id or f"call_{len(self._history)}_{n}", c) for n, (id, c) in enumerate(calls)]
        requested = [as_requested(id, call) for id, call in asked]
        self._history.append({"role": "assistant", "content": None, "tool_calls": requested})
        for id, call in asked:
            result = (await self._line.sandbox.call(call.name, call.arguments)).result
            self._results.append({"id": id, "name": call.name, "result": result})
            self._history.append({"role": "tool", "tool_call_id": id, "content": as_text(result)})

    def _values(self) -> dict[str, Any]:
        agent, line = self._agent, self._line
        return agent.values(line) | {
            "conversation_id": line.agents_id if agent.own_id else line.conversation_id,
            "message": self._message,
            "history": self._history,
            "tools": line.sandbox.definitions() if "tools" in agent.used else [],
            "tool_results": self._results,
        }

    def _fields(self, template: JsonValue, values: dict[str, Any]) -> JsonValue:
        has_id = values["conversation_id"] is not None
        return fill(template if has_id else _without_id(template), values)


def _without_id(template: JsonValue) -> JsonValue:
    if not isinstance(template, dict):
        return template
    return {
        name: _without_id(value)
        for name, value in template.items()
        if not isinstance(value, str) or placeholders(value) != ["conversation_id"]
    }
