"""The command line against a real studio."""

import json
import signal
import socket
import sys
import threading
from datetime import date, timedelta
from pathlib import Path

import httpx2
import pytest

from tests.engine import command
from tests.engine.command import greenroom, greenroom_run, report, start
from tests.engine.stage import DEPOT, scripted
from tests.hosting.launching import GREENROOM, Studio, run
from tests.stand_in import AGENT_SAYS, Reply

as_a_command, write = command.as_a_command, command.write
pytestmark = pytest.mark.usefixtures("as_a_command")

NEXT_WEEK = str(date.today() + timedelta(days=7))
UNMET = {"says": "voucher"}
KEY = "k3y-${NOT_A_VARIABLE}"


@pytest.fixture(scope="module")
def studio(migrated_home):
    """One for the whole file, since it takes some seconds to start."""
    studio = Studio(GREENROOM_HOME=migrated_home())
    try:
        studio.wait_for_output("Press Ctrl-C")
        studio.token = run([GREENROOM, "token"], GREENROOM_HOME=studio.home).stdout.strip()
        yield studio
    finally:
        studio.clear_up()


@pytest.fixture
def there(studio, monkeypatch):
    monkeypatch.setenv("GREENROOM_TOKEN", studio.token)
    return "--server", studio.url


def test_a_file_gives_the_same_report_there_as_here(write, there):
    suite = write(scripted(DEPOT, name="Met"), scripted(UNMET, name="Unmet"), trials=2)
    greenroom_run(suite, "--report", "report.json", "--label", "v1")
    here = report()
    result = greenroom_run(suite, *there, "--report", "report.json", "--label=v1", "--html=r.html")
    assert result.exit_code == 1 and report()["url"].startswith(there[1])
    assert report()["url"] in result.stdout and report()["url"] in Path("r.html").read_text()
    for key in ("gate", "gate_reason", "counts", "pass_k", "label", "baseline"):
        assert report()[key] == here[key]


def test_a_file_takes_its_secrets_and_records_along_and_adds_no_suite(write, there, server, stage):
    Path("orders.csv").write_text("id,status\nA-1,lost\n")
    lost = {"record": "A-1", "collection": "orders", "field": "status", "value": "lost"}
    suite = write(
        scripted(lost),
        name="Sent",
        agent=stage.openai_agent(api_key="${KEY}", base_url="http://127.0.0.1:1/v1"),
        sandbox={
            "collections": [{"name": "orders", "file": "orders.csv"}],
            "tools": [{"name": "a"}],
        },
    )
    result = greenroom_run(suite, *there, "--agent-url", f"{server.url}/v1", KEY=KEY)
    assert result.exit_code == 0, result.output
    assert server.agent.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert greenroom("export", "--suite", "Sent", *there).exit_code == 2


def test_a_suite_is_imported_played_by_name_and_exported(write, there, server):
    agent = server.http_agent(headers={"X-Key": "${KEY}"})
    write(scripted(DEPOT, name="A", tags="smoke"), scripted(UNMET), name="Kept one", agent=agent)
    assert "Imported" in greenroom("import", "suite.yaml", *there, KEY="a-long-secret").stdout
    kept = ("--suite", "Kept one", *there)
    greenroom("export", *kept, "--out", "exported.yaml")
    assert "a-long-secret" not in Path("exported.yaml").read_text()
    assert "0 added, 0 changed" in greenroom("import", "exported.yaml", *there).stdout
    assert "2 conversations" in greenroom_run(*kept, "--estimate").stdout
    assert greenroom_run(*kept).exit_code == 1
    assert server.agent.requests[0].headers["X-Key"] == "a-long-secret"
    waive = ("--waive", "Known", "--waive-until", NEXT_WEEK, "--waive-scenario", "Late")
    assert greenroom_run(*kept, *waive).exit_code == 0
    greenroom_run(*kept, "--tag", "smoke", "--report", "report.json")
    assert [c["scenario"] for c in report()["conversations"]] == ["A"]


def test_an_import_undoes_an_edit_in_the_studio_only_if_told_to(write, there, studio):
    importing = ("import", write(scripted(DEPOT), name="Edited", key="edited"), *there)
    greenroom(*importing, "--overwrite")
    with httpx2.Client(headers={"Authorization": f"Bearer {studio.token}"}) as api:
        suite = api.get(url := f"{studio.url}/api/v1/suites/edited").json()
        api.put(f"{url}?version={suite['version']}", json=suite["content"] | {"trials": 5})
        refused = greenroom(*importing)
        assert refused.exit_code == 2 and "--overwrite" in refused.stderr
        assert api.get(url).json()["content"]["trials"] == 5
        assert greenroom(*importing, "--overwrite").exit_code == 0
        assert api.get(url).json()["content"]["trials"] == 1


def test_an_earlier_run_is_a_baseline_by_its_number(write, there, server):
    suite = write(scripted(DEPOT), trials=8, gate="no_regression", name="Compared")
    number = greenroom_run(suite, *there).stdout.split()[1].rstrip(":")
    server.agent.replies("No idea.")
    result = greenroom_run(suite, *there, "--baseline", number)
    assert result.exit_code == 1 and "Late: regressed" in result.stdout


def test_an_interruption_stops_the_studios_run(write, there, server):
    server.agent.replies(Reply(wait=threading.Event()))
    with start(write(scripted(DEPOT)), *there, "--report", "report.json") as process:
        server.agent.wait_for(1)
        process.send_signal(signal.SIGINT)
        assert "stopped early" in process.communicate(timeout=60)[0]
    assert (process.returncode, report()["gate"]) == (3, "inconclusive")


def test_a_run_outlasts_a_restart_of_the_web_server(write, there, server, studio):
    answer = threading.Event()
    server.agent.replies(Reply(AGENT_SAYS, wait=answer))
    with start(write(scripted(DEPOT)), *there) as process:
        server.agent.wait_for(1)
        studio.child("web").kill()
        answer.set()
        assert "Gate passed" in process.communicate(timeout=60)[0]
    assert (process.returncode, len(server.agent.requests)) == (0, 1)


@pytest.mark.parametrize("token", ["wrong-token", "", "é"])
def test_a_refused_token_exits_2(write, there, token):
    result = greenroom_run(write(scripted(DEPOT)), *there, GREENROOM_TOKEN=token)
    assert result.exit_code == 2 and "GREENROOM_TOKEN" in result.stderr


def test_a_suite_that_the_studio_lacks_exits_2(there):
    result = greenroom_run("--suite", "Unheard of", *there)
    assert result.exit_code == 2 and "Unheard of" in result.stderr


def test_an_address_that_is_no_studio_exits_2(write, server):
    result = greenroom_run(write(scripted(DEPOT)), "--server", server.url, GREENROOM_TOKEN="t")
    assert result.exit_code == 2 and "Check --server" in result.stderr


def test_a_studio_out_of_reach_exits_3_and_leaves_no_old_report(write):
    Path("report.json").write_text(json.dumps({"gate": "passed"}))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        there = ("--server", f"http://127.0.0.1:{closed.getsockname()[1]}", "--patience", "0")
        result = greenroom_run(
            write(scripted(DEPOT)), *there, "--report=report.json", GREENROOM_TOKEN="t"
        )
    assert result.exit_code == 3 and "cannot be reached" in result.stderr
    assert not Path("report.json").read_text()


def test_the_commands_for_ci_import_no_django():
    modules = "studio.cli.local, studio.cli.remote, studio.cli.suites, judging.schema"
    done = run([sys.executable, "-c", f"import sys, {modules}; print('django' in sys.modules)"])
    assert done.stdout == "False\n"
