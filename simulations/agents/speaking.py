"""What the agents that take a call themselves have in common."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from simulations.agents.base import Agent, Connection
from simulations.agents.events import Event
from simulations.agents.line import Line
from simulations.errors import Halt
from simulations.voice.phone import Phone

ONLY_BY_VOICE = "It only takes calls, so it needs the Voice channel and no other."


class SpeakingAgent(Agent):
    @abstractmethod
    def dial(
        self, line: Line, opens: bool, at: float, on_event: Callable[[Event], None]
    ) -> AbstractAsyncContextManager[Phone]:
        """`at` is how far the recording has got, which is past 0 on a later visit."""

    def connect(self, line: Line) -> AbstractAsyncContextManager[Connection]:
        raise Halt(ONLY_BY_VOICE)

    @property
    def is_lent_a_voice(self) -> bool:
        return False
