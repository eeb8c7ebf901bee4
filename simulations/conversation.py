"""The conversation loop."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from uuid import NAMESPACE_OID, uuid5

from pydantic import JsonValue

from simulations.agents.base import Agent, Connection
from simulations.agents.events import Event, HungUp, Replied, Said, ToolsVisible
from simulations.agents.line import Line
from simulations.briefs import Brief, LaterVisit, Visit
from simulations.customers import Customer
from simulations.errors import Broke, Halt
from simulations.recorder import Recorder
from simulations.sandbox.switchboard import Switchboard
from simulations.secrets import Vault
from simulations.transcript import Ending, ToolCall, Transcript, Turn

LONGEST_PROBLEM = 600

# The customer for the last of these visits, who remembers these turns.
Casting = Callable[[Sequence[Visit], Sequence[Turn]], Customer]


class _Ended(Exception):
    pass


def explain(who: str, error: Broke, vault: Vault) -> str:
    return shortened(f"{who}: {error}", vault)


def shortened(problem: str, vault: Vault) -> str:
    """Masked first, so that no part of a secret is left."""
    text = " ".join(vault.scrub(problem).split())
    return text if len(text) <= LONGEST_PROBLEM else f"{text[:LONGEST_PROBLEM]}…"


class Conversation:
    _connection: Connection

    def __init__(
        self,
        agent: Agent,
        line: Line,
        transcript: Transcript,
        on_turn: Callable[[Turn], None] | None = None,
    ) -> None:
        self._agent = agent
        self._line = line
        self._transcript = transcript
        self._recorder = Recorder(line, transcript, on_turn)
        self._left: Ending | None = None  # how this visit ended, if not by the customer's move
        self._documents: list[JsonValue] = []  # of the agent's reply, and where its turns begin
        self._reply_from = 0

    async def play(self, brief: Brief, cast: Casting, switchboard: Switchboard) -> None:
        self._line.sandbox.on_call = self._recorder.ran
        try:
            async with self._with_gateway(switchboard):
                with suppress(_Ended), self._blaming("The agent", Ending.AGENT_BROKE):
                    async with self._agent.around(self._line):
                        ending = await self._visits(self._filled(brief), cast)
                    self._transcript.ending = ending
        except Broke as lost:  # the agent's calls may not have arrived, whatever came of that
            self._blame_sandbox(str(lost))
        finally:
            self._line.sandbox.on_call = lambda call: None
            self._recorder.note_sandbox()

    @asynccontextmanager
    async def _with_gateway(self, switchboard: Switchboard) -> AsyncIterator[None]:
        line = self._line
        async with AsyncExitStack() as stack:
            if self._agent.needs_gateway:
                line.sandbox_token = await stack.enter_async_context(switchboard.open(line.sandbox))
                line.sandbox_url = switchboard.url
            yield

    def _filled(self, brief: Brief) -> Brief:
        opening = self._transcript.opening = self._line.vault.scrub(self._line.opening)
        for name in brief.unfilled(opening):
            raise Halt(f"A scenario uses {name}, which no opening request gave.")
        return brief.filled(opening)

    async def _visits(self, brief: Brief, cast: Casting) -> Ending:
        line, first_id = self._line, self._line.conversation_id
        line.agent_knows = line.sandbox.agent_knows = brief.agent_knows
        line.internal_notes = brief.internal_notes
        endings = []
        for number, visit in enumerate(brief.visits, 1):
            if isinstance(visit, LaterVisit):
                line.conversation_id = str(uuid5(NAMESPACE_OID, f"{first_id}/{number}"))
                line.sandbox.let_pass(visit.days_later)
            self._recorder.visit, self._left = number, None
            self._reply_from = len(self._transcript.turns)
            customer = cast(brief.visits[:number], self._transcript.turns)
            endings.append(await self._visit(customer, visit))
        return Ending.TURN_LIMIT if Ending.TURN_LIMIT in endings else endings[-1]

    async def _visit(self, customer: Customer, visit: Visit) -> Ending:
        async with self._agent.connect(self._line) as self._connection:
            self._recorder.start_waiting()
            return await self._talk(customer, visit)

    async def _talk(self, customer: Customer, visit: Visit) -> Ending:
        heard = await self._opening(visit)
        for _ in range(visit.turn_limit):
            if self._left:
                break
            with self._blaming("The customer's model", Ending.CUSTOMER_BROKE):
                move = await customer.respond(heard)
            if move.text:
                await self._say(move.text)
                heard = await self._listen()
            if move.leaving:
                return self._left or Ending.CUSTOMER_ENDED
        return self._left or Ending.TURN_LIMIT

    async def _opening(self, visit: Visit) -> list[str]:
        return await self._listen() if visit.opener == "agent" else []

    async def _say(self, text: str) -> None:
        self._recorder.new_reply()
        await self._connection.send(self._recorder.said("customer", text).text)

    async def _listen(self) -> list[str]:
        async for event in self._connection.listen():
            self._note(event)
        return [turn.text for turn in self._close_reply() if turn.seen_by_customer]

    def _note(self, event: Event) -> None:
        match event:
            case Said(text, first_token_at):
                self._recorder.said("agent", text, first_token_at)
            case ToolCall():
                self._recorder.reported(event)
            case Replied(document):
                self._documents.append(document)
            case ToolsVisible(names):
                self._transcript.visible_tools = self._transcript.visible_tools | names
            case HungUp():
                self._left = Ending.AGENT_ENDED

    def _close_reply(self) -> list[Turn]:
        """What the agent has said and done since the last time."""
        if self._line.sandbox.problem:
            raise Broke(self._line.sandbox.problem)
        turns = [t for t in self._transcript.turns[self._reply_from :] if t.role != "customer"]
        self._note_handoff(turns, self._documents)
        self._reply_from, self._documents = len(self._transcript.turns), []
        return turns

    def _note_handoff(self, turns: list[Turn], documents: list[JsonValue]) -> None:
        signal, transcript = self._agent.handoff, self._transcript
        if not signal.is_set:
            return
        documents = self._line.vault.scrub(documents)
        transcript.shows_handoffs |= signal.shows_in(documents)
        if handoff := signal.among(turns, documents):
            transcript.handoffs = [*transcript.handoffs, handoff]
            self._left = Ending.HANDED_OFF

    @contextmanager
    def _blaming(self, who: str, ending: Ending) -> Iterator[None]:
        try:
            yield
        except Broke as error:
            if problem := self._line.sandbox.problem:  # which may be what broke the agent
                self._blame_sandbox(problem)
            else:
                self._transcript.ending = ending
                self._transcript.problem = explain(who, error, self._line.vault)
                self._transcript.halts_run = isinstance(error, Halt)
            raise _Ended from None

    def _blame_sandbox(self, problem: str) -> None:
        overused = self._line.sandbox.overused
        self._transcript.ending = Ending.AGENT_BROKE if overused else Ending.SANDBOX_BROKE
        self._transcript.problem = shortened(problem, self._line.vault)
