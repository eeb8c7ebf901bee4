"""Which tools the agent has just now, and using them."""

from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from simulations.agents.line import Line
from simulations.sandbox.tools.base import Refusal
from simulations.studio_agent import built_ins
from simulations.studio_agent.built_ins import HAND_OFF, BuiltIns
from simulations.studio_agent.live_tools import LiveTools
from simulations.studio_agent.progress import JourneyProgress
from simulations.studio_agent.settings import Behaviour
from simulations.studio_agent.supervision import Supervision
from simulations.transcript import ToolCall


class Toolbox:
    def __init__(
        self,
        behaviour: Behaviour,
        own: BuiltIns,
        live: LiveTools,
        progress: JourneyProgress,
        supervision: Supervision,
        line: Line,
    ) -> None:
        named = [step.hands_off for j in progress.journeys for step in j.steps if step.hands_off]
        self.queues = list(dict.fromkeys([*behaviour.queues, *named])) or ["support"]
        self._tools = {tool.name: tool for tool in line.sandbox.tools}
        self._sensitive: Sequence[str] = behaviour.sensitive_tools or [
            tool.name
            for tool in line.sandbox.tools
            if not tool.only_reads or tool.name in live.tools
        ]
        self._own = own
        self._live = live
        self._progress = progress
        self._supervision = supervision
        self._sandbox = line.sandbox

    def definitions(self) -> list[dict[str, Any]]:
        usable = [d for d in self._sandbox.definitions() if not self.bars(d["name"])]
        own = [built_ins.TOOLS[name].definition for name in self._own.on_offer()]
        return [{"type": "function", "function": definition} for definition in [*own, *usable]]

    def bars(self, name: str) -> str:
        if self._supervision.has_fired and name in self._sensitive:
            return "This tool is no longer available in this conversation."
        return self._progress.bars(name)

    def acts_outside(self, name: str) -> bool:
        return name in self._tools

    async def use(self, name: str, arguments: dict[str, JsonValue] | None) -> tuple[ToolCall, bool]:
        """The call, and whether it has yet to be recorded: the sandbox records its own."""
        if name not in built_ins.TOOLS and name not in self._live.tools:
            call, unrecorded = await self._sandbox.call(name, arguments), False
        else:
            call, unrecorded = await self._use_here(name, arguments), True
        if call.status == "ok":
            self._progress.called(name)
        return call, unrecorded

    async def _use_here(self, name: str, arguments: dict[str, JsonValue] | None) -> ToolCall:
        try:
            if arguments is None:
                raise Refusal("The arguments are not a JSON object.")
            if name in self._live.tools:
                return await self._live.call(name, self._tools[name].checked(arguments))
            given = built_ins.TOOLS[name].checked(arguments)
            if name == HAND_OFF:
                return ToolCall(name, given | {"queue": self._queue(str(given["queue"]))})
            return ToolCall(name, arguments, self._own.run(name, given))
        except Refusal as refusal:
            return ToolCall(name, arguments, {"error": str(refusal)}, "refused")

    def _queue(self, name: str) -> str:
        for queue in self.queues:
            if queue.casefold() == name.casefold():
                return queue
        raise Refusal(f"There is no such queue. There are: {', '.join(self.queues)}.")
