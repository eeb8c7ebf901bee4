import asyncio
import contextvars
import logging
from collections.abc import Callable
from typing import Any

import orjson
from django.conf import settings
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

log = logging.getLogger(__name__)

BROKEN = (RedisError, OSError)
RECONNECT_SECONDS = 0.3


def channel(role: str, name: str) -> str:
    return f"{settings.CHANNEL_LAYERS['default']['CONFIG']['prefix']}.relay.{role}.{name}"  # type: ignore[index]


class Subscriber:
    """A subscription that is made anew, and counted, whenever it breaks: none is mended unseen."""

    def __init__(self, choose_channel: Callable[[], str], handle: Callable[[Any], None]) -> None:
        self.subscriptions = 0
        self.ready = asyncio.Event()
        self._unsubscribed = asyncio.Event()
        self._unsubscribed.set()
        self._choose_channel = choose_channel
        self._handle = handle
        self._task = asyncio.create_task(self._keep_listening(), context=contextvars.Context())

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def start_afresh(self) -> None:
        """Returns once the old subscription is gone, and so others can tell."""
        self.ready.clear()
        await self._unsubscribed.wait()

    async def _keep_listening(self) -> None:
        # The Redis client can swallow a cancellation, and the loop's end would then wait for ever.
        while not self._task.cancelling():
            try:
                await self._listen()
            except BROKEN as error:
                if self.ready.is_set():
                    log.warning("The sandbox's relay lost Redis: %r", error)
            self.ready.clear()
            self._unsubscribed.set()
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _listen(self) -> None:
        pool = BlockingConnectionPool.from_url(
            settings.REDIS_URL, max_connections=20, timeout=None, retry=Retry(NoBackoff(), 0)
        )
        async with Redis.from_pool(pool) as redis, redis.pubsub() as subscription:
            self.redis, self.channel = redis, self._choose_channel()
            await subscription.subscribe(self.channel)
            if not await subscription.get_message(timeout=10):
                raise TimeoutError
            self.subscriptions += 1
            self._unsubscribed.clear()
            self.ready.set()
            while self.ready.is_set() and not self._task.cancelling():
                message = await subscription.get_message(timeout=0.5)
                if message and message["type"] == "message":
                    self._handle(orjson.loads(message["data"]))
