"""The official A2A SDK's client, held to the guard and to the host that the user gave."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

import httpx2
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.client.card_resolver import parse_agent_card
from a2a.types import AgentCard
from yarl import URL

from simulations.agents.a2a import A2AAgent
from simulations.agents.line import Line
from simulations.errors import Broke, Halt
from simulations.outbound.client import Incoming, Request
from simulations.secrets import origin_of

CARD = "/.well-known/agent-card.json"
BINDINGS = ["JSONRPC", "HTTP+JSON"]
_PROTOCOL_HEADERS = ("accept", "content-type", "a2a-version")


@contextmanager
def blamed_on_agent(what: str) -> Iterator[None]:
    """The SDK raises errors of many kinds at what it cannot read: its own, protobuf's, Python's."""
    try:
        yield
    except Broke:
        raise
    except Exception as error:
        raise Broke(f"{what}: {str(error) or type(error).__name__}") from None


async def client_for(agent: A2AAgent, line: Line) -> Client:
    request = agent.request(line, agent.values(line))
    card = await _card(request, line)
    with blamed_on_agent("Its agent card cannot be used"):
        _keep_to_host(card, agent)
        config = ClientConfig(
            streaming=agent.stream,
            httpx_client=httpx2.AsyncClient(transport=_Transport(request, line), trust_env=False),
            supported_protocol_bindings=BINDINGS,
        )
        return ClientFactory(config).create(card)


async def _card(request: Request, line: Line) -> AgentCard:
    url = URL(request.url)
    paths = [url.path] if url.path.endswith(".json") else [url.path.rstrip("/") + CARD, CARD]
    for path in dict.fromkeys(paths):
        place = str(url.with_path(path, keep_query=True))
        response = await line.request(
            replace(request, url=place, method="GET", purpose="Agent card")
        )
        if response.status not in (404, 405):
            break
    if not response.ok:
        raise Broke(f"No agent card was found at {path}. {response.complaint()}")
    with blamed_on_agent("Its agent card cannot be read"):
        return parse_agent_card(response.json())


def _keep_to_host(card: AgentCard, agent: A2AAgent) -> None:
    """Neither a secret nor a conversation goes to a host that only the card names."""
    origin = origin_of(agent.url)
    usable = [copy(way) for way in card.supported_interfaces if way.protocol_binding in BINDINGS]
    if not usable:
        raise Halt("Its agent card offers neither JSON-RPC nor HTTP+JSON.")
    for way in usable:
        if not (url := URL(way.url)).absolute or agent.keeps_host:
            way.url = str(URL(origin).with_path(url.path).with_query(url.query))
    here = [way for way in usable if origin_of(way.url) == origin]
    if not here:
        raise Halt(
            f"Its agent card sends messages to {origin_of(usable[0].url)}, not to {origin}. Give "
            "that address, or choose “Use this host, whatever its card says”."
        )
    del card.supported_interfaces[:]
    card.supported_interfaces.extend(here)


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, usual: Request, line: Line) -> None:
        self._usual = usual
        self._line = line

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        usual = self._usual
        url = URL(str(request.url)).update_query(URL(usual.url).query)
        if origin_of(str(url)) != origin_of(usual.url):
            raise Halt(f"Its messages would go to {url.origin()}, which is not its address.")
        own = {name: value for name in _PROTOCOL_HEADERS if (value := request.headers.get(name))}
        incoming = await self._line.stream(
            replace(
                usual,
                url=str(url),
                method=request.method,
                body=request.content,
                headers={**own, **usual.headers},
            )
        )
        headers = {"content-type": incoming.media_type}
        return httpx2.Response(incoming.status, headers=headers, stream=_Body(incoming))


class _Body(httpx2.AsyncByteStream):
    def __init__(self, incoming: Incoming) -> None:
        self._incoming = incoming

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._incoming.chunks():
            yield chunk

    async def aclose(self) -> None:
        self._incoming.close()
