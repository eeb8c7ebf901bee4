"""One caller's queue for an endpoint that has a limit."""

import asyncio
import secrets
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from simulations.clock import Clock
from simulations.outbound.allowance import Allowance, AllowanceStore, Grant, Limit, Report

LOOK_AGAIN_SECONDS = 0.02  # for a place that another caller may have freed
SIGN_OF_LIFE_SECONDS = 1


@dataclass(frozen=True, slots=True)
class _Waiter:
    tokens: float
    turn: asyncio.Future[None]


class Pacer:
    """One task asks for all that wait, so the keeper is asked far less often than the endpoint."""

    def __init__(self, keeper: AllowanceStore, stated: Mapping[Limit, float], clock: Clock) -> None:
        self.report = Report()
        self.resume_at = 0.0  # after a refusal
        self.under_way = {Limit.REQUESTS: 0.0, Limit.TOKENS: 0.0}
        self._keeper = keeper
        self._stated = stated
        self._clock = clock
        self._name = secrets.token_hex(6)
        self._waiting: deque[_Waiter] = deque()
        self._news = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def enter(self, tokens: float) -> None:
        waiter = _Waiter(tokens, asyncio.get_running_loop().create_future())
        self._waiting.append(waiter)
        self.attend()
        try:
            await waiter.turn
        except asyncio.CancelledError:
            if not waiter.turn.cancelled():  # just as its turn came
                self.leave(tokens)
            raise

    @property
    def in_flight(self) -> int:
        return int(self.under_way[Limit.REQUESTS])

    def leave(self, tokens: float) -> None:
        self.under_way[Limit.REQUESTS] -= 1
        self.under_way[Limit.TOKENS] -= tokens
        self.attend()

    def attend(self) -> None:
        self._news.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._serve())

    async def _serve(self) -> None:
        try:
            while self._news.is_set() or self._waiting or self.in_flight:
                self._news.clear()
                await self._serve_once()
        except Exception as error:  # or they would wait for ever
            while self._waiting:
                if not (turn := self._waiting.popleft().turn).done():
                    turn.set_exception(error)

    async def _serve_once(self) -> None:
        while self._waiting and self._waiting[0].turn.done():
            self._waiting.popleft()
        report, self.report = self.report, Report()
        report.wait = max(0, self.resume_at - self._clock.now())
        grant = await self._keeper.change(partial(self._ask, report))
        if grant.after > 0:
            await self._clock.sleep(grant.after)
        if not self.report.refusals:  # or a refusal has made the grant out of date
            self._let_go(grant.requests)
        if grant.requests or grant.after > 0:
            self._news.set()
        elif self._waiting or self.in_flight:
            with suppress(TimeoutError):
                patience = LOOK_AGAIN_SECONDS if self._waiting else SIGN_OF_LIFE_SECONDS
                await asyncio.wait_for(self._news.wait(), patience)

    def _ask(self, report: Report, allowance: Allowance, now: float) -> Grant:
        allowance.take_in(report, self._stated, now)
        caller = allowance.caller(self._name, self.in_flight, bool(self._waiting), now)
        if not self._waiting:
            return Grant(0, 0)
        tokens = (waiter.tokens for waiter in self._waiting if not waiter.turn.done())
        return allowance.grant(caller, tokens, self._stated, now)

    def _let_go(self, requests: int) -> None:
        while requests and self._waiting:
            if not (waiter := self._waiting.popleft()).turn.done():
                waiter.turn.set_result(None)
                self.under_way[Limit.REQUESTS] += 1
                self.under_way[Limit.TOKENS] += waiter.tokens
                requests -= 1
