"""The loop that keeps a lane's conversations going, for every run at once."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections

from studio.hosting import logs
from studio.outbound import studio_facilities
from studio.playing import leases
from studio.playing.desk import Claim, Desk
from studio.playing.person import Person
from studio.playing.stopped_judging import or_as_before
from studio.playing.writing import Checkpoint, write
from studio.relay import RelayedSwitchboard
from studio.runs.feed import Announcer, feed_of
from studio.runs.lanes import Lane
from studio.runs.models import State

T = TypeVar("T")
log = logging.getLogger(__name__)

FLUSH_SECONDS = 0.1
GATHER_SECONDS = 0.02  # once one has ended, for others to share its write and its claim
LOOK_AROUND_SECONDS = 0.3  # for runs that are new, or in which another worker has made room


class LaneLoop:
    def __init__(self, lane: Lane, shutting_down: threading.Event) -> None:
        self._lane = lane
        self._shutting_down = shutting_down
        self._database = ThreadPoolExecutor(1, f"greenroom-{lane}")
        self._held: dict[UUID, tuple[Claim, asyncio.Task[None]]] = {}
        self._changed: set[UUID] = set()
        self._announcer = Announcer()
        self._under_way = 0
        self._slot_freed, self._all_over = asyncio.Event(), asyncio.Event()
        self._renewed_at = self._looked_around_at = time.monotonic()

    async def play(self) -> None:
        """Returns when there is nothing left that this worker can claim."""
        async with RelayedSwitchboard() as switchboard, studio_facilities(switchboard) as shared:
            self._desk = Desk(self._lane, shared)
            try:
                while not self._shutting_down.is_set() and await self._step():
                    await self._until_there_is_work()
            finally:
                await self._hand_back()

    async def _until_there_is_work(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(FLUSH_SECONDS):
                await self._slot_freed.wait()
            async with asyncio.timeout(GATHER_SECONDS):
                await self._all_over.wait()

    async def _step(self) -> bool:
        self._slot_freed.clear()
        try:
            await self._claim(await self._flush())
        except DatabaseError as error:  # nothing is lost: what was not written is written later
            log.warning("The database cannot be written to: %s", type(error).__name__)
            await self._in_thread(connections.close_all)
            await asyncio.sleep(1)
        return bool(self._held)

    async def _flush(self) -> set[int]:
        """Returns the runs in which conversations finished."""
        renewing = time.monotonic() - self._renewed_at > settings.LEASE_SECONDS / 4
        taken, self._changed = set(self._held) if renewing else self._changed, set()
        batch = [_checkpoint(self._held[pk][0]) for pk in taken if pk in self._held]
        try:
            written = (
                await self._in_thread(write, batch, self._desk.lease, renewing) if batch else ()
            )
        except DatabaseError:
            self._changed |= taken
            raise
        if renewing:
            self._renewed_at = time.monotonic()
        over = [p.row for p in batch if p.state == State.DONE or p.row.pk not in written]
        for row in over:
            self._drop(row.pk)
        for checkpoint in batch:
            self._announcer.add(
                feed_of(checkpoint.row.run_id, checkpoint.row.pk), checkpoint.row.pk
            )
        return {row.run_id for row in over if row.run_id}

    async def _claim(self, freed: set[int]) -> None:
        look_around = time.monotonic() - self._looked_around_at > LOOK_AROUND_SECONDS
        if look_around := look_around or not self._held:
            self._looked_around_at = time.monotonic()
        room = self._lane.capacity - len(self._held)
        news = await self._in_thread(self._desk.catch_up, room, None if look_around else freed)
        for engine, because in news.stops:
            engine.stop(because)
        for claim in news.claims:
            self._drop(claim.row.pk)  # it may be one whose lease this very worker let lapse
            self._start(claim)
        for pk, typed in news.typed.items():
            if pk in self._held and isinstance(person := self._held[pk][0].attempt.person, Person):
                person.has_typed(typed)

    def _start(self, claim: Claim) -> None:
        task = asyncio.create_task(self._carry_out(claim))
        task.add_done_callback(self._note_end)
        self._held[claim.row.pk] = claim, task
        self._under_way += 1
        self._all_over.clear()

    def _note_end(self, _: object) -> None:
        self._under_way -= 1
        self._slot_freed.set()
        if not self._under_way:
            self._all_over.set()

    async def _carry_out(self, claim: Claim) -> None:
        row = claim.row
        with logs.about(workspace=row.workspace_id, run=row.run_id, conversation=row.pk):
            try:
                await self._play_and_judge(claim)
            except Exception:  # or its lease would be renewed for ever, and its run never end
                log.exception("A conversation is left for the sweep")
                self._held.pop(row.pk, None)

    async def _play_and_judge(self, claim: Claim) -> None:
        def changed(*_: object) -> None:
            self._changed.add(claim.row.pk)

        if claim.state == State.PLAYING:
            await claim.engine.play(claim.attempt, changed)
            claim.state = State.JUDGING
            changed()
        await claim.engine.judge(claim.attempt)
        if claim.row.outcome and claim.engine.stopped_because is not None:
            claim.attempt.judging = await self._in_thread(
                or_as_before, claim.row, claim.attempt.judging
            )
        claim.state = State.DONE
        changed()

    def _drop(self, pk: UUID) -> None:
        if held := self._held.pop(pk, None):
            held[1].cancel()

    async def _hand_back(self) -> None:
        """So that the next worker need not wait for the leases to run out."""
        tasks = [task for _, task in self._held.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        with suppress(DatabaseError):
            await self._flush()
            await self._in_thread(leases.give_back, list(self._held), self._desk.lease)
        await self._announcer.finish()
        await self._in_thread(connections.close_all)
        self._database.shutdown()

    async def _in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._database, work, *arguments)


def _checkpoint(claim: Claim) -> Checkpoint:
    first_judging = claim.row.run_id is not None and not claim.row.outcome
    may_replace = first_judging and claim.engine.stopped_because is None
    replaced = claim.state == State.DONE and may_replace and claim.attempt.needs_replacing
    transcript = replace(claim.attempt.transcript, turns=list(claim.attempt.transcript.turns))
    return Checkpoint(
        claim.row, transcript, claim.attempt.judging, claim.state, replaced, claim.attempt.spending
    )
