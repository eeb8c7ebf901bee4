import asyncio
import secrets
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import orjson
from starlette.types import ASGIApp, Receive, Scope, Send

from simulations.sandbox.gateway import Gateway
from simulations.sandbox.switchboard import (
    NO_SUCH_TOKEN,
    PREFIX,
    RELAY_LOST,
    SandboxRequest,
    SandboxResponse,
)
from studio.relay.listening import BROKEN, Subscriber, channel

CHECK_ON_WORKER_SECONDS = 2
SECONDS_TO_CONNECT = 3
LONGEST_WAIT_SECONDS = 700  # more than the slowest fault


def with_gateway(pages: Any) -> ASGIApp:
    gateways: WeakKeyDictionary[object, Gateway] = WeakKeyDictionary()

    def gateway() -> Gateway:
        if (loop := asyncio.get_running_loop()) not in gateways:
            gateways[loop] = Gateway(_Relay().ask)
        return gateways[loop]

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        listening = gateway()
        ours = scope["type"] == "http" and scope["path"].startswith(f"{PREFIX}/")
        await (listening if ours else pages)(scope, receive, send)

    # Workers begin only once a web server listens, and after a restart no request may come to
    # start it. Uvicorn loads this on its loop; with another server, the first request does it.
    with suppress(RuntimeError):
        gateway()
    return application


class _Relay:
    def __init__(self) -> None:
        self._waiting: dict[str, asyncio.Future[SandboxResponse]] = {}
        self._subscriber = Subscriber(lambda: channel("web", secrets.token_hex(8)), self._answered)

    async def ask(self, question: SandboxRequest) -> SandboxResponse:
        number = secrets.token_hex(8)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(SECONDS_TO_CONNECT):
                await self._subscriber.ready.wait()
            return await self._deliver(question, number, answer)
        except BROKEN:
            await self._subscriber.start_afresh()
            return RELAY_LOST
        finally:
            del self._waiting[number]

    async def _deliver(
        self, question: SandboxRequest, number: str, answer: asyncio.Future[SandboxResponse]
    ) -> SandboxResponse:
        redis, reply_to = self._subscriber.redis, self._subscriber.channel
        worker = channel("worker", question.token.partition(".")[0][:64])
        if not await redis.publish(worker, orjson.dumps([reply_to, number, question])):
            return NO_SUCH_TOKEN
        for _ in range(LONGEST_WAIT_SECONDS // CHECK_ON_WORKER_SECONDS):
            await asyncio.wait([answer], timeout=CHECK_ON_WORKER_SECONDS)
            if answer.done():
                return answer.result()
            if not all(count for _, count in await redis.pubsub_numsub(worker, reply_to)):
                break
        return RELAY_LOST

    def _answered(self, message: Any) -> None:
        number, answer = message
        if (waiting := self._waiting.get(number)) and not waiting.done():
            waiting.set_result(SandboxResponse(**answer))
