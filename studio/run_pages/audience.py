"""Those who watch one feed in this process. They are checked together, and share what is drawn."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast
from uuid import UUID

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.core.exceptions import ObjectDoesNotExist

from studio.run_pages.readers import Reader, ShutOut, still_members
from studio.workspaces.models import Member
from studio.workspaces.scope import inside

T = TypeVar("T")

LONGEST_REST = 2


@dataclass(frozen=True, eq=False)
class Pace:
    """The rest after a drawing. What is dear is drawn less often, which leaves the CPU to runs."""

    least_rest: float
    rest_for_each_second: float

    def rest_after(self, seconds: float) -> float:
        return min(LONGEST_REST, max(self.least_rest, self.rest_for_each_second * seconds))


class Drawing:
    """One round for the whole audience. Nothing of it is kept for the next."""

    def __init__(self, conversations: set[UUID]) -> None:
        self.conversations = conversations  # all that it draws, so that one query can read them
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The key must hold all that the result depends on, other than the rows."""
        if key not in self._made:
            self._made[key] = make()
        return cast(T, self._made[key])


@dataclass(eq=False)
class Seat:
    reader: Reader
    draw: Callable[[Member, Drawing], str]
    conversation: UUID | None  # of a run's feed, it then follows only this one
    stale: asyncio.Event = field(default_factory=asyncio.Event)


class Audience:
    def __init__(self, feed: str, pace: Pace) -> None:
        self.seats: set[Seat] = set()
        self._pace = pace
        self._waiting: dict[Seat, asyncio.Future[str | Exception]] = {}
        self._asked = asyncio.Event()
        self.task = asyncio.create_task(self._serve(feed))

    async def drawn_for(self, seat: Seat) -> str:
        """From the next drawing. A slow reader asks less often, and so holds up nobody."""
        answer = self._waiting[seat] = asyncio.Future[str | Exception]()
        self._asked.set()
        either: list[asyncio.Future[Any]] = [answer, self.task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            await self.task  # raises what ended it
        if isinstance(html := answer.result(), Exception):
            raise html
        return html

    async def _serve(self, feed: str) -> None:
        layer = get_channel_layer()
        assert layer
        channel = await layer.new_channel()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._listen(lambda: layer.receive(channel)))
                await layer.group_add(feed, channel)  # first, or a change could fall between
                await self._paint()
        finally:
            await layer.group_discard(feed, channel)

    async def _listen(self, receive: Callable[[], Any]) -> None:
        while True:
            changed = set((await receive())["conversations"])
            for seat in self.seats:
                if not changed or not seat.conversation or seat.conversation.hex in changed:
                    seat.stale.set()

    async def _paint(self) -> None:
        while await self._asked.wait():
            self._asked.clear()
            waiting = {seat: answer for seat, answer in self._waiting.items() if seat in self.seats}
            self._waiting = {}
            for seat in waiting:
                seat.stale.clear()
            began = time.monotonic()
            drawn = await database_sync_to_async(_draw, thread_sensitive=False)(list(waiting))
            for answer, html in zip(waiting.values(), drawn, strict=True):
                answer.set_result(html)
            await asyncio.sleep(self._pace.rest_after(time.monotonic() - began))


def _draw(seats: list[Seat]) -> list[str | Exception]:
    members = still_members([seat.reader for seat in seats])
    drawing = Drawing({seat.conversation for seat in seats if seat.conversation})

    def drawn_for(seat: Seat) -> str | Exception:
        if (member := members.get(seat.reader)) is None:
            return ShutOut()
        try:
            with inside(member.workspace_id):
                return seat.draw(member, drawing)
        except ObjectDoesNotExist:
            return ShutOut()
        except Exception as error:  # which ends this reader's socket, and no other's
            return error

    return list(map(drawn_for, seats))


_audiences: dict[tuple[str, Pace], Audience] = {}


@asynccontextmanager
async def seated(seat: Seat, feed: str, pace: Pace) -> AsyncIterator[Audience]:
    """A feed belongs to one workspace, so an audience does too."""
    audience = _audiences.get((feed, pace))
    if audience is None or audience.task.done():
        audience = _audiences[feed, pace] = Audience(feed, pace)
    audience.seats.add(seat)
    try:
        yield audience
    finally:
        audience.seats.remove(seat)
        if not audience.seats:
            if _audiences.get((feed, pace)) is audience:
                del _audiences[feed, pace]
            audience.task.cancel()
            await asyncio.gather(audience.task, return_exceptions=True)
