import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

import orjson
from django.conf import settings

from simulations.errors import Broke
from simulations.sandbox.session import Session
from simulations.sandbox.switchboard import SandboxRequest, Switchboard, gateway_url
from studio.relay.listening import BROKEN, Subscriber, channel

SECONDS_TO_WAIT = 20
LOST = (
    "The agent's calls may not have reached the sandbox, because Greenroom's web server or Redis "
    "was away."
)


class RelayedSwitchboard(Switchboard):
    def __init__(self) -> None:
        self._name = secrets.token_hex(8)
        super().__init__(gateway_url(settings.SANDBOX_URL), f"{self._name}.")
        self._subscriber: Subscriber | None = None  # most agents never need one
        self._answering: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        for task in self._answering:
            task.cancel()
        if self._subscriber:
            await self._subscriber.close()

    @asynccontextmanager
    async def open(self, session: Session) -> AsyncIterator[str]:
        before = await self._wait_for_links()
        async with super().open(session) as token:
            yield token
        if not before <= await self._links():
            raise Broke(LOST)

    async def _wait_for_links(self) -> set[object]:
        waited = 0.0
        while not (links := await self._links()):
            if waited > SECONDS_TO_WAIT:
                raise Broke(LOST)
            pause = min(1, 0.02 + waited / 2)  # thousands of conversations may be asking
            await asyncio.sleep(pause)
            waited += pause
        return links

    async def _links(self) -> set[object]:
        """The subscriptions that calls depend on, or none if a call could not arrive now."""
        if self._subscriber is None:
            self._subscriber = Subscriber(lambda: channel("worker", self._name), self._asked)
        subscriber = self._subscriber
        with suppress(*BROKEN):
            if subscriber.ready.is_set():
                names: Any = await subscriber.redis.pubsub_channels(channel("*", "*"))
                webs = {name for name in names if name.startswith(channel("web", "").encode())}
                if webs and subscriber.channel.encode() in names and subscriber.ready.is_set():
                    return {*webs, subscriber.subscriptions}
        return set()

    def _asked(self, message: Any) -> None:
        task = asyncio.create_task(self._reply(*message))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def _reply(self, reply_to: str, number: str, question: dict[str, Any]) -> None:
        assert self._subscriber
        answer = await self.answer(SandboxRequest(**question))
        try:
            await self._subscriber.redis.publish(reply_to, orjson.dumps([number, answer]))
        except BROKEN:
            await self._subscriber.start_afresh()
