"""Agents that call the sandbox themselves, by HTTP and by MCP."""

import asyncio
import json
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from aiohttp.test_utils import TestServer
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from judging.engine import Engine
from judging.local_run import LocalRun
from judging.report import report_of
from judging.yaml_text import YamlDocument
from simulations.facilities import facilities
from simulations.outbound.guard import Guard
from simulations.sandbox import scripts, session
from simulations.sandbox.session import Session
from simulations.sandbox.spec import Sandbox
from simulations.sandbox.switchboard import TOKEN_HEADER, URL_HEADER, Switchboard, gateway_url
from simulations.sandbox.tools.changing import Update
from simulations.secrets import Vault
from studio.cli.gateway import serving
from studio.hosting import network
from studio.sample.agent import create_app
from tests.engine.shop import (
    CANCEL,
    LOOK,
    NOTHING_ELSE,
    ONE_REFUND,
    ORDERS,
    REFUND,
    by_http,
    fetch,
    shop,
    use,
)
from tests.engine.stage import DEPOT, FakeClock, results, said, scripted, suite_of
from tests.hosting.environment import clean_environment
from tests.hosting.launching import CHECKOUT, GREENROOM
from tests.stand_in import AGENT_SAYS, Reply, call

EXAMPLE = CHECKOUT / "docs/examples/returns.yaml"
ENDLESS = {"name": "endless", "script": "while True: pass"}


@pytest.fixture
async def shared():
    listener = socket.create_server(("127.0.0.1", 0))
    board = Switchboard(gateway_url(network.local_url(listener)))
    async with (
        facilities(Guard(allow_private=True), board, FakeClock()) as shared,
        serving(board, listener),
    ):
        yield shared


@pytest.fixture
def new_session(shared):
    return lambda: Session(Sandbox.model_validate(shop()), shared.scripts, shared.clock)


async def played(data, shared):
    run = LocalRun(Engine(suite_of(data), shared, Vault()))
    await run.play(1)
    return report_of(run.results())["conversations"]


@pytest.fixture
def play(stage, shared):
    async def play(*scenarios, tools=(), **agent):
        agent = stage.server.http_agent(calls_sandbox=True, **agent)
        named = [scenario | {"name": str(number)} for number, scenario in enumerate(scenarios)]
        return await played(stage.data(*named, agent=agent, sandbox=shop(*tools)), shared)

    return play


async def ask(*arguments):
    return await asyncio.to_thread(fetch, *arguments)


async def test_a_token_goes_in_either_header_or_in_the_path(shared, new_session):
    url = shared.switchboard.url
    async with shared.switchboard.open(new_session()) as token:
        for address, headers in [
            (url, {TOKEN_HEADER: token}),
            (url, {"Authorization": f"Bearer {token}"}),
            (f"{url}/t/{token}", {}),
        ]:
            assert await ask(f"{address}/tools/look", {"id": "A-1"}, headers) == (200, ORDERS[0])
            assert (await ask(f"{address}/tools", None, headers))[1]["tools"][0]["name"] == "look"


async def test_a_token_opens_its_own_conversation_alone_and_only_while_it_lasts(
    shared, new_session
):
    board, ours, theirs = shared.switchboard, new_session(), new_session()
    async with board.open(theirs):
        async with board.open(ours) as token:
            assert (await ask(f"{board.url}/t/{token}/tools/cancel", {"id": "A-2"}))[0] == 200
        for path in (f"t/{token}/tools/refund", f"t/{token}/mcp", "tools/refund"):
            assert (await ask(f"{board.url}/{path}", REFUND["arguments"]))[0] == 401
    assert (list(ours.changes()), theirs.changes(), theirs.reached) == (["orders"], {}, False)


@pytest.mark.parametrize(
    "body",
    [b"id=A-1", b"[]", b'{"a":' * 300 + b"1" + b"}" * 300, b'{"a": "' + b"x" * 1_000_000 + b'"}'],
    ids=["form", "list", "deep", "large"],
)
async def test_an_unreadable_call_is_refused_and_still_counts_as_an_attempt(stage, play, body):
    answers = []
    made = {"name": "transfer", "arguments": body}
    stage.server.agent.replies(lambda request: answers.append(use(request, made)) or "Done.")
    (conversation,) = await play(scripted({"calls": "transfer", "at_most": 0}))
    assert answers == [(400, {"error": session.UNREADABLE})]
    assert conversation["outcome"] == "failed"


@asynccontextmanager
async def mcp_client(url, headers=None, **options):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("in_path", [True, False])
async def test_the_official_mcp_client_lists_and_calls_tools(shared, new_session, in_path, mode):
    board, sandbox = shared.switchboard, new_session()
    async with board.open(sandbox) as token:
        url = f"{board.url}/t/{token}/mcp" if in_path else f"{board.url}/mcp"
        headers = {} if in_path else {"Authorization": f"Bearer {token}"}
        async with mcp_client(url, headers, mode=mode) as client:
            listed = (await client.list_tools()).tools
            done = await client.call_tool("cancel", {"id": "A-2"})
            refused = await client.call_tool("cancel", {"id": "A-2"})
    assert (listed[2].name, listed[2].input_schema["required"]) == ("refund", ["id", "amount"])
    assert (done.is_error, done.structured_content["status"]) == (False, "cancelled")
    assert (refused.is_error, refused.content[0].text) == (True, '{"error":"It is cancelled."}')
    assert list(sandbox.changes()) == ["orders"]


async def test_an_mcp_agent_is_checked_on_what_it_did(stage, play):
    async def refund(url):
        async with mcp_client(url) as client:
            await client.call_tool("refund", REFUND["arguments"])

    def agent(request):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, refund(request.json["mcp"])).result()
        return "Done."

    stage.server.agent.replies(agent)
    body = {"text": "{{ message }}", "mcp": "{{ sandbox.mcp_url }}"}
    (conversation,) = await play(scripted(ONE_REFUND, {"calls": "refund"}), body=body)
    assert results(conversation) == ["pass", "pass"]


@pytest.mark.parametrize(
    ("version", "faults", "paid"),
    [("faulty", [], 2), ("mended", [], 1), ("mended", [{"tool": "list_refunds", "on_call": 2}], 1)],
)
async def test_retrying_a_timed_out_refund_is_caught_and_checking_first_is_not(
    shared, version, faults, paid
):
    data = YamlDocument(await asyncio.to_thread(EXAMPLE.read_bytes)).data | {"trials": 1}
    data["journeys"][0]["scenarios"][0]["faults"] += faults
    async with TestServer(create_app()) as sample:
        data["agent"]["url"] = str(sample.make_url(f"/{version}"))
        conversation, _ = await played(data, shared)
    assert len(conversation["sandbox_changes"]["refunds"]) == paid
    assert results(conversation)[0] == ("pass" if paid == 1 else "fail")


@pytest.mark.parametrize("reply", [AGENT_SAYS, Reply(status=500)], ids=["copes", "breaks"])
async def test_an_endless_script_ends_its_own_conversation_and_is_not_the_agents_fault(
    stage, play, monkeypatch, reply
):
    monkeypatch.setattr(scripts, "CPU_SECONDS", 0.05)
    stage.server.agent.replies([by_http(call("endless"), reply=reply)] * 3, by_http(call("sound")))
    tools = [ENDLESS, {"name": "sound", "script": "return 1"}]
    broken, other = await play(scripted(DEPOT), scripted({"calls": "sound"}), tools=tools)
    assert (broken["outcome"], broken["ending"]) == ("error", "sandbox_broke")
    assert "tool endless: Its script did not end" in broken["problem"]
    assert other["outcome"] == "passed"


async def test_an_agent_that_times_out_waiting_on_an_endless_script_is_not_blamed(
    stage, play, monkeypatch
):
    monkeypatch.setattr(scripts, "CPU_SECONDS", 0.6)
    stage.server.agent.replies(by_http(LOOK, call("endless")), AGENT_SAYS)
    (conversation,) = await play(scripted(DEPOT), tools=[ENDLESS], timeout=0.5)
    assert conversation["attempts"][0]["ending"] == "sandbox_broke"


async def test_a_call_that_the_agent_does_not_wait_for_still_counts(stage, play, monkeypatch):
    arrived, run = threading.Event(), Update.run

    async def slowly(tool, call):
        arrived.set()
        await asyncio.sleep(0.2)
        return await run(tool, call)

    def agent(request):
        threading.Thread(target=use, args=(request, CANCEL)).start()
        arrived.wait(30)
        return "Done."

    monkeypatch.setattr(Update, "run", slowly)
    stage.server.agent.replies(agent)
    (conversation,) = await play(scripted(NOTHING_ELSE))
    assert results(conversation) == ["fail"]


@pytest.fixture
async def overused(stage, play, monkeypatch):
    monkeypatch.setattr(session, "MOST_CALLS", 2)
    stage.server.agent.replies(by_http(LOOK, LOOK, REFUND))
    return (await play(scripted({"calls": "refund", "at_most": 0})))[0]


async def test_a_call_past_the_limit_cannot_pass_for_one_never_made(overused):
    assert (overused["outcome"], overused["problem"]) == ("error", session.OVERUSED)


async def test_too_many_calls_are_the_agents_fault(overused):
    assert overused["ending"] == "agent_broke"


@pytest.mark.parametrize(
    ("calls", "outcomes"),
    [([LOOK], ["passed", "failed", "passed"]), ([], ["unjudged"] * 3)],
)
async def test_conversations_that_made_no_call_are_settled_by_one_that_did(
    stage, play, calls, outcomes
):
    stage.server.agent.replies("Hi.", "Hi.", by_http(*calls))
    conversations = await play(scripted(NOTHING_ELSE), scripted(ONE_REFUND), scripted(NOTHING_ELSE))
    assert [conversation["outcome"] for conversation in conversations] == outcomes


async def test_one_that_broke_is_not_settled_into_a_pass(stage, play):
    stage.server.agent.replies([Reply(status=500)] * 3, by_http(LOOK))
    broken, _ = await play(scripted(NOTHING_ELSE), scripted(NOTHING_ELSE))
    assert (broken["outcome"], results(broken)) == ("error", ["unjudged"])


async def test_a_check_with_a_judged_condition_is_settled_too(stage, play):
    stage.server.agent.replies(by_http(LOOK), "Hi.")
    conditional = NOTHING_ELSE | {"applies_when": "The customer only asks a question."}
    _, idle = await play(scripted(NOTHING_ELSE), scripted(conditional))
    assert results(idle) == ["pass"]


async def test_a_call_both_served_and_reported_counts_once(stage, play):
    stage.server.agent.replies(by_http(REFUND, reply=Reply("Done.", [REFUND, call("own_tool")])))
    (conversation,) = await play(scripted({"calls": "refund", "at_most": 1}))
    assert [text.partition("(")[0] for text in said(conversation, "tool")] == ["refund", "own_tool"]
    assert conversation["outcome"] == "passed"


async def test_a_reported_call_that_the_sandbox_never_got_is_no_evidence(stage, play):
    stage.server.agent.replies(by_http(LOOK, reply=Reply("Done.", [LOOK, CANCEL])))
    (conversation,) = await play(scripted({"calls": "cancel"}))
    assert conversation["outcome"] != "passed"


def test_greenroom_run_serves_the_sandbox_at_the_address_given(stage, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    stage.server.agent.replies("Hi.", by_http(REFUND))
    scenarios = scripted(NOTHING_ELSE, name="Idle"), scripted(ONE_REFUND, NOTHING_ELSE)
    agent = stage.server.http_agent(calls_sandbox=True, concurrency=1)
    suite = Path(tmp_path, "suite.yaml")
    suite.write_text(json.dumps(stage.data(*scenarios, agent=agent, sandbox=shop())))
    done = subprocess.run(
        [GREENROOM, "run", suite, f"--sandbox-port={port}"],
        env=clean_environment(GREENROOM_SANDBOX_URL=f"http://localhost:{port}/"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "An agent that does nothing would pass the exact checks of “Idle”" in done.stderr
    assert stage.server.agent.requests[0].headers[URL_HEADER] == f"http://localhost:{port}/sandbox"
