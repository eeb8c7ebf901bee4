"""A conversation in A2A's terms: messages in one context, answered by messages or by tasks."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any, cast
from uuid import uuid4

from a2a.client import Client
from a2a.types import (
    Artifact,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    StreamResponse,
    Task,
    TaskState,
    TaskStatus,
)
from google.protobuf.json_format import MessageToDict
from pydantic import JsonValue

from simulations.agents import replies
from simulations.agents.a2a import A2AAgent
from simulations.agents.a2a_client import blamed_on_agent
from simulations.agents.events import Event, Replied, Said, ToolsVisible
from simulations.agents.line import Line
from simulations.agents.prompted import ASK_TO_GREET
from simulations.errors import Broke
from simulations.outbound.client import too_slow
from simulations.transcript import EVERY_TOOL

POLL_SECONDS = 0.25
_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_WAITING = TaskState.TASK_STATE_INPUT_REQUIRED
_FAULTS = {
    TaskState.TASK_STATE_FAILED: "Its task failed.",
    TaskState.TASK_STATE_CANCELED: "Its task was cancelled.",
    TaskState.TASK_STATE_AUTH_REQUIRED: "Its task needs a sign-in that it was not given.",
}
_TOLD = ("channel", "agent_knows", "internal_notes")


@dataclass
class _Draft:
    """An artifact that is still arriving."""

    began: float | None
    words: list[str] = field(default_factory=list)


class A2AConnection:
    def __init__(self, agent: A2AAgent, line: Line, client: Client) -> None:
        self._agent = agent
        self._line = line
        self._client = client
        self._text = ASK_TO_GREET
        self._context = self._task = ""
        self._status = TaskStatus()
        self._seen: set[bytes] = set()  # a task repeats all that it has ever held
        self._given: dict[str, str] = {}  # each artifact's text, as far as it was said
        self._drafts: dict[str, _Draft] = {}
        self._said: set[str] = set()  # in this turn
        self._called = False

    async def send(self, text: str) -> None:
        self._text = text

    async def listen(self) -> AsyncIterator[Event]:
        self._said, self._called, fault = set(), False, None
        try:
            async with aclosing(self._updates()) as updates:
                async for update in updates:
                    for event in self._read(update):
                        yield event
        except Broke as error:
            fault = error
        for event in self._finish_drafts():
            yield event
        if fault:
            raise fault
        if cause := _FAULTS.get(self._status.state):
            raise Broke(f"{cause} {_text(self._status.message.parts)}")
        if not self._said and not self._called:
            raise Broke("Its reply has no text.")

    async def _updates(self) -> AsyncGenerator[StreamResponse]:
        clock, request = self._line.clock, SendMessageRequest(message=self._message())
        deadline, self._status = clock.now() + self._agent.timeout, TaskStatus()
        with blamed_on_agent("It answered with an error, or not in A2A"):
            sent = cast(AsyncGenerator[StreamResponse], self._client.send_message(request))
            async with aclosing(sent):
                async for update in sent:
                    yield update
                    if update.status_update.status.state == _WAITING:
                        break  # it waits for the customer, and may leave the stream open
            while self._status.state in _UNDER_WAY:
                if clock.now() > deadline + self._line.held_up:
                    raise too_slow(self._agent.timeout)
                await clock.sleep(POLL_SECONDS)
                yield StreamResponse(
                    task=await self._client.get_task(GetTaskRequest(id=self._task))
                )

    def _message(self) -> Message:
        if self._status.state != _WAITING:  # a finished task refuses messages
            self._task, self._given, self._seen = "", {}, set()
        message = Message(
            message_id=str(uuid4()),
            role=Role.ROLE_USER,
            parts=[Part(text=self._text)],
            context_id=self._context,
            task_id=self._task,
        )
        values = self._line.values()
        message.metadata.update({name: values[name] for name in _TOLD})
        return message

    def _read(self, update: StreamResponse) -> Iterator[Event]:
        if (kind := update.WhichOneof("payload")) is None:
            return
        payload = getattr(update, kind)
        self._context = payload.context_id or self._context
        self._task = (payload.id if kind == "task" else payload.task_id) or self._task
        if kind == "message":
            self._status = TaskStatus()
            yield from self._hear(payload)
        elif kind == "task":
            yield from self._read_task(payload)
        elif kind == "status_update":
            yield from self._read_status(payload.status)
        else:
            yield from self._add(payload.artifact, payload.append)

    def _read_task(self, task: Task) -> Iterator[Event]:
        """Its history has what a stream would have brought, and with some servers the answer."""
        asked = max((n for n, m in enumerate(task.history) if m.role == Role.ROLE_USER), default=-1)
        for message in task.history[asked + 1 :]:
            yield from self._hear(message)
        for artifact in task.artifacts:
            given, text = self._given.get(artifact.artifact_id, ""), _text(artifact.parts)
            draft = self._drafts.setdefault(artifact.artifact_id, _Draft(None))
            draft.words = [text.removeprefix(given)]
            yield from self._data(artifact, repeated=True)
        yield from self._read_status(task.status)

    def _read_status(self, status: TaskStatus) -> Iterator[Event]:
        self._status = status
        if status.state not in _UNDER_WAY:
            yield from self._finish_drafts()
        if status.state not in _FAULTS:
            yield from self._hear(status.message)

    def _hear(self, message: Message) -> Iterator[Event]:
        if message.role != Role.ROLE_USER and self._is_new(message):
            yield from self._say(_text(message.parts, "\n"))
            yield from self._data(message)

    def _add(self, artifact: Artifact, appends: bool) -> Iterator[Event]:
        draft = self._drafts.setdefault(artifact.artifact_id, _Draft(self._line.clock.now()))
        if not appends:
            draft.words.clear()
            self._given.pop(artifact.artifact_id, None)
        draft.words.append(_text(artifact.parts))
        yield from self._data(artifact)

    def _finish_drafts(self) -> Iterator[Event]:
        drafts, self._drafts = self._drafts, {}
        for key, draft in drafts.items():
            text = "".join(draft.words)
            self._given[key] = self._given.get(key, "") + text
            yield from self._say(text, draft.began)

    def _say(self, text: str, began: float | None = None) -> Iterator[Event]:
        """Many agents give one answer twice: as a status, and as an artifact."""
        if (text := text.strip()) and text not in self._said:
            self._said.add(text)
            yield Said(text, began)

    def _data(self, holder: Message | Artifact, repeated: bool = False) -> Iterator[Event]:
        values = [part.data for part in holder.parts if part.HasField("data")]
        for value in [*values, *([holder.metadata] if holder.metadata else [])]:
            if self._is_new(value, getattr(holder, "artifact_id", "")) or not repeated:
                with blamed_on_agent("Its reply holds data that cannot be read"):
                    document = _with_whole_numbers(MessageToDict(value))
                yield from self._read_document(document)

    def _read_document(self, document: JsonValue) -> Iterator[Event]:
        path = self._agent.tool_calls
        calls, complaint = replies.calls_at(path, document)
        self._called |= bool(calls)
        yield from (call for _, call in calls)
        if complaint:
            raise complaint
        if path and replies.carries(path, document):
            yield ToolsVisible(frozenset([EVERY_TOOL]))
        yield Replied(document)

    def _is_new(self, part: Any, within: str = "") -> bool:
        key = within.encode() + part.SerializeToString(deterministic=True)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _text(parts: Iterable[Part], between: str = "") -> str:
    return between.join(part.text for part in parts if part.text)


def _with_whole_numbers(value: Any) -> Any:
    """Protobuf turns every number into a float."""
    if isinstance(value, dict):
        return {name: _with_whole_numbers(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value
