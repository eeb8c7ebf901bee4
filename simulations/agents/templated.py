"""An agent with a format of its own: we are told what to send, and where to look in its reply."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from simulations.agents import replies
from simulations.agents.addressed import AddressedAgent
from simulations.agents.line import Line
from simulations.agents.requests import SideRequest
from simulations.spec import Ask, OptionalName, Values
from simulations.templates import placeholders

WHOLE = "$"
READING = "How to read the reply"
STREAMS = "Replies in several pieces"
_A_MARK = "An event's name or type, or a field such as $.done."

Mark = Annotated[
    OptionalName, AfterValidator(lambda text: replies.checked(text) if text[:1] == "$" else text)
]


class TemplatedAgent(AddressedAgent):
    first: ClassVar = ("name", "url", "body", "headers", "reply", "tool_calls", "runs_tools")
    own_placeholders: ClassVar = ("message", "history", "tools", "tool_results")

    body: Annotated[
        Values,
        Ask(
            "Fields",
            "{{ message }} stands for what the customer says. There are also {{ history }}, "
            "{{ conversation_id }}, {{ channel }}, {{ agent_knows }} and {{ internal_notes }}. "
            "A dot nests a field: user.id.",
            noun="field",
            section="What to send",
        ),
    ] = {
        "conversation_id": "{{ conversation_id }}",
        "message": "{{ message }}",
        "channel": "{{ channel }}",
        "context": "{{ agent_knows }}",
        "internal_notes": "{{ internal_notes }}",
    }
    reply: Annotated[
        replies.Path,
        Field(min_length=1),
        Ask(
            "Where the reply's text is",
            "Press Test and click the field, or type its name or a JSONPath. Several matches are "
            "several messages. For plain text, type $.",
            example="$.answer",
            section=READING,
        ),
    ]
    tool_calls: Annotated[
        replies.Path,
        Ask(
            "Where it reports its tool calls",
            "Without this or a sandbox, only what the agent says can be checked, not what it does.",
            example="$.tool_calls",
            section=READING,
        ),
    ] = ""
    own_id: Annotated[
        replies.Path,
        Ask(
            "Where it gives its own conversation id",
            "If it does, {{ conversation_id }} is left out of the first message, and is that id "
            "from then on.",
            example="$.session_id",
            folded=True,
        ),
    ] = ""
    runs_tools: Annotated[
        bool,
        Ask(
            "It returns tool calls for Greenroom to run",
            "It is then sent the same fields again, with {{ tool_results }} in place of a message. "
            "{{ tools }} lists what it can call.",
            section="Sandbox",
            folded=True,
        ),
    ] = False
    text_from: Annotated[
        Mark,
        Ask("Take text only from", _A_MARK, "text-delta", section=STREAMS, folded=True),
    ] = ""
    ends_on: Annotated[
        Mark, Ask("The reply ends with", _A_MARK, "done", section=STREAMS, folded=True)
    ] = ""

    @model_validator(mode="after")
    def _gets_what_it_needs(self) -> Self:
        if not self.used & {"message", "history"}:
            raise ValueError("No field holds {{ message }}, so the agent would never get it.")
        if self.runs_tools and not self.tool_calls:
            raise ValueError("Say where its tool calls are, or Greenroom cannot run them.")
        if self.runs_tools and not self.used & {"tool_results", "history"}:
            raise ValueError(
                "No field holds {{ tool_results }}, so the agent would never get them."
            )
        if "tools" in self.used and not self.runs_tools:
            raise ValueError("{{ tools }} is for an agent that returns tool calls for us to run.")
        return self

    @property
    def templates(self) -> JsonValue:
        return [self.url, self.body]

    @cached_property
    def used(self) -> set[str]:
        return {name.partition(".")[0] for name in placeholders(self.templates)}

    @property
    def reports_calls(self) -> bool:
        return bool(self.tool_calls) and not self.runs_tools

    @property
    def is_offered_tools(self) -> bool:
        return self.runs_tools

    def is_told(self, name: str) -> bool:
        opening = {used.partition(".")[0] for used in placeholders(self.opening.templates)}
        return name in self.used or (name == "agent_knows" and name in opening)

    def _side_values(self, side: SideRequest, line: Line) -> dict[str, Any]:
        values = super()._side_values(side, line)
        if self.own_id and side is self.closing:
            del values["conversation_id"]
            values |= {} if line.agents_id is None else {"conversation_id": line.agents_id}
        return values
