"""Reading one reply of an agent that has a format of its own."""

from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue

from simulations.agents import replies
from simulations.agents.events import Event, Replied, Said, ToolsVisible
from simulations.agents.line import Line
from simulations.agents.templated import WHOLE, TemplatedAgent
from simulations.outbound.streams import DONE, Piece
from simulations.transcript import EVERY_TOOL, ToolCall


class Reading:
    """One reply, taken piece by piece. All that can be read is given before any complaint."""

    def __init__(self, agent: TemplatedAgent, line: Line, joins: bool = False) -> None:
        self.joins = joins  # its pieces are parts of one message
        self.said: list[str] = []
        self.calls: list[tuple[JsonValue, ToolCall]] = []
        self.ended = self.hung_up = self.has_field = False
        self.last = ""
        self._agent = agent
        self._line = line
        self._parts: list[str] = []
        self._began: float | None = None

    @property
    def has_text(self) -> bool:
        return bool(self.said) or self._began is not None

    def take(self, piece: Piece) -> Iterator[Event]:
        """A piece of a stream."""
        agent = self._agent
        ends = piece.text == DONE or _is_marked(piece, agent.ends_on)
        self.ended |= ends
        if ends and isinstance(piece.document, str):
            return
        is_plain = agent.reply == WHOLE and not isinstance(piece.document, dict)
        if not is_plain or piece.name == "error":
            piece.check()
        # Among pieces of plain text, one such as [1] is text too.
        document = piece.text if is_plain and isinstance(piece.document, list) else piece.document
        yield from self.read(document, piece.text, self._has_words(piece, is_plain))

    def _has_words(self, piece: Piece, is_plain: bool) -> bool:
        agent = self._agent
        if agent.reply == WHOLE and not is_plain:
            return False
        if agent.text_from and not _is_marked(piece, agent.text_from):
            return False
        if self.ended and self._parts and not is_plain:  # the last piece often repeats them all
            return "".join(replies.texts_at(agent.reply, piece.document)) != "".join(self._parts)
        return True

    def read(self, document: Any, text: str, has_words: bool = True) -> Iterator[Event]:
        agent, self.last = self._agent, text
        calls, complaint = replies.calls_at(agent.tool_calls, document)
        self.calls += calls
        if not agent.runs_tools:
            yield from (call for _, call in calls)
        for words in replies.texts_at(agent.reply, document) if has_words else ():
            yield from self._hear(words)
        self.has_field = self.has_field or self.has_text or replies.carries(agent.reply, document)
        if agent.own_id and (found := replies.first(agent.own_id, document)) not in (None, ""):
            self._line.agents_id = found
        if complaint:
            raise complaint
        if agent.tool_calls and replies.carries(agent.tool_calls, document):
            yield self._proof()
        if agent.handoff.is_set:
            yield Replied(document)

    def flush(self) -> Iterator[Event]:
        text, self._parts = "".join(self._parts).strip(), []
        if text:
            self.said.append(text)
            yield Said(text, self._began)

    def _hear(self, words: str) -> Iterator[Event]:
        self._parts.append(words)
        if not self.joins:
            yield from self.flush()
        elif self._began is None and words.strip():
            self._began = self._line.clock.now()

    def _proof(self) -> ToolsVisible:
        if not self._agent.runs_tools:
            return ToolsVisible(frozenset([EVERY_TOOL]))
        return ToolsVisible(frozenset(tool["name"] for tool in self._line.sandbox.definitions()))


def _is_marked(piece: Piece, mark: str) -> bool:
    if mark.startswith("$"):
        return any(map(replies.is_yes, replies.find(mark, piece.document)))
    return bool(mark) and piece.is_a(mark)
