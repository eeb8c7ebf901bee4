"""An agent behind an OpenAI-compatible chat completions endpoint."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, ClassVar, Literal

from simulations.agents import replies
from simulations.agents.base import MOST_STEPS, Connection, endless_tools
from simulations.agents.chunks import Received, StreamedCompletion
from simulations.agents.events import Event, Replied, Said
from simulations.agents.line import Line
from simulations.agents.prompted import ASK_TO_GREET, PromptedAgent, briefing
from simulations.completions import Completion, Message
from simulations.errors import Broke
from simulations.outbound.streams import is_stream
from simulations.spec import as_text


class OpenAIAgent(PromptedAgent):
    title: ClassVar[str] = "OpenAI-compatible chat"
    summary: ClassVar[str] = "A model with your instructions, or a service that speaks that format."

    kind: Literal["openai"]

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        yield _Connection(self, line)


class _Connection:
    def __init__(self, agent: OpenAIAgent, line: Line) -> None:
        self._agent = agent
        self._line = line
        system = "\n\n".join(filter(None, [agent.instructions, *briefing(line)]))
        self._messages: list[Message] = [{"role": "system", "content": system}] if system else []

    async def send(self, text: str) -> None:
        self._messages.append({"role": "user", "content": text})

    async def listen(self) -> AsyncIterator[Event]:
        if not self._messages or self._messages[-1]["role"] != "user":
            await self.send(ASK_TO_GREET)
        for step in range(MOST_STEPS):
            reply = await self._complete()
            self._agent.charge_for(self._messages, reply.document)
            if text := reply.completion.text:
                yield Said(text, reply.began)
            if reply.fault:
                raise reply.fault
            yield Replied(reply.document)
            requested = reply.completion.message.get("tool_calls") or []
            if text or requested:
                calls = {"tool_calls": requested} if requested else {}
                # Some providers refuse a history that holds an empty text.
                self._messages.append({"role": "assistant", "content": text or None, **calls})
            elif step == 0:
                raise Broke("Its reply has neither text nor a tool call.")
            if not requested:
                return
            for entry in requested if isinstance(requested, list) else [requested]:
                await self._run(entry)
        raise endless_tools()

    async def _run(self, entry: Any) -> None:
        if not isinstance(entry, dict) or not (asked := replies.read_call(entry)):
            raise replies.nameless(entry)
        call = await self._line.sandbox.call(asked.name, asked.arguments)
        self._messages.append(
            {"role": "tool", "tool_call_id": entry.get("id"), "content": as_text(call.result)}
        )

    async def _complete(self) -> Received:
        agent, line = self._agent, self._line
        tools = [{"type": "function", "function": tool} for tool in agent.tools_for(line)]
        incoming = await agent.post(line, "/chat/completions", messages=self._messages, tools=tools)
        if is_stream(incoming.media_type):
            return await StreamedCompletion(line.clock).read(incoming)
        response = await incoming.whole()
        return Received(Completion.read(response), response.json())
