"""The agent's loop: ask the model, do what it asks for, until one of three exits."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from simulations.agents import replies
from simulations.agents.events import Event, Said, ToolsVisible
from simulations.agents.line import Line
from simulations.completions import Completion, Message, as_requested
from simulations.knowledge import Knowledge
from simulations.procedures import Procedure
from simulations.spec import as_text
from simulations.studio_agent.built_ins import HAND_OFF, STEP_LIMIT, BuiltIns
from simulations.studio_agent.live_tools import LiveTools
from simulations.studio_agent.progress import JourneyProgress
from simulations.studio_agent.prompt import ASK_TO_GREET, system_prompt
from simulations.studio_agent.supervision import Alarm, Entry, Supervision
from simulations.studio_agent.toolbox import Toolbox
from simulations.studio_agent.trimming import trimmed
from simulations.transcript import EVERY_TOOL, ToolCall

if TYPE_CHECKING:
    from simulations.studio_agent.agent import StudioAgent

LAST_TURNS = 10
GOODBYE = "I am passing you to a colleague, who will take it from here."
GAVE_UP = "I am sorry, I could not finish that. Would you like me to pass you to a colleague?"
CUT_SHORT = "(They cut in, and did not hear the end of your last message.) "
SAY_SOMETHING = "Your reply was empty. Answer the customer, or call a tool."


class Exit(StrEnum):
    ANSWERED = "answered"
    HANDED_OFF = "handed_off"
    STEP_LIMIT = "step_limit"


class Loop:
    def __init__(
        self, agent: "StudioAgent", journeys: Sequence[Procedure], knowledge: Knowledge, line: Line
    ) -> None:
        self.exit: Exit | None = None
        self._agent = agent
        self._line = line
        self._progress = JourneyProgress(journeys, line.channel, line.agent_knows)
        self._supervision = Supervision(agent.supervisors, self._complete)
        self._own = BuiltIns(self._progress, knowledge, line.channel)
        live = LiveTools(agent.live_tools, line, agent.timeout)
        self._tools = Toolbox(agent, self._own, live, self._progress, self._supervision, line)
        system = system_prompt(agent.voice, self._progress, self._own, self._tools.queues, line)
        self._messages: list[Message] = [{"role": "system", "content": system}]
        self._story: list[Entry] = []  # what supervisors and colleagues are shown
        self._unanswered: str | None = None
        self._was_cut_short = False

    async def send(self, text: str) -> None:
        self._unanswered = text
        self._story.append({"customer": text})

    def cut_short(self) -> None:
        self._was_cut_short = True

    async def listen(self) -> AsyncIterator[Event]:
        yield ToolsVisible(frozenset([EVERY_TOOL]))
        self._line.sandbox.definitions()  # it has the tools, even if it is stopped before any use
        text, self._unanswered, self.exit = self._unanswered, None, None
        alarms = await self._review("customer") if text else []
        for alarm in alarms:
            yield alarm.as_call({})
        if stop := _stopping(alarms):
            yield self._spoken(stop.supervisor.says)
            self.exit = Exit.ANSWERED
            return
        self._own.customer_said += f" {text or ''}"
        content = text or ASK_TO_GREET
        if self._was_cut_short:
            content, self._was_cut_short = CUT_SHORT + content, False
        self._messages.append({"role": "user", "content": content})
        for _ in range(self._agent.max_steps):
            async for event in self._step():
                yield event
            if self.exit:
                return
        self.exit = Exit.STEP_LIMIT
        yield ToolCall(STEP_LIMIT, {"steps": self._agent.max_steps})
        self._messages.append({"role": "assistant", "content": GAVE_UP})
        yield self._spoken(GAVE_UP)

    async def _step(self) -> AsyncIterator[Event]:
        completion = await self._complete(self._messages, tools=self._tools.definitions())
        entries = completion.message.get("tool_calls") or []
        entries = entries if isinstance(entries, list) else [entries]
        asked = [
            _read(entry, f"call{len(self._messages):03}{n:02}") for n, entry in enumerate(entries)
        ]
        if not completion.text and not asked:
            self._messages.append({"role": "user", "content": SAY_SOMETHING})
            return
        message: Message = {"role": "assistant", "content": None}
        if completion.text:
            async for event in self._say(completion.text):
                yield event
            message["content"] = self._story[-1]["agent"]  # what the customer really got
        self._messages.append(message | ({"tool_calls": [e for e, _ in asked]} if asked else {}))
        for entry, call in asked:
            if not self.exit:
                async for event in self._act(entry["id"], call):
                    yield event
        self.exit = self.exit if asked else Exit.ANSWERED

    async def _say(self, text: str) -> AsyncIterator[Event]:
        alarms = await self._review("agent", {"about_to_say": text})
        for alarm in alarms:
            yield alarm.as_call({"held_back_from_the_customer": text})
        yield self._spoken(stop.supervisor.says if (stop := _stopping(alarms)) else text)

    async def _act(self, call_id: str, asked: ToolCall) -> AsyncIterator[Event]:
        barred, alarms = self._tools.bars(asked.name), []
        if not barred and self._tools.acts_outside(asked.name):
            about_to: Entry = {"about_to_call": asked.name, "arguments": asked.arguments}
            alarms = await self._review("agent", about_to)
            barred = "This action was stopped, and did not happen." if _stopping(alarms) else ""
        for alarm in alarms:
            yield alarm.as_call({"tool": asked.name})
        if barred:
            call, unrecorded = replace(asked, result={"error": barred}, status="withheld"), True
        else:
            call, unrecorded = await self._tools.use(asked.name, asked.arguments)
        if call.name == HAND_OFF and call.took_effect:
            async for event in self._hand_off(call):
                yield event
            return
        if unrecorded:
            yield call
        result = trimmed(call.result)
        self._messages.append({"role": "tool", "tool_call_id": call_id, "content": as_text(result)})
        if self._tools.acts_outside(call.name):
            self._story.append({"tool": call.name, "arguments": call.arguments, "result": result})

    async def _hand_off(self, call: ToolCall) -> AsyncIterator[Event]:
        """The model writes the summary. What happened, and who was verified, code supplies."""
        given = call.arguments or {}
        payload: dict[str, Any] = {
            **{name: given[name] for name in ("queue", "summary", "next_action")},
            "verified": self._progress.verified or self._line.agent_knows.get("verified") is True,
            "last_turns": [entry for entry in self._story if "tool" not in entry][-LAST_TURNS:],
            "tool_calls": [entry for entry in self._story if "tool" in entry],
        }
        yield ToolCall(HAND_OFF, payload)
        async for event in self._say(str(given.get("message") or GOODBYE)):
            yield event
        self.exit = Exit.HANDED_OFF

    def _spoken(self, text: str) -> Said:
        self._story.append({"agent": text})
        return Said(text)

    async def _review(self, watches: str, *next_entry: Entry) -> list[Alarm]:
        known: Entry = {"agent_knows": dict(self._line.agent_knows)}
        return await self._supervision.review(watches, [known, *self._story, *next_entry])

    async def _complete(self, messages: list[Message], model: str = "", **more: Any) -> Completion:
        agent, line = self._agent, self._line
        url = agent.url_of("/chat/completions")
        body = agent.request_body(messages, model=model or agent.model, **more)
        response = await line.request(agent.request(url, body, line.vault, agent.timeout))
        return agent.completion_in(response, len(body))


def _stopping(alarms: list[Alarm]) -> Alarm | None:
    return next((alarm for alarm in alarms if alarm.intercepts), None)


def _read(entry: Any, spare_id: str) -> tuple[Message, ToolCall]:
    """The call, and its entry made sound: providers refuse a history that holds a malformed one."""
    call = replies.read_call(entry) or ToolCall("unnamed")
    given = entry if isinstance(entry, dict) else {}
    return given | as_requested(given.get("id") or spare_id, call), call
