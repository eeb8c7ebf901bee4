"""What the agents that are a model with instructions have in common."""

from typing import Annotated, Any

from simulations.agents.base import Agent
from simulations.agents.line import Line
from simulations.channels import CHANNEL_NAMES
from simulations.completions import Endpoint
from simulations.outbound.client import Incoming
from simulations.spec import Ask, OptionalText, as_text

ASK_TO_GREET = "(The customer has just arrived and has not written yet. Greet them.)"


class PromptedAgent(Endpoint, Agent):
    instructions: Annotated[
        OptionalText,
        Ask("Instructions", "Its system prompt. Leave it empty if it has its own.", long=True),
    ] = ""
    stream: Annotated[
        bool, Ask("Stream its replies", "This also times the first word.", folded=True)
    ] = False

    @property
    def is_offered_tools(self) -> bool:
        return not self.needs_gateway

    @property
    def prompt_length(self) -> int:
        return len(self.instructions)

    def tools_for(self, line: Line) -> list[dict[str, Any]]:
        return line.sandbox.definitions() if self.is_offered_tools else []

    def charge_for(self, sent: Any, reply: Any) -> None:
        self.charge(reply, len(as_text(sent)), len(as_text(reply)))

    async def post(self, line: Line, path: str, **fields: Any) -> Incoming:
        """Empty fields are left out: some servers refuse an empty list of tools."""
        given = {name: value for name, value in {**fields, "stream": self.stream}.items() if value}
        body = self.body_with(**given)
        return await line.stream(self.request(self.url_of(path), body, line.vault, self.timeout))


def briefing(line: Line) -> list[str]:
    """What is particular to this conversation, as paragraphs of a system prompt."""
    parts = []
    if line.channel != "chat":
        parts.append(f"This conversation is by {dict(CHANNEL_NAMES)[line.channel]}.")
    if line.agent_knows:
        parts.append(f"Known at the start: {as_text(dict(line.agent_knows))}")
    if line.internal_notes:
        parts.append(f"Internal notes, not for the customer: {as_text(list(line.internal_notes))}")
    return parts
