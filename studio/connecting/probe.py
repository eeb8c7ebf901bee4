"""The Test button: one exchange with an agent or a model, shown in full."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from uuid import uuid4

from simulations.agents.addressed import CLOSING
from simulations.agents.base import Agent
from simulations.agents.line import Line
from simulations.agents.speaking import SpeakingAgent
from simulations.briefs import Brief
from simulations.conversation import Conversation, explain
from simulations.customers.scripted import ScriptedCustomer
from simulations.errors import Broke
from simulations.facilities import Facilities
from simulations.model import Model, ModelClient
from simulations.outbound.client import Exchange
from simulations.outbound.throttle import Throttle
from simulations.sandbox.spec import Sandbox
from simulations.secrets import Vault
from simulations.transcript import Transcript, Turn
from studio.authoring.specs import SynthesiserItem, TranscriberItem
from studio.connecting import speech_probe
from studio.connecting.exchanges import Shown, shown
from studio.outbound import studio_facilities
from studio.relay import RelayedSwitchboard

LONGEST_WAIT = 120


@dataclass
class Probe:
    turns: list[Turn] = field(default_factory=list)
    problem: str = ""
    exchanges: list[Shown] = field(default_factory=list)
    shows_tools: bool = False
    sound: str = ""  # what came of it, where it has no turns to show

    @property
    def closing_failed(self) -> bool:
        return any(e.purpose == CLOSING and not e.accepted for e in self.exchanges)


async def probe(
    target: Agent | Model, vault: Vault, message: str, sandbox: Sandbox | None = None
) -> Probe:
    result, line = Probe(), None
    wait = min(target.timeout + 1, LONGEST_WAIT)
    async with RelayedSwitchboard() as switchboard, studio_facilities(switchboard) as shared:
        exchanges: list[Exchange] = []
        shared.outbound.exchanges = exchanges
        try:
            async with asyncio.timeout(wait):
                if isinstance(target, Agent):
                    brief, throttle = Brief(name="Test", script=[message]), Throttle(shared.clock)
                    line = Line.to(
                        sandbox or Sandbox(), brief, shared, vault, throttle, str(uuid4())
                    )
                    await _ask_agent(target, line, brief, shared, result)
                else:
                    await _ask_model(target, shared, vault, message, result)
        except TimeoutError:
            result.problem = f"No usable reply came within {wait:g} s."
    # The line's vault also masks what an opening request kept.
    result.exchanges = shown(exchanges, line.vault if line else vault)
    return result


async def _ask_agent(
    agent: Agent, line: Line, brief: Brief, shared: Facilities, result: Probe
) -> None:
    if isinstance(agent, SpeakingAgent):
        await _try_sound(speech_probe.ring(agent, line), "The agent", line.vault, result)
        return
    transcript = Transcript(turns=result.turns)
    conversation = Conversation(agent, line, transcript)
    await conversation.play(brief, lambda *_: ScriptedCustomer(brief), shared.switchboard)
    result.problem, result.shows_tools = transcript.problem, bool(transcript.visible_tools)
    if not result.problem and not transcript.agent_took_part:
        result.problem = "The agent ended the conversation without a word."


async def _ask_model(
    model: Model, shared: Facilities, vault: Vault, message: str, result: Probe
) -> None:
    client = ModelClient(model, shared, vault)
    if isinstance(model, SynthesiserItem | TranscriberItem):
        use = speech_probe.speak if isinstance(model, SynthesiserItem) else speech_probe.transcribe
        await _try_sound(use(client, message), "The model", vault, result)
        return
    result.turns.append(Turn(1, "customer", message))
    try:
        completion = await client.complete([{"role": "user", "content": message}])
    except Broke as error:
        result.problem = explain("The model", error, vault)
    else:
        result.turns.append(Turn(2, "agent", vault.scrub(completion.text)))
        result.problem = "" if completion.text else "The model's reply has no text."


async def _try_sound(trying: Awaitable[str], who: str, vault: Vault, result: Probe) -> None:
    try:
        result.sound = await trying
    except Broke as error:
        result.problem = explain(who, error, vault)
