"""Keeps a call's turns in the order in which they began, though they overlap and finish late."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile

from simulations.agents.line import Line
from simulations.recorder import Recorder
from simulations.transcript import Role, Transcript, Turn
from simulations.voice.wire import Wire


@dataclass(slots=True)
class Reservation:
    is_held: bool = True
    turn: Turn | None = None
    number: int = 0  # of its turn, or of the one before if it came to none


class CallRecorder(Recorder):
    def __init__(
        self, line: Line, transcript: Transcript, on_turn: Callable[[Turn], None] | None, wire: Wire
    ) -> None:
        super().__init__(line, transcript, on_turn)
        self._wire = wire
        self._reservations: deque[Reservation] = deque()

    def scrub(self, text: str) -> str:
        return self._line.vault.scrub(text)

    def hold(self) -> Reservation:
        self._reservations.append(reservation := Reservation())
        return reservation

    def fill(
        self,
        reservation: Reservation,
        role: Role,
        text: str,
        start: float,
        end: float,
        heard: bool = True,
    ) -> None:
        """With no text, the reservation is given up."""
        turn = Turn(0, role, self.scrub(text), start, end, None, self.visit, heard, heard)
        self._settle(reservation, turn if text else None)

    def has_action_after(self, reservation: Reservation) -> bool:
        later = dropwhile(lambda own: own is not reservation, self._reservations)
        return any(own.turn and own.turn.call for own in later)

    def mark(self) -> Reservation:
        """Its number will be that of the last turn to have begun by now."""
        self._settle(reservation := self.hold(), None)
        return reservation

    def _keep(self, turn: Turn) -> None:
        self._settle(self.hold(), replace(turn, started=self._wire.now, ended=self._wire.now))

    def _settle(self, reservation: Reservation, turn: Turn | None) -> None:
        reservation.is_held, reservation.turn = False, turn
        while self._reservations and not self._reservations[0].is_held:
            first = self._reservations.popleft()
            if first.turn:
                super()._keep(replace(first.turn, number=len(self._transcript.turns) + 1))
            first.number = len(self._transcript.turns)
