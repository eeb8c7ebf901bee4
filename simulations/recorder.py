"""Writes what happens into a transcript as it goes, so that it outlives a cancellation."""

from collections.abc import Callable
from dataclasses import replace

from simulations.agents.line import Line
from simulations.comparisons import same
from simulations.errors import Broke
from simulations.transcript import Role, ToolCall, Transcript, Turn, bare_name

MOST_TURNS = 2000


class Recorder:
    def __init__(
        self, line: Line, transcript: Transcript, on_turn: Callable[[Turn], None] | None
    ) -> None:
        self.visit = 1
        self._line = line
        self._transcript = transcript
        self._on_turn = on_turn
        self._began = self._since = line.clock.now()
        self._unreported: list[ToolCall] = []

    def start_waiting(self) -> None:
        self._since, self._line.held_up = self._line.clock.now(), 0

    def said(self, role: Role, text: str, first_token_at: float | None = None) -> Turn:
        self._check_room()
        turn = self._add(role, text, None, first_token_at)
        self.start_waiting()
        return turn

    def ran(self, call: ToolCall) -> None:
        """A call that the sandbox served."""
        scrub = self._line.vault.scrub
        try:
            if call.changed:
                self._transcript.sandbox_changes = scrub(self._line.sandbox.changes())
            self.note_sandbox()
            self._unreported.append(self._called(call))
        except Broke:
            self._line.sandbox.problem = "The sandbox was given a value nested too deeply to store."

    def reported(self, call: ToolCall) -> None:
        """One that the agent says it made. If the sandbox served it, it is not counted again."""
        self._check_room()
        arguments = self._line.vault.scrub(call.arguments)
        name, own = bare_name(call.name), (bare_name(t.name) for t in self._line.sandbox.tools)
        alike = [served for served in self._unreported if bare_name(served.name) == name]
        if alike and (call.status == "ok" or self._line.sandbox_token):
            exact = (served for served in alike if same(served.arguments, arguments))
            self._unreported.remove(next(exact, alike[0]))
        elif self._line.sandbox_token and name in own:
            never = "The agent reported this call, but it never reached the sandbox."
            self._called(replace(call, status="error", result={"error": never}))
        else:
            self._called(call)

    def note_sandbox(self) -> None:
        if self._line.sandbox.reached:
            self._transcript.reached_sandbox = True
            tools = {tool.name for tool in self._line.sandbox.tools}
            self._transcript.visible_tools = self._transcript.visible_tools | tools

    def new_reply(self) -> None:
        self._unreported.clear()

    def _called(self, call: ToolCall) -> ToolCall:
        scrub = self._line.vault.scrub
        parts = {
            name: scrub(getattr(call, name)) for name in ("name", "arguments", "result", "changed")
        }
        call = replace(call, **parts)
        self._add("tool", str(call), call)
        return call

    def _check_room(self) -> None:
        if len(self._transcript.turns) >= MOST_TURNS:
            raise Broke(f"It sent more than {MOST_TURNS} messages and tool calls.")

    def _add(
        self, role: Role, text: str, call: ToolCall | None, first_token_at: float | None = None
    ) -> Turn:
        """An agent's turn starts when the customer's ends, so its length is the wait for it."""
        now = self._line.clock.now()
        turn = Turn(
            number=len(self._transcript.turns) + 1,
            role=role,
            text=self._line.vault.scrub(text),
            started=self._elapsed(min(now, self._since + self._line.held_up)),
            ended=self._elapsed(now),
            call=call,
            visit=self.visit,
            seen_by_customer=call is None,
            took_effect=call is None or call.took_effect,
            first_token=None if first_token_at is None else self._elapsed(first_token_at),
        )
        self._keep(turn)
        return turn

    def _keep(self, turn: Turn) -> None:
        self._transcript.turns.append(turn)
        if self._on_turn:
            self._on_turn(turn)

    def _elapsed(self, moment: float) -> float:
        return round(moment - self._began, 3)
