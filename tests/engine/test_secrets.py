import json

import pytest

from simulations.secrets import MASK, Vault
from tests.engine.stage import APOLOGISES, DEPOT, modelled, results, scripted, suite_of
from tests.stand_in import Reply, StandIn, call, judging

KEY = "k3y/0f+the=test"
TELLTALE = "k3y"  # survives any way of escaping the key


def test_each_key_goes_to_its_own_endpoint(stage, server):
    models = {role: server.model(role, api_key=f"{role}-key") for role in ("customer", "judge")}
    stage.play(modelled(APOLOGISES), models=models, agent=stage.openai_agent(api_key="agent-key"))
    for role in ("customer", "agent", "judge"):
        sent = {request.headers["Authorization"] for request in getattr(server, role).requests}
        assert sent == {f"Bearer {role}-key"}


def test_an_empty_key_is_no_key(stage, server):
    assert stage.play(scripted(DEPOT), agent=stage.openai_agent(api_key=""))["outcome"] == "passed"
    assert "Authorization" not in server.agent.requests[0].headers


@pytest.mark.parametrize(
    "echo",
    [
        Reply(f"I got {KEY}", [call("log", {KEY: KEY}, token=KEY)]),
        Reply(f"Bad key {KEY}", status=401),
        Reply(body=f"{'x' * 550}{KEY}".encode(), status=500),
        Reply(body=json.dumps(KEY).replace("/", "\\/").encode(), status=500),
        Reply(body=json.dumps(KEY).replace("+", "\\u002B").encode(), status=500),
    ],
)
def test_a_secret_that_the_agent_echoes_reaches_neither_report_nor_models(stage, server, echo):
    server.agent.replies(echo)
    agent = server.http_agent(headers={"Authorization": f"Bearer {KEY}"})
    report = stage.run(modelled(APOLOGISES), agent=agent)
    to_models = [request.json for request in server.customer.requests + server.judge.requests]
    assert TELLTALE not in json.dumps([report, to_models])


LONG = "k3yQ7pLm2Xv9Rt4Wz8Bn6Hd1Fs5J"


@pytest.mark.parametrize(
    ("settings", "is_masked"),
    [
        ({"body": {"text": "{{ message }}", "user": {"apiKey": LONG}}}, True),
        ({"body": {"text": "{{ message }}", "cache_key": LONG}}, False),
        ({"headers": {"X-Api": LONG}}, True),
        ({"headers": {"X-Tenant-Id": LONG}}, False),
    ],
)
def test_a_key_is_told_by_its_field_or_its_look(stage, server, settings, is_masked):
    server.agent.replies(f"I got {LONG}")
    conversation = stage.play(scripted(DEPOT), agent=server.http_agent(**settings))
    request = server.agent.requests[0]
    assert LONG in f"{request.json} {list(request.headers.values())}"
    assert (TELLTALE not in json.dumps(conversation)) == is_masked


def test_a_field_that_is_no_text_keeps_its_type(stage, server):
    body = {"text": "{{ message }}", "token": True, "secret": None, "password": ""}
    stage.play(scripted(DEPOT), agent=server.http_agent(body=body))
    assert server.agent.requests[0].json | {"text": "{{ message }}"} == body


@pytest.mark.parametrize("query", ["t={{ secrets.token }}", "api_key=k3y-written-in-place"])
def test_a_secret_in_the_address_is_masked_when_an_error_page_repeats_it(stage, server, query):
    server.agent.replies(lambda request: Reply(f"Cannot POST {request.target}", status=404))
    agent = server.http_agent(url=f"{server.url}/chat?{query}", secrets={"token": KEY})
    problem = stage.play(scripted(DEPOT), agent=agent)["problem"]
    assert TELLTALE in server.agent.requests[0].target
    assert MASK in problem and TELLTALE not in problem


@pytest.mark.parametrize("echo", [judging(c1={"reason": KEY}), Reply(KEY, status=401)])
def test_a_key_that_the_judge_echoes_is_masked(stage, server, echo):
    server.judge.replies(echo)
    report = stage.run(scripted(APOLOGISES), models={"judge": server.model("judge", api_key=KEY)})
    assert MASK in json.dumps(report) and TELLTALE not in json.dumps(report)


def test_a_mask_neither_passes_nor_fails_a_check(stage, server):
    server.agent.replies(Reply(f"It is {KEY}", [call("send", token=KEY)]))
    never_sends = {"calls": "send", "at_most": 0, "where": {"token": KEY}}
    scenario = scripted({"never_says": KEY}, {"says": KEY}, never_sends)
    conversation = stage.play(scenario, agent=server.http_agent(headers={"X-Key": KEY}))
    assert results(conversation) == ["unjudged"] * 3


def test_a_snapshot_holds_no_secret(stage, server):
    agent = server.http_agent(headers={"X-Key": KEY}, secrets={"token": KEY})
    suite = suite_of(stage.data(agent=agent, models={"judge": server.model("judge", api_key=KEY)}))
    assert TELLTALE not in f"{suite.content()} {suite!r} {suite.model_dump_json()}"


def test_nothing_from_openai_variables_reaches_an_endpoint(stage, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Own: {KEY}")
    assert stage.play(modelled(APOLOGISES), agent=stage.openai_agent())["outcome"] == "passed"
    for request in server.customer.requests + server.agent.requests + server.judge.requests:
        assert "Authorization" not in request.headers and TELLTALE not in repr(request)


def test_a_stored_secret_goes_to_its_origin(stage, server):
    stage.vault = Vault({1: (server.url, KEY)})
    stage.play(scripted(DEPOT), agent=server.http_agent(headers={"X-Key": {"stored": 1}}))
    assert server.agent.requests[0].headers["X-Key"] == KEY


def test_a_stored_secret_goes_nowhere_else(stage, server):
    stage.vault, stored = Vault({1: (server.url, KEY)}), {"stored": 1}
    with StandIn() as other:
        for settings in (
            {"agent": other.http_agent(headers={"X-Key": stored})},
            {"agent": other.http_agent(secrets={"token": stored})},
            {"agent": other.model("agent", kind="openai", api_key=stored)},
            {"models": {"judge": other.model("judge", api_key=stored)}},
        ):
            report = stage.run(scripted(APOLOGISES), **settings)
            assert "is sent nowhere else" in report["stopped_because"]
    assert other.agent.requests == other.judge.requests == []


def test_variables_are_expanded_only_in_connection_fields(stage):
    own = {"base_url": "http://${X}/v1", "model": "${X}", "api_key": "${X}", "instructions": "${X}"}
    data = stage.data(scripted("${X}", script="${X}"), agent=stage.openai_agent(**own), name="${X}")
    suite = suite_of(data, {"X": "set"})
    agent, scenario = suite.agent, suite.journeys[0].scenarios[0]
    assert (agent.base_url, agent.model) == ("http://set/v1", "set")
    assert agent.api_key.value.get_secret_value() == "set"
    assert {agent.instructions, suite.name, *scenario.script, scenario.criteria[0].label} == {
        "${X}"
    }


def test_variables_are_not_expanded_for_a_caller_that_gives_none(stage, monkeypatch):
    monkeypatch.setenv("X", "set")
    assert suite_of(stage.data(agent=stage.openai_agent(model="${X}"))).agent.model == "${X}"


def test_a_doubled_dollar_sign_escapes_a_variable(stage):
    suite = suite_of(stage.data(agent=stage.openai_agent(model="$${X}")), {"X": "set"})
    assert suite.agent.model == "${X}"


def test_a_key_that_a_variable_puts_in_a_path_is_a_secret(stage):
    agent = {
        "kind": "http",
        "reply": "$.answer",
        "url": "http://${KEY}/${STAGE}/${HOOK_TOKEN}/$${TOKEN}",
    }
    environ = {"KEY": "agent.example.com", "STAGE": "test", "HOOK_TOKEN": KEY}
    suite = suite_of(stage.data(agent=agent), environ)
    assert suite.agent.url == "http://agent.example.com/test/{{ secrets.HOOK_TOKEN }}/${TOKEN}"
    assert suite.agent.secrets["HOOK_TOKEN"].value.get_secret_value() == KEY
