"""Tools that call the team's own API in place of the sandbox."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import orjson
from pydantic import JsonValue

from simulations.agents.line import Line
from simulations.agents.requests import filled_request, revealed, revealed_headers
from simulations.errors import Broke, Halt
from simulations.spec import digest
from simulations.studio_agent.settings import LiveTool
from simulations.transcript import ToolCall

NO_ANSWER = "It gave no answer, and may have acted all the same. Check before you try again."


class LiveTools:
    def __init__(self, tools: Sequence[LiveTool], line: Line, timeout: float) -> None:
        self.tools = {tool.tool: tool for tool in tools}
        self._line = line
        self._timeout = timeout
        self._answered: Counter[str] = Counter()

    async def call(self, name: str, arguments: dict[str, JsonValue]) -> ToolCall:
        """A call that is repeated because it got no clear answer keeps its idempotency key."""
        tool, line = self.tools[name], self._line
        asked = digest([line.conversation_id, name, arguments])
        headers = revealed_headers(tool.headers, line.vault, tool.url)
        values = {"secrets": revealed(tool.secrets, line.vault, tool.url)}
        headers["Idempotency-Key"] = f"{asked[:40]}-{self._answered[asked]}"
        try:
            request = filled_request(tool.url, headers, values, timeout=self._timeout)
            response = await line.outbound.send(replace(request, body=orjson.dumps(arguments)))
        except Halt:
            raise
        except Broke:
            return ToolCall(name, arguments, {"error": NO_ANSWER}, "error", live=True)
        if response.status >= 500:
            return ToolCall(name, arguments, {"error": NO_ANSWER}, "error", live=True)
        self._answered[asked] += 1
        result: JsonValue = response.text
        with suppress(Broke):
            result = response.json()
        result = line.vault.scrub(result)  # the model would otherwise read an echoed key
        if response.ok:
            return ToolCall(name, arguments, result, live=True)
        return ToolCall(name, arguments, {"error": result}, "refused", live=True)
