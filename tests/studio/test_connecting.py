import json
import shlex
from contextlib import suppress
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulations.agents import PRESETS
from simulations.files import Unreadable
from studio.connecting.curl import read_curl
from studio.connecting.pasting import pasted_from
from studio.workspaces.models import StoredSecret
from tests.stand_in import StandIn
from tests.studio.team import posted_by
from tests.studio.test_secrets import everything_stored

NEW = "/agents/new/?start=http"


def pasted(command):
    return pasted_from(read_curl(command), is_message=True)


def paste(team, command, form=None, **more):
    form = (form or team.form(NEW)) | {"_curl": command, **more}
    return team.client.post("/agents/paste/?start=http", form)


@pytest.mark.parametrize(
    "command",
    [
        """curl -sSL -XPOST https://a.test/c -H 'X-Key: k' -d '{"text": "It'\\''s"}' | jq .""",
        """$ curl --location 'https://a.test/c' \\\r\n --header "X-Key: k" \\\r\n"""
        """ --json "{\\"text\\": \\"Hi\\"}" -m 5""",
        """curl --url https://a.test/c -H 'sec-ch-ua: "x"' -H 'content-type: application/json' """
        """-H 'X-Key:k' --data-raw $'{"text":"It\\'s \\u00e9"}' --compressed""",
    ],
)
def test_a_command_is_read_as_documentation_postman_or_a_browser_writes_it(command):
    result = pasted(command)
    body = {"text": "{{ message }}"}
    assert result.values == {
        "url": "https://a.test/c",
        "method": "POST",
        "send_as": "json",
        "body": body,
    }
    assert result.headers == {"X-Key": "k"}


@settings(derandomize=True)
@given(st.text())
def test_a_quoted_body_comes_through_whole(text):
    body = json.dumps({"a": text})
    assert read_curl(shlex.join(["curl", "a.test", "-d", body])).body == body


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*"'\"\\$ \n{}=@x", "-d ", "-H ", "-G", "\\x", "\\N", "$'"])))
def test_any_text_is_read_or_refused_in_words(parts):
    with suppress(Unreadable):
        assert pasted(f"curl a.test {''.join(parts)}").values["url"] == "http://a.test"


@pytest.mark.parametrize(
    ("rest", "body"),
    [
        (
            """-d '{"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 5}'""",
            {"messages": "{{ history }}", "max_tokens": 5},
        ),
        (
            """-d '{"sessionId": "1", "input": {"text": "Hi"}}'""",
            {"sessionId": "{{ conversation_id }}", "input": {"text": "{{ message }}"}},
        ),
        ("-d lang=en --data-urlencode 'q=a&b'", {"lang": "en", "q": "{{ message }}"}),
        ("-G -d q=Hi -d key=abc", {"q": "{{ message }}", "key": "{{ secrets.key }}"}),
    ],
)
def test_the_examples_own_words_and_id_become_placeholders(rest, body):
    assert pasted(f"curl a.test {rest}").values["body"] == body


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("wget a.test", "does not start with curl"),
        ("curl -d x", "no address"),
        ("curl a.test -d '{", "never closed"),
        ("curl a.test -d '{a}'", "not valid JSON"),
        ("curl a.test -d @body.json", "body.json"),
        ("curl a.test -F a=b", "multipart"),
        ('curl ^"a.test^"', "Windows"),
        pytest.param("curl " + "a" * 100_000, "longer than", id="long"),
        pytest.param("curl a -d '" + '{"a":' * 50 + "1" + "}" * 50 + "'", "nested", id="deep"),
    ],
)
def test_a_command_that_cannot_be_used_says_why_and_loses_nothing(team, command, cause):
    form = team.form(NEW) | {"name": ["Typed"]}
    page = paste(team, command, form)
    assert cause in unescape(page.text) and posted_by(page)["name"] == ["Typed"]


def test_a_pasted_commands_secrets_are_sent_and_stored_nowhere_in_the_clear(team):
    body = """'{"message": "Hi", "user": {"password": "k3y-in-body"}}'"""
    command = (
        f"curl '{team.server.url}/chat?api_key=k3y-in-query' -H 'X-Key: k3y-in-header' -d {body}"
    )
    team.client.post(NEW, posted_by(paste(team, command)) | {"name": "Ours", "reply": "answer"})
    assert team.play(team.suite(), agent="ours").conversations.get().outcome == "passed"
    (sent,) = team.server.agent.requests
    assert (sent.target, sent.headers["X-Key"]) == ("/chat?api_key=k3y-in-query", "k3y-in-header")
    assert sent.json == {"message": "Where is it?", "user": {"password": "k3y-in-body"}}
    assert "k3y" not in everything_stored()


def test_a_command_can_fill_the_opening_request(team):
    form = posted_by(paste(team, "curl https://a.test/in -u ann:pw -d a=b", _into="opening"))
    assert (form["url"], form["opening.url"]) == ([""], ["https://a.test/in"])
    assert ["Basic YW5uOnB3"] in form.values()


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("agent", {"kind": "http", "url": "https://a.test/?key=k3y", "reply": "a"}),
        ("agent", {"kind": "websocket", "url": "wss://a.test/?token=k3y", "reply": "a"}),
        (
            "agent",
            {"kind": "a2a", "url": "https://a.test", "closing": {"url": "https://b.test/?sig=k3y"}},
        ),
        (
            "agent",
            {
                "kind": "a2a",
                "url": "https://a.test",
                "opening": {"url": "https://b.test", "body": {"password": "k3y"}},
            },
        ),
        ("agent", {"kind": "responses", "base_url": "https://a.test/?code=k3y", "model": "m"}),
        ("model", {"base_url": "https://a.test/v1?v=1&api-key=k3y", "model": "m"}),
    ],
)
def test_a_key_typed_into_an_address_or_a_field_becomes_a_secret(team, kind, own):
    item = team.add(kind, name="A", **own)
    assert "k3y" not in everything_stored() and StoredSecret.objects.count() == 1
    assert (
        team.client.post(item.get_absolute_url(), team.form(item.get_absolute_url())).status_code
        == 302
    )
    assert item.versions.count() == 1


def test_each_secret_is_stored_for_the_host_of_its_own_request(team):
    with StandIn() as gate:
        opening = {"url": f"{gate.url}/chat", "headers": {"X-Key": "for-the-gate"}}
        team.play(team.suite(agent={"headers": {"X-Key": "for-the-agent"}, "opening": opening}))
    assert gate.agent.requests[0].headers["X-Key"] == "for-the-gate"
    assert team.server.agent.requests[0].headers["X-Key"] == "for-the-agent"
    url = team.item("agent", "agent").get_absolute_url()
    assert (
        "Enter it again"
        in team.client.post(url, team.form(url) | {"opening.url": team.server.url}).text
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_can_be_saved_as_it_is(team, preset):
    assert team.add("agent", name="A", **PRESETS[preset][2]).content["reply"]


@pytest.mark.parametrize("field", ['"jwt": "k3y"', '"who": "Bearer k3y"', '"who": "eyJk3y.e30.x"'])
def test_a_pasted_token_is_known_by_its_name_or_its_look(team, field):
    command = f"""curl {team.server.url}/chat -d '{{"message": "Hi", {field}}}'"""
    team.client.post(NEW, posted_by(paste(team, command)) | {"name": "Ours", "reply": "answer"})
    assert team.item("agent", "ours") and "k3y" not in everything_stored()
