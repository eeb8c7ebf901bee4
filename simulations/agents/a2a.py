"""An agent that speaks the Agent2Agent protocol."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, ClassVar, Literal

from simulations.agents import replies
from simulations.agents.addressed import AddressedAgent
from simulations.agents.base import Connection
from simulations.agents.line import Line
from simulations.outbound.guard import Address
from simulations.spec import Ask


class A2AAgent(AddressedAgent):
    title: ClassVar[str] = "A2A"
    summary: ClassVar[str] = "An agent with an agent card, on the Agent2Agent protocol."

    kind: Literal["a2a"]
    url: Annotated[
        Address,
        Ask("Address", "The agent's, or that of its card.", example="https://agent.example.com"),
    ]
    stream: Annotated[
        bool, Ask("Stream its replies, if its card says that it can", folded=True)
    ] = True
    keeps_host: Annotated[
        bool,
        Ask(
            "Use this host, whatever its card says",
            "For an agent behind a proxy or in a container, whose card names another.",
            folded=True,
        ),
    ] = False
    tool_calls: Annotated[
        replies.Path,
        Ask(
            "Where it reports its tool calls",
            "In a data part, or in a message's metadata.",
            example="$.tool_calls",
            folded=True,
        ),
    ] = ""

    @property
    def reports_calls(self) -> bool:
        return bool(self.tool_calls)

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        # The SDK takes 0.4 s to import, which other agents need not pay.
        from simulations.agents.a2a_client import client_for
        from simulations.agents.a2a_tasks import A2AConnection

        self.begin_visit(line)
        async with await client_for(self, line) as client:
            yield A2AConnection(self, line, client)
