"""What all the conversations on one event loop share."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache

from simulations.clock import Clock, RealClock
from simulations.outbound.allowance import AllowanceStore, KeptHere, Limit
from simulations.outbound.client import Outbound
from simulations.outbound.guard import Guard
from simulations.outbound.throttle import Throttle
from simulations.sandbox.scripts import ScriptRunner
from simulations.sandbox.switchboard import Switchboard
from simulations.voice.record import Recordings


@dataclass(frozen=True)
class Facilities:
    outbound: Outbound
    scripts: ScriptRunner
    switchboard: Switchboard
    clock: Clock
    keeper_for: Callable[
        [str], AllowanceStore
    ]  # a studio replaces it with one that its workers share
    recordings: Recordings | None = None

    def throttle(self, endpoint: str, stated: Mapping[Limit, float] = {}) -> Throttle:
        return Throttle(self.clock, stated, self.keeper_for(endpoint))


@asynccontextmanager
async def facilities(
    guard: Guard,
    switchboard: Switchboard | None = None,
    clock: Clock | None = None,
    recordings: Recordings | None = None,
) -> AsyncIterator[Facilities]:
    clock = clock or RealClock()
    keeper_for = cache(lambda endpoint: KeptHere(clock))
    async with Outbound(guard) as outbound, ScriptRunner() as scripts:
        yield Facilities(
            outbound, scripts, switchboard or Switchboard(), clock, keeper_for, recordings
        )
