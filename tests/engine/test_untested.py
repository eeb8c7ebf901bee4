import pytest

from tests.engine.stage import DEPOT, scripted
from tests.stand_in import Reply

LINES = ["Where is it?", "What is my password?"]


@pytest.mark.parametrize(
    "cut",
    [{"max_turns": 1}, {"branches": [{"when": "depot", "answer": "Where?", "repeat": True}]}],
)
def test_a_script_whose_last_line_was_never_sent_can_fail_but_not_pass(stage, cut):
    conversation = stage.play(scripted({"never_says": "password"}, script=LINES, **cut))
    assert conversation["outcome"] == "unjudged"
    assert "before the script's last line" in conversation["verdicts"][0]["reason"]
    assert stage.check({"never_says": "depot"}, script=LINES, **cut) == "fail"


def test_a_script_that_ends_just_at_the_limit_passes(stage):
    unused = [{"when": "postcode", "answer": "N1"}]
    assert stage.check(DEPOT, script=LINES, branches=unused, max_turns=2) == "pass"


def test_a_fault_that_could_not_strike_passes_nothing(stage):
    scenario = scripted(DEPOT, faults=[{"tool": "refund"}])
    conversation = stage.play(scenario, sandbox={"tools": [{"name": "refund"}]})
    assert conversation["outcome"] == "unjudged"
    assert "the fault could not strike" in conversation["verdicts"][0]["reason"]


def test_a_reply_that_lists_the_customers_messages_too_passes_nothing(stage, server):
    server.agent.replies(Reply(["Is it at the depot?", "I do not understand."]))
    conversation = stage.play(scripted(DEPOT, script=["Is it at the depot?"]))
    assert conversation["outcome"] == "unjudged"
    assert "hold the customer's own messages" in conversation["verdicts"][0]["reason"]
