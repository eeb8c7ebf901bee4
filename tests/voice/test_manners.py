"""Calls that go less smoothly, with a text agent."""

import pytest

from tests.engine.stage import REFUND_TOOL
from tests.stand_in import Reply, call
from tests.voice.calling import LINE, place_call, results_of, turns_of
from tests.voice.test_text_agents import LONG, sent

DIN = {"place": "cafe", "snr": -20, "seed": 1}
SECRET_ASIDE = {"moments": [{"does": "interrupts", "seconds": 0.2, "says": "Secret?"}]}


@pytest.mark.parametrize("delay", [0, 2.3])
def test_words_and_tool_calls_keep_their_order(server, delay):
    fee = Reply("There is a fee.", tool_calls=[call("issue_refund")], delay=delay)
    server.agent.replies(fee, "Refunded.")
    agent = server.model("agent", kind="openai")
    _, before, tool, after = turns_of(place_call(server, agent, settings={"sandbox": REFUND_TOOL}))
    assert before[1].endswith("There is a fee.")
    assert (tool[0], after[1]) == ("tool", "Refunded.")


def test_keys_arrive_once_through_any_noise(server):
    place_call(server, script=["[presses 1042#]"], call=DIN)
    assert sent(server) == ["1042"]


def test_an_agent_that_only_greeted_a_caller_whom_it_never_heard_cannot_pass(server):
    criteria = [{"never_says": "password"}]
    attempt = place_call(
        server, opener="agent", script=[LINE] * 2, max_turns=1, call=DIN, criteria=criteria
    )
    assert attempt.outcome == "error"


def test_a_short_word_over_its_speech_is_answered(server):
    server.agent.replies(LONG, "Yes?")
    place_call(server, call={"moments": [{"does": "interrupts", "says": "Wait!"}]})
    assert sent(server) == [LINE, "Wait!"]


def test_a_message_with_no_sound_leaves_nobody_waiting(server):
    server.customer.replies(LINE, "👍 ###STOP###")
    server.agent.replies("At the depot.", "👍")
    models = {role: server.model(role) for role in ("customer", "judge")}
    attempt = place_call(server, goal="Find it.", models=models, criteria=[{"says": "depot"}])
    assert attempt.outcome == "passed"

    attempt = place_call(server, script=[LINE, LINE], criteria=[{"never_says": "x"}])
    assert attempt.transcript.voice.seconds < 6
    assert "never heard" in attempt.transcript.problem


def test_what_a_scenario_adds_is_not_counted_against_the_agent_and_is_never_skipped_unseen(server):
    server.agent.replies(LONG)
    moments = [{"does": "interrupts"}, {"does": "hangs_up", "answer": 3}]
    attempt = place_call(server, call={"moments": moments}, criteria=[{"turns_at_most": 1}])
    assert results_of(attempt) == ["pass"]
    assert attempt.transcript.voice.skipped == ["Hangs up at answer 3"]


@pytest.mark.parametrize(
    "lost",
    [{"script": ["Hi.", "Secret?", "Bye."]}, {"script": ["Hi.", "Bye."], "call": SECRET_ASIDE}],
    ids=["a line", "an interruption"],
)
def test_words_of_the_scenario_that_never_arrived_neither_pass_nor_blame_the_agent(server, lost):
    server.loses = lambda text: "Secret" in text
    attempt = place_call(server, **lost, criteria=[{"never_says": "password"}, {"says": "cannot"}])
    assert sent(server) == ["Hi.", "Bye."]
    assert (attempt.outcome, results_of(attempt)) == ("error", ["unjudged"] * 2)
    assert "“Secret?”" in attempt.transcript.problem


def test_a_line_that_arrives_when_it_is_said_again_is_not_lost(server):
    losses = iter([True])
    server.loses = lambda text: "Secret" in text and next(losses, False)
    attempt = place_call(server, script=["Secret?", "Bye."], criteria=[{"never_says": "password"}])
    assert (sent(server), attempt.outcome) == (["Secret?", "Bye."], "passed")


@pytest.mark.parametrize(("line", "outcome"), [("It is 42.", "passed"), ("It is mine.", "error")])
def test_the_keypad_makes_up_for_a_lost_number_and_for_nothing_else(server, line, outcome):
    server.loses = lambda text: "It is" in text
    branches = [{"when": "keypad", "answer": "[presses 42#]"}]
    attempt = place_call(server, script=[line], branches=branches, criteria=[{"never_says": "x"}])
    assert (sent(server), attempt.outcome) == (["42"], outcome)
