"""Endpoints' allowances, kept in Redis so that their limits hold across all workers."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakSet

from django.conf import settings
from pydantic import TypeAdapter
from redis import RedisError, WatchError
from redis.asyncio import Redis

from simulations.outbound.allowance import Allowance, AllowanceStore, Limit
from simulations.spec import digest
from studio.hosting import presence
from studio.workspaces.scope import current_workspace_id

T = TypeVar("T")
log = logging.getLogger(__name__)

FORGET_SECONDS = 600
RECENT_SECONDS = 3
_ALLOWANCE = TypeAdapter(Allowance)


def key_of(endpoint: str) -> str:
    """Each workspace has its own, or one could hold another back by stating a low limit."""
    return f"greenroom:allowance:{current_workspace_id()}:{digest(endpoint)}"


@dataclass(frozen=True)
class KeptInRedis:
    redis: Redis
    key: str
    callers: WeakSet[asyncio.Task[Any]]

    async def change(self, edit: Callable[[Allowance, float], T]) -> T:
        """While Redis is away nothing is sent, since nobody knows what the others send."""
        if task := asyncio.current_task():
            self.callers.add(task)
        while True:
            try:
                return await self._change_once(edit)
            except WatchError:
                pass
            except (RedisError, OSError) as error:
                log.warning("Requests that have a limit wait for Redis: %r", error)
                await asyncio.sleep(1)

    async def _change_once(self, edit: Callable[[Allowance, float], T]) -> T:
        async with self.redis.pipeline() as step:
            await step.watch(self.key)
            allowance = _read(await step.get(self.key))
            result = edit(allowance, _seconds(await step.time()))
            step.multi()  # type: ignore[no-untyped-call]
            step.set(self.key, _ALLOWANCE.dump_json(allowance), ex=FORGET_SECONDS)
            await step.execute()
        return result


@asynccontextmanager
async def keepers() -> AsyncIterator[Callable[[str], AllowanceStore]]:
    callers: WeakSet[asyncio.Task[Any]] = WeakSet()
    async with Redis.from_url(settings.REDIS_URL) as redis:
        yield lambda endpoint: KeptInRedis(redis, key_of(endpoint), callers)
        if callers:  # which have yet to say that their places are free
            await asyncio.wait(callers, timeout=1)


def holding_back(endpoints: Sequence[str]) -> list[Limit | None]:
    """For each, the limit that requests are waiting on just now."""
    try:
        with presence.connect(settings.REDIS_URL) as redis:
            time, stored = redis.pipeline().time().mget(list(map(key_of, endpoints))).execute()
    except RedisError:
        return [None] * len(endpoints)
    lately = _seconds(time) - RECENT_SECONDS
    return [a.held_back_by if a.held_back_until > lately else None for a in map(_read, stored)]


def _read(stored: bytes | str | None) -> Allowance:
    return _ALLOWANCE.validate_json(stored) if stored else Allowance()


def _seconds(time: Any) -> float:
    return float(time[0] + time[1] / 1e6)
