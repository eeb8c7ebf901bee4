"""How an agent says that it has handed a conversation to people."""

from typing import Annotated

from pydantic import JsonValue

from simulations.agents import replies
from simulations.phrases import Phrase, contains
from simulations.spec import Ask, OptionalName, Spec, as_text
from simulations.transcript import Handoff, Turn

_WITHIN = "In the tool's arguments, or else in the reply."


class HandoffSignal(Spec):
    """Any one of the three is enough."""

    tool: Annotated[OptionalName, Ask("It calls the tool", example="transfer_to_person")] = ""
    field: Annotated[
        replies.Path, Ask("Or its reply has the field", "Neither empty nor false.", "$.handoff")
    ] = ""
    phrase: Annotated[Phrase | None, Ask("Or it says", example="passing you to a colleague")] = None
    queue: Annotated[replies.Path, Ask("Where the queue is named", _WITHIN, "$.queue")] = ""
    payload: Annotated[
        replies.Path, Ask("Where the payload is", f"{_WITHIN} Empty: the arguments, or the field.")
    ] = ""

    @property
    def is_set(self) -> bool:
        return bool(self.tool or self.field or self.phrase)

    def among(self, turns: list[Turn], documents: list[JsonValue]) -> Handoff | None:
        """The handoff in one reply of the agent's, if there is one."""
        for turn in turns:
            if turn.call and self.tool and turn.is_call_to(self.tool) and turn.took_effect:
                arguments = turn.call.arguments
                return self._read(turn.number, [arguments, *documents], arguments)
        for document in documents if self.field else ():
            if signal := next(filter(replies.is_yes, replies.find(self.field, document)), None):
                # A reply may hold nothing but the field, and so have no turn.
                return self._read(turns[-1].number if turns else 0, [document], signal)
        for turn in turns if self.phrase else ():
            if turn.role == "agent" and contains(turn.text, self.phrase or ""):
                return self._read(turn.number, documents, None)
        return None

    def shows_in(self, documents: list[JsonValue]) -> bool:
        """Whether a handoff would have been seen, a tool's call aside."""
        carried = bool(self.field) and any(replies.carries(self.field, d) for d in documents)
        return bool(self.phrase) or carried

    def _read(self, turn: int, sources: list[JsonValue], whole: JsonValue) -> Handoff:
        queue = _first(self.queue, sources)
        payload = _first(self.payload, sources) if self.payload else whole
        return Handoff(turn, "" if queue is None else as_text(queue), payload)


def _first(path: str, sources: list[JsonValue]) -> JsonValue:
    found = (value for source in sources if path and source for value in replies.find(path, source))
    return next(found, None)
