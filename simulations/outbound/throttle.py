"""Keeps to an endpoint's limits, and sends again only what it refused unread."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from simulations.clock import Clock
from simulations.errors import Broke, Halt, Unsent
from simulations.outbound.allowance import AllowanceStore, KeptHere, Limit
from simulations.outbound.client import Response
from simulations.outbound.limit_headers import announced, retry_after
from simulations.outbound.pacer import Pacer
from simulations.spending import BYTES_PER_TOKEN, tokens_of

T = TypeVar("T")

LONGEST_WAIT = 300
MOST_PAUSES = 8  # in a row, with nothing accepted in between
RECONNECT_AFTER = (0.25, 1.0)
WAIT_OUT_A_RESTART = (2, 4, 8, 15, 30)  # after those, for an endpoint that has answered before
SPENT_QUOTA = (b"insufficient_quota", b"billing_hard_limit", b"budget_exceeded")


class Throttle:
    """Requests go straight out until a limit is stated, or the endpoint shows that it has one."""

    def __init__(
        self, clock: Clock, stated: Mapping[Limit, float] = {}, keeper: AllowanceStore | None = None
    ) -> None:
        self.answers = 0
        self._clock = clock
        self._pacer = Pacer(keeper or KeptHere(clock), stated, clock)
        self._paced = bool(stated)
        self._counts_tokens = Limit.TOKENS in stated
        self._usual_surplus = 0.0  # of the tokens that a request uses over what its size suggests
        self._share_refused = 0.0
        self._pauses = 0

    async def send(self, request: Callable[[], Awaitable[T]], size: int = 0) -> T:
        """Anything but a `Response`, such as an open stream, means that it was accepted."""
        failures, answers = 0, self.answers
        while True:
            try:
                response = await (self._send_paced(request, size) if self._paced else request())
            except Unsent as error:
                await self._wait_to_reconnect(
                    error, failures, others_got_through=self.answers > answers
                )
                failures, answers = failures + 1, self.answers
                continue
            self.answers += 1
            if isinstance(response, Response):
                _raise_if_shut_out(response)
                self._read_limits(response)
                if response.status == 429:
                    await self._clock.sleep(self._note_refusal(response))
                    continue
            self._pauses = 0
            self._share_refused *= 31 / 32
            return response

    async def _send_paced(self, request: Callable[[], Awaitable[T]], size: int) -> T:
        reckoned = max(1, size / BYTES_PER_TOKEN + self._usual_surplus)
        await self._pacer.enter(reckoned)
        try:
            response = await request()
            if self._counts_tokens and isinstance(response, Response):
                self._count_tokens(response, size, reckoned)
            return response
        finally:
            self._pacer.leave(reckoned)

    async def _wait_to_reconnect(
        self, error: Unsent, failures: int, others_got_through: bool
    ) -> None:
        delays = (*RECONNECT_AFTER, *(WAIT_OUT_A_RESTART if self.answers else ()))
        if failures >= len(delays):
            raise error if others_got_through else Halt(str(error))
        await self._clock.sleep(delays[failures])

    def _count_tokens(self, response: Response, size: int, reckoned: float) -> None:
        used = 0
        if response.ok:
            with suppress(Broke):
                used = sum(tokens_of(response.json(), size, len(response.body)))
                self._usual_surplus += (used - size / BYTES_PER_TOKEN - self._usual_surplus) / 8
        self._pacer.report.tokens_over += used - reckoned

    def _read_limits(self, response: Response) -> None:
        """The first half of an announced limit may go at any pace, so a small run never waits."""
        for limit, whole, left in announced(response.headers):
            self._paced |= left < whole / 2
            self._counts_tokens |= limit == Limit.TOKENS
            report = self._pacer.report
            report.announced[limit] = whole
            report.spare[limit] = left - whole / 2 - self._pacer.under_way[limit]

    def _note_refusal(self, response: Response) -> float:
        """Returns how long to wait."""
        now, pacer = self._clock.now(), self._pacer
        self._pauses += now >= pacer.resume_at  # refusals of requests sent together count as one
        # Short hints alone would use up the pauses before a limit for each minute had lifted.
        wait: float = max(0.25 * 2**self._pauses, retry_after(response.headers) or 0)
        if self._pauses >= MOST_PAUSES or wait > LONGEST_WAIT:
            raise Halt(f"It keeps refusing requests as too many. {response.complaint()}")
        self._share_refused += (1 - self._share_refused) / 32
        self._paced = True
        pacer.resume_at = max(pacer.resume_at, now + wait)
        pacer.report.refusals += 1
        pacer.report.share_refused = self._share_refused
        pacer.attend()
        return wait


def _raise_if_shut_out(response: Response) -> None:
    if response.status == 401:
        raise Halt(f"It refused the key or sign-in. {response.complaint()}")
    spent = response.status == 429 and any(word in response.body for word in SPENT_QUOTA)
    if spent or response.status == 402:
        raise Halt(f"Its quota is spent. {response.complaint()}")
