"""Which token opens which conversation's sandbox."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from simulations.errors import Broke
from simulations.sandbox.session import Session

PREFIX = "/sandbox"
TOKEN_HEADER = "X-Greenroom-Sandbox-Token"
URL_HEADER = "X-Greenroom-Sandbox-Url"
_STATUS = {"ok": 200, "refused": 400, "error": 503, "timed_out": 504}


@dataclass(frozen=True, slots=True)
class SandboxRequest:
    """A call, or with no tool named, a request for the definitions."""

    token: str
    tool: str | None = None
    arguments: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class SandboxResponse:
    status: int
    body: Any


Relay = Callable[[SandboxRequest], Awaitable[SandboxResponse]]

NO_SUCH_TOKEN = SandboxResponse(
    401, {"error": "This token is not that of a conversation under way."}
)
RELAY_LOST = SandboxResponse(
    502, {"error": "Greenroom could not reach this conversation's sandbox."}
)


def gateway_url(address: str) -> str:
    return address.rstrip("/").removesuffix(PREFIX) + PREFIX


class Switchboard:
    """Enough where the gateway runs in this same process. A studio's worker extends it."""

    def __init__(self, url: str = "", token_prefix: str = "") -> None:
        self.url = url
        self._token_prefix = token_prefix
        self._sessions: dict[str, Session] = {}

    @asynccontextmanager
    async def open(self, session: Session) -> AsyncIterator[str]:
        """A token for this session, which works until the block ends."""
        token = self._token_prefix + secrets.token_urlsafe(24)
        self._sessions[token] = session
        try:
            yield token
        finally:
            del self._sessions[token]
        await session.settle()  # an agent need not wait for its calls, and they still count
        if session.problem:
            raise Broke(session.problem)

    async def answer(self, question: SandboxRequest) -> SandboxResponse:
        if (session := self._sessions.get(question.token)) is None:
            return NO_SUCH_TOKEN
        if question.tool is None:
            return SandboxResponse(200, {"tools": session.definitions()})
        call = await session.call(question.tool, question.arguments)
        return SandboxResponse(_STATUS[call.status], call.result)
