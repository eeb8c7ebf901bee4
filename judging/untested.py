"""A conversation that never came to what its scenario is there to test can fail, but not pass."""

from collections import Counter

from judging.suite import Scenario, Suite
from simulations.transcript import Ending, Transcript


def why_untested(suite: Suite, scenario: Scenario, transcript: Transcript) -> str:
    if scenario.faults and not (suite.agent.is_offered_tools or suite.agent.needs_gateway):
        return "the agent is not connected to the sandbox, so the fault could not strike"
    sent = Counter(turn.text for turn in transcript.messages("customer"))
    lines_left = Counter(line for visit in scenario.visits for line in visit.script) - sent
    if lines_left and transcript.ending == Ending.TURN_LIMIT:
        return "the turn limit came before the script's last line"
    if transcript.voice is None:
        if transcript.ending == Ending.AGENT_ENDED and sent.total() <= 1 < len(scenario.script):
            return "the agent closed the connection before the script's second line"
        said = {turn.text for turn in transcript.messages("agent")}
        if said > sent.keys() and any(" " in line for line in sent):
            return "the agent's replies hold the customer's own messages, so check the reply's path"
    return ""
