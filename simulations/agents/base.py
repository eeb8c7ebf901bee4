"""What every kind of agent has in common."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Annotated, ClassVar, Protocol, Self

from pydantic import Field

from simulations.agents.events import Event
from simulations.agents.handoff import HandoffSignal
from simulations.agents.line import Line
from simulations.errors import Broke
from simulations.knowledge import Knowledge
from simulations.procedures import Procedure
from simulations.sandbox.switchboard import TOKEN_HEADER, URL_HEADER
from simulations.spec import Ask, OptionalName, Spec

MOST_STEPS = 25  # requests in one turn


def endless_tools() -> Broke:
    return Broke(f"It was still calling tools after {MOST_STEPS} steps in one turn.")


class Connection(Protocol):
    """An open line to the agent, for one conversation."""

    async def send(self, text: str) -> None: ...

    def listen(self) -> AsyncIterator[Event]:
        """What the agent does until it waits for the customer. Called first, it opens."""


class Agent(Spec):
    title: ClassVar[str]
    summary: ClassVar[str]
    stays_connected: ClassVar[bool] = False  # so the end of a request does not end its reply

    name: Annotated[OptionalName, Ask("Name")] = ""
    key: OptionalName = ""
    timeout: Annotated[
        float, Field(gt=0, le=1800), Ask("Seconds to wait for a reply", folded=True)
    ] = 60
    concurrency: Annotated[
        int, Field(ge=1, le=10_000), Ask("Conversations at once", folded=True)
    ] = 10

    calls_sandbox: Annotated[
        bool,
        Ask(
            "It calls the sandbox itself, by HTTP or MCP",
            f"Each request then carries the headers {URL_HEADER} and {TOKEN_HEADER}.",
            section="Sandbox",
            folded=True,
        ),
    ] = False
    handoff: Annotated[
        HandoffSignal, Ask("How it signals a handoff", section="Handoff", folded=True)
    ] = HandoffSignal()

    @property
    @abstractmethod
    def address(self) -> str: ...

    def following(self, journeys: Sequence[Procedure], knowledge: Knowledge) -> Self:
        """Ready to play. To most agents these are only the standard that they are held to."""
        return self

    def around(self, line: Line) -> AbstractAsyncContextManager[None]:
        """What it does once before a customer's first visit, and once after their last."""
        return nullcontext()

    @abstractmethod
    def connect(self, line: Line) -> AbstractAsyncContextManager[Connection]: ...

    @property
    def reports_calls(self) -> bool:
        """Whether its replies say which tools it called."""
        return False

    @property
    def needs_gateway(self) -> bool:
        return self.calls_sandbox

    @property
    def is_offered_tools(self) -> bool:
        """Whether it returns tool calls for us to run on the sandbox."""
        return False

    @property
    def is_lent_a_voice(self) -> bool:
        """Whether, in a call, its ears, voice and turn-taking are ours and not its own."""
        return True

    @property
    def prompt_length(self) -> int:
        """The characters that it adds to each call to its model, for an estimate of the cost."""
        return 0

    @property
    def calls_a_step(self) -> int:
        """To its model, for the same estimate."""
        return 1

    @property
    def hearing_is_known(self) -> bool:
        """In a call: what it made of the caller's words."""
        return True

    def is_told(self, name: str) -> bool:
        """Whether this one of the line's values reaches it."""
        return True
