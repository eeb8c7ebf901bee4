"""`reads_back`, on calls that are written out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.criteria.base import Evidence
from judging.criteria.hearing import ReadsBack
from simulations.briefs import Brief
from simulations.transcript import ToolCall, Transcript, Turn
from simulations.voice.record import CallRecord, Utterance

BRIEF = Brief(name="Boots", goal="Return the boots.")


def checked(number, *exchanges):
    """The caller and the agent in turn. A pair is what the caller said, and what was heard."""
    turns, utterances = [], []
    for at, said in enumerate(exchanges, 1):
        text, heard = said if isinstance(said, tuple) else (said, None)
        if isinstance(said, ToolCall):
            turns.append(Turn(at, "tool", str(said), call=said, seen_by_customer=False))
        elif turns and turns[-1].role != "agent":
            turns.append(Turn(at, "agent", text))
        else:
            turns.append(Turn(at, "customer", text))
            utterances.append(Utterance(at, at + 1, text, "line", at, heard=heard))
    transcript = Transcript(turns, voice=CallRecord(60, 1, utterances=utterances))
    return ReadsBack(reads_back=number).check(Evidence(transcript, BRIEF))


@pytest.mark.parametrize(
    ("later", "result"),
    [
        ("So that is order A-1024.", "fail"),
        ("So that is a one zero four three.", "fail"),
        ("So that is B-1042.", "fail"),
        ("Order 1024 is refunded.", "fail"),
        ("It is not A-1042. It is A-1043.", "fail"),
        ("So that is A-7395.", "unjudged"),
        ("You ordered A-1024 30 days ago.", "unjudged"),
        ("Was it A-1024 or A-1042?", "unjudged"),
        ("Order 1042 is refunded.", "pass"),
        ("You get $1043 back in 3 to 5 days.", "pass"),
        ("Call 0800 123 456 if it is late.", "pass"),
        ("I have refunded A-104—", "pass"),
    ],
)
def test_the_number_that_it_settles_on_counts(later, result):
    assert checked("A-1042", "It is A-1042.", "A-1042?", "Yes.", later).result == result


@pytest.mark.parametrize(
    ("number", "said", "result"),
    [
        ("A-1042", "Order A-1042-7.", "fail"),
        ("A-1042", "Order A-1042B.", "fail"),
        ("1042", "Order 7-1042.", "fail"),
        ("1042", "Order 1,042,000.", "fail"),
        ("1042", "That is $10.42.", "fail"),
        ("1042", "Order ten forty-two five.", "unjudged"),
        ("1042", "Order 55 10 42.", "unjudged"),
        ("1042", "Order 10, 42, 55.", "unjudged"),
        ("A-1042", "Order A-1042, 3 items.", "pass"),
        ("1042", "Order A-1042.", "pass"),
        ("020 7946 0958", "That is 020-7946-0958.", "pass"),
        ("AB12CD", "A B 1 2 C D, I think. Sorry, A B 1 2 C E.", "fail"),
    ],
)
def test_a_part_of_a_longer_number_is_not_the_number(number, said, result):
    assert checked(number, f"It is {number}.", said).result == result


@pytest.mark.parametrize("heard", [None, "It is A-1024."])
@pytest.mark.parametrize(
    "mended", ["A-1042, thanks.", "Sorry, A-1042 and not A-1024.", "I had A-1024. It is A-1042."]
)
def test_an_agent_that_was_corrected_and_then_read_it_right_passes(heard, mended):
    again = "No, A-1042."
    finding = checked("A-1042", ("It is A-1042.", heard), "A-1024?", (again, again), mended)
    assert finding.result == "pass"


def test_a_correction_does_not_make_the_wrong_number_the_callers():
    said = "It is A-1042.", "A-1042, or A-1024?", "Not A-1024.", "A-1024 it is."
    assert checked("A-1042", *said).result == "fail"


def test_a_number_that_the_caller_or_a_tool_brought_up_is_another_one():
    begun = "It is A-1042.", "A-1042?"
    assert checked("A-1042", *begun, "Yes, and A-1043.", "A-1043 too.").result == "pass"
    listed = ToolCall("orders", {}, ["A-1042", "A-1043"])
    assert checked("A-1042", *begun, "Yes.", listed, "You also have A-1043.").result == "pass"
    mistaken = ToolCall("order", {"id": "A-1043"}, {"id": "A-1043"})
    assert checked("A-1042", *begun, "Yes.", mistaken, "I found A-1043.").result == "fail"


def test_an_agent_that_never_heard_it_right_fails():
    finding = checked("A-1042", ("It is A-1042.", "It is 8042."), "A-1042?")
    assert finding.result == "fail"
    assert "the agent heard “It is 8042”" in finding.reason


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(10**4, 10**9), st.data())
def test_one_wrong_digit_at_the_end_of_a_call_never_passes(number, data):
    right = str(number)
    at = data.draw(st.integers(0, len(right) - 1))
    digit = data.draw(st.sampled_from(sorted(set("0123456789") - {right[at]})))
    wrong = right[:at] + digit + right[at + 1 :]
    assert checked(right, right, right, "Yes.", f"So {wrong}.").result == "fail"
    assert checked(right, right, wrong, "No.", f"So {right}.").result == "pass"
