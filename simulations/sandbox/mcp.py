"""The sandbox as an MCP server. It keeps no session, so any web process can take any request."""

from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Send

from simulations.sandbox.sizes import LARGEST_VALUE, readable
from simulations.sandbox.switchboard import Relay, SandboxRequest
from simulations.spec import as_text


async def serve_mcp(
    relay: Relay, token: str, definitions: list[dict[str, Any]], request: Request, send: Send
) -> None:
    async def list_tools(context: object, parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=d["name"], description=d["description"], input_schema=d["parameters"]
                )
                for d in definitions
            ]
        )

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await relay(SandboxRequest(token, call.name, readable(call.arguments or {})))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=as_text(reply.body))],
            structured_content=reply.body if isinstance(reply.body, dict) else None,
            is_error=reply.status != 200,
        )

    server: Server[Any] = Server("greenroom", on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=LARGEST_VALUE
    )
    async with manager.run():
        await manager.handle_request(request.scope, request.receive, send)
