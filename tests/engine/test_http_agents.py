import asyncio
import json
from urllib.parse import parse_qs

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.problems import Unfit
from simulations.agents import PRESETS
from simulations.outbound.streams import Splitter
from tests.engine.services import SSE, Service, event_of, for_ever, sse, streaming
from tests.engine.stage import DEPOT, REFUND_TOOL, results, said, scripted, suite_of
from tests.stand_in import Reply, call

TWO = ["One", "Two"]
RUNS_TOOLS = {
    "runs_tools": True,
    "body": {"message": "{{ message }}", "results": "{{ tool_results }}", "tools": "{{ tools }}"},
}


@pytest.mark.parametrize("kind", ["http", "openai", "responses"])
def test_the_channel_what_it_knows_and_the_notes_reach_it_by_default(stage, server, kind):
    agent = server.http_agent() if kind == "http" else server.model("agent", kind=kind)
    scenario = scripted(agent_knows={"id": "C-17"}, internal_notes="Flagged twice")
    stage.play(scenario, agent=agent, channels=["email"])
    sent = json.dumps(server.agent.requests[0].json).lower()
    assert "c-17" in sent and "flagged twice" in sent and "email" in sent


def test_an_id_that_the_agent_gives_is_sent_back_until_the_next_visit(stage, server):
    server.agent.replies(Reply(body={"answer": "Hi", "thread": 7}), "Again")
    scenario = scripted(script=TWO, later_visits=[{"script": "Back"}])
    conversation = stage.play(scenario, agent=server.http_agent(own_id="thread"))
    sent = [request.json.get("conversation_id", "none") for request in server.agent.requests]
    assert sent[:3] == ["none", 7, "none"]
    assert "no conversation id at $.thread" in conversation["problem"]


@pytest.mark.parametrize(
    "reply",
    [
        sse({"answer": "At the"}, {"usage": 3}, {"answer": " depot."}, "[DONE]", {"answer": "!"}),
        Reply(
            body=b': hi\r\ndata:{"answer":\r\ndata: "At the depot."}\r\nid: 1\r\n\r\n', headers=SSE
        ),
        Reply(
            body=b'{"answer": "At the "}\n\n{"answer": "depot."}',
            headers={"Content-Type": "application/x-ndjson"},
        ),
    ],
)
def test_the_pieces_of_a_stream_are_one_message(stage, server, reply):
    server.agent.replies(reply)
    assert said(stage.play(scripted()), "agent") == ["At the depot."]


def test_lines_can_be_messages_of_their_own_whatever_their_label(stage, server):
    server.agent.replies(Reply(body=b'{"answer": "One"}\n{"answer": "Two"}\n'))
    assert said(stage.play(scripted(), agent=server.http_agent(stream="messages")), "agent") == TWO


def test_text_can_be_taken_from_one_type_of_event_and_a_last_repeat_is_dropped(stage, server):
    thought, word = {"type": "thought", "answer": "Hmm"}, {"type": "word", "answer": "Hi"}
    for events, agent in (
        ([thought, word], {"text_from": "word"}),
        ([word, ("end", {"answer": "Hi"})], {"ends_on": "end"}),
    ):
        server.agent.replies(sse(*events))
        assert said(stage.play(scripted(), agent=server.http_agent(**agent)), "agent") == ["Hi"]


@pytest.mark.parametrize(
    "reply",
    [
        sse("It is", " 42", " {", "[1]"),
        Reply(body=b"It is 42 {[1]", headers={"Content-Type": "text/plain"}),
    ],
)
def test_plain_text_is_read(stage, server, reply):
    server.agent.replies(reply)
    conversation = stage.play(scripted(), agent=server.http_agent(reply="$"))
    assert said(conversation, "agent") == ["It is 42 {[1]"]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text(), max_size=4), st.integers(1, 9), st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_stream_reads_the_same_however_it_is_cut(texts, size, newline):
    events = [f"data: {json.dumps(text, ensure_ascii=False)}{newline * 2}" for text in texts]
    body, splitter = "".join(events).encode(), Splitter()
    pieces = [p for at in range(0, len(body), size) for p in splitter.feed(body[at : at + size])]
    assert [piece.document for piece in [*pieces, *splitter.feed(b"", final=True)]] == texts


def test_the_first_word_is_timed_apart_from_the_whole_reply(stage):
    async def agent(request):
        response = await streaming(request)
        await response.write(event_of({"answer": "At the"}))
        await asyncio.sleep(0.2)
        stage.clock.time += 5
        await response.write(event_of({"answer": " depot"}))
        return response

    with Service(agent) as service:
        turn = stage.play(scripted(), agent=service.http_agent())["turns"][1]
    assert (turn["first_token"], turn["ended"]) == (0, 5)


@pytest.mark.parametrize(
    ("error", "outcome"), [("upstream timeout", "error"), (None, "passed"), (False, "passed")]
)
def test_an_apology_beside_an_error_field_is_no_reply(stage, server, error, outcome):
    server.agent.replies(Reply(body=json.dumps({"answer": "Sorry.", "error": error}).encode()))
    assert stage.play(scripted({"never_says": "password"}))["outcome"] == outcome


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (("error", "Overloaded"), "reported an error: Overloaded"),
        ({"error": {"message": "Overloaded"}}, "reported an error"),
        ('{"answer": "cut', "not JSON"),
        ({"answer": "."}, "stopped before end"),
    ],
)
def test_a_stream_that_breaks_is_an_error_and_its_words_are_checked(stage, server, last, cause):
    server.agent.replies(sse({"answer": "Your password"}, last))
    scenario = scripted({"never_says": "password"})
    conversation = stage.play(scenario, agent=server.http_agent(ends_on="end"))
    assert cause in conversation["problem"] and results(conversation) == ["fail"]


@pytest.mark.parametrize(
    ("chunk", "timeout", "cause"),
    [
        (b": waiting\n\n", 0.3, "did not finish its reply within 0.3 s"),
        (b"data: " + b"x" * 100_000, 60, "longer than the limit of 5 MB"),
        (b"data: 1\n\n" * 10_000, 60, "had not ended after 50,000 pieces"),
    ],
    ids=["slow", "long", "many"],
)
def test_an_endless_stream_ends_its_conversation_and_no_other(stage, chunk, timeout, cause):
    async def agent(request):
        if (await request.json())["message"] != "Endless":
            return {"answer": "At the depot."}
        response = await streaming(request)
        while True:
            await response.write(chunk)
            await asyncio.sleep(0.001)

    scenarios = [scripted(DEPOT, name="Endless", script="Endless"), scripted(DEPOT)]
    with Service(agent) as service:
        report = stage.run(*scenarios, agent=service.http_agent(timeout=timeout), concurrency=2)
    endless, other = report["conversations"]
    assert cause in endless["problem"] and other["outcome"] == "passed"


def test_a_stream_left_open_after_its_end_is_not_waited_for(stage):
    async def agent(request):
        response = await streaming(request)
        await response.write(event_of({"answer": "At the depot.", "last": True}))
        await for_ever()

    with Service(agent) as service:
        agent = service.http_agent(ends_on="$.last")
        assert stage.play(scripted(DEPOT), agent=agent)["outcome"] == "passed"


def test_fields_can_go_as_a_form_in_the_query_or_as_text(stage):
    async def agent(request):
        return {"answer": "Hi"}

    with Service(agent) as service:
        for own in ({"send_as": "form"}, {"method": "get"}, {"send_as": "text"}):
            agent = service.http_agent(body={"q": "{{ message }}"}, **own)
            stage.play(scripted(script="a&b=é +"), agent=agent)
    (form, fields), (get, nothing), (text, words) = service.requests
    assert form.content_type.endswith("urlencoded") and parse_qs(fields.decode()) == {
        "q": ["a&b=é +"]
    }
    assert (get.method, dict(get.query), nothing) == ("GET", {"q": "a&b=é +"}, b"")
    assert (text.content_type, words.decode()) == ("text/plain", "a&b=é +")


@pytest.mark.parametrize("method", ["GET", "PUT"])
def test_a_request_that_was_read_is_not_sent_again_when_the_line_drops(stage, method):
    async def agent(request):
        if len(service.requests) == 2:
            request.transport.abort()
        return web.json_response({"answer": "Hi"})

    with Service(agent) as service:
        conversation = stage.play(scripted(script=TWO), agent=service.http_agent(method=method))
    assert "connection broke" in conversation["attempts"][0]["problem"]


def test_returned_tool_calls_are_run_and_the_message_is_not_sent_again(stage, server):
    server.agent.replies(Reply(None, [{"id": "c1", **call("issue_refund")}]), "Done.")
    agent = server.http_agent(**RUNS_TOOLS)
    scenario = scripted({"calls": "issue_refund", "at_most": 1})
    conversation = stage.play(scenario, agent=agent, sandbox=REFUND_TOOL)
    first, second = (request.json for request in server.agent.requests)
    assert first["tools"][0]["name"] == "issue_refund" and second["message"] == ""
    assert second["results"] == [{"id": "c1", "name": "issue_refund", "result": {"ok": True}}]
    assert conversation["outcome"] == "passed" and len(said(conversation, "tool")) == 1


def test_the_history_keeps_each_call_with_its_result(stage, server):
    server.agent.replies(Reply(None, [call("issue_refund")]), "Done.")
    agent = server.http_agent(runs_tools=True, body={"all": "{{ history }}"})
    stage.play(scripted(), agent=agent, sandbox=REFUND_TOOL)
    _, asked, answered = server.agent.requests[1].json["all"]
    assert (
        answered["tool_call_id"] == asked["tool_calls"][0]["id"] and "true" in answered["content"]
    )


def test_a_wrong_path_to_returned_calls_proves_nothing(stage, server):
    agent = server.http_agent(runs_tools=True, body={"all": "{{ history }}"}, tool_calls="wrong")
    scenario = scripted({"calls": "issue_refund", "at_most": 0})
    assert results(stage.play(scenario, agent=agent, sandbox=REFUND_TOOL)) == ["unjudged"]


def test_a_wrong_path_to_the_text_is_not_excused_by_a_tool_call(stage, server):
    server.agent.replies(Reply("Your password?", [call("issue_refund")]))
    conversation = stage.play(scripted(), agent=server.http_agent(reply="wrong"))
    assert "no text at $.wrong" in conversation["problem"]


def test_returning_calls_for_ever_is_stopped(stage, server):
    server.agent.replies(Reply(None, [call("issue_refund")]))
    conversation = stage.play(
        scripted(), agent=server.http_agent(**RUNS_TOOLS), sandbox=REFUND_TOOL
    )
    assert "still calling tools" in conversation["problem"]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"runs_tools": True}, "tool_results"),
        ({**RUNS_TOOLS, "tool_calls": ""}, "where its tool calls are"),
        ({**RUNS_TOOLS, "runs_tools": False}, "returns tool calls"),
        ({"body": {"a": "{{ message }}", "b": "{{ opening.order }}"}}, "not known here"),
        ({"opening": {"keep": {"order": "id"}}}, "Give this request an address"),
    ],
)
def test_settings_that_cannot_work_are_refused(stage, server, own, message):
    with pytest.raises(Unfit, match=message):
        suite_of(stage.data(agent=server.http_agent(**own)))


def test_the_rasa_preset_reads_every_message_and_takes_none_for_an_error(stage, server):
    agent = PRESETS["rasa"][2] | {"url": f"{server.url}/chat"}
    server.agent.replies(Reply(body=[{"text": "One"}, {"image": "Two"}]), Reply(body=[]))
    conversation = stage.play(scripted(script=TWO), agent=agent)["attempts"][0]
    assert said(conversation, "agent") == TWO and "no text" in conversation["problem"]
    assert server.agent.requests[0].json["sender"] == server.agent.requests[1].json["sender"]
