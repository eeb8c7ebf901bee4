"""One call of a tool, on a view of the records that is then thrown away."""

from dataclasses import dataclass
from typing import Any

import orjson

from simulations.clock import RealClock
from simulations.sandbox.scripts import ScriptRunner
from simulations.sandbox.session import Session
from simulations.sandbox.spec import Sandbox
from studio.run_pages.sandbox_table import Row, sandbox_table


@dataclass(frozen=True)
class Tried:
    reply: str
    refusal: str
    problem: str  # a fault of the tool's own, such as its script's error
    changes: list[Row]


async def try_tool(
    sandbox: Sandbox, name: str, arguments: dict[str, Any], agent_knows: dict[str, Any]
) -> Tried:
    async with ScriptRunner() as scripts:
        session = Session(sandbox, scripts, RealClock())
        session.agent_knows = agent_knows
        call = await session.call(name, arguments)
    refusal = call.result["error"] if call.status != "ok" and isinstance(call.result, dict) else ""
    reply = orjson.dumps(call.result, option=orjson.OPT_INDENT_2).decode()
    return Tried(reply, str(refusal), session.problem, sandbox_table(session.changes(), []))
