from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import ClassVar, Literal, Self

from pydantic import PrivateAttr

from simulations.agents.base import Agent, Connection
from simulations.agents.handoff import HandoffSignal
from simulations.agents.line import Line
from simulations.completions import Endpoint
from simulations.knowledge import Knowledge
from simulations.procedures import Procedure
from simulations.studio_agent.built_ins import HAND_OFF
from simulations.studio_agent.loop import Loop
from simulations.studio_agent.settings import Behaviour


class StudioAgent(Behaviour, Endpoint, Agent):
    title: ClassVar[str] = "Built here, from your journeys"
    summary: ClassVar[str] = "No endpoint needed: a model follows your journeys and knowledge."

    kind: Literal["studio"]
    calls_sandbox: Literal[False] = False
    handoff: HandoffSignal = HandoffSignal(tool=HAND_OFF, queue="$.queue")

    _program: Sequence[Procedure] = PrivateAttr(())
    _knowledge: Knowledge = PrivateAttr(Knowledge([]))

    def follows(self, journey: Procedure) -> bool:
        return not self.journeys or bool({journey.key, journey.name} & set(self.journeys))

    def following(self, journeys: Sequence[Procedure], knowledge: Knowledge) -> Self:
        agent = self.model_copy()
        agent._program, agent._knowledge = list(filter(self.follows, journeys)), knowledge
        return agent

    @property
    def is_offered_tools(self) -> bool:
        return True

    @property
    def needs_gateway(self) -> bool:
        return False

    @property
    def reports_calls(self) -> bool:
        return True

    @property
    def is_lent_a_voice(self) -> bool:
        return False

    @property
    def calls_a_step(self) -> int:
        return 1 + len(self.supervisors)

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        yield Loop(self, self._program, self._knowledge, line)
