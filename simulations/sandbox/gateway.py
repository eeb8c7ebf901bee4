"""The address at which agents call the sandbox, by plain HTTP or by MCP.

    GET  /sandbox/tools          the tools' definitions
    POST /sandbox/tools/NAME     a call, with its arguments as the JSON body
    POST /sandbox/mcp            MCP over streamable HTTP

The conversation's token goes in a header, or in the path: /sandbox/t/TOKEN/tools.
"""

import re

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from simulations.sandbox.sizes import LARGEST_VALUE, readable
from simulations.sandbox.switchboard import (
    PREFIX,
    TOKEN_HEADER,
    Relay,
    SandboxRequest,
    SandboxResponse,
)

_ROUTE = re.compile(
    rf"{PREFIX}(?:/t/(?P<token>[^/]+))?/(?:(?P<mcp>mcp)|tools(?:/(?P<tool>[^/]+))?)/?"
)


class Gateway:
    """An ASGI app. `relay` takes each question to whoever holds its conversation."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        route = _ROUTE.fullmatch(scope["path"])
        token = (route and route["token"]) or _token_in(request)
        if route is None:
            reply = SandboxResponse(404, {"error": f"There are {PREFIX}/tools and {PREFIX}/mcp."})
        elif request.method != ("POST" if route["mcp"] or route["tool"] else "GET"):
            reply = SandboxResponse(
                405, {"error": "List the tools with GET, and call one with POST."}
            )
        elif route["tool"]:
            reply = await self._call(request, token, route["tool"])
        else:
            reply = await self._relay(SandboxRequest(token))
            if route["mcp"] and reply.status == 200:
                from simulations.sandbox.mcp import serve_mcp  # half a second to import

                return await serve_mcp(self._relay, token, reply.body["tools"], request, send)
        response = Response(orjson.dumps(reply.body), reply.status, media_type="application/json")
        return await response(scope, receive, send)

    async def _call(self, request: Request, token: str, tool: str) -> SandboxResponse:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_VALUE:  # it is refused, but still counts as an attempt
                    return await self._relay(SandboxRequest(token, tool, None))
            arguments = orjson.loads(body or b"{}")
        except ClientDisconnect:
            return SandboxResponse(400, {"error": "The call was cut off."})
        except orjson.JSONDecodeError:
            arguments = None
        return await self._relay(SandboxRequest(token, tool, readable(arguments)))


def _token_in(request: Request) -> str:
    bearer = request.headers.get("Authorization", "").rpartition(" ")[2]
    return request.headers.get(TOKEN_HEADER) or bearer
