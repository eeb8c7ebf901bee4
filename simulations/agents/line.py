"""The way to an agent, for one conversation."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from aiohttp import CookieJar
from pydantic import JsonValue

from simulations.briefs import Brief
from simulations.clock import Clock
from simulations.errors import Broke
from simulations.facilities import Facilities
from simulations.outbound.client import Incoming, Outbound, Request, Response
from simulations.outbound.sockets import Socket
from simulations.outbound.throttle import Throttle
from simulations.sandbox.session import Session
from simulations.sandbox.spec import Sandbox
from simulations.sandbox.switchboard import TOKEN_HEADER, URL_HEADER
from simulations.secrets import Vault

T = TypeVar("T")


@dataclass
class Line:
    """What a connection is given: the way out, and what is particular to its conversation."""

    outbound: Outbound
    vault: Vault
    throttle: Throttle
    clock: Clock
    sandbox: Session
    conversation_id: str  # a new one for each visit
    channel: str = "chat"
    agent_knows: Mapping[str, JsonValue] = field(default_factory=dict)
    internal_notes: Sequence[str] = ()
    sandbox_url: str = ""  # these two are set for an agent that calls the sandbox itself
    sandbox_token: str = ""
    opening: dict[str, JsonValue] = field(default_factory=dict)  # stored, so never a secret
    kept_secrets: dict[str, str] = field(default_factory=dict, repr=False)
    agents_id: JsonValue = None  # of this visit, where the agent gives one of its own
    held_up: float = 0  # seconds spent waiting on a rate limit, which are not the agent's latency

    @classmethod
    def to(
        cls,
        sandbox: Sandbox,
        brief: Brief,
        shared: Facilities,
        vault: Vault,
        throttle: Throttle,
        conversation_id: str,
    ) -> Self:
        """A line for one conversation, with a fresh view of the sandbox."""
        session = Session(sandbox, shared.scripts, shared.clock, brief.records, brief.faults)
        line = cls(shared.outbound, vault, throttle, shared.clock, session, conversation_id)
        line.agent_knows = brief.agent_knows  # so that an opening request can say who signs in
        return line

    @cached_property
    def cookies(self) -> CookieJar:
        return CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" only admits hosts given by IP

    async def request(self, request: Request) -> Response:
        return await self.deliver(request, self.outbound.send)

    async def stream(self, request: Request) -> Incoming:
        """A reply with a good status, to be read as it comes."""

        async def begin(request: Request) -> Incoming | Response:
            incoming = await self.outbound.begin(request)
            return incoming if incoming.status < 300 else await incoming.whole()

        if isinstance(reply := await self.deliver(request, begin), Response):
            raise Broke(reply.complaint())
        return reply

    async def deliver(self, request: Request, send: Callable[[Request], Awaitable[T]]) -> T:
        """Sent again only if refused unread: after a timeout or a 5xx, it may have acted."""
        since = self.clock.now()
        request = replace(request, headers={**self.sandbox_headers(), **request.headers})

        async def attempt() -> T:
            nonlocal since
            self.held_up += self.clock.now() - since
            since = self.clock.now()
            return await send(request)

        return await self.throttle.send(attempt)

    async def open_socket(self, handshake: Request) -> Socket:
        if isinstance(opened := await self.deliver(handshake, self.outbound.upgrade), Response):
            raise Broke(f"It did not open a WebSocket. {opened.complaint()}")
        return Socket(opened, handshake, self.outbound)

    def sandbox_headers(self) -> dict[str, str]:
        headers = {URL_HEADER: self.sandbox_url, TOKEN_HEADER: self.sandbox_token}
        return headers if self.sandbox_token else {}

    def values(self) -> dict[str, Any]:
        return {
            "conversation_id": self.conversation_id,
            "channel": self.channel,
            "agent_knows": dict(self.agent_knows),
            "internal_notes": list(self.internal_notes),
            "opening": self.opening,
            "sandbox": {
                "url": self.sandbox_url,
                "token": self.sandbox_token,
                "tools_url": f"{self.sandbox_url}/t/{self.sandbox_token}/tools",
                "mcp_url": f"{self.sandbox_url}/t/{self.sandbox_token}/mcp",
                "now": self.sandbox.now.isoformat(),
            },
        }
