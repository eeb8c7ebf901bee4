"""An agent behind OpenAI's Responses format."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ValidationError

from simulations.agents import replies
from simulations.agents.base import MOST_STEPS, Connection, endless_tools
from simulations.agents.events import Event, Replied, Said
from simulations.agents.line import Line
from simulations.agents.prompted import ASK_TO_GREET, PromptedAgent, briefing
from simulations.completions import without_reasoning
from simulations.errors import Broke
from simulations.outbound.client import Incoming
from simulations.outbound.streams import is_stream, pieces_of
from simulations.spec import Ask, as_text
from simulations.transcript import ToolCall

Item = dict[str, Any]

_DELTAS = ("response.output_text.delta", "response.refusal.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesAgent(PromptedAgent):
    title: ClassVar[str] = "OpenAI Responses"
    summary: ClassVar[str] = "A model or a service behind OpenAI's newer format, at /responses."

    kind: Literal["responses"]
    remembers: Annotated[
        bool,
        Ask(
            "It remembers the conversation",
            "It is then sent previous_response_id, not the whole history.",
            folded=True,
        ),
    ] = False

    @asynccontextmanager
    async def connect(self, line: Line) -> AsyncIterator[Connection]:
        yield _Connection(self, line)


class _Response(BaseModel):
    id: str | None = None
    status: str | None = None
    error: Any = None
    output: list[Item]


class _Connection:
    def __init__(self, agent: ResponsesAgent, line: Line) -> None:
        self._agent = agent
        self._line = line
        # Not added to `instructions`, which would replace those of a stored prompt.
        known = "\n\n".join(briefing(line))
        self._input: list[Item] = [{"role": "system", "content": known}] if known else []
        self._previous: str | None = None
        self._words: list[str] = []  # of the reply that is being streamed
        self._began: float | None = None

    async def send(self, text: str) -> None:
        self._input.append({"role": "user", "content": text})

    async def listen(self) -> AsyncIterator[Event]:
        if not self._input or self._input[-1].get("role") != "user":
            await self.send(ASK_TO_GREET)
        for step in range(MOST_STEPS):
            try:
                document = await self._respond()
            except Broke:
                if text := without_reasoning("".join(self._words)):
                    yield Said(text, self._began)
                raise
            self._agent.charge_for("", document)
            response = _read(document)
            events = list(self._events(response.output))
            for event in events:
                yield event
            self._remember(response)
            yield Replied(document)
            requested = _requested(response.output)
            if not (events or requested or step):
                raise Broke("Its reply has neither text nor a tool call.")
            if not requested:
                return
            for item in requested:
                await self._run(item)
        raise endless_tools()

    async def _respond(self) -> Any:
        agent, line = self._agent, self._line
        self._words, self._began = [], None
        incoming = await agent.post(
            line,
            "/responses",
            instructions=agent.instructions,
            input=self._input,
            previous_response_id=self._previous,
            # Unless told not to be strict, it makes every optional argument a required one.
            tools=[{"type": "function", "strict": False, **t} for t in agent.tools_for(line)],
        )
        with closing(incoming):
            if is_stream(incoming.media_type):
                return await self._streamed(incoming)
            return (await incoming.whole()).json()

    async def _streamed(self, incoming: Incoming) -> Any:
        async for piece in pieces_of(incoming):
            piece.check()
            event = piece.document if isinstance(piece.document, dict) else {}
            if event.get("type") in _DELTAS:
                self._words.append(str(event.get("delta", "")))
                self._began = self._line.clock.now() if self._began is None else self._began
            elif event.get("type") in _ENDS:
                return event.get("response")
        raise Broke("Its stream stopped before the reply was finished.")

    def _events(self, output: list[Item]) -> Iterator[Event]:
        """What it said, and the calls that it ran itself."""
        results = _results(output)
        for item in output:
            if item.get("type") == "message" and (text := _text(item.get("content"))):
                yield Said(text, self._began)
                self._began = None
            elif item.get("type") == "mcp_call":
                yield _call(item)
            elif item.get("type") == "function_call" and str(item.get("call_id")) in results:
                yield _call({**item, "output": results[str(item.get("call_id"))]})

    def _remember(self, response: _Response) -> None:
        if response.error or response.status not in (None, "completed", "incomplete"):
            raise Broke(f"Its response is {response.status}. {as_text(response.error or '')}")
        if not self._agent.remembers:
            self._input += response.output  # reasoning too, which a function call depends on
        elif response.id:
            self._input, self._previous = [], response.id
        else:
            raise Broke("Its response has no id to continue from.")

    async def _run(self, item: Item) -> None:
        asked = _call(item)
        output = as_text((await self._line.sandbox.call(asked.name, asked.arguments)).result)
        self._input.append(
            {"type": "function_call_output", "call_id": item.get("call_id"), "output": output}
        )


def _read(document: Any) -> _Response:
    try:
        return _Response.model_validate(document)
    except ValidationError:
        raise Broke(f"Its reply is not in the Responses format: {as_text(document)}") from None


def _text(content: Any) -> str:
    parts = [p for p in content if isinstance(p, dict)] if isinstance(content, list) else []
    spoken = [p for p in parts if p.get("type") in ("output_text", "refusal")]
    return without_reasoning("".join(str(p.get("text") or p.get("refusal") or "") for p in spoken))


def _call(item: Item) -> ToolCall:
    if (call := replies.read_call(item)) is None:
        raise replies.nameless(item)
    return replace(call, status="error", result=item["error"]) if item.get("error") else call


def _results(output: list[Item]) -> dict[str, Any]:
    answers = [item for item in output if item.get("type") == "function_call_output"]
    return {str(item.get("call_id")): item.get("output") for item in answers}


def _requested(output: list[Item]) -> list[Item]:
    calls, results = [i for i in output if i.get("type") == "function_call"], _results(output)
    return [item for item in calls if str(item.get("call_id")) not in results]
