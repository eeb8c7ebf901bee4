"""What all the callers of one endpoint have used of its limits, and so who may send when."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

from simulations.clock import Clock
from simulations.outbound.learned_pace import LearnedPace

T = TypeVar("T")

MARGIN = 0.98  # of a limit, since requests do not arrive quite as evenly as they leave
BATCH_SECONDS = 0.05  # requests that are due this close together go together
CATCH_UP_SECONDS = 0.25  # a caller that is late by no more loses nothing
SILENT_SECONDS = 10  # after which a caller is taken for dead, and its places are free


class Limit(StrEnum):
    AT_ONCE = "at_once"
    REQUESTS = "requests"  # these two are for each minute
    TOKENS = "tokens"
    LEARNED = "learned"


@dataclass
class Report:
    """What one caller has learned since it last asked."""

    tokens_over: float = 0  # beyond what was reckoned with when its requests were sent
    announced: dict[Limit, float] = field(default_factory=dict)
    spare: dict[Limit, float] = field(default_factory=dict)  # may go at any pace
    refusals: int = 0
    share_refused: float = 0  # of its recent requests
    wait: float = 0  # seconds, after the refusals


@dataclass
class Spender:
    in_flight: int = 0
    waiting: bool = False
    served_at: float = 0
    seen_at: float = 0


class Grant(NamedTuple):
    """This many may be sent after so many seconds. With none, it is when to ask again."""

    requests: int
    after: float


@dataclass
class Allowance:
    callers: dict[str, Spender] = field(default_factory=dict)
    used_until: dict[Limit, float] = field(default_factory=dict)
    announced: dict[Limit, float] = field(default_factory=dict)
    spare: dict[Limit, float] = field(default_factory=dict)
    pace: LearnedPace = field(default_factory=LearnedPace)
    held_back_by: Limit | None = None
    held_back_until: float = 0

    def take_in(self, report: Report, stated: Mapping[Limit, float], now: float) -> None:
        self.announced |= report.announced
        self.spare |= report.spare
        if report.tokens_over and (rate := self._rates(stated).get(Limit.TOKENS)):
            used = max(self.used_until.get(Limit.TOKENS, 0), now - CATCH_UP_SECONDS)
            self.used_until[Limit.TOKENS] = used + report.tokens_over / rate
        if report.refusals:
            self.pace.note_refusals(report.refusals, report.share_refused, report.wait, now)

    def caller(self, name: str, in_flight: int, waiting: bool, now: float) -> Spender:
        own = self.callers.pop(name, Spender())
        own.in_flight, own.waiting, own.seen_at = in_flight, waiting, now
        self.callers = {n: c for n, c in self.callers.items() if c.seen_at > now - SILENT_SECONDS}
        if in_flight or waiting:
            self.callers[name] = own
        return own

    def grant(
        self, caller: Spender, tokens: Iterable[float], stated: Mapping[Limit, float], now: float
    ) -> Grant:
        """For requests of about so many tokens each. Times are booked, so callers take turns."""
        if now < self.pace.resume_at:
            self._hold_back(Limit.LEARNED, self.pace.resume_at)
            return Grant(0, self.pace.resume_at - now)
        places, granted, start = self._places_for(caller, stated), 0, now
        for cost in tokens:
            if granted >= places:
                self._hold_back(Limit.AT_ONCE, now)
                break
            costs = {Limit.REQUESTS: 1, Limit.TOKENS: cost, Limit.LEARNED: 1}
            rates = self._rates(stated)
            due, limit = max(((self.used_until.get(k, 0), k) for k in rates), default=(0, None))
            start = start if granted else max(now, due)
            if limit and due > now + BATCH_SECONDS:
                self._hold_back(limit, start)
            if due > start + BATCH_SECONDS:
                break
            self._book(costs, rates, start)
            granted += 1
        else:
            caller.waiting = False
        if granted:
            caller.in_flight, caller.served_at = caller.in_flight + granted, now
        return Grant(granted, start - now)

    def _book(self, costs: Mapping[Limit, float], rates: Mapping[Limit, float], at: float) -> None:
        for limit, rate in rates.items():
            used = max(self.used_until.get(limit, 0), at - CATCH_UP_SECONDS)
            self.used_until[limit] = used + costs[limit] / rate
        self.spare = {limit: spare - costs[limit] for limit, spare in self.spare.items()}
        self.pace.note_sent(at)

    def _rates(self, stated: Mapping[Limit, float]) -> dict[Limit, float]:
        """Those that hold just now, for each second."""
        known = {k: n for k, n in self.announced.items() if self.spare[k] <= 0} | dict(stated)
        rates = {limit: MARGIN * n / 60 for limit, n in known.items() if limit != Limit.AT_ONCE}
        return rates | ({Limit.LEARNED: self.pace.per_second} if self.pace.per_second else {})

    def _places_for(self, caller: Spender, stated: Mapping[Limit, float]) -> float:
        """One is left for each caller that waits and has had less."""
        everyone, own = self.callers.values(), (caller.in_flight, caller.served_at)
        ahead = sum(c.waiting and (c.in_flight, c.served_at) < own for c in everyone)
        return stated.get(Limit.AT_ONCE, float("inf")) - sum(c.in_flight for c in everyone) - ahead

    def _hold_back(self, limit: Limit, until: float) -> None:
        self.held_back_by, self.held_back_until = limit, until


class AllowanceStore(Protocol):
    """Where an endpoint's allowance is kept."""

    async def change(self, edit: Callable[[Allowance, float], T]) -> T:
        """As one step, with the time. `edit` is called anew if another caller came between."""


class KeptHere:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._allowance = Allowance()

    async def change(self, edit: Callable[[Allowance, float], T]) -> T:
        return edit(self._allowance, self._clock.now())
