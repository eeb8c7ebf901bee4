"""Which journey the agent is on, how far it has got, and so which tools it may use."""

from collections.abc import Iterable, Sequence

from simulations.phrases import squeezed
from simulations.procedures import Procedure, Step


class JourneyProgress:
    def __init__(self, journeys: Sequence[Procedure], channel: str, known: Iterable[str]) -> None:
        self.journeys = journeys
        self.journey = journeys[0] if len(journeys) == 1 else None
        self._channel = channel
        self._facts = {squeezed(name) for name in known}
        self._read: set[str] = set()
        self._called: set[tuple[str, int]] = set()  # a journey's key and a step's number
        self._declared: set[tuple[str, int]] = set()
        self._guarded = {step.calls for j in journeys if j.strict for step in j.steps}

    def steps(self, journey: Procedure | None = None) -> dict[int, Step]:
        journey = journey or self.journey
        return dict(enumerate(journey.steps_for(self._channel), 1)) if journey else {}

    def gathered(self, fact: str) -> None:
        self._facts.add(squeezed(fact))

    def read(self, *names: str) -> None:
        self._read |= {name.casefold() for name in names}

    def called(self, tool: str) -> None:
        """One call does one step: the first still open that names the tool."""
        if self.journey:
            steps = (
                (self.journey.key, n) for n, step in self.steps().items() if step.calls == tool
            )
            if open_step := next((step for step in steps if step not in self._called), None):
                self._called.add(open_step)

    def declare_done(self, number: int) -> str:
        """For a step that code cannot observe. Returns why not, if it cannot be done yet."""
        if not self.journey or (step := self.steps().get(number)) is None:
            return "There is no such step in the current journey."
        if step.is_observable:
            return "That step is done by doing what it names, not by saying so."
        if self.journey.strict and (earlier := self._first_open(before=number)):
            return f"Step {earlier} comes first."
        self._declared.add((self.journey.key, number))
        return ""

    def bars(self, tool: str) -> str:
        """Why the tool is unavailable, if it is. Leaving a strict journey is no way round it."""
        if tool not in self._guarded:
            return ""
        own = [number for number, step in self.steps().items() if step.calls == tool]
        if not self.journey or not own:
            return "This tool belongs to a journey that you are not on."
        due = next((n for n in own if (self.journey.key, n) not in self._called), own[-1])
        if self.journey.strict and (earlier := self._first_open(before=due)):
            text = self.steps()[earlier].text
            return f"This tool is unavailable until step {earlier} is done: {text}"
        return ""

    @property
    def verified(self) -> bool:
        return any(
            step.verifies and self._is_done(journey, number, step)
            for journey in self.journeys
            for number, step in self.steps(journey).items()
        )

    def _first_open(self, before: int) -> int | None:
        assert self.journey
        for number, step in list(self.steps().items())[: before - 1]:
            # A handoff ends the conversation, so no later step can wait for one.
            if not (step.optional or step.hands_off or self._is_done(self.journey, number, step)):
                return number
        return None

    def _is_done(self, journey: Procedure, number: int, step: Step) -> bool:
        if not step.is_observable:
            return (journey.key, number) in self._declared
        return (
            (not step.gathers or squeezed(step.gathers) in self._facts)
            and (not step.cites or step.cites.casefold() in self._read)
            and (not step.calls or (journey.key, number) in self._called)
        )
